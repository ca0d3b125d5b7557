from typing import Literal, cast

ParameterStatus = Literal["boundary", "not_identified", "ok"]


def check_parameter_status(value: str) -> ParameterStatus:
    """Accept any value, since a later service may have more."""
    return cast(ParameterStatus, value)
