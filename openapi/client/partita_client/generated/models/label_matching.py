from typing import Literal, cast

LabelMatching = Literal["auto", "identity", "optimal"]


def check_label_matching(value: str) -> LabelMatching:
    """Accept any value, since a later service may have more."""
    return cast(LabelMatching, value)
