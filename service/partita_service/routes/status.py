"""The service itself: its methods, health and metrics."""

import inspect

from fastapi import Response
from fastapi.responses import RedirectResponse

from partita.schemas.methods import SPECS
from partita_service.metrics import render_metrics
from partita_service.routes.parameters import describe_file_response
from partita_service.routes.strict import create_router
from partita_workers.errors import Unavailable
from partita_workers.resources import Health, MethodInfo, MethodList
from partita_workers.store import maintenance
from partita_workers.store.jobs import QUEUES

router = create_router("service")


@router.get("/", include_in_schema=False)
async def redirect_to_docs() -> Response:
    return RedirectResponse("docs")  # Relative, so that it also works under a sub-path.


@router.get("/methods")
async def list_methods() -> MethodList:
    """List the methods: when to choose each, its defaults and an example."""
    items = []
    for name, spec_type in SPECS.items():
        spec = spec_type.model_validate({})
        info = MethodInfo(
            name=name,
            description=inspect.cleandoc(spec_type.__doc__ or ""),
            column_types=sorted(spec.get_column_types()),
            takes_weights=spec_type.takes_weights,
            growth=spec_type.growth,
            assignment_rule=spec_type.assignment_rule,
            defaults=spec.model_dump(mode="json"),
            example=spec_type.example,
        )
        items.append(info)
    return MethodList(items=items)


@router.get("/healthz")
async def check_health() -> Health:
    """Return 200 while the API process is alive."""
    return Health(status="ok")


@router.get("/readyz")
def check_readiness() -> Health:
    """Return 200 if Redis is writable, the object store responds and each queue has a worker."""
    maintenance.check_writable()
    for queue in QUEUES:
        if not maintenance.list_workers(queue):
            raise Unavailable(f"No worker is serving the {queue} queue. Run `partita worker`.")
    return Health(status="ok")


@router.get("/metrics", **describe_file_response("text/plain", "The metrics."))
def get_metrics() -> Response:
    """Get Prometheus metrics: jobs and queues of the deployment, and requests of this process."""
    return Response(render_metrics(), media_type="text/plain")
