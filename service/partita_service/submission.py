"""Admit, store and enqueue jobs. These functions block, so routes call them in a thread."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import orjson
from redis.exceptions import RedisError

from partita.errors import InvalidRequest, PartitaError
from partita.schemas.datasets import DatasetRef, DatasetSource
from partita.schemas.queries import Selection
from partita.schemas.spec import Analysis
from partita.tables.batch_planning import plan_batch
from partita.tables.read import Dataset
from partita_service.callbacks import parse_callback_url
from partita_workers import logs
from partita_workers.admission import (
    REPLY_BYTES_PER_NUMBER,
    admit_batch,
    admit_clusters,
    admit_job,
    admit_prediction,
    resolve_timeout,
)
from partita_workers.errors import Conflict, Unavailable
from partita_workers.resources import BatchOptions, Estimate, ModelReference
from partita_workers.settings import get_settings
from partita_workers.store import datasets, jobs, maintenance, models
from partita_workers.store.datasets import DatasetRecord
from partita_workers.store.idempotency import Idempotency
from partita_workers.store.jobs import JobRecord, NewJob, Queue
from partita_workers.store.models import ModelVersion

MAX_QUICK_SECONDS = 1.0  # A job with a shorter estimate goes to the quick queue.
QUERY_TIMEOUT_SECONDS = 300
QUERY_REPLY_TTL_SECONDS = 60
MAX_UNRESERVED_REPLY_BYTES = 1 << 16  # So that a small prediction works when the store is full.

# A stored dataset, or a function that returns the table that came with the request.
type TableSource = DatasetRef | Callable[[], Dataset]


def get_table_source(dataset: DatasetSource, inline_table: Dataset | None) -> TableSource:
    if inline_table is not None:
        return lambda: inline_table
    assert isinstance(dataset, DatasetRef)
    return dataset


def build_idempotency(key: str | None, get_digest: Callable[[], str | None]) -> Idempotency | None:
    """Pair the digests of `key` and of the request. Without a key, `get_digest` is not called."""
    if key is None or (request_digest := get_digest()) is None:
        return None
    return Idempotency(hashlib.sha256(key.encode()).hexdigest(), request_digest)


def resolve_spec(owner: str, spec: Analysis, source: TableSource) -> Analysis:
    """Return `spec` with every default resolved for the table."""
    if spec.callback_url:
        parse_callback_url(spec.callback_url)
    return admit_job(spec, _get_table(owner, source).info).plan.spec


def submit_fit(
    owner: str,
    spec: Analysis,
    source: TableSource,
    idempotency: Idempotency | None,
    parent_id: str | None = None,
) -> JobRecord:
    if idempotency and (existing_job := jobs.find_by_idempotency_key(owner, idempotency)):
        return existing_job
    if spec.callback_url:
        parse_callback_url(spec.callback_url)
    table = _get_table(owner, source)
    admitted = admit_job(spec, table.info)
    with _store_table(owner, table) as dataset_id:
        resolved = admitted.plan.spec.model_dump(mode="json", exclude={"dataset"})
        resolved |= {"metadata": {}, "callback_url": None}  # The record has fields for these.
        job = NewJob(
            owner,
            "fit",
            spec.method.name,
            _select_queue(admitted.estimate),
            admitted.timeout,
            spec=orjson.dumps({"dataset": {"id": dataset_id}} | resolved).decode(),
            dataset=dataset_id,
            parent=parent_id,
            ttl=spec.ttl or get_settings().ttl,
            estimate=admitted.estimate.model_dump_json(),
            metadata=spec.metadata,
            callback_url=spec.callback_url,
            reserved=admitted.plan.spec.method.estimate_result_bytes(admitted.plan.shape),
            reserved_redis=jobs.estimate_redis_part_bytes(spec, admitted.plan.shape.n),
        )
        return _enqueue_job(job, idempotency)


def submit_selection(
    owner: str, job_id: str, selection: Selection, idempotency: Idempotency | None
) -> JobRecord:
    if idempotency and (existing_job := jobs.find_by_idempotency_key(owner, idempotency)):
        return existing_job
    parent = jobs.require_succeeded(jobs.get_job(owner, job_id))
    if parent.kind == "batch":
        raise Conflict(
            "A batch prediction has no candidates to select from. Select from the job that was "
            "published, and publish the selection.",
            code="not_applicable",
        )
    result = parent.read_result()
    if selection.alternative_index is not None:
        alternative = _get_alternative_spec(parent, result, selection.alternative_index)
        source = DatasetRef(id=parent.get_dataset().id)
        return submit_fit(parent.owner, alternative, source, idempotency, parent.id)
    _validate_selection(parent, result, selection)
    k = selection.k or result["k"]  # For a height, the worker checks again once it knows k.
    value_count = sum(column.get("length") or 1 for column in result["columns"])
    centre_size = value_count if result["centres"] else 0
    estimate = admit_clusters(result["n"], centre_size, k)
    if parent.spec.inference:  # The parent's estimate covers the errors of its largest candidate.
        estimate = parent.estimate
    bytes_per_cluster = REPLY_BYTES_PER_NUMBER * centre_size
    bytes_per_cluster += 8 * result["n"] * ("probabilities" in parent.part_sizes)
    spec = orjson.loads(parent.spec_json) | {"stability": None}  # Stability requires refitting.
    spec["ttl"] = parent.current_spec.ttl
    job = NewJob(
        parent.owner,
        "select",
        "select",
        _select_queue(estimate),
        parent.timeout,
        spec=orjson.dumps(spec).decode(),
        request=selection.model_dump_json(),
        dataset=parent.get_dataset().id,
        parent=parent.id,
        ttl=spec["ttl"] or get_settings().ttl,
        estimate=estimate.model_dump_json(),
        metadata=parent.metadata,
        reserved=sum(parent.part_sizes.values()) + max(k - result["k"], 0) * bytes_per_cluster,
        reserved_redis=parent.redis_part_bytes,
    )
    return _enqueue_job(job, idempotency)


def submit_batch(
    owner: str,
    name: str,
    version_number: int | None,
    options: BatchOptions,
    source: TableSource,
    idempotency: Idempotency | None,
) -> JobRecord:
    if idempotency and (existing_job := jobs.find_by_idempotency_key(owner, idempotency)):
        return existing_job
    if options.callback_url:
        parse_callback_url(options.callback_url)
    version = models.get_version(owner, name, version_number)
    table, description = _get_table(owner, source), version.read_description()
    spec = plan_batch(version.spec, table.info, options.id_column)
    spec = spec.model_copy(update={"timeout": options.timeout, "ttl": options.ttl})
    width = sum(column.get("length") or 1 for column in description["columns"])
    estimate, size = admit_batch(spec, version.k, width, version.predictor_bytes, table.info)
    with _store_table(owner, table) as dataset_id:
        job = NewJob(
            owner,
            "batch",
            "batch_predict",
            _select_queue(estimate),
            resolve_timeout(spec),
            spec=orjson.dumps(
                {"dataset": {"id": dataset_id}} | spec.model_dump(mode="json")
            ).decode(),
            dataset=dataset_id,
            ttl=spec.ttl or get_settings().ttl,
            estimate=estimate.model_dump_json(),
            metadata=options.metadata,
            callback_url=options.callback_url,
            model_version=version.id,
            model_id=version.model_id,
            model=ModelReference(
                name=name, version=version.version, job=version.job_id
            ).model_dump_json(),
            cluster_names={
                str(each["label"]): each["name"] for each in description["clusters"] if each["name"]
            },
            reserved=size,
            reserved_redis=4 * table.info.rows,
        )
        return _enqueue_job(job, idempotency)


def submit_prediction(fitted: JobRecord | ModelVersion, source: TableSource) -> JobRecord:
    owner, table = fitted.owner, _get_table(fitted.owner, source)
    if isinstance(fitted, JobRecord):
        parent, arguments = fitted, {}
        result, predictor_bytes = fitted.read_result(), fitted.part_sizes["predictor"]
    else:
        parent, arguments = None, {"version_id": fitted.id}
        result = fitted.read_description() | {"k": fitted.k}
        predictor_bytes = fitted.predictor_bytes
    reply_bytes = admit_prediction(fitted.spec.method, result, predictor_bytes, table.info)
    reserved_bytes = reply_bytes if reply_bytes > MAX_UNRESERVED_REPLY_BYTES else 0
    with _store_table(owner, table, temporary=True) as dataset_id:
        arguments["id"] = dataset_id
        return submit_query(owner, "predict", parent, arguments, dataset_id, reserved_bytes)


def submit_query(
    owner: str,
    name: str,
    parent: JobRecord | None,
    arguments: dict[str, Any],
    dataset_id: str | None = None,
    reserved_bytes: int = 0,
) -> JobRecord:
    """Enqueue the query `name` of `partita_workers.queries`."""
    if not maintenance.list_workers("quick"):
        raise Unavailable("No worker is serving the quick queue. Retry shortly.")
    job = NewJob(
        owner,
        "query",
        name,
        "quick",
        QUERY_TIMEOUT_SECONDS,
        request=orjson.dumps(arguments).decode(),
        dataset=dataset_id,
        parent=parent.id if parent else None,
        ttl=QUERY_REPLY_TTL_SECONDS,
        reserved=reserved_bytes,
    )
    return _enqueue_job(job, None)


def _select_queue(estimate: Estimate) -> Queue:
    return "quick" if estimate.seconds < MAX_QUICK_SECONDS else "fit"


def _enqueue_job(job: NewJob, idempotency: Idempotency | None) -> JobRecord:
    record, is_new = jobs.submit_job(job, idempotency)
    if is_new:
        logs.log_event("job queued", job_id=record.id, method=job.method, owner=job.owner)
    return record


def _get_table(owner: str, source: TableSource) -> DatasetRecord | Dataset:
    return datasets.get_dataset(owner, source.id) if isinstance(source, DatasetRef) else source()


@contextmanager
def _store_table(
    owner: str, table: DatasetRecord | Dataset, temporary: bool = False
) -> Iterator[str]:
    """Yield the table's dataset id. A table stored here is deleted on exit unless a job uses it."""
    if isinstance(table, DatasetRecord):
        yield table.id
        return
    dataset_id = datasets.add_dataset(owner, table, None, implicit=True, temporary=temporary).id
    try:
        yield dataset_id
    finally:
        with suppress(PartitaError, RedisError):  # An unused implicit dataset also expires.
            datasets.delete_dataset_if_unused(owner, dataset_id)


