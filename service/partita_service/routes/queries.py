"""Queries: responses that a worker computes from finished jobs while the caller waits."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import orjson
from anyio import to_thread
from fastapi import Depends, Path, Query, Request, Response
from starlette.requests import ClientDisconnect

from partita.schemas.plots import PlotOptions
from partita.schemas.profile import PlotKind, Profile
from partita.schemas.queries import (
    Comparison,
    ComparisonRequest,
    Hclust,
)
from partita.schemas.rules import RuleSet
from partita_service import submission
from partita_service.responses import JSON_MEDIA_TYPE, build_attachment_header
from partita_service.routes.parameters import (
    CSV_RESPONSE,
    Axis,
    Context,
    SucceededJob,
    describe_file_response,
)
from partita_service.routes.strict import create_router
from partita_workers.errors import HttpError, Unavailable
from partita_workers.store import jobs
from partita_workers.store.jobs import JobRecord

router = create_router("answers")

Kind = Annotated[PlotKind, Path(description="The kind of plot.")]
PlotParameters = Annotated[PlotOptions, Query()]

XLSX_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

# Reports and SVG plots contain callers' text. It is escaped, and this policy also blocks scripts.
CSP_HEADER = {
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
}


class QueryRunner:
    """Runs one query of `partita_workers.queries`, and cancels it if the caller disconnects."""

    def __init__(self, request: Request, context: Context) -> None:
        self._request, self._context = request, context

    async def run_query(
        self, name: str, job: JobRecord | None, arguments: dict[str, Any] | None = None
    ) -> bytes:
        owner = self._context.owner
        return await self.submit_and_wait(
            partial(submission.submit_query, owner, name, job, arguments or {})
        )

    async def submit_and_wait(self, submit: Callable[[], JobRecord]) -> bytes:
        query = await to_thread.run_sync(submit)
        waiting = asyncio.create_task(
            self._context.watcher.wait_for_job(
                query.owner, query.id, submission.QUERY_TIMEOUT_SECONDS
            )
        )
        disconnect = asyncio.create_task(self._wait_for_disconnect())
        try:
            await asyncio.wait((waiting, disconnect), return_when=asyncio.FIRST_COMPLETED)
            finished_query = waiting.result() if waiting.done() else None
        finally:
            waiting.cancel()
            disconnect.cancel()
        if finished_query is None:
            await to_thread.run_sync(partial(jobs.cancel_job, query.owner, query.id, delete=True))
            raise ClientDisconnect
        return await to_thread.run_sync(_pop_reply, finished_query)

    async def _wait_for_disconnect(self) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            pass


def _pop_reply(query: JobRecord) -> bytes:
    """Delete the query, and return its reply or raise its error."""
    try:
        if query.error_json:
            raise HttpError.from_problem_details(orjson.loads(query.error_json))
        if query.status != "succeeded":
            raise Unavailable("No worker completed the request in time. Retry shortly.")
        return query.read_part("reply")
    finally:
        jobs.cancel_job(query.owner, query.id, delete=True)


async def create_query_runner(request: Request, context: Context) -> QueryRunner:
    return QueryRunner(request, context)


Runner = Annotated[QueryRunner, Depends(create_query_runner)]


@router.post("/comparisons", response_model=Comparison)
async def compare(runner: Runner, body: ComparisonRequest) -> Response:
    """Compare two jobs, or a job and a column. Rows match by id where both sides have one."""
    reply = await runner.run_query("compare", None, body.model_dump())
    return Response(reply, media_type=JSON_MEDIA_TYPE)


@router.get("/jobs/{job_id}/profile", response_model=Profile)
async def get_profile(runner: Runner, job: SucceededJob) -> Response:
    """Describe each cluster, and rank the columns by how much they separate the clusters."""
    return Response(await runner.run_query("profile", job), media_type=JSON_MEDIA_TYPE)


@router.get("/jobs/{job_id}/profile.csv", **CSV_RESPONSE)
async def get_profile_csv(runner: Runner, job: SucceededJob) -> Response:
    """Get the profile as a table."""
    table = await runner.run_query("profile_csv", job)
    return Response(table, 200, build_attachment_header("profile.csv"), "text/csv")


@router.get("/jobs/{job_id}/rules", response_model=RuleSet)
async def get_rules(runner: Runner, job: SucceededJob) -> Response:
    """Get a few conditions on the input's columns that reproduce the clusters."""
    return Response(await runner.run_query("rules", job), media_type=JSON_MEDIA_TYPE)


@router.get("/jobs/{job_id}/tree/hclust", response_model=Hclust)
async def get_tree_hclust(runner: Runner, job: SucceededJob, axis: Axis = None) -> Response:
    """Get the merge tree in the format of R's `hclust`."""
    return Response(
        await runner.run_query("hclust", job, {"axis": axis}), media_type=JSON_MEDIA_TYPE
    )


@router.get(
    "/jobs/{job_id}/tree.newick",
    **describe_file_response("text/plain", "The tree in Newick format."),
)
async def get_tree_newick(runner: Runner, job: SucceededJob, axis: Axis = None) -> Response:
    """Get the merge tree in Newick format, with leaves named by the id column."""
    return Response(await runner.run_query("newick", job, {"axis": axis}), media_type="text/plain")


@router.get(
    "/jobs/{job_id}/plots/{kind}.svg", **describe_file_response("image/svg+xml", "The plot.")
)
async def get_plot_svg(
    runner: Runner, job: SucceededJob, kind: Kind, options: PlotParameters
) -> Response:
    """Draw a plot as SVG."""
    image = await runner.run_query(
        "plot", job, {"kind": kind, "format": "svg", "parameters": options.model_dump()}
    )
    return Response(image, 200, CSP_HEADER, "image/svg+xml")


@router.get("/jobs/{job_id}/plots/{kind}.png", **describe_file_response("image/png", "The plot."))
async def get_plot_png(
    runner: Runner, job: SucceededJob, kind: Kind, options: PlotParameters
) -> Response:
    """Draw a plot as PNG."""
    image = await runner.run_query(
        "plot", job, {"kind": kind, "format": "png", "parameters": options.model_dump()}
    )
    return Response(image, media_type="image/png")


@router.get("/jobs/{job_id}/report", **describe_file_response("text/html", "The report."))
async def get_report(runner: Runner, job: SucceededJob) -> Response:
    """Get a self-contained HTML page that explains the result."""
    return Response(await runner.run_query("report", job), 200, CSP_HEADER, "text/html")


@router.get(
    "/jobs/{job_id}/report.xlsx", **describe_file_response(XLSX_MEDIA_TYPE, "An Excel workbook.")
)
async def get_report_xlsx(runner: Runner, job: SucceededJob) -> Response:
    """Get the report's tables and the labels as a workbook, with one sheet each."""
    workbook = await runner.run_query("workbook", job)
    return Response(workbook, 200, build_attachment_header("report.xlsx"), XLSX_MEDIA_TYPE)
