from typing import Literal, cast

ConditionOperator = Literal["<=", ">", "in"]


def check_condition_operator(value: str) -> ConditionOperator:
    """Accept any value, since a later service may have more."""
    return cast(ConditionOperator, value)
