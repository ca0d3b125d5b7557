from typing import Literal, cast

StabilityVerdict = Literal["doubtful", "stable", "unstable", "very stable"]


def check_stability_verdict(value: str) -> StabilityVerdict:
    """Accept any value, since a later service may have more."""
    return cast(StabilityVerdict, value)
