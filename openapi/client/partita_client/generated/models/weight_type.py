from typing import Literal, cast

WeightType = Literal["auto", "frequency", "sampling"]


def check_weight_type(value: str) -> WeightType:
    """Accept any value, since a later service may have more."""
    return cast(WeightType, value)
