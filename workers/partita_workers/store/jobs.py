"""Job records: submit, read, list and cancel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import orjson
from pydantic import Field

from partita.cluster_names import ClusterNames
from partita.schemas.spec import Analysis, JobSpec
from partita_workers import logs
from partita_workers.errors import Conflict, NotFound
from partita_workers.resources import Estimate, Status
from partita_workers.settings import get_settings
from partita_workers.store import datasets, objects
from partita_workers.store.blobs import Manifest
from partita_workers.store.connection import (
    FORMAT_VERSION,
    build_key,
    build_rejection_error,
    check_format,
    decode_fields,
    drop_none_values,
    generate_id,
    get_key_limit,
    get_redis,
    read_index_page,
    run_script,
)
from partita_workers.store.idempotency import Idempotency

JobKind = Literal["fit", "select", "batch", "query"]
Queue = Literal["fit", "quick"]
QUEUES: dict[Queue, str] = {"fit": "partita.fit", "quick": "partita.quick"}  # To Celery's names.

RECORD_OVERHEAD_BYTES = 1000  # Redis memory per job record, excluding field values.
INDEX_ENTRY_BYTES = 150  # Redis memory per entry of a job's metadata, excluding its text.
REDIS_PART_NAMES = ("labels", "linkage", "component_linkage")  # Never in the object store.
MAX_REDIS_REPLY_BYTES = 4 << 20  # A query's reply is stored in an object only above this size.


@dataclass(frozen=True)
class NewJob:
    """A job to submit. A `query` is a short-lived, unlisted job that answers one request."""

    owner: str
    kind: JobKind
    method: str
    queue: Queue
    timeout: float
    spec: str | None = None
    request: str | None = None
    dataset: str | None = None
    parent: str | None = None
    ttl: int | None = None
    estimate: str | None = None
    metadata: Mapping[str, str] | None = None
    callback_url: str | None = None
    cluster_names: Mapping[str, str] | None = None
    model_version: str | None = None  # For a batch prediction: the id of the version,
    model_id: str | None = None  # that of its model,
    model: str | None = None  # and a `ModelReference`.
    reserved: int = 0  # The estimated size of its output in bytes, reserved until it ends.
    reserved_redis: int = MAX_REDIS_REPLY_BYTES  # At most this much of it cannot be in an object.


class JobRecord(Manifest, frozen=True):
    """The hash `job:{id}`. Aliases are the stored field names; timestamps are Unix milliseconds.

    A `*_json` field holds JSON text, which a response can embed without parsing it.
    """

    id: str
    owner: str
    kind: JobKind
    method: str  # The clustering method, "select", "batch_predict", or the name of the query.
    queue: Queue
    status: Status
    timeout: float
    attempts: int
    created: int
    started: int | None = None
    finished: int | None = None
    expires: int | None = None
    dataset_id: str | None = Field(None, alias="dataset")
    parent_id: str | None = Field(None, alias="parent")
    request_id: str | None = None
    traceparent: str | None = None
    request_digest: str | None = Field(None, alias="body")
    max_bytes: int | None = None  # The owner's quota at submission.
    token: str = ""  # Of the running or committed attempt; also the id of its blob.
    worker: str = ""
    ids_digest: str | None = None  # Set if the part "ids" is in a shared blob.
    spec_json: str = Field("null", alias="spec")
    request_json: str = Field("null", alias="request")
    estimate_json: str = Field("null", alias="estimate")
    progress_json: str | None = Field(None, alias="progress")
    error_json: str | None = Field(None, alias="error")
    prefetched_result: str | None = Field(None, alias="result")
    # These are apart from the spec, which a worker rewrites and a report or a model repeats.
    title_json: str = Field("null", alias="title")
    cluster_names_json: str = Field("{}", alias="cluster_names")
    metadata_json: str = Field("{}", alias="metadata")
    patched_ttl_json: str | None = Field(None, alias="patched_ttl")
    revision: int = 0  # The number of patches.
    callback_url: str | None = None
    callback_json: str | None = Field(None, alias="callback")  # Set after a delivery attempt.
    model_version_id: str | None = Field(None, alias="model_version")
    model_id: str | None = None  # Batch predictions with the same one share their cluster labels.
    model_json: str = Field("null", alias="model")

    @classmethod
    def from_fields(cls, job_id: str, fields: dict[str, str], owner: str | None = None) -> Self:
        """Parse a job's hash. A job whose owner is not `owner` is reported as not found."""
        if "owner" not in fields or owner not in (None, fields["owner"]):
            raise build_not_found_error(job_id)
        check_format(fields)
        return cls.model_validate(fields | {"id": job_id})

    @classmethod
    def from_reply(cls, job_id: str, reply: Any, owner: str) -> Self:
        """Parse the reply to `request_job_fields`."""
        if isinstance(reply, list):
            pairs = zip(FIELD_NAMES_WITHOUT_RESULT, reply, strict=True)
            reply = {name: value for name, value in pairs if value is not None}
        return cls.from_fields(job_id, decode_fields(reply), owner)

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @cached_property
    def spec(self) -> JobSpec:
        return JobSpec.model_validate_json(self.spec_json)

    @property
    def current_spec_json(self) -> str:
        """The spec that a response shows: with the metadata, the callback and a patched ttl."""
        if self.metadata_json == "{}" and not (self.callback_url or self.patched_ttl_json):
            return self.spec_json
        fields: dict[str, Any] = {"metadata": self.metadata, "callback_url": self.callback_url}
        if self.patched_ttl_json:
            fields["ttl"] = orjson.loads(self.patched_ttl_json)
        return orjson.dumps(orjson.loads(self.spec_json) | fields).decode()

    @property
    def current_spec(self) -> JobSpec:
        return JobSpec.model_validate_json(self.current_spec_json)

    @property
    def title(self) -> str | None:
        title: str | None = orjson.loads(self.title_json)
        return title

    @property
    def metadata(self) -> dict[str, str]:
        return dict(orjson.loads(self.metadata_json))

    @property
    def cluster_names(self) -> dict[int, str]:
        """The caller's names, by label."""
        return parse_cluster_names(self.cluster_names_json)

    def read_names(self) -> ClusterNames:
        labels = self.read_result()["cluster_labels"] if self.kind == "batch" else None
        return ClusterNames(self.cluster_names, labels)

    @property
    def estimate(self) -> Estimate:
        return Estimate.model_validate_json(self.estimate_json)

    @cached_property
    def result_json(self) -> str:
        """The result, which can be large. Unless it was prefetched, this blocks to read it."""
        if self.prefetched_result is not None or self.status != "succeeded":
            return self.prefetched_result or "null"
        owner, result = get_redis().hmget(build_key("job", self.id), "owner", "result")
        if owner is None:
            raise build_not_found_error(self.id)
        return result.decode() if result else "null"

    @property
    def redis_part_bytes(self) -> int:
        return sum(self.part_sizes.get(name, 0) for name in REDIS_PART_NAMES)

    def read_result(self) -> dict[str, Any]:
        """Return the result of a succeeded job, without its labels and tree."""
        result: dict[str, Any] = orjson.loads(self.result_json)
        return result

    def has_part(self, name: str) -> bool:
        return name in self.part_sizes or (name == "ids" and self.ids_digest is not None)

    def read_part(self, name: str) -> bytes:
        job_key = build_key("job", self.id)
        if name != "ids" or self.ids_digest is None:
            return next(self.read_parts(job_key, self.token, [name]))
        if not (fields := decode_fields(get_redis().hgetall(build_key("ids", self.ids_digest)))):
            raise build_not_found_error(self.id)
        return next(Manifest.model_validate(fields).read_parts(job_key, fields["blob"], [name]))

    def get_dataset(self) -> datasets.DatasetRecord:
        if self.dataset_id and (record := datasets.find_dataset(self.owner, self.dataset_id)):
            return record
        raise Conflict(
            "This request needs the job's rows, and its dataset has been deleted. Its labels, tree "
            "and model remain. Upload the table and run the job's spec again.",
            code="dataset_deleted",
        )


