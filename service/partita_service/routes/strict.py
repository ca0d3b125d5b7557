"""The route class of every router: strict query parameters and strict JSON bodies."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, get_origin, override

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders

from partita.errors import InvalidRequest
from partita.schemas.base import suggest_name
from partita.tables.formats.dispatch import GZIP_SIGNATURE
from partita_service.json_body import ParsedBody, decompress_body, parse_body, run_parser
from partita_service.routes.parameters import get_request_context

_direct_endpoints: set[object] = set()


class JsonRequest(Request):
    """A request whose `json` is the validated model, which FastAPI then passes on unchanged."""

    parsed_body: ParsedBody[Any]

    @override
    async def body(self) -> bytes:
        """Return the body, decompressed if it is gzipped. JSON never starts as gzip does."""
        if (content := await super().body()).startswith(GZIP_SIGNATURE):
            self._body = await to_thread.run_sync(decompress_body, content)
        return self._body

    @override
    async def json(self) -> Any:
        return self.parsed_body.model


class StrictRoute(APIRoute):
    """Rejects unknown query parameters, since a misspelt `validate_only` would start a job.

    A declared body is parsed as JSON whatever its Content-Type, so `curl -d` needs no header.
    """

    @override
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        default_handler = super().get_route_handler()
        is_list_by_name = {
            name: get_origin(field.annotation) is list
            for dependant in (self.dependant, *self.dependant.dependencies)
            for parameter in dependant.query_params
            for name, field in getattr(
                parameter.field_info.annotation,
                "model_fields",
                {parameter.alias: parameter.field_info},
            ).items()
        }

        async def handle_request(request: Request) -> Response:
            if request.scope["query_string"]:
                names = [name for name, _ in request.query_params.multi_items()]
                _validate_query_names(names, is_list_by_name)
            elif self.endpoint in _direct_endpoints:
                context = await get_request_context(request)
                return await self.endpoint(context, **request.path_params)  # type: ignore[no-any-return]
            if self.body_field:
                request = await _parse_request(request, self.body_field.field_info.annotation)
            return await default_handler(request)

        return handle_request


def allow_direct_call[Endpoint: Callable[..., Awaitable[Response]]](endpoint: Endpoint) -> Endpoint:
    """Skip dependency injection, a third of a poll's time, for a request with no query string.

    `endpoint` takes a `Context` and unconstrained path strings. The rest are optional queries.
    """
    _direct_endpoints.add(endpoint)
    return endpoint


def create_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], route_class=StrictRoute)


async def _parse_request(request: Request, model_type: Any) -> JsonRequest:
    MutableHeaders(scope=request.scope)["content-type"] = "application/json"
    request = JsonRequest(request.scope, request.receive)
    content, with_digest = await request.body(), "idempotency-key" in request.headers
    request.parsed_body = await run_parser(
        len(content), parse_body, model_type, content, with_digest
    )
    return request


def _validate_query_names(names: list[str], is_list_by_name: dict[str, bool]) -> None:
    for index, name in enumerate(names):
        if name not in is_list_by_name:
            hint = (
                suggest_name(name, is_list_by_name) if is_list_by_name else "This route takes none."
            )
            raise InvalidRequest(f"Unknown query parameter {name[:80]!r}. {hint}")
        if not is_list_by_name[name] and name in names[:index]:
            raise InvalidRequest(f"The query parameter {name!r} is repeated. Pass it once.")
