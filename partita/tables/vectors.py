"""A vector column as a matrix, and as the numeric columns of its elements."""

import re
from collections.abc import Collection, Iterable
from types import SimpleNamespace

import numpy as np
import polars as pl

from partita.arrays import Mask
from partita.schemas.columns import Columns
from partita.schemas.datasets import ColumnInfo, TableInfo

ARRAY_VECTOR_NAME = "vector"  # The column of a wide array, which has no name of its own.
MIN_EMBEDDING_LENGTH = 8  # A shorter list is more often coordinates, or a few measurements.

_BLOCK_ROWS = 2**12
_ELEMENT_NAME = re.compile(r"(?s)(?P<vector>.*)\.(?P<index>0|[1-9][0-9]{0,5})")
_ARRAY_ELEMENT_NAME = re.compile(r"column_([1-9][0-9]{0,5})")


def get_matrix(column: pl.Series) -> np.ndarray:
    """Return an array column as a C-ordered (n, d) matrix, with NaN for null. Never write to it."""
    return mark_writable(column.to_numpy())


def mark_writable(matrix: np.ndarray) -> np.ndarray:
    """Return `matrix` aligned and in C order, sharing its memory if possible. Never write to it.

    It is flagged writable because numba would compile every kernel again for a read-only array.
    """
    matrix = np.require(matrix, requirements=["C", "A"])
    interface = matrix.__array_interface__ | {"data": (matrix.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, base=matrix))


def find_non_finite_rows(matrix: np.ndarray) -> Mask:
    """Return which rows of `matrix` (n, d) have a NaN or an infinity, without an (n, d) mask."""
    blocks = np.split(matrix, range(_BLOCK_ROWS, len(matrix), _BLOCK_ROWS))
    return np.concatenate([~np.isfinite(block).all(axis=1) for block in blocks])


def list_element_names(vector: ColumnInfo, info: TableInfo) -> list[str]:
    """Return `name.0`, `name.1` and so on; for an array, `column_1`, `column_2` and so on."""
    if info.read_as.format == "npy":
        return [f"column_{index + 1}" for index in range(vector.length or 0)]
    return [f"{vector.name}.{index}" for index in range(vector.length or 0)]


def find_parent_vectors(names: Iterable[str], info: TableInfo) -> dict[str, str]:
    """Return the vector column of each of `names` that is an element's name and no column's."""
    lengths = {column.name: column.length or 0 for column in info.columns}
    parents: dict[str, str] = {}
    if not any(lengths.values()):
        return parents
    for name in (name for name in names if name not in lengths):
        if info.read_as.format == "npy":
            match = _ARRAY_ELEMENT_NAME.fullmatch(name)
            if match and int(match[1]) <= lengths.get(ARRAY_VECTOR_NAME, 0):
                parents[name] = ARRAY_VECTOR_NAME
        else:
            match = _ELEMENT_NAME.fullmatch(name)
            if match and int(match["index"]) < lengths.get(match["vector"], 0):
                parents[name] = match["vector"]
    return parents


def list_named_columns(columns: Columns) -> list[str]:
    """Return every column name that occurs in `columns`."""
    fields = (value for field, value in vars(columns).items() if field != "weight_type")
    return [
        name for value in fields for name in ([value] if isinstance(value, str) else value or ())
    ]


def expand_summaries(info: TableInfo, vector_names: Collection[str]) -> TableInfo:
    """Replace each of `vector_names` by its elements, which share the vector's range."""
    if not vector_names:
        return info
    known_names = {column.name for column in info.columns}
    columns = []
    for column in info.columns:
        if column.name not in vector_names:
            columns.append(column)
            continue
        low, high = column.min or 0.0, column.max or 0.0
        element = ColumnInfo(
            name="",
            type="numeric",
            missing=column.missing + (column.stray.count if column.stray else 0),
            min=low,
            max=high,
            mean=low / 2 + high / 2,
            sd=high / 4 - low / 4,
        )
        names = (name for name in list_element_names(column, info) if name not in known_names)
        columns += [element.model_copy(update={"name": name}) for name in names]
    return info.model_copy(update={"columns": columns})


def expand_frame(
    frame: pl.DataFrame, info: TableInfo, vector_names: Collection[str]
) -> pl.DataFrame:
    """Replace each of `vector_names` in `frame` by Float64 columns, with null for NaN."""
    summaries = {column.name: column for column in info.columns}
    columns = []
    for column in frame.get_columns():
        if column.name not in vector_names:
            columns.append(column)
            continue
        names = list_element_names(summaries[column.name], info)
        columns += [
            pl.Series(name, np.where(np.isinf(values), np.nan, values), pl.Float64).fill_nan(None)
            for name, values in zip(names, get_matrix(column).T, strict=True)
            if name not in summaries
        ]
    return pl.DataFrame(columns)


def format_vectors(frame: pl.DataFrame) -> pl.DataFrame:
    """Write each vector as text such as `[0.1, 0.2]`, for a format that has no lists."""
    elements = (pl.selectors.array() | pl.selectors.list()).cast(pl.List(pl.String)).list.join(", ")
    return frame.with_columns(("[" + elements + "]").name.keep())
