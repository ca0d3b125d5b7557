from typing import Literal, cast

MixtureCriterion = Literal["aic", "bic", "icl", "stability"]


def check_mixture_criterion(value: str) -> MixtureCriterion:
    """Accept any value, since a later service may have more."""
    return cast(MixtureCriterion, value)
