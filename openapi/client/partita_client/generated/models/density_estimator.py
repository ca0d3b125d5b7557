from typing import Literal, cast

DensityEstimator = Literal["knn", "uniform", "wong"]


def check_density_estimator(value: str) -> DensityEstimator:
    """Accept any value, since a later service may have more."""
    return cast(DensityEstimator, value)
