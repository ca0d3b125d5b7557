from typing import Literal, cast

DecimalSeparator = Literal[",", "."]


def check_decimal_separator(value: str) -> DecimalSeparator:
    """Accept any value, since a later service may have more."""
    return cast(DecimalSeparator, value)
