"""The middleware of every request: log context, access control, body limits, log and metrics."""

import asyncio
import logging
import re
import secrets
import time

from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from pydantic import ByteSize
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from partita.errors import PartitaError, TooLarge
from partita_service import auth, metrics, problems
from partita_workers import logs
from partita_workers.errors import HttpError
from partita_workers.settings import get_settings

PROBE_PATHS = ("/healthz", "/readyz")
UPLOAD_PATH_PATTERN = re.compile(r"/datasets|/jobs/upload|/models/[^/]+/batch-predict/upload")
PUBLIC_PATH_PATTERN = re.compile(r"/(|healthz|readyz|docs|openapi\.json|docs/assets/[\w.-]+)")
REQUEST_ID_PATTERN = re.compile(r"[\w.-]{1,64}", re.ASCII)
PATH_PREFIX_PATTERN = re.compile(r"(/[\w~-][\w.~-]{0,63}){1,8}", re.ASCII)
CLIENT_CLOSED_STATUS = 499  # nginx's convention. It is logged, and never sent.
MIN_BODY_BYTES_PER_SECOND = 1000


class RequestMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, method, path = Headers(scope=scope), scope["method"], scope["path"]
        start_time, status = time.monotonic(), 0
        request_id = _set_log_context(headers)

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            auth.check_origin(headers, scope["client"] and scope["client"][0])
            if not PUBLIC_PATH_PATTERN.fullmatch(path):
                HTTPConnection(scope).state.owner = auth.authorise_request(headers, method, path)
            _apply_forwarded_prefix(scope, headers)
            await self._app(scope, BodyLimiter(receive, headers, path), send_with_headers)
        except ClientDisconnect:
            status = CLIENT_CLOSED_STATUS
        except Exception as error:
            problem = error if isinstance(error, PartitaError) else _log_internal_error(request_id)
            if status:  # The response has started, so the server can only abort the connection.
                status = 500
                raise
            await problems.build_problem_response(problem)(scope, receive, send_with_headers)
        finally:
            seconds = round(time.monotonic() - start_time, 4)
            metrics.observe_request(method, scope.get("route"), status, seconds)
            if path not in PROBE_PATHS:
                fields = {"method": method, "path": path[:200], "status": status}
                logs.log_event("request", **fields, seconds=seconds)


class BodyLimiter:
    """An ASGI `receive` that enforces the size limit and the timeout of the request body."""

    def __init__(self, receive: Receive, headers: Headers, path: str) -> None:
        self._receive, self._is_upload = receive, bool(UPLOAD_PATH_PATTERN.fullmatch(path))
        self._received_bytes, self._has_more_body = 0, True
        self._remaining_seconds = get_settings().body_timeout_seconds
        self._check_size(int(headers.get("content-length", 0)))

    async def __call__(self) -> Message:
        if not self._has_more_body:
            return await self._receive()  # Waits for a disconnect, so it has no timeout.
        timeout_seconds, start_time = get_settings().body_timeout_seconds, time.monotonic()
        try:
            async with asyncio.timeout(self._remaining_seconds):
                message = await self._receive()
        except TimeoutError:
            detail = (
                f"The request body stalled for {timeout_seconds:g} s "
                f"(PARTITA_BODY_TIMEOUT_SECONDS), after {self._received_bytes:,} bytes. "
                "Nothing was stored. Send the request again."
            )
            raise HttpError(
                detail, code="request_timeout", status=408, title="Request Timeout"
            ) from None
        chunk_size = len(message.get("body", b""))
        self._has_more_body = message.get("more_body", False)
        self._received_bytes += chunk_size
        self._check_size(self._received_bytes)  # A chunked body declares no length.
        # A token bucket, so that a body that arrives one byte at a time also times out.
        credit_seconds = chunk_size / MIN_BODY_BYTES_PER_SECOND - (time.monotonic() - start_time)
        self._remaining_seconds = min(self._remaining_seconds + credit_seconds, timeout_seconds)
        return message

    def _check_size(self, size: int) -> None:
        if self._is_upload:
            limit, setting = get_settings().max_upload, "PARTITA_MAX_UPLOAD"
            remedy = "Gzip the file, or send Parquet or a sample."
        else:
            limit, setting = get_settings().max_json, "PARTITA_MAX_JSON"
            remedy = "Upload the rows to /datasets, and pass the dataset's id."
        if size > limit:
            limit_text = ByteSize(limit).human_readable()
            raise TooLarge(f"The body exceeds the limit of {limit_text} ({setting}). {remedy}")


def _set_log_context(headers: Headers) -> str:
    """Set the request id and the W3C trace context of later log lines; return the request id."""
    request_id = headers.get("x-request-id", "")
    if not REQUEST_ID_PATTERN.fullmatch(request_id):
        request_id = secrets.token_hex(8)
    logs.request_id.set(request_id)
    trace_headers: dict[str, str] = {}
    if "traceparent" in headers:  # The round trip drops an invalid header.
        propagator = TraceContextTextMapPropagator()
        propagator.inject(trace_headers, propagator.extract(headers))
    logs.traceparent.set(trace_headers.get("traceparent"))
    return request_id


def _apply_forwarded_prefix(scope: Scope, headers: Headers) -> None:
    """Restore the sub-path that a proxy stripped. It changes only this response's own links."""
    prefix = headers.get("x-forwarded-prefix", "").removesuffix("/")
    if PATH_PREFIX_PATTERN.fullmatch(prefix):
        scope["root_path"], scope["path"] = prefix, prefix + scope["path"]


def _log_internal_error(request_id: str) -> PartitaError:
    """Log the exception being handled, and return the error to send to the caller."""
    logs.log_event("unexpected error", logging.ERROR, include_traceback=True)
    return PartitaError(
        f"An internal error occurred. The server's log has it under request_id {request_id}."
    )
