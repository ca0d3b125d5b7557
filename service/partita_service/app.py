"""The FastAPI application. It validates requests, enqueues jobs and reads results."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware

from partita_service import problems
from partita_service.callbacks import deliver_callbacks
from partita_service.middleware import RequestMiddleware
from partita_service.openapi import install_document
from partita_service.predictor.client import PredictorClient
from partita_service.predictor.middleware import PredictionMiddleware
from partita_service.routes import (
    batch_predict,
    callbacks,
    datasets,
    jobs,
    models,
    predictions,
    queries,
    results,
    status,
)
from partita_workers.settings import get_settings
from partita_workers.store import maintenance, objects
from partita_workers.store.watcher import Watcher

DESCRIPTION = """Cluster analysis as a service. Upload a table, post a job, and poll it.

Clusters are numbered from 0 by decreasing size. Noise is -1, and an unclustered row is null.
BIC is 2 log L - df log n, so higher is better. Errors are `application/problem+json`.

Replies may gain fields, enum values and methods, so the schemas that they contain allow any. In a
request, an unknown field, value or method is an error.
"""


def create_app() -> FastAPI:
    watcher, predictor = Watcher(), PredictorClient()

    @asynccontextmanager
    async def run_background_tasks(_: FastAPI) -> AsyncIterator[None]:
        objects.create_directory()
        if get_settings().warm_up:
            predictor.start()
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(watcher.relay_notifications()),
                group.create_task(_run_periodically(maintenance.run_reaper)),
                group.create_task(_run_periodically(objects.collect_all_garbage)),
                group.create_task(deliver_callbacks()),
            ]
            yield
            for task in tasks:
                task.cancel()
        predictor.stop()

    app = FastAPIOffline(
        title="Partita",
        version=version("partita"),
        description=DESCRIPTION,
        lifespan=run_background_tasks,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},
        separate_input_output_schemas=False,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.watcher = watcher
    for module in (
        jobs,
        datasets,
        models,
        batch_predict,
        results,
        predictions,
        queries,
        callbacks,
        status,
    ):
        app.include_router(module.router, responses={"default": _PROBLEM_RESPONSE})
    problems.install_exception_handlers(app)
    app.add_middleware(PredictionMiddleware, client=predictor)
    app.add_middleware(RequestMiddleware)
    if origins := get_settings().allowed_origins:
        allow_all = {"allow_methods": ["*"], "allow_headers": ["*"], "expose_headers": ["*"]}
        app.add_middleware(CORSMiddleware, allow_origins=origins, **allow_all)  # type: ignore[arg-type]
    install_document(app)
    return app


_PROBLEM_RESPONSE: dict[str, Any] = {
    "description": "A problem. With 429 and 503, `Retry-After` says when to retry.",
    "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDetails"}}},
}


async def _run_periodically(task: Callable[[], None]) -> None:
    while True:
        await to_thread.run_sync(task)
        await asyncio.sleep(maintenance.REAP_INTERVAL_SECONDS)