FIELD_NAMES_WITHOUT_RESULT = [b"format"] + [
    (field.alias or name).encode()
    for name, field in JobRecord.model_fields.items()
    if name not in ("id", "prefetched_result")
]


def parse_cluster_names(stored: str | bytes) -> dict[int, str]:
    return {int(label): name for label, name in orjson.loads(stored).items()}


def request_job_fields(client: Any, job_id: str, with_result: bool) -> Any:
    """Send the command that reads a job's record to a client, an async client or a pipeline."""
    key = build_key("job", job_id)
    return client.hgetall(key) if with_result else client.hmget(key, FIELD_NAMES_WITHOUT_RESULT)


def estimate_record_bytes(fields: dict[str, str]) -> int:
    return RECORD_OVERHEAD_BYTES + sum(map(len, fields.values()))


def build_annotation_fields(
    metadata: Mapping[str, str],
    title: str | None = None,
    cluster_names: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Return the record's fields for the caller's own text, and the quota that they take."""
    values = {"metadata": metadata, "title": title, "cluster_names": cluster_names or {}}
    contents = {name: orjson.dumps(value) for name, value in values.items()}
    size = sum(map(len, contents.values()))
    size += len(contents["metadata"]) + INDEX_ENTRY_BYTES * len(metadata)  # For the indexes.
    return {name: text.decode() for name, text in contents.items()} | {
        "annotation_bytes": str(size)
    }


def estimate_redis_part_bytes(spec: Analysis, row_count: int) -> int:
    """Return the size of a job's labels and, if its method can build one, of its linkage matrix."""
    return row_count * (4 + 32 * spec.method.stores_rows)


def submit_job(job: NewJob, idempotency: Idempotency | None) -> tuple[JobRecord, bool]:
    """Record and enqueue a job, unless one has the idempotency key. Return (record, is_new)."""
    job_id, settings = generate_id(), get_settings()
    values = vars(job) | {
        "format": FORMAT_VERSION,
        "metadata": None,
        "cluster_names": None,
        "request_id": logs.request_id.get(),
        "traceparent": logs.traceparent.get(),
        "reserved_redis": (
            min(job.reserved, job.reserved_redis) if objects.get_store_url() else job.reserved
        ),
    }
    fields = {name: str(value) for name, value in drop_none_values(values).items()}
    fields["bytes"] = str(estimate_record_bytes(fields))
    if job.metadata or job.cluster_names:
        fields |= build_annotation_fields(job.metadata or {}, None, job.cluster_names)
    outcome, *reply = run_script(
        "submit_job",
        id=job_id,
        record=fields | (idempotency.to_fields() if idempotency else {}),
        max_queue=settings.max_queue,
        max_active=get_key_limit(settings.max_queue_per_key),
        max_bytes=get_key_limit(settings.max_bytes_per_key),
    )
    if outcome == b"new":
        fields |= {"status": "queued", "created": str(reply[0]), "attempts": "0"}
        return JobRecord.from_fields(job_id, fields), True
    if outcome == b"existing" and idempotency:
        return _get_repeated_job(job.owner, reply[0].decode(), idempotency), False
    if outcome == b"no_dataset":
        raise datasets.build_not_found_error(str(job.dataset))
    if outcome == b"no_parent":
        raise build_not_found_error(str(job.parent))
    if outcome == b"no_model":
        raise NotFound("The model's version has been deleted.", code="model_not_found")
    raise build_rejection_error(outcome.decode())


def find_by_idempotency_key(owner: str, idempotency: Idempotency) -> JobRecord | None:
    job_id = get_redis().hget(build_key("idempotency", owner), idempotency.key)
    return _get_repeated_job(owner, job_id.decode(), idempotency) if job_id else None


def _get_repeated_job(owner: str, job_id: str, idempotency: Idempotency) -> JobRecord:
    record = get_job(owner, job_id, with_result=True)
    idempotency.require_same_body(record.request_digest)
    return record


def get_job(owner: str, job_id: str, *, with_result: bool = False) -> JobRecord:
    return JobRecord.from_reply(job_id, request_job_fields(get_redis(), job_id, with_result), owner)


def require_succeeded(record: JobRecord) -> JobRecord:
    if record.status != "succeeded":
        hint = "" if record.ended else f" Wait with GET /jobs/{record.id}?wait=60."
        raise Conflict(
            f"The job has no result: its status is {record.status}.{hint}", code="no_result"
        )
    return record


def list_jobs(
    owner: str,
    status: str | None,
    dataset_id: str | None,
    cursor: int | None,
    limit: int,
    metadata: Sequence[tuple[str, str]] = (),
) -> tuple[list[JobRecord], int | None]:
    """Return a page of jobs, newest first and without their results, and the next cursor."""
    index_keys = [build_key("metadata", owner, *entry) for entry in metadata]
    if status:
        index_keys.append(build_key("jobs", owner, status))
    if dataset_id is not None:
        index_keys.append(build_key("dataset", datasets.get_dataset(owner, dataset_id).id, "jobs"))
    index_key = min(index_keys, key=get_redis().zcard, default=build_key("jobs", owner))

    def matches_filters(record: JobRecord) -> bool:
        return (
            record.kind != "query"
            and status in (None, record.status)
            and dataset_id in (None, record.dataset_id)
            and all(record.metadata.get(key) == value for key, value in metadata)
        )

    records: list[JobRecord] = []
    while True:
        job_ids, cursor = read_index_page(index_key, cursor, limit - len(records))
        pipeline = get_redis().pipeline(transaction=False)
        for job_id in job_ids:
            request_job_fields(pipeline, job_id, with_result=False)
        for job_id, values in zip(job_ids, pipeline.execute(), strict=True):
            if any(values):  # Otherwise it was deleted after the index was read.
                record = JobRecord.from_reply(job_id, values, owner)
                if matches_filters(record):
                    records.append(record)
        if cursor is None or len(records) == limit:
            return records, cursor


def cancel_job(owner: str, job_id: str, *, delete: bool = False) -> None:
    outcome = run_script("cancel_job", id=job_id, owner=owner, delete=delete)
    if outcome == b"in_use":
        raise Conflict(
            "An unfinished job selects from this one. Wait for it to end, or cancel it.",
            code="job_in_use",
        )
    if outcome == b"missing":
        raise build_not_found_error(job_id)
    if outcome > 0:
        objects.collect_garbage()


def build_not_found_error(job_id: str) -> NotFound:
    return NotFound(
        f"There is no job {job_id[:64]!r}. It may have been deleted, or have expired.",
        code="job_not_found",
    )
