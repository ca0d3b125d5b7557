from typing import Literal, cast

RowMatching = Literal["auto", "position"]


def check_row_matching(value: str) -> RowMatching:
    """Accept any value, since a later service may have more."""
    return cast(RowMatching, value)
