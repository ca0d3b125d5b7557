"""The resources of the API: jobs, datasets, methods and problems."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from partita.schemas.annotations import (
    CallbackUrl,
    ClusterName,
    LabelKey,
    Metadata,
    MetadataKey,
    MetadataValue,
    Title,
)
from partita.schemas.base import Reply, Request
from partita.schemas.datasets import DatasetSource, TableInfo
from partita.schemas.results import Result
from partita.schemas.shape import ColumnType
from partita.schemas.spec import JobSpec, Lifetime

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class ProblemDetails(Reply):
    """An error, as RFC 9457 describes."""

    type: str
    """A URN derived from `code`."""
    title: str
    """A summary of the problem type."""
    status: int
    """The HTTP status."""
    code: str
    """A stable name for programs to test."""
    detail: str
    """The cause and the remedy."""


class Progress(Reply):
    """The progress of the current stage."""

    done: int
    """The number of completed work items."""
    total: int
    """The total number of work items."""
    stage: str
    """The current stage, such as `fitting`."""


class Estimate(Reply):
    """The resources that the job was estimated to need, at submission."""

    memory_bytes: int
    """The worker's peak memory."""
    seconds: float
    """The approximate run time on one core."""


class CallbackDelivery(Reply):
    """The delivery of a job's callback."""

    status: Literal["pending", "delivered", "failed"]
    """`pending` until the receiver returns 2xx, returns 410, or has failed every attempt."""
    attempts: int
    """The number of requests that have been made."""
    last_error: str | None
    """Why the latest attempt failed, if it did."""


class CallbackSecret(Reply):
    """The secret that signs a key's callbacks."""

    secret: str
    """`whsec_` and then the key in base64, as a Standard Webhooks library takes it."""


class JobPatch(Request):
    """Changes to a job, as in RFC 7396: an absent field or key is kept, and null removes it."""

    title: Title | None = None
    """The heading of its report."""
    cluster_names: dict[LabelKey, ClusterName | None] | None = None
    """Names by label, such as `{"0": "Loyal"}`; `"-1"` is the noise. It must have succeeded."""
    metadata: dict[MetadataKey, MetadataValue | None] | None = None
    """Your own strings, by which `GET /jobs` filters."""
    ttl: Lifetime | None = None
    """Seconds to keep it, from now or from its end if that is later. Null restores the default."""


class BatchOptions(Request):
    """The options of a batch prediction."""

    id_column: Annotated[str, Field(max_length=1000)] | None = None
    """The column that names each row. By default the model's, or else the first identifier."""
    timeout: Lifetime | None = None
    """Seconds that the job may run. The server's own limit applies too."""
    ttl: Lifetime | None = None
    """Seconds to keep the job once it ends. By default it is kept until deleted."""
    metadata: Metadata = {}
    """Your own short strings, by which `GET /jobs` filters."""
    callback_url: CallbackUrl | None = None
    """Gets one signed POST when the job ends. Its host must be in `PARTITA_CALLBACK_HOSTS`."""


class BatchPredictRequest(BatchOptions):
    """New rows for a published model to label, as a job."""

    dataset: DatasetSource
    """The rows. The model's columns match by name, and the others are profiled."""


class ModelReference(Reply):
    """One version of a published model."""

    name: str
    """The model's name."""
    version: int
    """The version."""
    job: str
    """The id of the job that was published as this version."""


class Job(Reply):
    """A job. Once accepted, it reaches exactly one final state."""

    id: str
    """Its unguessable id."""
    status: Status
    """`succeeded`, `failed` and `cancelled` are final."""
    progress: Progress
    """Its progress."""
    spec: JobSpec
    """The request with its defaults resolved. Posting it again gives the same result."""
    parent: str | None
    """The job that this one was selected from."""
    attempts: int
    """The number of times that a worker has started it."""
    estimate: Estimate
    """Its estimated memory and run time."""
    created_at: datetime
    """When it was accepted."""
    started_at: datetime | None
    """When its latest attempt started."""
    finished_at: datetime | None
    """When it finished."""
    expires_at: datetime | None
    """When it will be deleted, if it has finished and has a `ttl`."""
    error: ProblemDetails | None
    """The error, if it failed."""
    links: dict[str, str]
    """The paths of the resources that are currently available."""
    result: Result | None
    """The clustering, once it has succeeded. Null in lists."""
    title: str | None = None
    """Your title for it."""
    cluster_names: dict[str, str] = {}
    """Your names for its clusters, by label."""
    metadata: dict[str, str] = {}
    """Your own strings, as in `spec.metadata`."""
    callback: CallbackDelivery | None = None
    """The delivery to `spec.callback_url`, if that is set."""
    model: ModelReference | None = None
    """For a batch prediction, the model that labels its rows. `spec` is then that model's."""


class JobList(Reply):
    """Jobs, newest first."""

    items: list[Job]
    """The items of this page."""
    next_cursor: str | None
    """The `cursor` of the next page; null on the last page."""


class StoredDataset(TableInfo):
    """An uploaded table, with its inferred schema and summary."""

    id: str
    """Its unguessable id."""
    created_at: datetime
    """When it was stored."""
    expires_at: datetime | None
    """When it will be deleted, if it has a `ttl`."""
    came_with_job: bool
    """Whether it was sent with a job. If so, it is deleted with the last job that uses it."""


class DatasetList(Reply):
    """Datasets, newest first."""

    items: list[StoredDataset]
    """The items of this page."""
    next_cursor: str | None
    """The `cursor` of the next page; null on the last page."""


class MethodInfo(Reply):
    """A clustering method."""

    name: str
    """The value of `method.name`."""
    description: str
    """When to choose it."""
    column_types: list[ColumnType]
    """The column types that it supports."""
    takes_weights: bool
    """Whether it accepts `columns.weight`."""
    growth: str
    """How time and memory grow with n rows, d columns and k clusters."""
    assignment_rule: str | None
    """How predict labels a new row; null if it cannot."""
    defaults: dict[str, Any]
    """Its options and their defaults."""
    example: dict[str, Any]
    """A spec, without `dataset`, that runs on `examples/customers.csv`."""


class MethodList(Reply):
    """Every method."""

    items: list[MethodInfo]
    """The methods, ordered by name."""


class Health(Reply):
    """The response of a successful health check."""

    status: Literal["ok"]
    """Always `ok`; a failed check returns a problem instead."""
