"""One worker's attempt at a job. Every write is fenced by the attempt's token."""

import hashlib
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson
from redis.exceptions import OutOfMemoryError

from partita.errors import PartitaError
from partita_workers.errors import build_problem_details
from partita_workers.settings import get_settings
from partita_workers.store.blobs import MIN_OBJECT_BYTES, NewBlob
from partita_workers.store.connection import (
    FORMAT_VERSION,
    add_script_to_pipeline,
    build_key,
    build_rejection_error,
    decode_fields,
    generate_id,
    get_redis,
    run_script,
    write_to_primary,
)
from partita_workers.store.jobs import (
    MAX_REDIS_REPLY_BYTES,
    REDIS_PART_NAMES,
    JobRecord,
    Queue,
    estimate_record_bytes,
)

IDS_POLL_SECONDS = 0.02  # While another job is writing the same id column.
FREE_SPACE_FACTOR = 0.5  # Results may use half of the disk space that uploads must leave free.


class AttemptSuperseded(Exception):
    """The job has ended, or has been assigned to another attempt."""


@dataclass(frozen=True)
class Attempt:
    job: JobRecord
    token: str
    secondary_id: str | None = None  # Set in a worker that only computes work items.

    def renew_lease(self, progress: dict[str, Any] | None = None) -> bool:
        """Return False if the job was cancelled, timed out, preempted or reassigned."""
        reply = self._run_script(
            "renew_lease",
            lease_ms=get_lease_ms(),
            process_count=get_settings().quick_processes,
            secondary_id=self.secondary_id,
            progress=progress and orjson.dumps(progress).decode(),
        )
        return bool(reply)

    def commit_output(self, fields: dict[str, str], parts: dict[str, bytes]) -> None:
        """Store the record's `fields` and the blob's `parts`, and mark the job succeeded.

        Raises `StorageFull` if they exceed a limit. After `StoreUnavailable` it may be repeated.
        """
        output, ids = self._build_blobs(parts)
        record_bytes = estimate_record_bytes(fields)
        arguments: dict[str, Any] = {
            "output": _describe_blob(output, record_bytes),
            "ids": ids
            and _describe_blob(ids)
            | {"digest": self._digest_ids(parts["ids"]), "manifest": ids.build_manifest_fields()},
            "has_object": 1 if output.object_parts or (ids and ids.object_parts) else None,
        }
        send_chunks = partial(self._send_chunks, arguments)
        if ids or not output.fits_in_commit:
            while (reply := self._run_script("reserve_output", **arguments)) == b"ids_pending":
                time.sleep(IDS_POLL_SECONDS)
            self._check_reply(reply)
            if ids and reply != b"ids_stored":
                send_id_chunks = partial(send_chunks, ids.id)
                if last_chunks := ids.write(send_id_chunks, FREE_SPACE_FACTOR):
                    send_id_chunks(last_chunks)
        last_chunks = output.write(partial(send_chunks, output.id), FREE_SPACE_FACTOR)
        fields = fields | output.build_manifest_fields() | {"format": str(FORMAT_VERSION)}
        self._check_reply(
            self._run_script("commit_output", *last_chunks, fields=fields, **arguments)
        )

    def fail_job(self, error: PartitaError) -> None:
        details = orjson.dumps(build_problem_details(error)).decode()
        self._check_reply(self._run_script("fail_job", error=details))

    def request_workers(self, stage: int, worker_count: int) -> None:
        """Ask other workers to compute work items of `stage`."""
        self._run_script("request_workers", stage=stage, worker_count=worker_count)

    def claim_work_item(
        self,
        stage: int,
        item_count: int,
        reassign_orphans: bool,
        completed_index: int | None = None,
        value: bytes = b"",
    ) -> tuple[int | None, int]:
        """Store a completed item's `value`. Return the next index, if any, and the count done."""
        reply = self._run_script(
            "claim_work_item",
            value,
            stage=stage,
            item_count=item_count,
            worker_id=self.secondary_id or "coordinator",
            completed_index=completed_index,
            reassign_orphans=reassign_orphans,
        )
        if reply is None:
            raise AttemptSuperseded
        index, completed_count = reply
        return (None if index < 0 else index), completed_count

    def read_work_item(self, stage: int, index: int) -> bytes:
        field = f"value {stage} {index}"
        value: bytes | None = get_redis().hget(build_key("team", self.token), field)
        if value is None:
            raise AttemptSuperseded
        return value

    def _build_blobs(self, parts: dict[str, bytes]) -> tuple[NewBlob, NewBlob | None]:
        """Return the attempt's blob, and a blob for a large id column, which jobs share."""
        ids = None
        if len(parts.get("ids", b"")) >= MIN_OBJECT_BYTES:
            parts = dict(parts)
            ids = NewBlob.from_parts(f"{self.token}-ids", {"ids": parts.pop("ids")})
        min_object_bytes = MAX_REDIS_REPLY_BYTES if self.job.kind == "query" else MIN_OBJECT_BYTES
        return NewBlob.from_parts(self.token, parts, REDIS_PART_NAMES, min_object_bytes), ids

    def _digest_ids(self, content: bytes) -> str:
        """The digest covers the owner, so that owners share neither bytes nor quota."""
        digest = hashlib.sha256(f"{self.job.owner}:".encode())
        digest.update(content)
        return digest.hexdigest()

    def _send_chunks(self, arguments: dict[str, Any], blob_id: str, chunks: list[Any]) -> None:
        """Lua would copy and hash each chunk, so HSET writes them and the script then fences it."""
        arguments = arguments | {"blob_id": blob_id}

        def write_and_check_token(client: Any) -> Any:
            transaction = client.pipeline()
            transaction.execute_command("HSET", build_key("blob", blob_id), *chunks)
            add_script_to_pipeline(
                transaction, "write_chunks", id=self.job.id, token=self.token, **arguments
            )
            return transaction.execute()[-1]

        try:
            reply = write_to_primary(write_and_check_token)
        except OutOfMemoryError:  # At maxmemory, only a script may write.
            reply = self._run_script("write_chunks", *chunks, **arguments)
        self._check_reply(reply)

    def _run_script(self, name: str, *values: Any, **arguments: Any) -> Any:
        return run_script(name, *values, id=self.job.id, token=self.token, **arguments)

    def _check_reply(self, reply: bytes) -> None:
        if reply == b"superseded":
            raise AttemptSuperseded
        if reply not in (b"ok", b"ids_stored"):
            raise build_rejection_error(reply.decode(), self.job.max_bytes)


