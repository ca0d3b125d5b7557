"""NumPy arrays, and the conversion of any typed columns to the three stored dtypes."""

import io
import json
from collections.abc import Iterator

import numpy as np
import polars as pl

from partita.errors import UnreadableFile
from partita.schemas.base import Notice
from partita.tables.formats import ColumnMetadata, RawTable, build_indexed_frame
from partita.tables.limits import TableLimits
from partita.tables.values import format_names
from partita.tables.vector_reading import (
    build_array_series,
    get_modal_length,
    holds_vectors,
    is_vector_array,
)
from partita.tables.vectors import ARRAY_VECTOR_NAME

_STORED_NUMBER_TYPES = (pl.Float64, pl.Int64)
_MAX_HEADER_BYTES = 2**20  # The header of a .npy file names every field of a structured array.
# The NumPy unit in which each pandas frequency counts its periods from 1970.
_PERIOD_UNITS = {"Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}


def read_npy(content: bytes, limits: TableLimits) -> RawTable:
    try:
        array = _view_float_matrix(content)
        if array is None:
            array = np.lib.format.read_array(
                io.BytesIO(content), allow_pickle=False, max_header_size=_MAX_HEADER_BYTES
            )
    except ValueError as error:
        if "Object arrays" not in str(error):
            raise
        raise UnreadableFile(
            "An array of Python objects is never unpickled. Save one of numbers or strings."
        ) from None
    return convert_array(array, limits)


def _view_float_matrix(content: bytes) -> np.ndarray | None:
    """Return a C-ordered float matrix without copying it, which `read_array` cannot do."""
    file = io.BytesIO(content)
    if np.lib.format.read_magic(file) != (1, 0):
        return None
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file, _MAX_HEADER_BYTES)
    if is_fortran or dtype.kind != "f" or len(shape) != 2 or min(shape) < 1:
        return None
    return np.frombuffer(content, dtype, shape[0] * shape[1], file.tell()).reshape(shape)


def convert_array(array: np.ndarray, limits: TableLimits) -> RawTable:
    shape, names = array.shape, array.dtype.names
    if len(shape) not in ((1,) if names else (1, 2)):
        raise UnreadableFile(f"The array has shape {shape}. Give one of rows by columns.")
    if is_vector_array(array):
        limits.check_shape(shape[0], shape[1], max(array.dtype.itemsize, 4))
        vectors = build_indexed_frame([build_array_series(array)])
        return RawTable(vectors, [ARRAY_VECTOR_NAME], {"format": "npy"})
    limits.check_shape(shape[0], len(names or ()) or (*shape, 1)[1])
    if names:
        fields = [(name, array[name]) for name in names]
    else:
        fields = [("", column) for column in (array.T if array.ndim == 2 else [array])]
    columns = [pl.Series(name, _to_native_array(values)) for name, values in fields]
    return convert_typed_columns(columns, "npy", limits)


def _to_native_array(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "m":
        return np.asarray(values / np.timedelta64(1, "s"))
    if values.dtype.kind not in "biufUSM":
        raise UnreadableFile(f"An array of dtype {values.dtype} holds no real numbers or text.")
    dtype = {"f": "float64", "S": "str", "M": "str"}.get(values.dtype.kind)
    return np.ascontiguousarray(values, dtype or values.dtype.newbyteorder("="))


def convert_typed_columns(
    columns: list[pl.Series], file_format: str, limits: TableLimits
) -> RawTable:
    """Flatten `columns` and cast them to the stored dtypes. An Enum declares a level order."""
    stored, skipped, metadata = list[pl.Series](), [], dict[int, ColumnMetadata]()
    for column in (each for outer in columns for each in _flatten_column(outer, limits)):
        if type(column.dtype) in _STORED_NUMBER_TYPES:
            stored.append(column)
            limits.check_shape(len(column), len(stored))
            continue
        if holds_vectors(column):
            stored.append(column)
            continue
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            skipped.append(column.name)
            continue
        if isinstance(column.dtype, pl.Enum) and len(column.dtype.categories) <= limits.levels:
            order = [level.strip() for level in column.dtype.categories]
            metadata[len(stored)] = {"type": "ordinal", "level_order": order}
        stored.append(_cast_to_stored_dtype(column))
        limits.check_shape(len(column), len(stored))
    limits.check_strings(stored)
    message = f"Left out, as they hold bytes or lists of varying length: {format_names(skipped)}."
    warnings = [Notice(code="columns_skipped", message=message)] if skipped else []
    names = [column.name for column in stored]
    return RawTable(build_indexed_frame(stored), names, {"format": file_format}, warnings, metadata)


def _flatten_column(column: pl.Series, limits: TableLimits) -> Iterator[pl.Series]:
    """Yield a column for each field of a struct, and each index of lists that are not vectors."""
    if type(column.dtype) in _STORED_NUMBER_TYPES:
        yield column
        return
    if isinstance(column.dtype, pl.BaseExtension):
        column = _convert_extension(column, column.dtype)
    if holds_vectors(column):
        is_float32 = getattr(column.dtype, "inner", None) == pl.Float32
        limits.check_shape(len(column), get_modal_length(column), 4 if is_float32 else 8)
        yield column
        return
    lengths = column.list.len().drop_nulls().unique() if column.dtype == pl.List else pl.Series()
    if len(lengths) == 1 and lengths[0]:
        limits.check_shape(len(column), lengths[0])
        column = column.list.to_array(lengths[0])
    if isinstance(column.dtype, pl.Array):
        limits.check_shape(len(column), column.dtype.size)
        column = column.arr.to_struct([str(index) for index in range(column.dtype.size)])
    if column.dtype != pl.Struct:
        yield column
        return
    for field in column.struct.unnest():
        yield from _flatten_column(field.alias(f"{column.name}.{field.name}"), limits)


def _convert_extension(column: pl.Series, dtype: pl.BaseExtension) -> pl.Series:
    """Write a pandas Interval or Period as pandas prints it. Other types give their storage."""
    storage = column.ext.storage()
    if dtype.ext_name() == "pandas.interval":
        closed = json.loads(dtype.ext_metadata() or "{}").get("closed")
        left, right = (bound.cast(pl.String) for bound in storage.struct.unnest())
        opening, closing = "(["[closed in ("left", "both")], ")]"[closed in ("right", "both")]
        return (opening + left + ", " + right + closing).alias(column.name)
    if dtype.ext_name() != "pandas.period":
        return storage
    frequency = json.loads(dtype.ext_metadata() or "{}").get("freq", "")
    ordinals = storage.drop_nulls().unique()
    if unit := _PERIOD_UNITS.get(frequency.partition("-")[0]):
        names = ordinals.to_numpy().astype(f"datetime64[{unit}]").astype(str).tolist()
    elif frequency.startswith("Q"):
        names = [f"{1970 + ordinal // 4}Q{ordinal % 4 + 1}" for ordinal in ordinals]
    else:
        names = [f"{frequency} {ordinal}" for ordinal in ordinals]
    return storage.replace_strict(ordinals, names, default=None, return_dtype=pl.String)


def _cast_to_stored_dtype(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Duration):
        return column.dt.total_seconds(fractional=True)
    if column.dtype.is_float() or (isinstance(column.dtype, pl.Decimal) and column.dtype.scale):
        return column.cast(pl.Float64)
    if column.dtype.is_integer() or column.dtype.is_decimal():
        integers = column.cast(pl.Int64, strict=False)
        if integers.null_count() == column.null_count():
            return integers
    return column.cast(pl.String)
