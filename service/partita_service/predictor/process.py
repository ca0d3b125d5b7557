"""The predictor process: `python -m partita_service.predictor.process SOCKET_FD...`."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from io import BufferedIOBase

import orjson
import polars as pl
from redis.exceptions import RedisError

from partita import warmup
from partita.algorithms.run import RunContext
from partita.errors import PartitaError
from partita.schemas.datasets import DatasetRef, InlineRecords, InlineRows
from partita.schemas.queries import PredictRequest
from partita.tables.formats.dispatch import GZIP_SIGNATURE
from partita_service.json_body import decompress_body, parse_model
from partita_service.predictor.cache import BoundedCache
from partita_service.predictor.protocol import (
    MAX_BODY_BYTES,
    REPLY_PREFIX,
    REQUEST_PREFIX,
    USE_QUEUE,
    Target,
)
from partita_workers import logs
from partita_workers.errors import Unavailable, build_problem_details
from partita_workers.predictions import Names, ServedModel
from partita_workers.settings import get_settings
from partita_workers.store import jobs, models, parts
from partita_workers.store.connection import build_key
from partita_workers.store.primary_reads import FieldValues, Lookup, PrimaryReader, require_primary

# A request within these limits takes a fraction of a second. A larger one goes to the queue.
MAX_ROW_COUNT = 10_000
MAX_READ_BYTES = 4e9
MAX_ROW_CLUSTER_PRODUCT = 1_000_000

# A loaded model: its arrays, their spatial index or coefficients, and Python objects.
LOADED_SIZE_FACTOR = 4
LOADED_OVERHEAD_BYTES = 64 << 10
SWITCH_INTERVAL_SECONDS = 0.0005  # How long a thread waits for the GIL while another compiles.
MAX_REMEMBERED_LOOKUPS = 1024

type Rows = InlineRecords | InlineRows


@dataclass
class _PreviousReply:
    """What Redis last returned for a lookup. It is only a guess at the next reply."""

    values: FieldValues | None = None


class RequestHandler:
    """Serves one socket, on its own thread."""

    def __init__(self, cache: BoundedCache[ServedModel]) -> None:
        self._cache, self._reader, self._run = cache, PrimaryReader(), RunContext()

    def serve_socket(self, connection: socket.socket) -> None:
        """Return when the API closes the socket."""
        with suppress(OSError), connection, connection.makefile("rb") as stream:
            while len(prefix := stream.read(REQUEST_PREFIX.size)) == REQUEST_PREFIX.size:
                connection.sendall(self._build_reply(stream, *REQUEST_PREFIX.unpack(prefix)))

    def _build_reply(self, stream: BufferedIOBase, header_size: int, body_size: int) -> bytes:
        target, body = Target(*orjson.loads(stream.read(header_size))), stream.read(body_size)
        try:
            content = self._predict(target, body)
            status = 200 if content else USE_QUEUE
        except (Exception, pl.exceptions.PanicException) as error:
            problem = build_problem_details(_convert_error(error, target))
            status, content = problem["status"], orjson.dumps(problem)
        return REPLY_PREFIX.pack(status, len(content)) + content

    def _predict(self, target: Target, body: bytes) -> bytes:
        """Return the body of the response, or nothing if the request is for the queue.

        Redis is asked for every request. Its round trip takes as long as a prediction, so the
        model that it named last time predicts meanwhile, and that stands if it names the same.
        """
        lookup = _build_lookup(target)
        self._reader.send_lookup(lookup)
        previous_reply = _get_previous_reply(lookup)
        expected_values, content = previous_reply.values, None
        try:
            source = _parse_rows(body)
            if source and expected_values:
                with suppress(PartitaError):  # It is raised again below, if it still applies.
                    content = self._predict_if_loaded(target, expected_values, source)
        finally:
            previous_reply.values = values = self._reader.receive_values()
        if source is None:
            return b""
        if content is None or values != expected_values:
            content = self._predict_if_loaded(target, values, source)
        if content is None:
            content = self._predict_rows(*self._load_model(target), source)
        return content

    def _predict_if_loaded(self, target: Target, values: FieldValues, source: Rows) -> bytes | None:
        """A version and a job's predictor are immutable, so the id of a blob is a cache key."""
        blob_id, *job_fields = values
        names = None
        if job_fields:
            owner, stored_names = job_fields
            if owner != target.owner.encode():
                return None
            names = jobs.parse_cluster_names(stored_names or b"{}")
        model = self._cache.get(blob_id) if blob_id else None
        return self._predict_rows(model, names, source) if model else None

    def _predict_rows(self, model: ServedModel | None, names: Names | None, source: Rows) -> bytes:
        row_count = _count_rows(source)
        if (
            model is None
            or row_count * model.bytes_per_row > MAX_READ_BYTES
            or row_count * len(model.cluster_labels) > MAX_ROW_CLUSTER_PRODUCT
        ):
            return b""
        return model.predict_inline(source, names, self._run)

    def _load_model(self, target: Target) -> tuple[ServedModel | None, Names | None]:
        """Return the model, unless it is too large for the cache, and a job's cluster names."""
        require_primary()
        if target.collection == "models":
            version = models.get_version(target.owner, target.name, target.version)
            size = _estimate_loaded_bytes(version.predictor_bytes)
            load_version = partial(ServedModel.from_version, version)
            return self._cache.load(version.id.encode(), size, load_version), None
        job = jobs.require_succeeded(jobs.get_job(target.owner, target.name))
        parts.require_predictor(job)
        size = _estimate_loaded_bytes(job.part_sizes["predictor"])
        load_job = partial(ServedModel.from_job, job)
        return self._cache.load(job.token.encode(), size, load_job), job.cluster_names


