from typing import Literal, cast

ScoreDirection = Literal["higher", "lower"]


def check_score_direction(value: str) -> ScoreDirection:
    """Accept any value, since a later service may have more."""
    return cast(ScoreDirection, value)
