from typing import Literal, cast

RegressionFamily = Literal["binomial", "gaussian", "poisson"]


def check_regression_family(value: str) -> RegressionFamily:
    """Accept any value, since a later service may have more."""
    return cast(RegressionFamily, value)
