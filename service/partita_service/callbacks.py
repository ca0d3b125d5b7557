"""Deliver callbacks, as Standard Webhooks 1.0 describes: at least once, signed, with backoff."""

import asyncio
import base64
import hmac
import logging
import random
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus

import httpx
import orjson
from anyio import to_thread
from redis.exceptions import RedisError

from partita.errors import InvalidRequest
from partita_service.responses import format_timestamp
from partita_workers import logs
from partita_workers.settings import get_settings
from partita_workers.store import callbacks
from partita_workers.store.callbacks import SECRET_PREFIX, Callback

POLL_SECONDS = 0.25
TIMEOUT_SECONDS = 15  # For one attempt, up to the response's headers.
LEASE_SECONDS = TIMEOUT_SECONDS + 5
MAX_CONCURRENT_ATTEMPTS = 64
MAX_DELAY_SECONDS = 3600
MAX_ATTEMPTS = 40  # With delays that double from 1 s, these span more than a day.


@dataclass(frozen=True)
class FailedAttempt:
    error: str
    delay_seconds: float | None  # Until the next attempt. None if there is to be none.


def parse_callback_url(text: str) -> httpx.URL:
    """Return the URL to send to, or raise `InvalidRequest` unless the operator allows its host."""
    if not (allowed_hosts := get_settings().callback_hosts):
        raise InvalidRequest(
            "callback_url: Callbacks are off. The operator enables them by listing the allowed "
            "hosts in PARTITA_CALLBACK_HOSTS.",
            code="callback_not_allowed",
        )
    try:
        url = httpx.URL(text)
        host = url.host
    except httpx.InvalidURL, UnicodeError:
        raise InvalidRequest("callback_url: It is not a valid URL.") from None
    port = url.port if url.port is not None else {"http": 80, "https": 443}.get(url.scheme, 0)
    if url.scheme not in ("http", "https") or not host or url.userinfo or not 0 < port < 2**16:
        raise InvalidRequest(
            "callback_url: Give an http or https URL with a host, a valid port, and no user name "
            "or password."
        )
    if not any(each.name == host and each.port in (None, port) for each in allowed_hosts):
        raise InvalidRequest(
            f"callback_url: The host {host[:80]!r}, port {port}, is not in PARTITA_CALLBACK_HOSTS.",
            code="callback_not_allowed",
        )
    return url


def sign_message(secret: str, message_id: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


def compute_retry_delay(attempt_count: int, retry_after: str = "") -> float | None:
    """Return the seconds until the next attempt, with jitter, or None after the last."""
    if attempt_count >= MAX_ATTEMPTS:
        return None
    requested_seconds = float(retry_after) if retry_after.isdecimal() else 0
    delay = min(max(2.0 ** (attempt_count - 1), requested_seconds), MAX_DELAY_SECONDS)
    return delay * random.uniform(1, 1.2)


async def deliver_callbacks() -> None:
    """Send each callback when it is due. Run until cancelled, through any outage of Redis."""
    attempts: set[asyncio.Task[None]] = set()
    async with asyncio.TaskGroup() as group:
        while True:
            claimed = []
            with suppress(RedisError):
                max_count = MAX_CONCURRENT_ATTEMPTS - len(attempts)
                claimed = await to_thread.run_sync(
                    callbacks.claim_callbacks, max_count, LEASE_SECONDS
                )
            for callback in claimed:
                attempts.add(task := group.create_task(_run_attempt(callback)))
                task.add_done_callback(attempts.discard)
            await asyncio.sleep(POLL_SECONDS)


async def _run_attempt(callback: Callback) -> None:
    """If this raises or is cancelled, the callback is due again when its lease expires."""
    fields = {"job_id": callback.job_id, "attempt": callback.attempts}
    try:
        secrets = await to_thread.run_sync(callbacks.get_secrets, callback.owner)
        failure = await _send_callback(callback, secrets)
        error, delay_seconds = (failure.error, failure.delay_seconds) if failure else (None, None)
        await to_thread.run_sync(callbacks.settle_callback, callback, error, delay_seconds)
    except RedisError:
        return
    except Exception:
        logs.log_event("unexpected error", logging.ERROR, True, **fields)
    else:
        message = "callback failed" if failure else "callback delivered"
        logs.log_event(message, logging.INFO, False, error=error, **fields)


async def _send_callback(callback: Callback, secrets: list[str]) -> FailedAttempt | None:
    try:
        # The host is checked again, because the operator may have removed it since submission.
        request = _build_request(parse_callback_url(callback.url), callback, secrets)
        # Unlike a client, a transport follows no redirect, keeps no cookie and uses no proxy.
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            httpx.AsyncHTTPTransport(verify=_get_tls_context()) as transport,
        ):
            response = await transport.handle_async_request(request)
            await response.aclose()  # The body is never read.
    except InvalidRequest as error:
        return FailedAttempt(error.detail, compute_retry_delay(callback.attempts))
    except (httpx.HTTPError, OSError) as error:
        detail = f"The request failed with {type(error).__name__}."
        return FailedAttempt(detail, compute_retry_delay(callback.attempts))
    if response.is_success:
        return None
    detail = f"The response had status {response.status_code}."
    detail += " Redirects are not followed." * response.is_redirect
    if response.status_code == HTTPStatus.GONE:
        return FailedAttempt(detail, None)
    retry_after = response.headers.get("retry-after", "")
    return FailedAttempt(detail, compute_retry_delay(callback.attempts, retry_after))


@cache
def _get_tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # It reads SSL_CERT_FILE and SSL_CERT_DIR.


def _build_request(url: httpx.URL, callback: Callback, secrets: list[str]) -> httpx.Request:
    body = orjson.dumps(
        {
            "type": f"job.{callback.status}",
            "timestamp": format_timestamp(callback.finished),
            "data": {
                "id": callback.job_id,
                "status": callback.status,
                "error": orjson.Fragment(callback.error_json),
                "metadata": orjson.Fragment(callback.metadata_json),
            },
        }
    )
    message_id, timestamp = f"msg_{callback.job_id}", int(time.time())
    headers = {
        "content-type": "application/json",
        "user-agent": "partita",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": " ".join(
            sign_message(secret, message_id, timestamp, body) for secret in secrets
        ),
    }
    return httpx.Request("POST", url, headers=headers, content=body)