def _build_lookup(target: Target) -> Lookup:
    """Return the key and the fields to read: the id of the blob, then any that a job needs."""
    if target.collection == "models":
        return models.locate_version_id(target.owner, target.name, target.version)
    return build_key("job", target.name), "token", "owner", "cluster_names"


@lru_cache(maxsize=MAX_REMEMBERED_LOOKUPS)
def _get_previous_reply(lookup: Lookup) -> _PreviousReply:
    return _PreviousReply()


def _parse_rows(body: bytes) -> Rows | None:
    """Return None if the body names a stored dataset, or is too large."""
    if body.startswith(GZIP_SIGNATURE):
        body = decompress_body(body)
    if len(body) > MAX_BODY_BYTES:
        return None
    source = parse_model(PredictRequest, body).dataset
    if isinstance(source, DatasetRef) or _count_rows(source) > MAX_ROW_COUNT:
        return None
    return source


def _count_rows(source: Rows) -> int:
    return len(source.records if isinstance(source, InlineRecords) else source.rows)


def _estimate_loaded_bytes(stored_bytes: int) -> int:
    return LOADED_OVERHEAD_BYTES + LOADED_SIZE_FACTOR * stored_bytes


def _convert_error(error: BaseException, target: Target) -> PartitaError:
    if isinstance(error, PartitaError):
        return error
    if isinstance(error, RedisError):
        return Unavailable("Redis is unavailable. Retry shortly.")
    logs.request_id.set(target.request_id)
    logs.log_event("unexpected error", logging.ERROR, include_traceback=True)
    return PartitaError(
        f"An internal error occurred. The server's log has it under request_id {target.request_id}."
    )


def serve_sockets(descriptors: list[int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The API first completes its requests.
    logs.configure_logging()
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    gc.freeze()  # A full collection of the imported modules would pause every request.
    cache = BoundedCache[ServedModel](get_settings().model_cache)
    threads = [
        threading.Thread(target=RequestHandler(cache).serve_socket, args=[socket.socket(fileno=fd)])
        for fd in descriptors
    ]
    for thread in threads:
        thread.start()
    if get_settings().warm_up:
        threading.Thread(target=warmup.load_prediction_kernels, daemon=True).start()
    for thread in threads:
        thread.join()
    os._exit(0)  # The interpreter cannot shut down safely while a thread compiles.


if __name__ == "__main__":
    serve_sockets(list(map(int, sys.argv[1:])))
