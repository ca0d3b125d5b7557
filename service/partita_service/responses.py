"""Build responses from stored records. Stored JSON is embedded without being parsed."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import orjson
import polars as pl
from fastapi import Response
from fastapi.responses import StreamingResponse

from partita.encoding import iter_json_chunks
from partita.exports import iter_csv_chunks
from partita_workers.store import parts
from partita_workers.store.datasets import DatasetRecord
from partita_workers.store.jobs import JobRecord

JSON_MEDIA_TYPE = "application/json"
MIN_CHUNK_BYTES = 1 << 18


def build_json_response(value: Any, status: int = 200, location: str | None = None) -> Response:
    headers = {"location": location} if location else None
    return Response(orjson.dumps(value), status, headers, JSON_MEDIA_TYPE)


def stream_json(value: dict[str, Any], status: int = 200, location: str | None = None) -> Response:
    headers = {"location": location} if location else None
    chunks = _coalesce_chunks(iter_json_chunks(value))
    return StreamingResponse(chunks, status, headers, JSON_MEDIA_TYPE)


def stream_csv(frame: pl.DataFrame, file_name: str) -> Response:
    chunks = _coalesce_chunks(iter_csv_chunks(frame))
    return StreamingResponse(chunks, 200, build_attachment_header(file_name), "text/csv")


def build_attachment_header(file_name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{file_name}"'}


def build_page_response(items: list[dict[str, Any]], next_cursor: int | None) -> Response:
    return build_json_response({"items": items, "next_cursor": next_cursor and str(next_cursor)})


def serialize_dataset(record: DatasetRecord) -> dict[str, Any]:
    return {
        "id": record.id,
        **orjson.loads(record.info_json),
        "created_at": format_timestamp(record.created),
        "expires_at": format_timestamp(record.expires),
        "came_with_job": record.implicit,
    }


def serialize_job(record: JobRecord, root_path: str, with_result: bool = True) -> dict[str, Any]:
    return {
        "id": record.id,
        "status": record.status,
        "progress": _serialize_progress(record),
        "spec": _embed_json(record.current_spec_json),
        "parent": record.parent_id,
        "attempts": record.attempts,
        "estimate": _embed_json(record.estimate_json),
        "created_at": format_timestamp(record.created),
        "started_at": format_timestamp(record.started),
        "finished_at": format_timestamp(record.finished),
        "expires_at": format_timestamp(record.expires),
        "error": _embed_json(record.error_json),
        "links": _build_links(record, root_path),
        "result": _embed_json(record.result_json) if with_result else None,
        "title": _embed_json(record.title_json),
        "cluster_names": _embed_json(record.cluster_names_json),
        "metadata": _embed_json(record.metadata_json),
        "callback": _serialize_callback(record),
        "model": _embed_json(record.model_json),
    }


def serialize_job_event(record: JobRecord) -> dict[str, Any]:
    return {
        "id": record.id,
        "status": record.status,
        "progress": _serialize_progress(record),
        "error": _embed_json(record.error_json),
    }


def _serialize_progress(record: JobRecord) -> Any:
    if record.status == "running" and record.progress_json:
        return _embed_json(record.progress_json)
    return {"done": int(record.status == "succeeded"), "total": 1, "stage": record.status}


def _serialize_callback(record: JobRecord) -> Any:
    if record.callback_url and not record.callback_json:
        return {"status": "pending", "attempts": 0, "last_error": None}
    return _embed_json(record.callback_json)


def _build_links(record: JobRecord, root_path: str) -> dict[str, str]:
    names = [] if record.ended else ["events", "cancel"]
    if record.status == "succeeded":
        names += ["labels", "centres", "profile", "report"]
        names += ["probabilities"] * ("probabilities" in record.part_sizes)
        names += ["tree"] * parts.has_tree(record)
        names += ["predict"] * ("predictor" in record.part_sizes)
    job_path = f"{root_path}/jobs/{record.id}"
    return {"self": job_path} | {name: f"{job_path}/{name}" for name in names}


def _embed_json(text: str | None) -> orjson.Fragment | None:
    return None if text is None else orjson.Fragment(text)


def format_timestamp(milliseconds: int | None) -> str | None:
    if milliseconds is None:
        return None
    timestamp = datetime.fromtimestamp(milliseconds / 1000, UTC)
    return timestamp.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _coalesce_chunks(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Join small chunks, since each chunk of a streamed response costs a thread switch."""
    buffer = b""
    for chunk in chunks:
        buffer += chunk
        if len(buffer) >= MIN_CHUNK_BYTES:
            yield buffer
            buffer = b""
    yield buffer
