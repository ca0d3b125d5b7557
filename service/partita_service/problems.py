"""Convert every error to an `application/problem+json` response."""

from collections.abc import Mapping
from http import HTTPStatus

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from redis.exceptions import OutOfMemoryError, RedisError
from starlette.exceptions import HTTPException

from partita.errors import PartitaError
from partita.schemas.validation import convert_validation_errors
from partita_workers.errors import HttpError, Unavailable, build_problem_details
from partita_workers.store.connection import build_rejection_error

MEDIA_TYPE = "application/problem+json"
HEADERS_BY_STATUS = {
    401: {"www-authenticate": "Bearer"},
    408: {"connection": "close"},
    429: {"retry-after": "5"},
    503: {"retry-after": "1"},
}


class NoContent(Exception):
    """Respond with status 204. For a streaming route, which cannot return another response."""


def build_problem_response(
    error: PartitaError, headers: Mapping[str, str] | None = None
) -> Response:
    body = build_problem_details(error)
    headers = {**HEADERS_BY_STATUS.get(body["status"], {}), **(headers or {})}
    return Response(orjson.dumps(body), body["status"], headers, MEDIA_TYPE)


def _convert_error(error: Exception) -> PartitaError:
    if isinstance(error, PartitaError):
        return error
    if isinstance(error, RequestValidationError):
        return convert_validation_errors(error.errors())
    if isinstance(error, OutOfMemoryError):
        return build_rejection_error("full")
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        detail = f"{str(error.detail).rstrip('.')}. See /docs."
        return HttpError(detail, code=status.name.lower(), status=status.value, title=status.phrase)
    return Unavailable("Redis is unavailable. Accepted jobs are not lost. Retry shortly.")


def install_exception_handlers(app: FastAPI) -> None:
    async def handle_error(_: Request, error: Exception) -> Response:
        return build_problem_response(_convert_error(error), getattr(error, "headers", None))

    for error_type in (PartitaError, RequestValidationError, HTTPException, RedisError):
        app.add_exception_handler(error_type, handle_error)
    app.add_exception_handler(NoContent, lambda *_: Response(status_code=204))
