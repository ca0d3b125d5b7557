"""Stored datasets: a record, and a blob with the columns as Arrow IPC or raw floats."""

import io
from collections.abc import Buffer, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from partita.arrays import Floats
from partita.schemas.datasets import ColumnInfo, TableInfo
from partita.schemas.shape import CATEGORIES
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.distance_matrix import uses_whole_matrix
from partita.tables.source_text import SourceText
from partita.tables.vectors import find_parent_vectors, mark_writable
from partita_workers.errors import Conflict, NotFound
from partita_workers.store import objects
from partita_workers.store.blobs import MIN_OBJECT_BYTES, Manifest, NewBlob
from partita_workers.store.connection import (
    FORMAT_VERSION,
    build_key,
    build_rejection_error,
    check_format,
    decode_fields,
    generate_id,
    get_redis,
    read_index_page,
    run_script,
)
from partita_workers.store.idempotency import Idempotency
from partita_workers.store.uploads import commit_upload

UNUSED_TTL_SECONDS = 600  # For an implicit dataset whose job was never submitted.
# Decoding a part takes as long as copying 100 kB, so a wide table's short columns share parts.
MIN_GROUPED_COLUMNS = 64
MAX_GROUP_CELLS = 1 << 18
# These parts hold raw little-endian float64 values: a complete column, and `Dataset.distances`.
RAW_SUFFIX, DISTANCES_PART = ".f8", "distances"


class DatasetRecord(Manifest, frozen=True):
    """The hash `dataset:{id}`. Aliases are the stored field names; timestamps are Unix ms."""

    id: str
    owner: str
    created: int
    expires: int | None = None
    implicit: bool = False  # Sent with a job, and deleted with the last job that uses it.
    request_digest: str | None = Field(None, alias="body")
    info_json: str = Field(alias="info")

    @cached_property
    def info(self) -> TableInfo:
        return _parse_info(self.info_json)

    def load(self, names: Sequence[str] | None = None, enum_names: Collection[str] = ()) -> Dataset:
        """Return the dataset. With `names`, only those columns are read.

        Strings in `enum_names` may stay an Enum, which takes 1 byte for each value instead of 16.
        """
        summaries = self.info.columns
        indices = {column.name: index for index, column in enumerate(summaries)}
        if names is not None:  # An element is stored in its vector.
            parents = find_parent_vectors(names, self.info)
            names = [parents.get(name, name) for name in names]
        selected = {name: indices[name] for name in (indices if names is None else names)}
        groups = {part: self._list_indices(part) for part in self.part_sizes}
        parts_by_index = {index: part for part, group in groups.items() for index in group}
        column_parts = list(dict.fromkeys(parts_by_index[index] for index in selected.values()))
        text_parts = {
            name: f"{index}.text"
            for name, index in selected.items()
            if f"{index}.text" in self.part_sizes
        }
        contents = self._read_own_parts([*column_parts, *text_parts.values()])
        columns: dict[str, pl.Series] = {}
        for part in column_parts:
            group = [summaries[index].name for index in groups[part]]
            if part == DISTANCES_PART:
                rows = self._view_distances(next(contents))
                decoded = list(map(pl.Series, group, rows, strict=True))
            elif part.endswith(RAW_SUFFIX):
                decoded = [pl.Series(_view_floats(next(contents)))]
            else:
                is_vector = summaries[groups[part].start].type == "vector"
                decoded = _deserialize_columns(next(contents), is_vector, enum_names)
            columns |= {n: each for n, each in zip(group, decoded, strict=True) if n in selected}
        frame = pl.DataFrame([columns[name].alias(name) for name in selected])
        source_text = {name: SourceText.from_bytes(bytes(next(contents))) for name in text_parts}
        return Dataset(frame, self.info, source_text)

    def load_for_fit(self, spec: Analysis, names: Sequence[str]) -> Dataset:
        """As `load`, with the used columns in the forms that only the preparation reads.

        A category may be an Enum, and a matrix that is taken whole is only in `distances`.
        """
        if spec.method.name == "auto":  # It prepares the columns in several ways.
            return self.load(names)
        if DISTANCES_PART not in self.part_sizes or not uses_whole_matrix(spec, self.info):
            use, types = spec.columns.use or (), spec.columns.types
            return self.load(names, {name for name in use if types.get(name) in CATEGORIES})
        used_names = set(spec.columns.use or ())
        dataset = self.load([name for name in names if name not in used_names])
        (content,) = self._read_own_parts([DISTANCES_PART])
        return replace(dataset, distances=self._view_distances(content))

    def load_matching(self, names: Collection[str], optional_name: str | None = None) -> Dataset:
        """Load `names`. If one is absent, load every column, since another may replace it."""
        available = [column.name for column in self.info.columns]
        if not set(names) <= set(available):
            return self.load()
        return self.load([name for name in available if name in names or name == optional_name])

    def _read_own_parts(self, part_names: Sequence[str]) -> Iterator[Buffer]:
        return self.read_buffers(build_key("dataset", self.id), self.id, part_names)

    def _view_distances(self, content: Buffer) -> Floats:
        return mark_writable(_view_floats(content).reshape(self.info.rows, -1))

    def _list_indices(self, part_name: str) -> range:
        """Return the indices of the columns whose values a part holds."""
        if part_name == DISTANCES_PART:
            return range(len(self.info.columns))[-self.info.rows :]
        if part_name.endswith(".text"):
            return range(0)
        first, _, last = part_name.removesuffix(RAW_SUFFIX).partition("-")
        return range(int(first), int(last or first) + 1)


