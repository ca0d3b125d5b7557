"""Convert a stored column to numbers or to level indices, for the fit and for prediction alike.

A stored column is Int64, Float64 (finite) or String, and a missing value is null. Numbers within
a String column are in plain notation, with a decimal point. For an Array column, see `vectors`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from partita.arrays import Floats, Ints
from partita.errors import UnsuitableData
from partita.schemas.columns import EVERY_COLUMN, Columns, Level
from partita.schemas.spec import Analysis
from partita.tables.values import (
    BOOLEAN_VALUES,
    count_numbers,
    count_strings,
    format_level,
    get_level_key,
    has_dense_range,
    is_numeral,
    sort_levels,
    take_strided_sample,
)


def get_missing_codes(columns: Columns, name: str) -> frozenset[str]:
    """Return the level keys that `columns.missing_codes` declares for the column `name`."""
    if not columns.missing_codes:
        return frozenset()
    entries = (name,) if name in (columns.id, columns.weight) else (name, EVERY_COLUMN)
    return get_code_keys(code for entry in entries for code in columns.missing_codes.get(entry, ()))


def get_code_keys(codes: Iterable[Level]) -> frozenset[str]:
    """Return the keys of `codes`. A fraction such as -999.9 also matches its nearest float32."""
    keys = set(map(get_level_key, codes))
    fractions = [float(key) for key in keys if is_numeral(key) and not float(key).is_integer()]
    rounded = (float(np.float32(value)) for value in fractions)
    return frozenset(keys | {format_level(value) for value in rounded if not value.is_integer()})


def get_numeric_codes(tokens: Iterable[str], decimal_separator: str | None) -> list[float]:
    """Return the numbers that the `tokens` of the read option `missing` match."""
    keys = get_code_keys(token.replace(decimal_separator or ".", ".") for token in tokens)
    return [float(key) for key in keys if is_numeral(key)]


def parse_numbers(column: pl.Series, codes: Collection[str] = ()) -> Floats:
    """Return NaN for a missing or non-numeric value. The result may be a read-only view."""
    if column.dtype == pl.String:
        parsed = column.cast(pl.Float64, strict=False)
        if parsed.null_count() == len(column):
            parsed = column.str.to_lowercase().replace_strict(
                BOOLEAN_VALUES, default=None, return_dtype=pl.Float64
            )
        values = np.where(np.isinf(parsed.to_numpy()), np.nan, parsed.to_numpy())
    else:
        values = column.to_numpy().astype(np.float64, copy=False)
    if numeric_codes := [float(code) for code in codes if is_numeral(code)]:
        return np.where(np.isin(values, numeric_codes), np.nan, values)
    return values


def encode_levels(column: pl.Series, codes: Collection[str] = ()) -> tuple[Ints, list[str]]:
    """Return each row's index into the sorted levels (-1 if it is missing), and those levels."""
    values = column.drop_nulls() if column.has_nulls() else column
    if values.is_empty():
        return np.full(len(column), -1), []
    if isinstance(dtype := column.dtype, pl.Enum):  # Stored strings, whose levels all occur.
        indices, names = values.to_physical().to_numpy().astype(np.int64), list(dtype.categories)
    elif dtype == pl.String:
        indices, names = _encode_strings(values)
    else:
        indices, names = _encode_numbers(values.to_numpy())
    levels = sort_levels(name for name in names if not codes or get_level_key(name) not in codes)
    indices = recode_levels(indices, names, levels)
    if not column.has_nulls():
        return indices, levels
    row_indices = np.full(len(column), -1)
    row_indices[column.is_not_null().to_numpy()] = indices
    return row_indices, levels


def _encode_strings(values: pl.Series) -> tuple[Ints, list[str]]:
    levels = sort_levels(count_strings(values, take_strided_sample(values, 500).unique()))
    return values.cast(pl.Enum(levels)).to_physical().to_numpy().astype(np.int64), levels


def _encode_numbers(values: NDArray[Any]) -> tuple[Ints, list[str]]:
    unique = count_numbers(values)[0]
    if has_dense_range(values):
        lookup = np.searchsorted(unique - unique[0], np.arange(unique[-1] - unique[0] + 1))
        indices = lookup[values - unique[0]]
    else:
        indices = np.searchsorted(unique, values)
    return indices, [format_level(value) for value in unique.tolist()]


def recode_levels(indices: Ints, old: list[str], new: Collection[str]) -> Ints:
    """Map indices into `old` to indices into `new`, by name and then by key; -1 for no match."""
    if old == new:
        return indices
    by_key = {get_level_key(level): index for index, level in enumerate(new)}
    by_name = {level: index for index, level in enumerate(new)}
    mapping = [
        by_name[level] if level in by_name else by_key.get(get_level_key(level), -1)
        for level in old
    ]
    return np.array([*mapping, -1], np.int64)[indices]


def convert_to_numbers(frame: pl.DataFrame, name: str, spec: Analysis) -> Floats:
    """Return a column in input units, with NaN for missing values. Do not write to the result."""
    return parse_numbers(frame.get_column(name), get_missing_codes(spec.columns, name))


def convert_to_category(
    frame: pl.DataFrame, name: str, spec: Analysis, default_order: Sequence[str] | None = None
) -> tuple[Ints, list[str]]:
    """Return level indices (-1 for missing) and the observed levels, declared ones first.

    `default_order` applies if the spec declares no levels.
    """
    if frame.get_column(name).dtype.is_nested():
        raise UnsuitableData(f"Column {name!r} is a vector, so it cannot hold classes.")
    indices, observed = encode_levels(frame.get_column(name), get_missing_codes(spec.columns, name))
    declared = list(map(format_level, spec.columns.levels.get(name) or default_order or ()))
    if not declared:
        return indices, observed
    ranks = recode_levels(np.arange(len(observed)), observed, declared)
    order = np.argsort(np.where(ranks < 0, len(declared), ranks), kind="stable")
    levels = [observed[index] for index in order]
    return recode_levels(indices, observed, levels), levels