def _get_alternative_spec(parent: JobRecord, result: dict[str, Any], index: int) -> Analysis:
    """An alternative of `auto` may be of another method, so it is a fit of its own."""
    alternatives = (result["model"].get("auto") or {}).get("alternatives", [])
    if index >= len(alternatives):
        raise InvalidRequest(
            f"alternative_index is {index}, but result.model.auto.alternatives has "
            f"{len(alternatives)} entries. Only a job of the method auto has any."
        )
    inherited = parent.current_spec.model_dump(include={"timeout", "ttl", "metadata"})
    return Analysis.model_validate(alternatives[index]["spec"] | inherited)


def _validate_selection(parent: JobRecord, result: dict[str, Any], selection: Selection) -> None:
    method = parent.spec.method
    if "linkage" in parent.part_sizes:
        supported_fields = [name for name in ("k", "height") if name in type(method).model_fields]
        given_fields = list(selection.model_dump(exclude_none=True))
        if not supported_fields:
            raise InvalidRequest(
                f"select is not supported for method {method.name!r}. Submit a new job."
            )
        if not set(given_fields) <= set(supported_fields):
            raise InvalidRequest(
                f"select for method {method.name!r} accepts only "
                f"{' or '.join(supported_fields)}; got {' and '.join(given_fields)}."
            )
        if (selection.k or 0) > result["n"]:
            raise InvalidRequest(f"k is {selection.k}, but the tree has only {result['n']} leaves.")
        return
    if selection.k is None:
        raise InvalidRequest(f"Method {method.name!r} has no tree to cut at a height. Pass k.")
    candidates = result["path"]["candidates"] if result["path"] else []
    matches = [
        candidate
        for candidate in candidates
        if candidate["k"] == selection.k and selection.model in (None, candidate["model"])
    ]
    if not matches:
        available = ", ".join(map(str, sorted({each["k"] for each in candidates}))) or "none"
        if models := dict.fromkeys(each["model"] for each in candidates if each["model"]):
            available += f"; models: {', '.join(models)}"
        raise InvalidRequest(
            f"The path has no such candidate (values of k: {available}). Submit a new job."
        )
    if all(candidate["reason"] for candidate in matches):
        raise InvalidRequest(f"That candidate could not be fitted: {matches[0]['reason']}")
