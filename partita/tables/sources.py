"""Read a table that is a Python object: a path, bytes, a data frame, an array or a list."""

import datetime
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from partita.errors import InvalidRequest
from partita.schemas.datasets import ReadOptions
from partita.tables.dataset import Dataset
from partita.tables.formats import RawTable
from partita.tables.formats.arrays import convert_array, convert_typed_columns
from partita.tables.formats.dispatch import read_content, translate_errors
from partita.tables.formats.records import build_series, convert_records, convert_rows
from partita.tables.limits import TableLimits
from partita.tables.read import build_dataset
from partita.tables.relations import add_relations
from partita.tables.values import format_level
from partita.tables.vector_reading import build_vector_series, stack_vectors

NO_LIMITS = TableLimits(unpacked_bytes=sys.maxsize, columns=sys.maxsize)


def read_table(table: Any, options: ReadOptions, *, with_relations: bool = True) -> Dataset:
    """Return the dataset that the service would store if the SDK sent it `table`."""
    if isinstance(table, str | os.PathLike):
        table = Path(table).read_bytes()
    with translate_errors():
        is_file = isinstance(table, bytes)
        raw = read_content(table, options, NO_LIMITS) if is_file else _convert_object(table)
    dataset = build_dataset(raw, options, NO_LIMITS)
    return add_relations(dataset) if with_relations else dataset


def _convert_object(table: Any) -> RawTable:
    if isinstance(table, np.ndarray):
        return _convert_numpy_array(table)
    if isinstance(table, pl.DataFrame):
        return convert_typed_columns(table.get_columns(), "parquet", NO_LIMITS)
    if hasattr(table, "to_parquet"):
        return convert_typed_columns(_convert_pandas_frame(table), "parquet", NO_LIMITS)
    match table:
        case list([Mapping(), *_] as records) | {"records": [Mapping(), *_] as records}:
            return convert_records(records, NO_LIMITS)
        case list([list() | tuple() | np.ndarray(), *_]):
            return convert_rows(table, None, NO_LIMITS)
        case {"rows": [list() | tuple() | np.ndarray(), *_] as rows, **others}:
            names: Any = others.get("columns")
            return convert_rows(rows, None if names is None else list(names), NO_LIMITS)
    raise InvalidRequest(
        f"table has type {type(table).__name__}. Give a path, bytes, a pandas or polars "
        "DataFrame, a NumPy array, or a non-empty list of records or of rows."
    )


def _convert_numpy_array(array: np.ndarray) -> RawTable:
    """A masked element is missing, whatever value lies under the mask."""
    is_masked = isinstance(array, np.ma.MaskedArray)
    if isinstance(array, np.ma.MaskedArray) and array.dtype.kind == "f":
        return convert_array(array.filled(np.nan), NO_LIMITS)
    if not (is_masked or array.dtype.hasobject) or array.ndim not in (1, 2) or not len(array):
        return convert_array(np.asarray(array), NO_LIMITS)
    names = array.dtype.names
    rows = (array if names else array.reshape(len(array), -1)).tolist()
    return convert_rows(rows, list(names) if names else None, NO_LIMITS)


def _convert_pandas_frame(frame: Any) -> list[pl.Series]:
    """An index becomes a column only if it has a name that no column has."""
    names = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(names) if names else frame
    return [_convert_pandas_column(column).alias(str(name)) for name, column in frame.items()]


def _convert_pandas_column(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy())
    if getattr(column.dtype, "ordered", False):
        levels = [format_level(level) for level in column.cat.categories.tolist()]
        indices = pl.Series(column.cat.codes.to_numpy()).replace(-1, None)
        return pl.Series(levels, dtype=pl.Enum(levels)).gather(indices)
    values = column.astype(object).where(column.notna(), None).tolist()
    types = set(map(type, values)) - {type(None)}
    if (vectors := stack_vectors(values)) is not None:
        return vectors
    is_temporal = all(issubclass(each, datetime.date) for each in types)
    if len(types) == 1 and (is_temporal or types <= {list, dict, np.ndarray}):
        # These become dates, vectors, or a column for each element or key, as they do in Parquet.
        values = [each.tolist() if isinstance(each, np.ndarray) else each for each in values]
        vectors = None if is_temporal or dict in types else build_vector_series(values)
        return pl.Series(values, strict=False) if vectors is None else vectors
    return build_series(values, types)
