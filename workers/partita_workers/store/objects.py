"""The object store: a directory or a bucket that holds one immutable object per blob.

Redis decides which objects exist. An object is written and synced before its record is committed,
and deleted only after a script has listed it in `garbage`.

obstore's runtime does not survive a fork, so a worker's parent process must not call this module.
"""

import logging
import os
import re
import shutil
from collections.abc import Buffer, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, from_url
from redis.exceptions import RedisError

from partita.errors import PartitaError
from partita_workers import logs
from partita_workers.errors import StorageFull, Unavailable
from partita_workers.settings import get_settings
from partita_workers.store.connection import build_key, get_redis, run_script

MULTIPART_BYTES = 8 << 20
MAX_COALESCED_GAP_BYTES = 1 << 16  # Two ranges are read as one if fewer bytes separate them.
GARBAGE_BATCH_SIZE = 100
PROBE_PREFIX = "probe"  # Matches no object, so listing it only tests the connection.

# Redis exits if it cannot append to its log, which may be on the same disk. Uploads leave this
# much free; the results of accepted jobs may use half of it.
MIN_FREE_BYTES = 1 << 30
MIN_FREE_FRACTION = 0.1  # Applies instead if it is less.

# obstore reports all of these as GenericError: ENOSPC, EDQUOT, EFBIG and the errors of S3 servers.
_STORE_FULL_PATTERN = re.compile(
    r"No space left|quota ?exceeded|File too large|Insufficient Storage", re.IGNORECASE
)


class StoreUnavailable(Unavailable):
    """A failure of the object store that may be transient."""


class ObjectMissing(Unavailable):
    code = "object_missing"


def register_directory(directory: Path) -> None:
    """Make `directory` the object store of every process that has no `PARTITA_STORE_URL`."""
    directory.mkdir(mode=0o700, exist_ok=True)
    _sync_path(directory.parent)
    run_script("register_store", url=directory.resolve().as_uri())


def create_directory() -> None:
    """Create the directory of a `file://` PARTITA_STORE_URL. `check_store` reports a failure."""
    url = get_settings().store_url
    if url and url.get_secret_value().startswith("file:"):
        with suppress(BaseError, OSError):
            LocalStore.from_url(url.get_secret_value(), mkdir=True)


@cache
def get_store_url() -> str | None:
    """Return the object store's URL, or None if blobs are kept in Redis."""
    if url := get_settings().store_url:
        return url.get_secret_value()
    registered_url: bytes | None = get_redis().get(build_key("store_url"))
    return registered_url.decode() if registered_url else None


def check_store() -> None:
    """Raise `StoreUnavailable` if an object store is configured and does not respond."""
    if get_store_url():
        with _open_store() as store:
            store.list_with_delimiter(PROBE_PREFIX)


def write_object(blob_id: str, parts: Sequence[bytes], free_space_factor: float = 1) -> None:
    """Durably store the concatenation of `parts`. After an error, the caller discards the blob."""
    size = sum(map(len, parts))
    with _open_store() as store:
        if directory := _get_directory(store):
            disk = shutil.disk_usage(directory)
            min_free_bytes = min(MIN_FREE_BYTES, MIN_FREE_FRACTION * disk.total)
            if disk.free - size < free_space_factor * min_free_bytes:
                raise _build_store_full_error()
        content = _iter_slices(parts) if size > MULTIPART_BYTES else b"".join(parts)
        store.put(
            _get_object_path(blob_id),
            content,
            use_multipart=size > MULTIPART_BYTES,
            chunk_size=max(MULTIPART_BYTES, size // 9000),  # S3 allows 10,000 parts.
            max_concurrency=4,
        )
        if directory:  # LocalStore never calls fsync.
            for path in (directory / _get_object_path(blob_id), directory / blob_id, directory):
                _sync_path(path)


def read_ranges(blob_id: str, offsets: list[int], sizes: list[int]) -> list[Buffer]:
    """Return the given byte ranges of an object."""
    with _open_store() as store:
        with suppress(FileNotFoundError):
            ranges = store.get_ranges(
                _get_object_path(blob_id),
                starts=offsets,
                lengths=sizes,
                coalesce=MAX_COALESCED_GAP_BYTES,
            )
            if list(map(len, ranges)) == sizes:
                return list(ranges)
        store.list_with_delimiter(PROBE_PREFIX)  # Raises if the bucket itself is absent.
        raise ObjectMissing(
            f"Object {_get_object_path(blob_id)} is missing from the object store, or truncated. "
            "Check that PARTITA_STORE_URL is the same for the API and every worker, or restore "
            "the object from a backup."
        )


def collect_garbage() -> int:
    """Delete one batch of discarded objects, and return their count. Failures stay listed."""
    with suppress(RedisError, PartitaError):
        if entries := run_script("list_garbage", max_count=GARBAGE_BATCH_SIZE):
            _delete_objects({entry.split()[0].decode() for entry in entries})
            get_redis().zrem(build_key("garbage"), *entries)
        return len(entries)
    return 0


def collect_all_garbage() -> None:
    while collect_garbage() == GARBAGE_BATCH_SIZE:
        pass


def _delete_objects(blob_ids: set[str]) -> None:
    with _open_store() as store:
        for blob_id in blob_ids:
            with suppress(FileNotFoundError):
                if directory := _get_directory(store):
                    # Includes the temporary file of an interrupted write, which obstore hides.
                    shutil.rmtree(directory / blob_id)
                else:
                    store.delete(_get_object_path(blob_id))


@contextmanager
def _open_store() -> Iterator[ObjectStore]:
    """Yield the store, and convert its exceptions to errors that a caller may see."""
    if (url := get_store_url()) is None:
        get_store_url.cache_clear()
        raise StoreUnavailable(
            "The data is in an object store, and PARTITA_STORE_URL is not set. Give the API and "
            "every worker the same value."
        )
    try:
        store = _create_store(url)
        if directory := _get_directory(store):
            directory.stat()  # LocalStore would recreate the directory of an unmounted disk.
        yield store
    except (BaseError, OSError) as error:
        cause = str(error).partition("\n")[0]
        logs.log_event("object store error", logging.WARNING, error=cause)
        if _STORE_FULL_PATTERN.search(cause):
            raise _build_store_full_error() from error
        raise StoreUnavailable(
            "The object store (PARTITA_STORE_URL, or `tables` in the data directory) is "
            "unavailable; the server's log gives the cause. Accepted jobs wait for it."
        ) from error


@cache
def _create_store(url: str) -> ObjectStore:
    if url.startswith("file:"):
        return LocalStore.from_url(url)
    return from_url(
        url,
        # Plain HTTP is used only if the operator gives an http:// endpoint.
        client_options={
            "allow_http": True,
            "connect_timeout": timedelta(seconds=2),
            "read_timeout": timedelta(seconds=10),
            "timeout": timedelta(minutes=15),
        },
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
    )


def _get_directory(store: ObjectStore) -> Path | None:
    return store.prefix if isinstance(store, LocalStore) else None


def _get_object_path(blob_id: str) -> str:
    return f"{blob_id}/parts"


def _iter_slices(parts: Sequence[bytes]) -> Iterator[memoryview]:
    for part in parts:
        for start in range(0, len(part), MULTIPART_BYTES):
            yield memoryview(part)[start : start + MULTIPART_BYTES]


def _sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _build_store_full_error() -> StorageFull:
    return StorageFull(
        "The object store's disk or bucket has too little free space. Delete datasets or jobs, "
        "or set a ttl."
    )