def claim_job(queue: Queue, worker: str) -> Attempt | None:
    """Start an attempt on the next job of `queue`, or return None if no job is waiting."""
    token = generate_id()
    reply = run_script(
        "claim_job", queue=queue, token=token, worker=worker, lease_ms=get_lease_ms()
    )
    if reply is None:
        return None
    job_id, names_and_values = reply
    stored = dict(zip(names_and_values[::2], names_and_values[1::2], strict=True))
    return Attempt(JobRecord.from_fields(job_id.decode(), decode_fields(stored)), token)


def join_attempt(job_id: str, token: str) -> Attempt | None:
    """Join a running attempt as a secondary worker, or return None if it has ended."""
    fields = decode_fields(get_redis().hgetall(build_key("job", job_id)))
    if fields.get("status") != "running":
        return None
    attempt = Attempt(JobRecord.from_fields(job_id, fields), token, secondary_id=generate_id())
    return attempt if attempt.renew_lease() else None


def get_lease_ms() -> int:
    return round(1000 * get_settings().lease_seconds)


def _describe_blob(blob: NewBlob, record_bytes: int = 0) -> dict[str, Any]:
    return {
        "bytes": blob.size + record_bytes,
        "redis_bytes": blob.redis_size + record_bytes,
        "chunk_count": blob.chunk_count,
    }
