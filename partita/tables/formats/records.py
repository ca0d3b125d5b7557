"""JSON, JSON Lines and inline rows."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from partita.errors import OverLimit, UnreadableFile
from partita.schemas.datasets import ReadOptions
from partita.tables.formats import RawTable, build_indexed_frame
from partita.tables.limits import TableLimits
from partita.tables.values import convert_to_json_scalar, format_level
from partita.tables.vector_reading import build_vector_series, stack_vectors

_NON_WHITESPACE = re.compile(r"\S")
_JSON_START = re.compile(
    r'\s*((```|//).*\n\s*)?(\{\s*["\'}]|\[\s*[\[\]{"]|\[[^\]\n]*(\n|$|\]\s*(\[|$)))'
)
_MAX_VALUE_DEPTH = 200  # Of a list or an object that is kept as text.
_JSON_TYPES = {str, int, float, bool, list, dict}
_LAYOUT_HINT = (
    "Send a list of objects, one for each row; an object of equally long lists, one for each "
    'column; or {"columns": [...], "rows": [[...]]}.'
)


def is_json(text: str) -> bool:
    """A comment or a code fence above it makes it invalid JSON, not a CSV file with a title."""
    return bool(_JSON_START.match(text[: 2**16]))


def read_json(text: str, options: ReadOptions, limits: TableLimits) -> RawTable:
    documents = _parse_documents(text)
    is_single = len(documents) == 1 and options.format != "jsonl"
    raw = _find_table(documents[0] if is_single else documents, options.header, limits)
    raw.detected_options["format"] = "json" if is_single else "jsonl"
    return raw


def _parse_documents(text: str) -> list[Any]:
    """Return the consecutive JSON values in `text`."""
    # Python's parser keeps every digit of a long id, and accepts the NaN that pandas users write.
    # The hook lets other threads take the GIL.
    decoder = json.JSONDecoder(object_hook=lambda record: record)
    documents, position = [], 0
    try:
        while start := _NON_WHITESPACE.search(text, position):
            document, position = decoder.raw_decode(text, start.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise UnreadableFile(
            f"The JSON is not valid at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Correct it or, if this is not JSON, set the read option format=csv."
        ) from None
    except RecursionError:
        raise OverLimit("The JSON exceeds the limit on nesting. Send flat records.") from None
    return documents


def _find_table(value: Any, header: bool | None, limits: TableLimits) -> RawTable:
    if isinstance(value, dict) and value:
        return _find_table_in_object(value, header, limits)
    if not isinstance(value, list) or not value:
        raise UnreadableFile(f"The JSON holds no rows. {_LAYOUT_HINT}")
    types = set(map(type, value))
    if types == {dict}:
        return convert_records(value, limits)
    if types == {list}:
        if header is None:
            first = value[0]
            header = all(isinstance(cell, str) for cell in first) and len(set(first)) == len(first)
            header = header and not any(
                a == b for row in value[1:200] for a, b in zip(first, row, strict=False)
            )
        names = [format_level(name) for name in value[0]] if header else None
        return convert_rows(value[1:] if header else value, names, limits)
    if types & {dict, list}:
        row = next(row for row, each in enumerate(value) if type(each) is not type(value[0]))
        raise UnreadableFile(f"Row {row} (from 0) has another type than row 0. {_LAYOUT_HINT}")
    return _convert_columns({"": value}, limits)


def _find_table_in_object(
    value: dict[str, Any], header: bool | None, limits: TableLimits
) -> RawTable:
    lists = {name: each for name, each in value.items() if isinstance(each, list) and each}
    tables = [each for each in lists.values() if isinstance(each[0], dict | list)]
    is_rectangular = len(lists) == len(value) and len(set(map(len, lists.values()))) == 1
    has_column_lists = len(lists) > 1 and not lists.keys() & {"columns", "rows", "data"}
    if is_rectangular and has_column_lists and all(isinstance(each[0], list) for each in tables):
        return _convert_columns(lists, limits)  # Some of the columns may hold vectors.
    if len(tables) == 1:
        if isinstance(tables[0][0], list) and "columns" in lists:
            raw = convert_rows(tables[0], list(map(format_level, lists["columns"])), limits)
        else:
            raw = _find_table(tables[0], header, limits)
        _apply_table_schema(raw, value.get("schema"))
        return raw
    if not tables and is_rectangular:
        return _convert_columns(lists, limits)
    if all(isinstance(each, dict) for each in value.values()):
        # Pandas writes {column: {row: value}} by default, and {row: {column: value}} on request.
        if all(name.isdigit() for name in value):
            return convert_records(list(value.values()), limits)
        rows = list(dict.fromkeys(chain.from_iterable(value.values())))
        if rows and all(row.isdigit() for row in rows):
            limits.check_shape(len(rows), len(value))
            columns = {name: [column.get(row) for row in rows] for name, column in value.items()}
            return _convert_columns(columns, limits)
    elif not lists:
        return convert_records([value], limits)
    raise UnreadableFile(f"It is not clear which part of the JSON is the table. {_LAYOUT_HINT}")


def _apply_table_schema(raw: RawTable, schema: Any) -> None:
    """Take the ordered categories from a Table Schema, as in pandas' `table` layout."""
    indices = {name: index for index, name in reversed(list(enumerate(raw.names)))}
    fields = schema.get("fields") if isinstance(schema, dict) else None
    for field in fields if isinstance(fields, list) else ():
        match field:
            case {"name": str(name), "ordered": True, "constraints": {"enum": list(levels)}} if (
                name in indices
            ):
                order = [format_level(level).strip() for level in levels]
                raw.metadata[indices[name]] = {"type": "ordinal", "level_order": order}


