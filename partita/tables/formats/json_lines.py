"""Parse a large JSON Lines file of flat, uniformly typed records without Python objects."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import orjson
import polars as pl

from partita.tables.formats import RawTable, build_indexed_frame
from partita.tables.limits import TableLimits
from partita.tables.vector_reading import holds_vectors

MIN_BYTES = 1 << 20  # A smaller file is parsed sooner than pyarrow is imported.
_SAMPLE_LINE_COUNT = 200
_BLOCK_BYTES, _MAX_BLOCK_BYTES = 1 << 20, 16 << 20


def read_uniform_records(utf8: bytes, limits: TableLimits) -> RawTable | None:
    """Return what `read_json` would, or None unless the first lines show every key and its type."""
    if len(utf8) < MIN_BYTES:
        return None
    blocks = list(_split_at_newlines(utf8))
    line_count = sum(int(np.count_nonzero(np.asarray(block) == ord("\n"))) for block in blocks)
    if line_count < _SAMPLE_LINE_COUNT or max(map(len, blocks)) > _MAX_BLOCK_BYTES:
        return None
    import pyarrow as pa
    import pyarrow.json

    arrow_types = {
        frozenset({str}): pa.string(),
        frozenset({bool}): pa.bool_(),
        frozenset({int}): pa.int64(),
        frozenset({float}): pa.float64(),
        frozenset({int, float}): pa.float64(),
        frozenset({list}): pa.list_(pa.float64()),
    }
    types = _get_sample_types(utf8)
    if not types or not all(frozenset(each) in arrow_types for each in types.values()):
        return None
    limits.check_shape(line_count, len(types))
    schema = pa.schema({name: arrow_types[frozenset(each)] for name, each in types.items()})

    def parse_block(block: memoryview) -> Any:
        return pyarrow.json.read_json(
            pa.BufferReader(pa.py_buffer(block)),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error"),
        )

    try:  # pyarrow's own pool follows OMP_NUM_THREADS, which the service sets to 1.
        with ThreadPoolExecutor(pl.thread_pool_size()) as executor:
            table = pa.concat_tables(executor.map(parse_block, blocks))
    except pa.ArrowException:
        return None
    columns = [pl.Series(column).rechunk() for column in table.columns]
    if any(column.dtype == pl.List and not holds_vectors(column) for column in columns):
        return None
    columns = [each.cast(pl.String) if each.dtype == pl.Boolean else each for each in columns]
    return RawTable(build_indexed_frame(columns), list(types), {"format": "jsonl"})


def _split_at_newlines(utf8: bytes) -> Iterator[memoryview]:
    start = 0
    while start < len(utf8):
        stop = utf8.find(b"\n", start + _BLOCK_BYTES) + 1 or len(utf8)
        yield memoryview(utf8)[start:stop]
        start = stop


def _get_sample_types(utf8: bytes) -> dict[str, set[type]] | None:
    """Return each key's value types in the first lines, if those are records with float lists."""
    types: dict[str, set[type]] = {}
    for line in islice(io.BytesIO(utf8), _SAMPLE_LINE_COUNT):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            return None
        if not isinstance(record, dict):
            return None
        for name, value in record.items():
            # orjson gives a float for an integer beyond 64 bits, which must keep its digits.
            is_large = isinstance(value, float) and abs(value) >= 2**63
            if is_large or (isinstance(value, list) and float not in map(type, value)):
                return None
            types.setdefault(name, set()).update([] if value is None else [type(value)])
    return types
