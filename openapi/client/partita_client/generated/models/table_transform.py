from typing import Literal, cast

TableTransform = Literal["auto", "box_cox", "log", "none", "yeo_johnson"]


def check_table_transform(value: str) -> TableTransform:
    """Accept any value, since a later service may have more."""
    return cast(TableTransform, value)