def convert_records(records: Sequence[Mapping[str, Any]], limits: TableLimits) -> RawTable:
    return _convert_columns(_transpose_records(records, limits), limits)


def _transpose_records(
    records: Sequence[Mapping[str, Any]], limits: TableLimits
) -> dict[str, list[Any]]:
    names = dict.fromkeys(chain.from_iterable(records))
    limits.check_shape(len(records), len(names))
    columns: dict[str, list[Any]] = {name: [] for name in names}
    for start in range(0, len(records), 256):  # A block of records stays in the CPU cache.
        block = records[start : start + 256]
        for name, values in columns.items():
            values += [record.get(name) for record in block]
    return columns


def convert_rows(rows: Sequence[Any], names: list[str] | None, limits: TableLimits) -> RawTable:
    width = len(rows[0]) if names is None else len(names)
    limits.check_shape(len(rows), width)
    for index, row in enumerate(rows):
        if not isinstance(row, list | tuple | np.ndarray) or len(row) != width:
            raise UnreadableFile(
                f"Row {index} (from 0) is not a list of {width} values, one for each column. "
                "Write null for a missing value."
            )
    columns = [build_series([row[index] for row in rows]) for index in range(width)]
    return RawTable(build_indexed_frame(columns), names or [""] * width)


def _convert_columns(columns: Mapping[str, Sequence[Any]], limits: TableLimits) -> RawTable:
    """An object within a record gives a column for each of its keys, named `outer.inner`."""
    names: list[str] = []
    flat_columns: list[pl.Series] = []

    def add_column(name: str, values: Sequence[Any], depth: int) -> None:
        types = set(map(type, values)) - {type(None)}
        if types != {dict}:
            names.append(name)
            flat_columns.append(build_series(values, types))
            limits.check_shape(len(values), len(flat_columns))
            return
        if depth == limits.nesting:
            raise OverLimit(
                f"Records are nested beyond the limit of {limits.nesting} levels. Flatten them."
            )
        for key, inner in _transpose_records([value or {} for value in values], limits).items():
            add_column(f"{name}.{key}", inner, depth + 1)

    for name, values in columns.items():
        add_column(str(name), values, 1)
    return RawTable(build_indexed_frame(flat_columns), names)


def build_series(values: Sequence[Any], types: set[type] | None = None) -> pl.Series:
    """Return numbers or vectors if all `values` are, else strings. `types` excludes NoneType."""
    types = types or set(map(type, values)) - {type(None)}
    if not types <= _JSON_TYPES:
        if (vectors := stack_vectors(values)) is not None:
            return vectors
        values = list(map(_to_json_value, values))
        types = set(map(type, values)) - {type(None)}
    if types == {list} and (vectors := build_vector_series(values)) is not None:
        return vectors
    if types <= {str}:
        return pl.Series(values, dtype=pl.String)
    if types <= {int, float}:
        numbers = pl.Series(values, dtype=pl.Int64 if types == {int} else pl.Float64, strict=False)
        if not numbers.has_nulls() or numbers.null_count() == values.count(None):
            return numbers
    return pl.Series(list(map(_format_value, values)), dtype=pl.String)


def _to_json_value(value: Any) -> Any:
    """Convert a Python object that was given to the library, as the SDK does before sending it."""
    if isinstance(value, tuple):
        return list(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    value = convert_to_json_scalar(value)
    if value is None or value != value:
        return None
    return value if type(value) in _JSON_TYPES else str(value)


def _format_value(value: Any) -> str | None:
    if isinstance(value, dict | list):
        _check_depth(value)
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else format_level(value)


def _check_depth(value: dict[str, Any] | list[Any]) -> None:
    containers = [value]
    for _ in range(_MAX_VALUE_DEPTH):
        items = (each.values() if isinstance(each, dict) else each for each in containers)
        containers = [item for item in chain.from_iterable(items) if isinstance(item, dict | list)]
        if not containers:
            return
    raise OverLimit(f"A value is nested beyond the limit of {_MAX_VALUE_DEPTH} levels. Flatten it.")
