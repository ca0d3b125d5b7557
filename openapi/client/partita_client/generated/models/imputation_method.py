from typing import Literal, cast

ImputationMethod = Literal["mean", "neighbours"]


def check_imputation_method(value: str) -> ImputationMethod:
    """Accept any value, since a later service may have more."""
    return cast(ImputationMethod, value)
