"""Level names and value counts, shared by every stage from reading to prediction."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from partita.arrays import Ints
from partita.schemas.columns import Level

BOOLEAN_VALUES = {"false": 0.0, "true": 1.0}
_NUMERAL = re.compile(r"[+-]?((0|[1-9]\d{0,300})(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_MIN_THREADED_ROWS = 50_000
_BLOCK_VALUES = 2**16


def format_level(value: Level) -> str:
    """Return the level name of a value: 1.0 gives "1", and True gives "true"."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def is_numeral(level: str) -> bool:
    """Whether `level` is a finite number in plain notation. "007" is a code, not a number."""
    return bool(_NUMERAL.fullmatch(level)) and math.isfinite(float(level))


def get_level_key(value: Level) -> str:
    """Return the key that matches levels whose names differ: 1, 1.0 and "1"; true and "TRUE"."""
    level = format_level(value).strip()
    if is_numeral(level):
        return format_level(int(level) if level.lstrip("+-").isdigit() else float(level))
    if level.lower() in BOOLEAN_VALUES:
        return level.lower()
    return unicodedata.normalize("NFC", level)


def sort_levels(levels: Iterable[str]) -> list[str]:
    """Sort numerals by value, followed by other strings alphabetically."""
    return sorted(
        levels,
        key=lambda level: (float(level) if is_numeral(level) else math.inf, level.lower(), level),
    )


def format_names(names: list[str]) -> str:
    """Quote the first eight names for a message."""
    suffix = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return ", ".join(repr(name[:60]) for name in names[:8]) + suffix


def format_row_indices(rows: Ints, max_count: int = 10) -> str:
    """List the first `max_count` of `rows` for a message."""
    return ", ".join(map(str, rows[:max_count])) + ", ..." * (len(rows) > max_count)


def take_strided_sample(column: pl.Series, size: int) -> pl.Series:
    """Return fewer than 2 * `size` non-null values, evenly spaced."""
    values = column.drop_nulls() if column.has_nulls() else column
    stride = len(values) // size
    return values if stride < 2 else values.gather_every(stride)


def count_strings(column: pl.Series, sample: pl.Series) -> dict[str, int]:
    """Count each string in `column`. `sample` holds the unique values of a sample of it."""
    if len(sample) <= 8:  # Comparing is then faster than hashing.
        counts = {value: int((column == value).sum()) for value in sample}
        if sum(counts.values()) == column.count():
            return counts
    return dict(column.drop_nulls().alias("").value_counts().iter_rows())


def has_dense_range(values: NDArray[Any]) -> bool:
    """Whether `values` are integers whose range is smaller than their count."""
    return values.dtype.kind == "i" and int(values.max()) - int(values.min()) < len(values)


def count_numbers(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the unique values in ascending order, and their counts."""
    if not has_dense_range(values):
        return np.unique(values, return_counts=True)
    counts = np.bincount(values - values.min())
    offsets = np.flatnonzero(counts)
    return offsets + values.min(), counts[offsets]


def set_null(column: pl.Series, mask: pl.Series) -> pl.Series:
    """Return `column` with null where `mask` is true."""
    return column.clone().scatter(mask.arg_true(), None) if mask.any() else column


def map_columns[Item, Value](
    function: Callable[[Item], Value], items: Sequence[Item], row_count: int
) -> list[Value]:
    """Apply `function` to each item, on as many threads as polars has if the columns are long."""
    if row_count < _MIN_THREADED_ROWS:
        return list(map(function, items))
    with ThreadPoolExecutor(pl.thread_pool_size()) as executor:
        return list(executor.map(function, items))


def count_block_columns(row_count: int) -> int:
    """Return how many columns to process at once, so that they stay in the CPU cache."""
    return max(_BLOCK_VALUES // max(row_count, 1), 1)


def stack_as_rows(columns: Sequence[pl.Series]) -> NDArray[Any]:
    """Return complete numeric columns as a C-ordered (b, n) array, which may be a view."""
    arrays = [column.to_numpy() for column in columns]
    return arrays[0][None] if len(arrays) == 1 else np.array(arrays)


def convert_to_json_scalar(value: Any) -> Any:
    """Convert a NumPy value, a decimal, a date or a duration. Return any other value unchanged."""
    if isinstance(value, np.datetime64):  # In nanoseconds, `tolist` would give an integer.
        value = value.astype("datetime64[us]")
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Decimal):
        return int(value) if value.same_quantum(1) else float(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value
