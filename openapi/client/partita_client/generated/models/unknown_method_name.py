from typing import Literal, cast

UnknownMethodName = Literal["unknown"]


def check_unknown_method_name(value: str) -> UnknownMethodName:
    """Accept any value, since a later service may have more."""
    return cast(UnknownMethodName, value)
