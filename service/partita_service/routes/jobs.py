"""Submit, poll, list, cancel and delete jobs."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated, Any

import orjson
from anyio import to_thread
from fastapi import Body, Depends, Header, Query, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field
from redis.exceptions import RedisError

from partita.errors import InvalidRequest
from partita.schemas.annotations import MAX_METADATA_ENTRIES
from partita.schemas.datasets import ReadOptions
from partita.schemas.methods import SPECS
from partita.schemas.queries import Selection
from partita.schemas.spec import Analysis, JobSpec
from partita_service import submission
from partita_service.json_body import compute_digest, extract_dataset_json, parse_model, run_parser
from partita_service.problems import NoContent
from partita_service.responses import (
    build_json_response,
    build_page_response,
    serialize_job,
    serialize_job_event,
    stream_json,
)
from partita_service.routes.datasets import describe_upload_form
from partita_service.routes.parameters import (
    WAIT_DESCRIPTION,
    Context,
    Cursor,
    IdempotencyKey,
    JobId,
    Limit,
    OwnedJob,
    RequestContext,
    Wait,
)
from partita_service.routes.strict import JsonRequest, allow_direct_call, create_router
from partita_service.uploads import receive_upload
from partita_workers.errors import NotFound
from partita_workers.resources import Job, JobList, JobPatch, Status
from partita_workers.store import annotations, jobs, parts
from partita_workers.store.jobs import JobRecord

router = create_router("jobs")

INCLUDE_OPTIONS: dict[str, Any] = {
    "pattern": r"^(labels|tree)(,(labels|tree))?$",
    "description": "`labels`, `tree` or `labels,tree`: add these to the result, if it has them.",
}
Include = Annotated[str | None, Query(**INCLUDE_OPTIONS)]

END_EVENT_ID = "end"

FINISHED_JOB_RESPONSE: dict[int | str, dict[str, Any]] = {
    200: {"model": Job, "description": "The job, which finished within `wait`."}
}
SPEC_EXAMPLES: Any = {
    name: {"summary": name, "value": {"dataset": {"id": "id of customers.csv"}} | spec.example}
    for name, spec in SPECS.items()
}


class UploadJobOptions(ReadOptions):
    wait: Annotated[float, Field(ge=0, description=WAIT_DESCRIPTION)] = 0
    include: Annotated[str | None, Field(**INCLUDE_OPTIONS)] = None


@router.post(
    "/jobs",
    status_code=202,
    response_model=Job,
    responses={
        200: {
            "model": Job | JobSpec,
            "description": "The job, which finished within `wait`; with `validate_only`, the spec.",
        }
    },
)
async def create_job(
    request: JsonRequest,
    context: Context,
    spec: Annotated[JobSpec, Body(openapi_examples=SPEC_EXAMPLES)],
    wait: Wait = 0,
    include: Include = None,
    validate_only: Annotated[
        bool, Query(description="Return the resolved spec without submitting a job.")
    ] = False,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Submit a job. Errors that the spec and the table's summary reveal are reported now."""
    body = request.parsed_body
    source = submission.get_table_source(spec.dataset, body.inline_table)
    if validate_only:
        resolved = await to_thread.run_sync(submission.resolve_spec, context.owner, spec, source)
        content = await request.body()
        dataset = orjson.Fragment(await run_parser(len(content), extract_dataset_json, content))
        return build_json_response(resolved.model_dump(mode="json") | {"dataset": dataset})
    idempotency = submission.build_idempotency(idempotency_key, lambda: body.digest)
    job = await to_thread.run_sync(submission.submit_fit, context.owner, spec, source, idempotency)
    return await respond_to_submission(context, job, wait, include)


