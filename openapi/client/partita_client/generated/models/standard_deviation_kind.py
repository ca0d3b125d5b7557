from typing import Literal, cast

StandardDeviationKind = Literal["pooled", "total"]


def check_standard_deviation_kind(value: str) -> StandardDeviationKind:
    """Accept any value, since a later service may have more."""
    return cast(StandardDeviationKind, value)
