from typing import Literal, cast

KMeansAlgorithm = Literal["auto", "hartigan_wong", "lloyd", "macqueen", "minibatch"]


def check_k_means_algorithm(value: str) -> KMeansAlgorithm:
    """Accept any value, since a later service may have more."""
    return cast(KMeansAlgorithm, value)