@router.post(
    "/jobs/upload",
    status_code=202,
    response_model=Job,
    responses=FINISHED_JOB_RESPONSE,
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": describe_upload_form(
                spec={"type": "string", "description": "A job's spec as JSON, without `dataset`."}
            ),
        }
    },
)
async def upload_job(
    request: Request,
    context: Context,
    options: Annotated[UploadJobOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Upload a table and submit a job on it. With no `spec`, `auto` selects the method."""
    read_options = ReadOptions(**options.model_dump(exclude={"wait", "include"}))
    async with receive_upload(request, "spec") as upload:
        spec_json = upload.spec_json or b"{}"
        spec = await run_parser(len(spec_json), parse_model, Analysis, spec_json, "spec")

        def compute_request_digest() -> str:
            return compute_digest(
                [upload.compute_digest(), read_options.model_dump(), spec.model_dump(mode="json")]
            )

        def submit_job() -> JobRecord:
            idempotency = submission.build_idempotency(idempotency_key, compute_request_digest)
            return submission.submit_fit(
                context.owner, spec, lambda: upload.read_table(read_options), idempotency
            )

        job = await upload.run_with_limiter(submit_job)
    return await respond_to_submission(context, job, options.wait, options.include)


@router.get("/jobs/{job_id}", response_model=Job)
@allow_direct_call
async def get_job(
    context: Context, job_id: JobId, wait: Wait = 0, include: Include = None
) -> Response:
    """Get a job, with its result once it has succeeded."""
    return await _build_job_response(context, await context.wait_for_job(job_id, wait), include)


@router.get("/jobs", response_model=JobList)
def list_jobs(
    context: Context,
    status: Annotated[Status | None, Query(description="Only jobs with this status.")] = None,
    dataset: Annotated[str | None, Query(description="Only jobs on this dataset.")] = None,
    metadata: Annotated[
        list[str],
        Query(
            max_length=MAX_METADATA_ENTRIES,
            description="`key:value`: only jobs whose metadata has this entry. Repeat it to "
            "require several.",
        ),
    ] = [],  # noqa: B006
    cursor: Cursor = None,
    limit: Limit = 50,
) -> Response:
    """List your jobs, newest first and without their results."""
    start_cursor = int(cursor) if cursor else None
    entries = list(map(_parse_metadata_filter, metadata))
    records, next_cursor = jobs.list_jobs(
        context.owner, status, dataset, start_cursor, limit, entries
    )
    items = [serialize_job(record, context.root_path, with_result=False) for record in records]
    return build_page_response(items, next_cursor)


@router.patch("/jobs/{job_id}", response_model=Job)
def update_job(context: Context, job_id: JobId, patch: JobPatch) -> Response:
    """Set a job's title, cluster names, metadata or ttl. Every later response reflects it."""
    annotations.patch_job(context.owner, job_id, patch)
    job = jobs.get_job(context.owner, job_id, with_result=True)
    return build_json_response(serialize_job(job, context.root_path))


@router.post("/jobs/{job_id}/cancel", response_model=Job)
def cancel_job(context: Context, job_id: JobId) -> Response:
    """Cancel a job. A finished job is returned unchanged."""
    jobs.cancel_job(context.owner, job_id)
    job = jobs.get_job(context.owner, job_id)
    return build_json_response(serialize_job(job, context.root_path))


@router.delete("/jobs/{job_id}", status_code=204)
def delete_job(context: Context, job_id: JobId) -> None:
    """Delete a job and its result. An unfinished job is cancelled first."""
    jobs.cancel_job(context.owner, job_id, delete=True)


@router.post(
    "/jobs/{job_id}/select", status_code=202, response_model=Job, responses=FINISHED_JOB_RESPONSE
)
async def select_candidate(
    context: Context,
    job_id: JobId,
    selection: Selection,
    wait: Wait = 0,
    include: Include = None,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Cut the tree again, or select another candidate of the path, as a new job with no refit."""
    idempotency = submission.build_idempotency(
        idempotency_key, lambda: compute_digest([job_id, selection.model_dump()])
    )
    job = await to_thread.run_sync(
        submission.submit_selection, context.owner, job_id, selection, idempotency
    )
    return await respond_to_submission(context, job, wait, include)


async def _stop_reconnection(
    _: OwnedJob,
    last_event_id: Annotated[
        str | None, Header(description="An EventSource sends this when it reconnects.")
    ] = None,
) -> None:
    """An EventSource reconnects whenever a stream closes, until a response has status 204."""
    if last_event_id == END_EVENT_ID:
        raise NoContent


@router.get(
    "/jobs/{job_id}/events",
    dependencies=[Depends(_stop_reconnection)],
    responses={204: {"description": "`Last-Event-ID` is that of `end`: no event remains."}},
    response_class=EventSourceResponse,
    response_description="`progress` events, then one `end`.",
)
async def stream_events(context: Context, job: OwnedJob) -> AsyncIterator[ServerSentEvent]:
    """Stream a job as server-sent events, each with its `status`, `progress` and `error`."""
    records = context.watcher.follow_job(job.owner, job.id, "progress", "ended")
    with suppress(NotFound, RedisError):  # The stream closes; a reconnection reports the error.
        async with aclosing(records):
            async for record in records:
                data = orjson.dumps(serialize_job_event(record)).decode()
                if record.ended:
                    yield ServerSentEvent(event="end", id=END_EVENT_ID, raw_data=data)
                    return
                yield ServerSentEvent(event="progress", raw_data=data)


def _parse_metadata_filter(text: str) -> tuple[str, str]:
    if not (match := re.fullmatch(r"([^:=]+)[:=](.*)", text, re.DOTALL)):
        raise InvalidRequest(f"metadata: Give key:value, such as team:growth; got {text[:80]!r}.")
    return match[1], match[2]


async def respond_to_submission(
    context: RequestContext, job: JobRecord, wait: float, include: str | None
) -> Response:
    if wait and not job.ended:
        with suppress(RedisError):  # The job was accepted, so the caller must receive its id.
            job = await context.wait_for_job(job.id, wait)
    status = 200 if wait and job.ended else 202
    location = f"{context.root_path}/jobs/{job.id}"
    return await _build_job_response(context, job, include, status, location)


async def _build_job_response(
    context: RequestContext,
    job: JobRecord,
    include: str | None,
    status: int = 200,
    location: str | None = None,
) -> Response:
    body = serialize_job(job, context.root_path)
    if not include or job.status != "succeeded":
        return build_json_response(body, status, location)
    result = await to_thread.run_sync(_read_result_with_parts, job, include)
    return stream_json(body | {"result": result}, status, location)


def _read_result_with_parts(job: JobRecord, include: str) -> dict[str, Any]:
    result = job.read_result()
    if "labels" in include:
        result["labels"] = parts.read_labels(job)[0]
    if "tree" in include:
        result["tree"] = vars(parts.read_tree(job)) if parts.has_tree(job) else None
    return result
