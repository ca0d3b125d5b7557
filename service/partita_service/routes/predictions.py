"""Label new rows in the queue. `predictor.middleware` has already answered small requests."""

from functools import partial

from fastapi import Response

from partita.schemas.queries import Predictions, PredictRequest
from partita_service import submission
from partita_service.responses import JSON_MEDIA_TYPE
from partita_service.routes.models import OwnedModel
from partita_service.routes.parameters import SucceededJob
from partita_service.routes.queries import Runner
from partita_service.routes.strict import JsonRequest, create_router
from partita_workers.store import parts
from partita_workers.store.jobs import JobRecord
from partita_workers.store.models import ModelVersion

router = create_router("answers")


@router.post("/jobs/{job_id}/predict", response_model=Predictions)
async def predict(
    request: JsonRequest, runner: Runner, job: SucceededJob, body: PredictRequest
) -> Response:
    """Label new rows with the job's preparation and model, even if its dataset was deleted."""
    parts.require_predictor(job)
    return await _predict_in_queue(request, runner, job, body)


@router.post("/models/{name}/predict", response_model=Predictions)
async def predict_with_model(
    request: JsonRequest, runner: Runner, model: OwnedModel, body: PredictRequest
) -> Response:
    """Label new rows with a published model's labels and names."""
    return await _predict_in_queue(request, runner, model, body)


async def _predict_in_queue(
    request: JsonRequest, runner: Runner, fitted: JobRecord | ModelVersion, body: PredictRequest
) -> Response:
    source = submission.get_table_source(body.dataset, request.parsed_body.inline_table)
    reply = await runner.submit_and_wait(partial(submission.submit_prediction, fitted, source))
    return Response(reply, media_type=JSON_MEDIA_TYPE)
