from typing import Literal, cast

VarianceEstimator = Literal["observed_information", "sandwich"]


def check_variance_estimator(value: str) -> VarianceEstimator:
    """Accept any value, since a later service may have more."""
    return cast(VarianceEstimator, value)
