"""Parquet and Arrow IPC. pyarrow is imported on first use, because that takes a quarter second."""

import io
from typing import Any

import numpy as np
import polars as pl

from partita.tables.formats import RawTable
from partita.tables.formats.arrays import convert_typed_columns
from partita.tables.limits import TableLimits
from partita.tables.summary import ROW_NAMES

_PANDAS_INDEX = "__index_level_0__"
_LZ4_AND_ZSTD_MAGIC = [0x184D2204, 0xFD2FB528]


def read_parquet(content: bytes, limits: TableLimits) -> RawTable:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content))
    metadata, schema = file.metadata, file.schema_arrow
    _check_schema(metadata.num_rows, schema, limits)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    limits.check_bytes(sum(group.total_byte_size for group in groups))
    leaves = [metadata.schema.column(index) for index in range(metadata.num_columns)]
    lists = {
        index: 4 if leaf.physical_type == "FLOAT" else 8
        for index, leaf in enumerate(leaves)
        if leaf.max_repetition_level
    }
    limits.check_bytes(
        sum(size * group.column(i).num_values for group in groups for i, size in lists.items())
    )

    # Polars is twice as fast, but it rejects a UTC offset and drops a dictionary's order.
    if any(_has_utc_offset(field.type) or _is_ordered(field.type) for field in schema):
        strings = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=strings).read()
        columns = _convert_arrow_table(table, [_is_ordered(field.type) for field in schema])
    else:
        columns = pl.read_parquet(io.BytesIO(content)).get_columns()
    return convert_typed_columns(_name_pandas_index(columns), "parquet", limits)


def read_arrow(content: bytes, limits: TableLimits) -> RawTable:
    import pyarrow as pa

    limits.check_bytes(_sum_compressed_buffer_sizes(content))
    open_reader = pa.ipc.open_file if content.startswith(b"ARROW1") else pa.ipc.open_stream
    table = open_reader(pa.BufferReader(content)).read_all()
    _check_schema(table.num_rows, table.schema, limits)
    table.validate(full=True)  # The reader trusts the file's offsets.
    columns = _convert_arrow_table(table, [_is_ordered(field.type) for field in table.schema])
    return convert_typed_columns(_name_pandas_index(columns), "arrow", limits)


def _sum_compressed_buffer_sizes(content: bytes) -> int:
    """A compressed IPC buffer is 8-byte aligned, and starts with its size and a magic number."""
    words = np.frombuffer(content, "<i8", len(content) // 8)
    sizes = words[:-1][np.isin(words.view("<u4")[2::2], _LZ4_AND_ZSTD_MAGIC)]
    # Other matches are data that looks like a magic number. So large a buffer cannot be allocated.
    return int(sizes[(sizes > 0) & (sizes < 2**44)].sum())


def _check_schema(row_count: int, schema: Any, limits: TableLimits) -> None:
    """A value counts 8 bytes, except in a float32 vector, which is never widened."""
    counts = [_count_leaves(field.type) for field in schema]
    sizes = [4 if getattr(field.type, "value_type", None) == "float" else 8 for field in schema]
    limits.check_shape(0, sum(counts))
    limits.check_bytes(row_count * int(np.dot(counts, sizes)))


def _count_leaves(dtype: Any) -> int:
    """Return the number of columns that an Arrow type gives, counting a list as one element."""
    dtype = getattr(dtype, "storage_type", dtype)
    leaf_count = sum(_count_leaves(dtype.field(index).type) for index in range(dtype.num_fields))
    return max(leaf_count, 1) * int(getattr(dtype, "list_size", 1))


def _has_utc_offset(dtype: Any) -> bool:
    return (getattr(dtype, "tz", None) or "").startswith(("+", "-"))


def _is_ordered(dtype: Any) -> bool:
    return bool(getattr(dtype, "ordered", False))


def _convert_arrow_table(table: Any, is_ordered: list[bool]) -> list[pl.Series]:
    import pyarrow as pa

    columns = []
    for field, array, ordered in zip(table.schema, table.columns, is_ordered, strict=True):
        if pa.types.is_dictionary(field.type):
            # Decoded by polars, whose repeated strings share their storage.
            encoded = array.combine_chunks()
            levels = pl.Series(field.name, encoded.dictionary)
            column = levels.gather(pl.Series(encoded.indices))
            if ordered and not levels.dtype.is_nested():
                order = levels.cast(pl.String).drop_nulls().unique(maintain_order=True)
                column = column.cast(pl.String).cast(pl.Enum(order))
        elif _has_utc_offset(field.type):
            column = pl.Series(array.cast(pa.timestamp(field.type.unit, "UTC")))
        else:
            column = pl.DataFrame(pa.table([array], pa.schema([field.with_name("x")]))).to_series()
        columns.append(column.alias(field.name))
    return columns


def _name_pandas_index(columns: list[pl.Series]) -> list[pl.Series]:
    if any(column.name == ROW_NAMES for column in columns):
        return columns
    return [each.alias(ROW_NAMES) if each.name == _PANDAS_INDEX else each for each in columns]
