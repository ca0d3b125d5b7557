from typing import Literal, cast

LeafKind = Literal["columns", "components", "rows"]


def check_leaf_kind(value: str) -> LeafKind:
    """Accept any value, since a later service may have more."""
    return cast(LeafKind, value)
