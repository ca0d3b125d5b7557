from typing import Literal, cast

KMeansInitStrategy = Literal["first", "kmeans++", "random", "random_partition", "ward"]


def check_k_means_init_strategy(value: str) -> KMeansInitStrategy:
    """Accept any value, since a later service may have more."""
    return cast(KMeansInitStrategy, value)
