from typing import Literal, cast

JobStatus = Literal["cancelled", "failed", "queued", "running", "succeeded"]


def check_job_status(value: str) -> JobStatus:
    """Accept any value, since a later service may have more."""
    return cast(JobStatus, value)
