from typing import Literal, cast

CandidateStatus = Literal["failed", "ok"]


def check_candidate_status(value: str) -> CandidateStatus:
    """Accept any value, since a later service may have more."""
    return cast(CandidateStatus, value)
