from typing import Literal, cast

AppliedLabelMatching = Literal["identity", "optimal"]


def check_applied_label_matching(value: str) -> AppliedLabelMatching:
    """Accept any value, since a later service may have more."""
    return cast(AppliedLabelMatching, value)
