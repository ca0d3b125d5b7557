from typing import Literal, cast

GaussianMixtureInitStrategy = Literal["auto", "kmeans", "random", "ward"]


def check_gaussian_mixture_init_strategy(value: str) -> GaussianMixtureInitStrategy:
    """Accept any value, since a later service may have more."""
    return cast(GaussianMixtureInitStrategy, value)
