from typing import Literal, cast

ExtremeValueStrategy = Literal["auto", "clip", "keep"]


def check_extreme_value_strategy(value: str) -> ExtremeValueStrategy:
    """Accept any value, since a later service may have more."""
    return cast(ExtremeValueStrategy, value)
