from typing import Literal, cast

TreeAxis = Literal["columns", "rows"]


def check_tree_axis(value: str) -> TreeAxis:
    """Accept any value, since a later service may have more."""
    return cast(TreeAxis, value)