@lru_cache(maxsize=2)
def _parse_info(info_json: str) -> TableInfo:
    """Cached, because each request needs its dataset's summary, and a wide one is slow to parse."""
    return TableInfo.model_validate_json(info_json)


def _group_columns(summaries: list[ColumnInfo], row_count: int) -> Iterator[range]:
    """Yield the column indices of each part."""
    column_count, group_size = len(summaries), 1
    if column_count >= MIN_GROUPED_COLUMNS and not any(each.length for each in summaries):
        group_size = max(MAX_GROUP_CELLS // max(row_count, 1), 1)
    for start in range(0, column_count, group_size):
        yield range(start, min(start + group_size, column_count))


def serialize_parts(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each part. `docs/architecture.md` gives the format."""
    summaries, columns = dataset.info.columns, dataset.frame.get_columns()
    separate_summaries, row_count = summaries, dataset.info.rows
    if dataset.distances is not None:
        separate_summaries = summaries[:-row_count]
        yield DISTANCES_PART, _serialize_floats(dataset.distances)
    for group in _group_columns(separate_summaries, row_count):
        part_name = f"{group[0]}-{group[-1]}" if len(group) > 1 else str(group[0])
        first = columns[group[0]]
        if len(group) == 1 and first.dtype == pl.Float64 and not first.has_nulls():
            yield part_name + RAW_SUFFIX, _serialize_floats(first.to_numpy())
            continue
        narrowed = [_narrow_type(columns[index], summaries[index].levels) for index in group]
        yield part_name, _serialize_columns(narrowed)
    for index, summary in enumerate(summaries):
        if source := dataset.source_text.get(summary.name):
            yield f"{index}.text", source.to_bytes()


def _serialize_floats(values: Floats) -> bytes:
    return values.astype("<f8", copy=False).tobytes()


def _view_floats(content: Buffer) -> Floats:
    """Share the memory of `content` if it is aligned. polars copies Arrow IPC twice."""
    return np.require(np.frombuffer(content, "<f8"), np.float64, ["A"])


def serialize_column(column: pl.Series) -> bytes:
    return _serialize_columns([_narrow_type(column)])


def _narrow_type(column: pl.Series, levels: Collection[str] | None = None) -> pl.Series:
    """Cast integers, and strings with known `levels`, to the narrowest type."""
    if column.dtype == pl.Int64:
        return column.shrink_dtype()
    return column.cast(pl.Enum(list(levels))) if column.dtype == pl.String and levels else column


def _restore_type(column: pl.Series, keeps_enum: bool) -> pl.Series:
    if isinstance(dtype := column.dtype, pl.Enum):
        return column if keeps_enum else column.cast(pl.String)
    return column.cast(pl.Int64) if dtype.is_integer() else column


def _serialize_columns(columns: list[pl.Series]) -> bytes:
    if columns[0].dtype == pl.Array:
        return _serialize_vectors(*columns)
    buffer = io.BytesIO()
    pl.DataFrame({column.name: column for column in columns}).write_ipc_stream(buffer)
    return buffer.getvalue()


def _serialize_vectors(column: pl.Series) -> bytes:
    """Write one record batch. Polars would write several, which must be copied to form a matrix."""
    import pyarrow as pa

    table, buffer = column.rechunk().to_frame().to_arrow(), io.BytesIO()
    with pa.ipc.new_stream(buffer, table.schema) as writer:
        writer.write_table(table)
    return buffer.getvalue()


def deserialize_column(content: Buffer, is_vector: bool = False) -> pl.Series:
    return _deserialize_columns(content, is_vector)[0]


def _deserialize_columns(
    content: Buffer, is_vector: bool, enum_names: Collection[str] = ()
) -> list[pl.Series]:
    if is_vector:  # pyarrow is slow to import, but its arrays share the memory of `content`.
        import pyarrow as pa

        return pl.DataFrame(pa.ipc.open_stream(pa.py_buffer(content)).read_all()).get_columns()
    columns = pl.read_ipc_stream(bytes(content)).get_columns()
    return [_restore_type(column, column.name in enum_names) for column in columns]


def add_dataset(
    owner: str,
    dataset: Dataset,
    ttl: int | None,
    *,
    implicit: bool = False,
    temporary: bool = False,
    idempotency: Idempotency | None = None,
) -> DatasetRecord:
    """Store a dataset, or return the one that has the idempotency key.

    An `implicit` dataset is deleted with its last job; a `temporary` one is also never listed.
    The limits are checked before any of it is written.
    """
    blob = NewBlob.from_parts(
        generate_id(),
        dict(serialize_parts(dataset)),
        min_object_bytes=MIN_OBJECT_BYTES if implicit else 0,
    )
    info_json = dataset.info.model_dump_json()
    fields = blob.build_manifest_fields() | (idempotency.to_fields() if idempotency else {})
    fields |= {"format": str(FORMAT_VERSION), "owner": owner, "info": info_json}
    fields |= {"bytes": str(blob.size + len(info_json))} | ({"implicit": "1"} if implicit else {})
    ttl = UNUSED_TTL_SECONDS if implicit else ttl
    outcome, *reply = commit_upload("add_dataset", blob, fields, ttl=ttl, is_temporary=temporary)
    if outcome == b"existing" and idempotency:
        return _get_repeated_dataset(owner, reply[0].decode(), idempotency)
    if outcome != b"new":
        raise build_rejection_error(outcome.decode())
    timestamps = {"created": reply[0], "expires": ttl and reply[0] + 1000 * ttl}
    return DatasetRecord.model_validate(fields | timestamps | {"id": blob.id})


def find_by_idempotency_key(owner: str, idempotency: Idempotency) -> DatasetRecord | None:
    dataset_id = get_redis().hget(build_key("idempotency", owner, "datasets"), idempotency.key)
    return _get_repeated_dataset(owner, dataset_id.decode(), idempotency) if dataset_id else None


def _get_repeated_dataset(owner: str, dataset_id: str, idempotency: Idempotency) -> DatasetRecord:
    record = get_dataset(owner, dataset_id)
    idempotency.require_same_body(record.request_digest)
    return record


def find_dataset(owner: str, dataset_id: str) -> DatasetRecord | None:
    if not dataset_id.isalnum():  # "{id}:jobs" would name a key of another type.
        return None
    fields = decode_fields(get_redis().hgetall(build_key("dataset", dataset_id)))
    if fields.get("owner") != owner:
        return None
    check_format(fields)
    return DatasetRecord.model_validate(fields | {"id": dataset_id})


def get_dataset(owner: str, dataset_id: str) -> DatasetRecord:
    if record := find_dataset(owner, dataset_id):
        return record
    raise build_not_found_error(dataset_id)


def list_datasets(
    owner: str, cursor: int | None, limit: int
) -> tuple[list[DatasetRecord], int | None]:
    """Return a page of datasets, newest first, and the next page's cursor."""
    dataset_ids, next_cursor = read_index_page(build_key("datasets", owner), cursor, limit)
    records = (find_dataset(owner, dataset_id) for dataset_id in dataset_ids)
    return [record for record in records if record], next_cursor


def delete_dataset(owner: str, dataset_id: str, *, cascade: bool = False) -> None:
    """With `cascade`, first cancel and delete every job on the dataset."""
    if not dataset_id.isalnum():
        raise build_not_found_error(dataset_id)
    outcome: Any = b"more_jobs"
    while outcome == b"more_jobs":
        outcome = run_script("delete_dataset", id=dataset_id, owner=owner, cascade=cascade)
    if outcome == b"in_use":
        raise Conflict(
            "A queued or running job needs this dataset. Wait for it to end, cancel it, or "
            "pass cascade=true to delete the dataset with its jobs.",
            code="dataset_in_use",
        )
    if outcome == b"missing":
        raise build_not_found_error(dataset_id)
    if outcome > 0:
        objects.collect_garbage()


def delete_dataset_if_unused(owner: str, dataset_id: str) -> None:
    if not get_redis().exists(build_key("dataset", dataset_id, "jobs")):
        delete_dataset(owner, dataset_id)


def build_not_found_error(dataset_id: str) -> NotFound:
    return NotFound(
        f"There is no dataset {dataset_id[:64]!r}. It may have been deleted, or have expired.",
        code="dataset_not_found",
    )
