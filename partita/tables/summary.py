"""Summarise each column: its type, and all that a job's plan needs to know without the rows."""

import math
import re
from itertools import batched, chain, groupby
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from partita.schemas.base import Notice
from partita.schemas.datasets import ColumnInfo, Stray
from partita.schemas.shape import ColumnType
from partita.tables.convert import parse_numbers
from partita.tables.distance_matrix import find_distance_matrix
from partita.tables.moments import compute_mean_and_sd, summarise_rows
from partita.tables.similar_levels import group_similar_levels
from partita.tables.values import (
    BOOLEAN_VALUES,
    count_block_columns,
    count_numbers,
    count_strings,
    format_level,
    format_names,
    get_level_key,
    is_numeral,
    map_columns,
    sort_levels,
    stack_as_rows,
    take_strided_sample,
)

ROW_NAMES = "row_name"
_MAX_LISTED_LEVELS = 50
_MAX_LEVEL_LENGTH = 500
_MAX_LISTED_NON_NUMERIC = 20
_MAX_WARNINGS = 10
_EXTREME_COUNT = 4  # At each end.
_MAX_ORDINAL_LEVELS = 7

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(row_name|unnamed: 0)$)|[a-z]I[dD]$")
# These also name measurements, so the values must be unique as well.
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(key|no\.?|nr|number|#)$|^(index|row|rownames?)$")
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    r"|\d\d?[- ]\p{L}{3,9}\.?[- ]\d\d(\d\d)?|\p{L}{3,9}\.? \d\d?,? \d{4})([T ,]+\d\d?:\d\d.*)?$"
)
_NINES = re.compile(r"-?9{2,}\.9+")

type Fields = dict[str, Any]  # Of `ColumnInfo`.


def has_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def summarise_columns(columns: list[pl.Series], max_levels: int) -> list[ColumnInfo]:
    """Adjacent complete columns of one numeric dtype are summarised together, in blocks."""
    row_count, blocks = len(columns[0]), list[list[pl.Series]]()
    for (dtype, has_nulls), group in groupby(columns, lambda c: (type(c.dtype), c.has_nulls())):
        size = 1 if has_nulls or dtype is pl.String else count_block_columns(row_count)
        blocks += map(list, batched(group, size, strict=False))
    summaries = map_columns(lambda block: _summarise_block(block, max_levels), blocks, row_count)
    return list(chain.from_iterable(summaries))


def _summarise_block(columns: list[pl.Series], max_levels: int) -> list[ColumnInfo]:
    column, null_count = columns[0], columns[0].null_count()
    if null_count == len(column):
        return [
            ColumnInfo(name=column.name, missing=null_count, type="text", distinct=0, levels={})
        ]
    names, present = [each.name for each in columns], column.drop_nulls() if null_count else column
    if column.dtype == pl.String:
        summaries = [_summarise_strings(column, present, max_levels)]
    else:
        summaries = _summarise_numbers(names, stack_as_rows([present, *columns[1:]]), max_levels)
    return [
        ColumnInfo(name=name, missing=null_count, **fields)
        for name, fields in zip(names, summaries, strict=True)
    ]


