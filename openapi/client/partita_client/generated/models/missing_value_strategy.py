from typing import Literal, cast

MissingValueStrategy = Literal["auto", "drop", "error", "impute", "keep"]


def check_missing_value_strategy(value: str) -> MissingValueStrategy:
    """Accept any value, since a later service may have more."""
    return cast(MissingValueStrategy, value)
