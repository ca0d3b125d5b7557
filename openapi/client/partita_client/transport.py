"""Send one request, with retries. The sync and async clients differ only in this module."""

import itertools
import random
import time
from collections.abc import Callable
from typing import Any

import httpx

from .errors import Problem

RETRY_STATUSES = (429, 502, 503, 504)
NETWORK_ERRORS = (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError)
INITIAL_BACKOFF_SECONDS = 0.25
MAX_BACKOFF_SECONDS = 60.0


class RetryingTransport:
    """The blocking transport. Its coroutines never suspend, so they need no event loop."""

    def __init__(self, http_client: Any, max_retries: int) -> None:
        self.http_client, self.max_retries = http_client, max_retries

    async def send_once(self, method: str, path: str, **options: Any) -> httpx.Response:
        response: httpx.Response = self.http_client.request(method, path, **options)
        return response

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def run_blocking[T](self, function: Callable[[], T]) -> T:
        return function()

    async def send_request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Return a 2xx response, retrying with exponential backoff and jitter.

        Any request may be repeated: each one that creates a resource has an Idempotency-Key.
        """
        for attempt in itertools.count():
            is_last_attempt = attempt >= self.max_retries
            delay = min(INITIAL_BACKOFF_SECONDS * 2**attempt, MAX_BACKOFF_SECONDS)
            delay *= random.uniform(0.75, 1)
            try:
                response = await self.send_once(method, path, **options)
            except NETWORK_ERRORS as error:
                if is_last_attempt:
                    message = f"No response from Partita at {self.http_client.base_url}: {error!r}"
                    raise ConnectionError(message) from error
            else:
                already_deleted = method == "DELETE" and attempt and response.status_code == 404
                if response.is_success or already_deleted:
                    break
                retry_after = response.headers.get("retry-after", "")
                if retry_after.isdigit():
                    delay = float(retry_after) + random.uniform(0, INITIAL_BACKOFF_SECONDS)
                is_retryable = response.status_code in RETRY_STATUSES
                if is_last_attempt or not is_retryable or delay > MAX_BACKOFF_SECONDS + 1:
                    raise _parse_problem(response)
            await self.sleep(delay)
        return response


class AsyncRetryingTransport(RetryingTransport):
    """The same retries over `httpx.AsyncClient`, on asyncio or Trio."""

    async def send_once(self, method: str, path: str, **options: Any) -> httpx.Response:
        response: httpx.Response = await self.http_client.request(method, path, **options)
        return response

    async def sleep(self, seconds: float) -> None:
        import anyio

        await anyio.sleep(seconds)

    async def run_blocking[T](self, function: Callable[[], T]) -> T:
        from anyio import to_thread

        return await to_thread.run_sync(function)


def _parse_problem(response: httpx.Response) -> Problem:
    try:
        body = response.json()
        return Problem(response.status_code, body["code"], body["detail"])
    except ValueError, KeyError, TypeError:  # The response is from a proxy or another server.
        detail = f"{response.url} returned {response.status_code}: {response.text[:200]!r}"
        return Problem(response.status_code, "unexpected_response", detail)
