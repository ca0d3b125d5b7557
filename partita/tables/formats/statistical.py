"""SPSS and Stata files, with their variable labels, value labels and declared missing values.

ReadStat can crash on a damaged file, so this module runs itself as a subprocess to call it.
"""

import io
import math
import os
import pickle
import subprocess
import sys
from typing import Any, Literal

import polars as pl

from partita.errors import PartitaError
from partita.schemas.datasets import ReadOptions
from partita.tables.formats import ColumnMetadata, RawTable
from partita.tables.formats.arrays import convert_typed_columns
from partita.tables.limits import TableLimits
from partita.tables.values import format_level

_MIN_TIMEOUT_SECONDS = 120
_MIN_BYTES_PER_SECOND = 100_000


def read_statistical_file(
    content: bytes, file_format: Literal["sav", "dta"], options: ReadOptions, limits: TableLimits
) -> RawTable:
    process = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((content, file_format, options, limits)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        timeout=_MIN_TIMEOUT_SECONDS + len(content) / _MIN_BYTES_PER_SECOND,
    )
    if process.returncode:
        raise ValueError(f"the {file_format} reader exited with status {process.returncode}")
    outcome: RawTable | Exception = pickle.loads(process.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _serve_request() -> None:
    """Read pickled arguments from stdin, and write the pickled table or exception to stdout."""
    outcome: RawTable | Exception
    try:
        outcome = _read_in_process(*pickle.load(sys.stdin.buffer))
    except (PartitaError, MemoryError) as error:
        outcome = error
    except Exception as error:  # The parent need not import the library's exception classes.
        outcome = ValueError(str(error))
    pickle.dump(outcome, sys.stdout.buffer)


def _read_in_process(
    content: bytes, file_format: Literal["sav", "dta"], options: ReadOptions, limits: TableLimits
) -> RawTable:
    import pyreadstat

    def read(**arguments: Any) -> tuple[Any, Any]:
        function = pyreadstat.read_sav if file_format == "sav" else pyreadstat.read_dta
        return function(io.BytesIO(content), encoding=options.encoding, **arguments)

    header = read(metadataonly=True, user_missing=True, output_format="dict")[1]
    limits.check_shape(0, header.number_columns)
    row_bytes = max(_bound_row_bytes(header, content), 8)
    limits.check_bytes(max(header.number_rows or 0, 0) * row_bytes)
    # An SPSS file need not state its row count. The library turns declared missing values to null.
    row_limit = min(limits.unpacked_bytes // row_bytes + 1, 2**31 - 1)
    is_count_known = (header.number_rows or 0) > 0
    frame = read(row_limit=0 if is_count_known else row_limit, output_format="polars")[0]
    limits.check_bytes(frame.height * row_bytes)

    raw = convert_typed_columns(list(map(_cast_integral_floats, frame)), file_format, limits)
    raw.metadata = {index: _get_metadata(header, name) for index, name in enumerate(raw.names)}
    return raw


def _bound_row_bytes(header: Any, content: bytes) -> int:
    """Stata stores a long string (strL) once, however many rows refer to it."""
    shared_strings = content.partition(b"<strls>")[2].rpartition(b"</strls>")[0]
    max_shared_length = max(map(len, shared_strings.split(b"\0")))
    return sum(
        max(header.variable_storage_width[name], 8)
        if kind != "string" or header.variable_storage_width[name] > 9
        else max(max_shared_length, 8)
        for name, kind in header.readstat_variable_types.items()
    )


def _cast_integral_floats(column: pl.Series) -> pl.Series:
    """Cast a float column of integers to Int64, because SPSS stores every number as a double."""
    if column.dtype.is_float() and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    return column


def _get_metadata(header: Any, name: str) -> ColumnMetadata:
    metadata: ColumnMetadata = {}
    if label := header.column_names_to_labels.get(name):
        metadata["label"] = label
    if labels := header.variable_value_labels.get(name):
        metadata["value_labels"] = {format_level(code): text for code, text in labels.items()}
        is_ordered = header.variable_measure.get(name) in ("ordinal", "scale")
        metadata["type"] = "ordinal" if is_ordered else "nominal"
    if ranges := [each for each in header.missing_ranges.get(name, ()) if _is_number(each["lo"])]:
        largest = sys.float_info.max  # SPSS writes an open range with LO or HI.
        metadata["missing_ranges"] = [
            [max(each["lo"], -largest), min(each["hi"], largest)] for each in ranges
        ]
    return metadata


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not math.isnan(value)


if __name__ == "__main__":
    _serve_request()
