"""Write a blob from the API, for a dataset or a model: reserve its size, write, then commit."""

from contextlib import suppress
from functools import partial
from typing import Any

from redis.exceptions import RedisError

from partita_workers.settings import get_settings
from partita_workers.store import objects
from partita_workers.store.blobs import NewBlob
from partita_workers.store.connection import build_key, get_key_limit, run_script, write_to_primary

# An upload's reservation expires after this time, plus the time to write it at this rate.
UPLOAD_TIMEOUT_SECONDS = 60
MIN_UPLOAD_BYTES_PER_SECOND = 1 << 20


def commit_upload(
    script_name: str, blob: NewBlob, record: dict[str, str], **arguments: Any
) -> list[Any]:
    """Return the script's reply, or [the exceeded limit]. Unless that is "new", `blob` is deleted.

    `record` has the fields `owner` and `bytes`. The limits are checked before any write.
    """
    max_bytes = get_key_limit(get_settings().max_bytes_per_key)
    timeout_seconds = UPLOAD_TIMEOUT_SECONDS + blob.size // MIN_UPLOAD_BYTES_PER_SECOND
    upload = {"id": blob.id, "has_object": 1 if blob.object_parts else None}
    if not blob.fits_in_commit:
        outcome = run_script(
            "reserve_upload",
            **upload,
            owner=record["owner"],
            bytes=int(record["bytes"]),
            redis_bytes=int(record["bytes"]) - blob.size + blob.redis_size,
            max_bytes=max_bytes,
            timeout_ms=1000 * timeout_seconds,
        )
        if outcome != b"ok":
            return [outcome]
    reply: list[Any] = [None]
    try:
        reply = run_script(
            script_name,
            *blob.write(partial(_send_chunks, blob.id, timeout_seconds)),
            id=blob.id,
            record=record,
            chunk_count=blob.chunk_count,
            is_reserved=not blob.fits_in_commit,
            max_bytes=max_bytes,
            **arguments,
        )
    finally:
        if reply[0] != b"new":
            with suppress(RedisError):  # The reservation then expires, with the same effect.
                run_script("abort_upload", **upload)
            objects.collect_garbage()
    return list(reply)


def _send_chunks(blob_id: str, ttl_seconds: int, chunks: list[Any]) -> None:
    blob_key = build_key("blob", blob_id)

    def write_chunks(client: Any) -> None:
        pipeline = client.pipeline(transaction=False).execute_command("HSET", blob_key, *chunks)
        pipeline.expire(blob_key, ttl_seconds).execute()

    write_to_primary(write_chunks)
