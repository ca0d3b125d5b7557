"""The requests that several of the client's methods share."""

import math
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import quote

import httpx

from ..arguments import build_dataset_source
from ..encoding import ReadOptions, encode_json, encode_table
from ..errors import JobFailed, Problem
from ..generated import models
from ..progress import ProgressBar
from ..replies import SucceededJob, parse_succeeded_job
from ..transport import RetryingTransport

MAX_PAGE_SIZE = 500
TEMPORARY_DATASET_TTL = 3600  # Expires a temporary upload if deleting it fails.

type Query = dict[str, Any]


class BaseCalls:
    def __init__(self, transport: RetryingTransport) -> None:
        self._transport = transport

    async def _request_json(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        """Send `body` as JSON, and return the reply's JSON. `options` are passed to httpx."""
        if body is not None:
            options["content"] = encode_json(body)
            options["headers"] = {"content-type": "application/json"} | options.get("headers", {})
        return (await self._transport.send_request(method, path, **options)).json()

    async def _post_file(self, path: str, table: Any, query: Query, **options: Any) -> Any:
        """Send `table` as a multipart file, and return the reply's JSON."""
        file, read_options = await self._transport.run_blocking(lambda: encode_table(table))
        query = build_query(read_options | query)
        with file:  # httpx streams it, and rewinds it for each attempt.
            files = {"file": ("table", file)}
            return await self._request_json("POST", path, params=query, files=files, **options)

    async def _post_table(
        self,
        path: str,
        table: Any,
        spec: dict[str, Any],
        read: ReadOptions | None,
        idempotency_key: str | None,
        query: Query,
    ) -> Any:
        """Submit a job to `path`, or to `path/upload` if `table` is a file or a frame."""
        headers, query = build_idempotency_header(idempotency_key), build_query(query)
        if (source := build_dataset_source(table, read)) is not None:
            body = spec | {"dataset": source}
            return await self._request_json("POST", path, body, params=query, headers=headers)
        form, query = {"spec": encode_json(spec)}, {**query, **(read or {})}
        return await self._post_file(f"{path}/upload", table, query, data=form, headers=headers)

    async def _list_items(self, path: str, query: Query, limit: int | None = None) -> list[Any]:
        """Return the first `limit` items of a paginated collection as JSON, by default all."""
        query = build_query(query) | {"limit": min(limit or MAX_PAGE_SIZE, MAX_PAGE_SIZE)}
        items: list[Any] = []
        while True:
            page = await self._request_json("GET", path, params=query)
            items += page["items"]
            if page["next_cursor"] is None or (limit is not None and len(items) >= limit):
                return items[:limit]
            query["cursor"] = page["next_cursor"]

    async def _download(self, path: str, query: Query) -> bytes:
        """`query` is added to the query string of `path`, and overrides it."""
        url = httpx.URL(path).copy_merge_params(build_query(query))
        return (await self._transport.send_request("GET", str(url))).content

    @asynccontextmanager
    async def _open_dataset(self, table: Any, read: ReadOptions | None) -> AsyncIterator[Any]:
        """Yield a request's `dataset` field. A file or frame is uploaded, and deleted on exit."""
        if (source := build_dataset_source(table, read)) is not None:
            yield source
            return
        query, headers = {"ttl": TEMPORARY_DATASET_TTL, **(read or {})}, build_idempotency_header()
        dataset_id = (await self._post_file("/datasets", table, query, headers=headers))["id"]
        try:
            yield {"id": dataset_id}
        finally:
            with suppress(Problem, ConnectionError):
                await self._transport.send_request("DELETE", build_path(dataset_id, "datasets"))

    async def _run_job(
        self,
        send_first_request: Callable[[Query], Awaitable[Any]],
        progress: bool | None,
        seconds: float = math.inf,
    ) -> SucceededJob:
        """Poll a job until it ends. `send_first_request(query)` submits or gets it, as JSON."""
        deadline = time.monotonic() + seconds
        with ProgressBar(progress) as bar:

            def build_wait_query() -> Query:
                remaining_seconds = max(deadline - time.monotonic(), 0)
                return {"wait": min(remaining_seconds, bar.get_poll_seconds()), "include": "labels"}

            job = await send_first_request(build_wait_query())
            while job["status"] in ("queued", "running"):
                if time.monotonic() >= deadline:
                    raise TimeoutError(
                        f"Job {job['id']} is still {job['status']}. It was not cancelled."
                    )
                bar.update(job)
                path = build_path(job["id"])
                job = await self._request_json("GET", path, params=build_wait_query())
        if job["status"] == "succeeded":
            return parse_succeeded_job(job)
        error = job["error"] or {
            "status": 409,
            "code": "cancelled",
            "detail": "The job was cancelled.",
        }
        raise JobFailed(error["status"], error["code"], error["detail"], job["id"])


def build_query(parameters: Mapping[str, Any]) -> Query:
    """Omit the parameters that are None, which httpx would send as empty strings."""
    return {name: value for name, value in parameters.items() if value is not None}


def build_idempotency_header(key: str | None = None) -> dict[str, str]:
    return {"idempotency-key": key or secrets.token_hex(16)}


def get_id(item: models.Job | models.StoredDataset | str) -> str:
    return item if isinstance(item, str) else item.id


def build_path(item: models.Job | models.StoredDataset | str, collection: str = "jobs") -> str:
    return f"/{collection}/{quote(get_id(item), safe='')}"
