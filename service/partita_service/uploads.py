"""Receive and read uploaded files without blocking other requests."""

import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from io import BufferedReader
from tempfile import SpooledTemporaryFile
from typing import IO, cast

from anyio import CapacityLimiter, from_thread, to_thread
from fastapi import Request
from python_multipart.multipart import parse_options_header
from starlette.datastructures import UploadFile
from starlette.types import Message

from partita.errors import InvalidRequest
from partita.schemas.datasets import ReadOptions
from partita.tables.dataset import Dataset
from partita.tables.formats.dispatch import decompress_content, is_compressed, translate_errors
from partita.tables.formats.records import is_json
from partita.tables.read import read_file
from partita_service.json_body import MIN_SUBPROCESS_BYTES, run_parser
from partita_workers.settings import get_settings

MAX_SMALL_FILE_BYTES = 1 << 20
MAX_SMALL_COMPRESSED_FILE_BYTES = 1 << 15
MAX_SPOOL_MEMORY_BYTES = 128 << 20
_PREFIX_BYTES = 4096
_TAIL_BYTES = 4096  # Of a multipart body: its closing boundary, and any epilogue.

_large_file_limiter = CapacityLimiter(2)  # Reading takes several times a file's size in memory.


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    size: int
    spec_json: bytes = b""

    def compute_digest(self) -> str:
        self.file.seek(0)
        return hashlib.file_digest(cast(BufferedReader, self.file), "sha256").hexdigest()

    def read_table(self, options: ReadOptions) -> Dataset:
        """Read the file. Call it from `run_with_limiter`; large JSON goes on to a subprocess."""
        self.file.seek(0)
        limits = get_settings().table_limits
        with translate_errors():
            content = decompress_content(self.file.read(), limits)
        prefix = content[:_PREFIX_BYTES].decode("utf-8-sig", "replace")
        if len(content) >= MIN_SUBPROCESS_BYTES and is_json(prefix):
            return from_thread.run(run_parser, len(content), read_file, content, options, limits)
        return read_file(content, options, limits)

    async def run_with_limiter[T](self, function: Callable[[], T]) -> T:
        """Run `function` in a thread. Concurrency is limited only if the file is large."""
        self.file.seek(0)
        compressed = is_compressed(self.file.read(8))
        max_small_size = MAX_SMALL_COMPRESSED_FILE_BYTES if compressed else MAX_SMALL_FILE_BYTES
        limiter = _large_file_limiter if self.size > max_small_size else None
        return await to_thread.run_sync(function, limiter=limiter)


@asynccontextmanager
async def receive_upload(request: Request, *extra_fields: str) -> AsyncIterator[Upload]:
    """Yield the raw body, or the field `file` of a multipart form that may have `extra_fields`."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        with SpooledTemporaryFile(MAX_SPOOL_MEMORY_BYTES) as spool:
            async for chunk in request.stream():
                spool.write(chunk)
            yield Upload(spool, spool.tell())
        return
    max_json, allowed_fields = get_settings().max_json, ("file", *extra_fields)
    tail = b""

    async def receive() -> Message:
        nonlocal tail
        message = await request.receive()
        tail = (tail + message.get("body", b"")[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        return message

    form_request = Request(request.scope, receive)
    async with form_request.form(max_files=4, max_fields=4, max_part_size=max_json) as form:
        # Starlette silently drops a last field that is incomplete.
        boundary = parse_options_header(request.headers["content-type"])[1].get(b"boundary", b"")
        if b"--" + boundary + b"--" not in tail:
            raise InvalidRequest(
                "The multipart body is truncated: it lacks its closing boundary. Send it again."
            )
        for name in form:
            if name not in allowed_fields or len(form.getlist(name)) > 1:
                raise InvalidRequest(
                    f"The form field {name[:80]!r} is unknown or repeated. Send one each of: "
                    f"{', '.join(allowed_fields)}. Options are query parameters."
                )
        file, spec = form.get("file"), form.get("spec", "")
        if not isinstance(file, UploadFile):
            raise InvalidRequest(
                "The form field `file` must be a file. With curl, use -F file=@table.csv."
            )
        spec_json = await spec.read(max_json) if isinstance(spec, UploadFile) else spec.encode()
        yield Upload(file.file, file.size or 0, spec_json)
