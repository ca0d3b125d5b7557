"""Encode tables as files, and specs as JSON. No frame library is imported: the caller has it."""

import datetime
import io
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

ReadOptions = Mapping[str, Any]
EncodedFile = tuple[IO[bytes], dict[str, Any]]

_NUMPY_NUMBER_DTYPE = re.compile(r"(float|u?int)\d+")  # pandas capitalises its own dtypes.

# These turn off all detection, so a last row named "Total" is still a row.
CSV_READ_OPTIONS: dict[str, Any] = {
    "format": "csv",
    "encoding": "utf-8",
    "delimiter": ",",
    "decimal": ".",
    "header": True,
    "skip_rows": 0,
    "skip_footer": 0,
}


def encode_table(table: Any) -> EncodedFile:
    """Return an open file, which the caller closes, and the read options for it."""
    if isinstance(table, str | os.PathLike):
        return Path(table).open("rb"), {}
    if isinstance(table, bytes):
        return io.BytesIO(table), {}
    if isinstance(table, list | Mapping):
        content = encode_json(build_inline_source(table)).encode()
        return io.BytesIO(content), {"format": "json", "header": False}
    if hasattr(table, "write_parquet"):
        file = io.BytesIO()
        table.write_parquet(file, compression="snappy")
        return file, {}
    if hasattr(table, "to_parquet"):
        return _encode_pandas_frame(table)
    if hasattr(table, "__array_interface__"):
        return _encode_array(table)
    raise TypeError(
        f"Cannot send a {type(table).__name__} as a file. Give a path, bytes, a pandas or "
        "polars DataFrame, a NumPy array, or a list of records or of rows."
    )


def build_inline_source(table: list[Any] | Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a list as `{"records": ...}` or `{"rows": ...}`, and a mapping unchanged."""
    if isinstance(table, Mapping):
        return table
    return {"records" if table and isinstance(table[0], Mapping) else "rows": table}


def _encode_array(array: Any) -> EncodedFile:
    """A masked element is missing, whatever value lies under the mask."""
    import numpy

    array = numpy.asanyarray(array)
    is_masked = numpy.ma.isMaskedArray(array)
    if is_masked and array.dtype.kind == "f":
        array = array.filled(numpy.nan)
    elif (is_masked or array.dtype.hasobject) and array.ndim in (1, 2) and len(array):
        names = array.dtype.names  # The .npy format has no mask, and would pickle objects.
        rows = (array if names else array.reshape(len(array), -1)).tolist()
        return _encode_rows(names or [""] * len(rows[0]), rows, [])
    file = io.BytesIO()
    numpy.save(file, numpy.asarray(array), allow_pickle=False)
    return file, {}


def _encode_pandas_frame(frame: Any) -> EncodedFile:
    """An index becomes a column only if it has a name that no column has."""
    names = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(names) if names else frame
    frame = frame.set_axis([str(name) for name in frame.columns], axis="columns")
    ordered_fields = []
    for index, (name, dtype) in enumerate(list(frame.dtypes.items())):
        if getattr(dtype, "ordered", False):  # Parquet keeps the order only of string levels.
            levels = [str(level) for level in dtype.categories]
            frame.isetitem(index, frame.iloc[:, index].cat.rename_categories(levels))
            ordered_fields.append({"name": name, "ordered": True, "constraints": {"enum": levels}})

    # Parquet is much faster, but needs pyarrow, unique names, and one type in each column.
    with suppress(TypeError, ValueError, NotImplementedError, OverflowError):
        try:
            return io.BytesIO(frame.to_parquet(index=False)), {}
        except ImportError:
            dtypes = frame.dtypes
            if frame.columns.is_unique and all(
                _NUMPY_NUMBER_DTYPE.fullmatch(str(d)) for d in dtypes
            ):
                return _encode_array(frame.to_records(index=False))
            has_durations = any(dtype.kind == "m" for dtype in dtypes)
            if not (ordered_fields or has_durations or frame.isna().all(axis="columns").any()):
                return io.BytesIO(frame.to_csv(index=False).encode()), CSV_READ_OPTIONS
    return _encode_rows(frame.columns, frame.astype(object).to_numpy().tolist(), ordered_fields)


def _encode_rows(names: Any, rows: list[Any], fields: list[dict[str, Any]]) -> EncodedFile:
    """`fields` describes the ordered categories, as in a Table Schema."""
    document = {
        "columns": list(names),
        "rows": convert_to_json_value(rows),
        "schema": {"fields": fields},
    }
    return io.BytesIO(json.dumps(document, default=str).encode()), {"format": "json"}


def encode_json(value: Any) -> str:
    return json.dumps(convert_to_json_value(value), allow_nan=False, separators=(",", ":"))


def convert_to_json_value(value: Any, allows_missing: bool = True) -> Any:
    """NaN, NaT and NA, which frames use for a missing value, become null or else are an error."""
    if value is None or isinstance(value, str | int) or (type(value) is float and value == value):
        return value
    if isinstance(value, Mapping):
        return {str(key): convert_to_json_value(v, allows_missing) for key, v in value.items()}
    if isinstance(value, list | tuple):
        return [convert_to_json_value(each, allows_missing) for each in value]
    if type(value).__name__ == "datetime64":  # In nanoseconds, `tolist` would give an integer.
        value = value.astype("datetime64[us]")
    if hasattr(value, "model_dump"):  # The library's specs.
        return value.model_dump(mode="json")
    for conversion in ("tolist", "to_dict"):  # NumPy's values, and the generated models.
        if hasattr(value, conversion):
            return convert_to_json_value(getattr(value, conversion)(), allows_missing)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return convert_to_json_value(list(value), allows_missing)
    if type(value).__name__ == "NAType" or value != value:
        if allows_missing:
            return None
        raise ValueError(f"A keyword has the value {value!r}. Give a number, or omit the keyword.")
    if isinstance(value, Decimal):
        return int(value) if value.same_quantum(1) else float(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value
