"""Publish, read, export and delete models."""

from functools import partial
from typing import Annotated, Any

import orjson
from anyio import to_thread
from fastapi import Depends, Path, Query, Response

from partita_service import submission
from partita_service.json_body import compute_digest
from partita_service.responses import (
    build_attachment_header,
    build_json_response,
    build_page_response,
    format_timestamp,
)
from partita_service.routes.parameters import (
    Context,
    Cursor,
    IdempotencyKey,
    Limit,
    describe_file_response,
)
from partita_service.routes.queries import QueryRunner, Runner
from partita_service.routes.strict import create_router
from partita_workers.errors import HttpError
from partita_workers.model_resources import MAX_VERSION, ModelList, PublishedModel, PublishRequest
from partita_workers.store import jobs, models, parts
from partita_workers.store.codec import deserialize_value
from partita_workers.store.idempotency import Idempotency
from partita_workers.store.jobs import JobRecord
from partita_workers.store.models import ModelRecord, ModelVersion

router = create_router("models")

MODEL_NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"
MODEL_MEDIA_TYPE = "application/octet-stream"

ModelName = Annotated[
    str,
    Path(
        pattern=MODEL_NAME_PATTERN,
        description="The model's name: up to 100 letters, digits, `_`, `.` and `-`.",
    ),
]
Version = Annotated[
    int | None, Query(ge=1, le=MAX_VERSION, description="A version. By default, the current one.")
]


def get_owned_model(context: Context, name: ModelName, version: Version = None) -> ModelVersion:
    return models.get_version(context.owner, name, version)


OwnedModel = Annotated[ModelVersion, Depends(get_owned_model)]


@router.put("/models/{name}", response_model=PublishedModel)
async def put_model(
    context: Context,
    runner: Runner,
    name: ModelName,
    body: PublishRequest,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Publish a job as a model's next version, or make an earlier version the current one."""
    owner = context.owner
    if body.version is not None:
        record = await to_thread.run_sync(models.set_current_version, owner, name, body.version)
        return await to_thread.run_sync(_build_model_response, record)
    idempotency = submission.build_idempotency(
        idempotency_key, lambda: compute_digest([name, body.job])
    )
    published = None
    if idempotency:
        published = await to_thread.run_sync(models.find_by_idempotency_key, owner, idempotency)
    while not published:  # Each repetition follows a concurrent request that succeeded.
        job = jobs.require_succeeded(await context.watcher.get_job(owner, str(body.job)))
        published = await _try_publishing(runner, name, job, idempotency)
    return await to_thread.run_sync(_build_model_response, published)


async def _try_publishing(
    runner: QueryRunner, name: str, job: JobRecord, idempotency: Idempotency | None
) -> ModelVersion | None:
    """Return None if the model changed while a worker matched the job's clusters with it."""
    parts.require_predictor(job)
    read_model = partial(to_thread.run_sync, models.read_model, job.owner, name)
    model = await read_model()
    request = {"previous_id": model.current_id, "next_label": model.next_label}
    try:
        reply = await runner.run_query("publish", job, request)
    except HttpError:
        if (await read_model()).current_id != model.current_id:  # The version may be deleted.
            return None
        raise
    return await to_thread.run_sync(_commit_version, model, reply, idempotency)


def _commit_version(
    model: ModelRecord, reply: bytes, idempotency: Idempotency | None
) -> ModelVersion | None:
    version = deserialize_value(reply)
    file = version["file"].tobytes()
    return models.add_version(model, version["fields"], file, version["next_label"], idempotency)


@router.get("/models", response_model=ModelList)
def list_models(context: Context, cursor: Cursor = None, limit: Limit = 50) -> Response:
    """List your models, newest first."""
    records, next_cursor = models.list_models(context.owner, int(cursor) if cursor else None, limit)
    return build_page_response([_summarise_version(record) for record in records], next_cursor)


@router.get("/models/{name}", response_model=PublishedModel)
def get_model(context: Context, name: ModelName, version: Version = None) -> Response:
    """Get a model's clusters, and how they changed from the previous version."""
    return _build_model_response(models.get_version(context.owner, name, version))


@router.get(
    "/models/{name}/export",
    **describe_file_response(MODEL_MEDIA_TYPE, "The file that `partita.load_model` opens."),
)
def export_model(context: Context, name: ModelName, version: Version = None) -> Response:
    """Get a file that predicts offline, with the model's labels and names."""
    record = models.get_version(context.owner, name, version)
    headers = build_attachment_header(f"{name}-v{record.version}.partita")
    return Response(record.read_file(), 200, headers, MODEL_MEDIA_TYPE)


@router.delete("/models/{name}", status_code=204)
def delete_model(
    context: Context,
    name: ModelName,
    version: Annotated[
        int | None,
        Query(ge=1, le=MAX_VERSION, description="Delete only this version, if it is not current."),
    ] = None,
) -> None:
    """Delete a model with all its versions, or one earlier version."""
    models.delete_model(context.owner, name, version)


def _summarise_version(record: ModelVersion) -> dict[str, Any]:
    return {
        "name": record.name,
        "version": record.version,
        "job": record.job_id,
        "method": record.method,
        "k": record.k,
        "created_at": format_timestamp(record.created),
        "size_bytes": record.size,
    }


def _build_model_response(record: ModelVersion) -> Response:
    model = models.read_model(record.owner, record.name)
    if model.id != record.model_id:
        raise models.build_not_found_error(record.name)
    history = {
        "current_version": model.current_version,
        "versions": list(model.version_ids),
        "previous_version": record.previous_version,
    }
    spec = {"spec": orjson.Fragment(record.spec_json)}
    return build_json_response(
        _summarise_version(record) | history | record.read_description() | spec
    )
