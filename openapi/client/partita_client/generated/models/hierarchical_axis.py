from typing import Literal, cast

HierarchicalAxis = Literal["both", "columns", "rows"]


def check_hierarchical_axis(value: str) -> HierarchicalAxis:
    """Accept any value, since a later service may have more."""
    return cast(HierarchicalAxis, value)
