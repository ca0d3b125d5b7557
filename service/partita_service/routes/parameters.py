"""The parameters, dependencies and OpenAPI fragments that routes share."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header, Path, Query, Request, Response

from partita.schemas.trees import TreeAxis
from partita_workers.store import jobs
from partita_workers.store.jobs import JobRecord
from partita_workers.store.watcher import Watcher

MAX_WAIT_SECONDS = 55  # Below the 60 s read timeout that nginx and most load balancers default to.
WAIT_DESCRIPTION = f"Seconds to wait for the job to finish, capped at {MAX_WAIT_SECONDS}."

JobId = Annotated[str, Path(description="The job's id.")]
DatasetId = Annotated[str, Path(description="The dataset's id.")]
Wait = Annotated[float, Query(ge=0, description=WAIT_DESCRIPTION)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=255,
        description="Makes a retry safe: the same key and request return the resource that the "
        "first request created, for as long as it exists.",
    ),
]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}$", description="`next_cursor` of the previous page.")
]
Axis = Annotated[
    TreeAxis | None, Query(description="`columns` selects the column tree of `axis: both`.")
]
Limit = Annotated[int, Query(ge=1, le=500, description="The maximum number of items to return.")]


@dataclass(frozen=True)
class RequestContext:
    owner: str  # The name of the caller's API key.
    root_path: str  # The prefix of links: the sub-path of a proxy, or "".
    watcher: Watcher

    async def wait_for_job(self, job_id: str, seconds: float) -> JobRecord:
        return await self.watcher.wait_for_job(self.owner, job_id, min(seconds, MAX_WAIT_SECONDS))


async def get_request_context(request: Request) -> RequestContext:
    root_path = request.scope.get("root_path", "")
    return RequestContext(request.state.owner, root_path, request.app.state.watcher)


Context = Annotated[RequestContext, Depends(get_request_context)]


async def get_owned_job(context: Context, job_id: JobId) -> JobRecord:
    return await context.watcher.get_job(context.owner, job_id)


OwnedJob = Annotated[JobRecord, Depends(get_owned_job)]


async def get_succeeded_job(job: OwnedJob) -> JobRecord:
    return jobs.require_succeeded(job)


SucceededJob = Annotated[JobRecord, Depends(get_succeeded_job)]


def describe_file_response(media_type: str, description: str) -> dict[str, Any]:
    """Return the decorator options of a route whose response is not JSON."""
    schema = {"type": "string"} | ({} if media_type.startswith("text/") else {"format": "binary"})
    response = {"description": description, "content": {media_type: {"schema": schema}}}
    return {"response_class": Response, "responses": {200: response}}


CSV_RESPONSE = describe_file_response("text/csv", "A CSV file.")
