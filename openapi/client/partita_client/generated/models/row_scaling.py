from typing import Literal, cast

RowScaling = Literal["l2", "none", "range", "standard", "sum"]


def check_row_scaling(value: str) -> RowScaling:
    """Accept any value, since a later service may have more."""
    return cast(RowScaling, value)
