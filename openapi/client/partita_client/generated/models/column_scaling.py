from typing import Literal, cast

ColumnScaling = Literal["auto", "none", "range", "robust", "standard"]


def check_column_scaling(value: str) -> ColumnScaling:
    """Accept any value, since a later service may have more."""
    return cast(ColumnScaling, value)
