from typing import Literal, cast

UnknownModelName = Literal["unknown"]


def check_unknown_model_name(value: str) -> UnknownModelName:
    """Accept any value, since a later service may have more."""
    return cast(UnknownModelName, value)
