"""Label any number of rows with a published model, as a job."""

from typing import Annotated

from anyio import to_thread
from fastapi import Query, Request, Response

from partita.schemas.datasets import ReadOptions
from partita_service import submission
from partita_service.json_body import compute_digest, parse_model, run_parser
from partita_service.routes.datasets import describe_upload_form
from partita_service.routes.jobs import (
    FINISHED_JOB_RESPONSE,
    Include,
    UploadJobOptions,
    respond_to_submission,
)
from partita_service.routes.models import ModelName, Version
from partita_service.routes.parameters import Context, IdempotencyKey, Wait
from partita_service.routes.strict import JsonRequest, create_router
from partita_service.uploads import receive_upload
from partita_workers.resources import BatchOptions, BatchPredictRequest, Job
from partita_workers.store.jobs import JobRecord

router = create_router("models")


class UploadBatchOptions(UploadJobOptions):
    version: Version = None


@router.post(
    "/models/{name}/batch-predict",
    status_code=202,
    response_model=Job,
    responses=FINISHED_JOB_RESPONSE,
)
async def batch_predict(
    request: JsonRequest,
    context: Context,
    name: ModelName,
    body: BatchPredictRequest,
    version: Version = None,
    wait: Wait = 0,
    include: Include = None,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Submit a job that labels the rows, describes them, and compares them with the fitted ones."""
    parsed = request.parsed_body
    source = submission.get_table_source(body.dataset, parsed.inline_table)
    idempotency = submission.build_idempotency(
        idempotency_key, lambda: compute_digest([name, version, parsed.digest])
    )
    job = await to_thread.run_sync(
        submission.submit_batch, context.owner, name, version, body, source, idempotency
    )
    return await respond_to_submission(context, job, wait, include)


@router.post(
    "/models/{name}/batch-predict/upload",
    status_code=202,
    response_model=Job,
    responses=FINISHED_JOB_RESPONSE,
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": describe_upload_form(
                spec={
                    "type": "string",
                    "description": "The body of `batch-predict` as JSON, without `dataset`.",
                }
            ),
        }
    },
)
async def upload_batch(
    request: Request,
    context: Context,
    name: ModelName,
    options: Annotated[UploadBatchOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Upload a table and submit a batch prediction. The table is deleted with the job."""
    read_options = ReadOptions(**options.model_dump(exclude={"wait", "include", "version"}))
    async with receive_upload(request, "spec") as upload:
        spec_json = upload.spec_json or b"{}"
        body = await run_parser(len(spec_json), parse_model, BatchOptions, spec_json, "spec")

        def compute_request_digest() -> str:
            fields = options.model_dump(exclude={"wait", "include"}) | body.model_dump()
            return compute_digest([name, upload.compute_digest(), fields])

        def submit_job() -> JobRecord:
            return submission.submit_batch(
                context.owner,
                name,
                options.version,
                body,
                lambda: upload.read_table(read_options),
                submission.build_idempotency(idempotency_key, compute_request_digest),
            )

        job = await upload.run_with_limiter(submit_job)
    return await respond_to_submission(context, job, options.wait, options.include)
