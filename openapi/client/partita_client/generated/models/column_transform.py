from typing import Literal, cast

ColumnTransform = Literal["box_cox", "log", "none", "yeo_johnson"]


def check_column_transform(value: str) -> ColumnTransform:
    """Accept any value, since a later service may have more."""
    return cast(ColumnTransform, value)