def _summarise_numbers(names: list[str], block: NDArray[Any], max_levels: int) -> list[Fields]:
    """Summarise each row of `block` (b, n), which holds the values of one of `names`."""
    n, samples = block.shape[1], block[:, :: max(block.shape[1] // (2 * max_levels), 1)].copy()
    samples.sort()
    sample_size = samples.shape[1]
    unique_counts = [1 + int(np.count_nonzero(row)) for row in samples[:, 1:] != samples[:, :-1]]
    summaries = []
    for name, numbers, sample, unique_count, (low, high, moments) in zip(
        names, block, samples, unique_counts, summarise_rows(block), strict=True
    ):
        assert moments
        fields = {"type": "numeric", "min": low, "max": high, "mean": moments[0], "sd": moments[1]}
        is_serial, values = unique_count == sample_size, numbers
        if unique_count <= (max_levels if sample_size < n else _MAX_LISTED_LEVELS):
            values, counts = count_numbers(numbers)
            unique_count = len(values)
        if unique_count <= max_levels:
            fields["distinct"] = unique_count
        if unique_count <= min(max_levels, _MAX_LISTED_LEVELS):
            levels = dict(zip(map(format_level, values.tolist()), counts.tolist(), strict=True))
            fields |= {"levels": levels, "type": infer_type_from_levels(levels)}
        else:
            fields["extremes"] = _count_extremes(numbers, sample, low, high)
        non_integer = _find_non_integer(sample)
        if fields["type"] == "numeric" and non_integer is None:
            is_row_number = n >= 10 and high - low == n - 1 and _are_unique(numbers, low)
            is_serial = n >= 10 and is_serial and bool(_SERIAL_NAME.search(name))
            fields["identifier"] = is_row_number or is_serial or has_id_name(name)
        if non_integer is None and sample_size < n:
            non_integer = _find_non_integer(values)
        fields["non_integer_example"] = non_integer
        summaries.append(fields)
    return summaries


def _find_non_integer(values: NDArray[Any]) -> float | None:
    """Return the first of `values` that is not an integer."""
    if values.dtype.kind != "f":
        return None
    for value in values[:2].tolist():  # This usually avoids a pass over all of them.
        if not value.is_integer():
            return float(value)
    non_integers = values[values != np.rint(values)]
    return float(non_integers[0]) if len(non_integers) else None


def _are_unique(integers: NDArray[Any], low: float) -> bool:
    return bool(np.bincount((integers - low).astype(np.int64)).max() == 1)


def _count_extremes(
    values: NDArray[Any], sample: NDArray[Any], low: float, high: float
) -> dict[str, int] | None:
    """Count the outermost values at each end that may be a missing-value code, such as -999.9.

    `sample` is sorted, and holds some or all of `values`.
    """
    extremes: dict[float, int] = {}
    for end, is_low in ((low, True), (high, False)):
        if not (end.is_integer() or _NINES.fullmatch(f"{end:.7g}")):
            continue
        counts = _count_outer_values(sample, is_low)
        if len(sample) < len(values):  # The sample bounds the few values that have to be sorted.
            bound = next(reversed(counts)) if len(counts) == _EXTREME_COUNT else None
            outer = values
            if bound is not None:
                outer = values[values <= bound if is_low else values >= bound]
            counts = _count_outer_values(np.sort(outer), is_low)
        extremes |= counts
    return {format_level(value): extremes[value] for value in sorted(extremes)} or None


def _count_outer_values(ordered: NDArray[Any], is_low: bool) -> dict[float, int]:
    """Count the first `_EXTREME_COUNT` unique values from one end of the ascending `ordered`."""
    outer = (ordered if is_low else ordered[::-1])[: _EXTREME_COUNT + 1].tolist()
    if len(set(outer)) > _EXTREME_COUNT:  # There are no ties.
        return dict.fromkeys(outer[:_EXTREME_COUNT], 1)
    counts: dict[float, int] = {}
    start, stop = 0, len(ordered)
    while start < stop and len(counts) < _EXTREME_COUNT:
        value, size = ordered.item(start if is_low else stop - 1), stop - start
        if is_low:
            start = int(ordered.searchsorted(value, "right"))
        else:
            stop = int(ordered.searchsorted(value))
        counts[value] = size - (stop - start)
    return counts


def _summarise_strings(column: pl.Series, present: pl.Series, max_levels: int) -> Fields:
    sample = take_strided_sample(present, 2 * max_levels)
    unique = sample.unique()
    fields: Fields = {"type": "text"}
    if len(unique) <= max_levels and len(counts := count_strings(present, unique)) <= max_levels:
        fields["distinct"] = len(counts)
        if len(counts) <= _MAX_LISTED_LEVELS and max(map(len, counts)) <= _MAX_LEVEL_LENGTH:
            fields["levels"] = {level: counts[level] for level in sort_levels(counts)}
            # Numerals are stored as strings only if they are codes, so never as measurements.
            kind = infer_type_from_levels(fields["levels"])
            fields["type"] = _infer_string_type(counts) if kind == "numeric" else kind
            fields |= compute_level_moments(fields["levels"])
        elif len(counts) <= len(present) / 10:
            fields["type"] = "nominal"
    if unique.head(200).str.contains(_DATE).all():
        return fields | {"type": "date"}
    if 2 * sample.cast(pl.Float64, strict=False).count() >= len(sample):
        fields |= _summarise_numerals(column, max_levels)
    if fields["type"] == "text":
        fields["identifier"] = len(unique) == len(sample) or has_id_name(column.name)
    return fields


def _summarise_numerals(column: pl.Series, max_levels: int) -> Fields:
    """Summarise numbers among a few non-numeric values, or codes such as 007 as numbers."""
    numbers = parse_numbers(column)
    is_nan = np.isnan(numbers)
    if is_nan.all():
        return {}
    fields = _summarise_numbers([column.name], numbers[None, ~is_nan], max_levels)[0]
    names = ("min", "max", "mean", "sd", "non_integer_example", "extremes")
    moments = {name: fields.get(name) for name in names}
    rows = np.flatnonzero(is_nan & column.is_not_null().to_numpy())
    if not len(rows):
        return moments
    non_numeric = column.gather(rows).str.head(_MAX_LEVEL_LENGTH)
    are_rare = len(rows) <= max(1, len(column) / 20)
    are_tokens = fields.get("distinct", math.inf) > 10 and non_numeric.n_unique() <= 5
    has_leading_zeros = take_strided_sample(column, 1000).str.contains(r"^0\d+$").any()
    if has_id_name(column.name) or has_leading_zeros or not (are_rare or are_tokens):
        return {}
    first_indices = non_numeric.arg_unique().head(_MAX_LISTED_NON_NUMERIC)
    listed = non_numeric.gather(first_indices).to_list()
    stray = Stray(
        cells=dict(zip(listed, non_numeric.unique_counts(), strict=False)),
        rows=dict(zip(listed, rows[first_indices.to_numpy()].tolist(), strict=True)),
        count=len(rows),
    )
    return moments | {"type": "numeric", "stray": stray}


def infer_type_from_levels(levels: dict[str, int]) -> ColumnType:
    if not all(map(is_numeral, levels)):
        return _infer_string_type(levels)
    has_few_levels = 2 <= len(levels) <= min(_MAX_ORDINAL_LEVELS, sum(levels.values()) / 4)
    if not has_few_levels or not all(float(level).is_integer() for level in levels):
        return "numeric"
    return "binary" if len(levels) == 2 else "ordinal"


def _infer_string_type(levels: dict[str, int]) -> ColumnType:
    if len(levels) == 2:
        return "binary"
    value_count = sum(levels.values())
    return "nominal" if len(levels) <= max(value_count / 2, min(10, value_count - 1), 1) else "text"


def compute_level_moments(levels: dict[str, int]) -> dict[str, float | None]:
    """Return min, max, mean and sd if the levels are numerals or booleans."""
    if all(map(is_numeral, levels)):
        values = np.array([float(level) for level in levels])
    else:
        values = np.array([BOOLEAN_VALUES.get(get_level_key(level), np.nan) for level in levels])
    if not levels or np.isnan(values).any():
        return {}
    low, high = float(values.min()), float(values.max())
    mean, sd = compute_mean_and_sd(values, np.array(list(levels.values()), np.float64), low, high)
    return {"min": low, "max": high, "mean": mean, "sd": sd}


def get_data_quality_warnings(columns: list[ColumnInfo]) -> list[Notice]:
    """Report values that look like typing errors."""
    warnings = []
    for column in columns:
        if column.stray:
            message = (
                f"Column {column.name!r} holds numbers, but has {column.stray.describe()}. "
                "Correct it, or list it in the read option missing."
            )
            warnings.append(Notice(code="stray_text", message=message))
        elif column.min is None and (groups := group_similar_levels(column.levels or ())):
            message = (
                f"Column {column.name!r} has both {format_names(groups[0][:2])}, which count as "
                "two levels. If they are one level, spell them identically."
            )
            warnings.append(Notice(code="similar_levels", message=message))
    return warnings[:_MAX_WARNINGS]


def get_distance_columns(frame: pl.DataFrame) -> list[str]:
    """Return the columns that form a distance matrix, possibly after one of row names."""
    return find_distance_matrix(frame.get_columns()).names
