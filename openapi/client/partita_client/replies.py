"""The types of the jobs that the client returns, which are narrower than `models.Job`."""

# pyright: reportIncompatibleVariableOverride=false

from typing import TYPE_CHECKING, Any

from .generated import models
from .generated.unions import AnyMethod

if TYPE_CHECKING:

    class ResolvedSpec(models.JobSpec):
        """The spec of a job, in which the service has set each of these fields."""

        method: AnyMethod
        columns: models.Columns
        prepare: models.Prepare
        seed: int


class LabelledResult(models.Result):
    """A result that includes its labels."""

    __slots__ = ()
    labels: list[int | None]
    """One label per input row: -1 for noise, None if the row was not clustered."""


class SubmittedJob(models.Job):
    """A job in any state. Its spec is resolved, so that `spec.method` is never `UNSET`."""

    __slots__ = ()
    spec: ResolvedSpec


class SucceededJob(SubmittedJob):
    """A job that has succeeded, so that `result` and `result.labels` are never None."""

    __slots__ = ()
    result: LabelledResult


def parse_succeeded_job(body: dict[str, Any]) -> SucceededJob:
    job = SucceededJob.from_dict(body | {"result": None})
    job.result = LabelledResult.from_dict(body["result"])
    return job
