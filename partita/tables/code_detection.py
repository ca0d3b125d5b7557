"""Detect missing-value codes, such as -1, 99 and -999, from a table's summary.

A value is a code only if it is a conventional one, is at an end of its column, and lies apart
from the column's other values. The shorter the code, the more evidence that takes.
"""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from partita.schemas.columns import Level
from partita.schemas.datasets import ColumnInfo
from partita.tables.series import get_name_pattern
from partita.tables.values import format_level, is_numeral

type ValueCounts = list[tuple[float, int]]  # From an end of a column inwards.

# The conventions of surveys and instruments: -1 to -9, 7 to 9, 77, 88, 96 to 99, -999 and so on.
_CONVENTIONAL_CODE = re.compile(r"-[1-9]|[789]|-?(9+[6-9]|7{2,}|8{2,}|9{2,}\.9+)")
_INTEGER_LIMITS = frozenset(
    limit for bits in (15, 16, 31, 32, 63) for limit in (2.0**bits - 1, 1 - 2.0**bits, -(2.0**bits))
)
_MIN_NO_DATA_MAGNITUDE = 1e20  # The fill values of climate, raster and floating-point formats.
_OUTER_VALUE_COUNT = 4  # As many as `ColumnInfo.extremes` lists at each end.
_MIN_ROW_COUNT = 10
_MIN_REPEAT_COUNT = 3
_MAX_RARE_FRACTION = 0.25
_MIN_LEVEL_FREQUENCY_RATIO = 0.75


@dataclass(frozen=True)
class _Candidate:
    """Conventional codes at one end of a column, and the evidence that they lie apart."""

    codes: dict[float, int]  # Their counts, from the outside inwards.
    inner: ValueCounts  # The other listed values, starting with the edge of the scale.
    opposite_edge: float
    row_count: int  # Of the rows that have a value.
    is_shared: bool  # Whether they are codes in other columns.

    @property
    def code(self) -> float:
        return next(reversed(self.codes))

    @property
    def edge(self) -> float:
        return self.inner[0][0]

    @property
    def gap(self) -> float:
        return abs(self.code - self.edge)

    @property
    def scale_range(self) -> float:
        return abs(self.opposite_edge - self.edge)

    @property
    def spacing(self) -> float:
        """The largest step between consecutive inner values, or 1 if only the edge is listed."""
        return max((abs(a - b) for (a, _), (b, _) in pairwise(self.inner)), default=1.0)

    @property
    def count(self) -> int:
        return max(self.codes.values())

    @property
    def is_rare(self) -> bool:
        return sum(self.codes.values()) <= _MAX_RARE_FRACTION * self.row_count

    @property
    def is_spike(self) -> bool:
        """Whether a code is far more frequent than the values next to it."""
        inner_count = max(count for _, count in self.inner[:2])
        return self.count > 2 * inner_count + math.sqrt(self.count)


def detect_missing_codes(columns: list[ColumnInfo], row_count: int) -> dict[str, list[Level]]:
    """Return the codes of each column that has any, in ascending order."""
    ends = [
        (column, outer)
        for column in columns
        if _may_have_codes(column)
        for outer in _list_outer_values(column)
    ]

    def detect_codes(shared: Collection[float]) -> dict[str, list[float]]:
        codes: dict[str, list[float]] = {}
        for column, outer in ends:
            if run := _find_code_run(column, outer, row_count - column.missing, shared):
                codes[column.name] = sorted([*codes.get(column.name, ()), *run])
        return codes

    # A survey uses the same codes throughout, so less evidence suffices for one seen elsewhere.
    column_counts = Counter(code for codes in detect_codes(()).values() for code in codes)
    detected = detect_codes({code for code, count in column_counts.items() if count >= 2})
    return {
        name: [int(code) if code.is_integer() and abs(code) < 2**53 else code for code in codes]
        for name, codes in detected.items()
    }


def remove_series_values(
    columns: list[ColumnInfo], codes: dict[str, list[Level]]
) -> dict[str, list[Level]]:
    """Return `codes` without those inside the range of another point of their column's series.

    This holds only if the points share one scale, which the items of a survey need not.
    """
    ranges: dict[str, list[float]] = {}
    for column in columns:
        if column.name not in codes and column.min is not None and column.max is not None:
            ranges.setdefault(get_name_pattern(column.name), []).extend((column.min, column.max))
    limits = {pattern: (min(values), max(values)) for pattern, values in ranges.items()}

    def list_outside(name: str) -> list[Level]:
        low, high = limits.get(get_name_pattern(name), (0.0, 0.0))
        inside = {code for code in codes[name] if low < float(code) < high}
        digits = {code for code in codes[name] if abs(float(code)) < 10}
        if inside & digits:  # They were detected together, as one run.
            inside |= digits
        return [code for code in codes[name] if code not in inside]

    return {name: outside for name in codes if (outside := list_outside(name))}


def are_ordinary_levels(columns: list[ColumnInfo], codes: dict[str, list[Level]]) -> bool:
    """Whether the `codes` of these columns are about as frequent as their other levels."""
    code_total = expected_total = 0.0
    for column in columns:
        if column.levels and column.name in codes:
            counts = [column.levels.get(format_level(code), 0) for code in codes[column.name]]
            other_count = sum(column.levels.values()) - sum(counts)
            code_total += sum(counts)
            expected_total += len(counts) * other_count / (len(column.levels) - len(counts))
    return code_total > _MIN_LEVEL_FREQUENCY_RATIO * expected_total


def _may_have_codes(column: ColumnInfo) -> bool:
    limits = (limit for limit in (column.min, column.max) if limit is not None)
    return not column.identifier and any(map(_is_conventional, limits))


def _is_conventional(value: float) -> bool:
    return (
        abs(value) >= _MIN_NO_DATA_MAGNITUDE
        or value in _INTEGER_LIMITS
        or bool(_CONVENTIONAL_CODE.fullmatch(f"{value:.15g}"))
    )


def _list_outer_values(column: ColumnInfo) -> list[ValueCounts]:
    """Return the values that the summary lists for each end of the column, if it lists any."""
    listed = column.levels or column.extremes or {}
    pairs = sorted((float(level), count) for level, count in listed.items() if is_numeral(level))
    if len(pairs) < 3:
        return []
    size = len(pairs) if column.levels else _OUTER_VALUE_COUNT
    ends = ((pairs[:size], column.min), (pairs[::-1][:size], column.max))
    return [outer for outer, limit in ends if outer[0][0] == limit]


def _find_code_run(
    column: ColumnInfo, outer: ValueCounts, row_count: int, shared: Collection[float]
) -> list[float]:
    """Return the longest run of codes at the start of `outer` that lies apart from the rest."""
    max_length = len(outer) - (2 if column.levels else 1)
    run_length = next(
        (i for i in range(max_length) if not _is_conventional(outer[i][0])), max_length
    )
    opposite_edge = _get_opposite_edge(column, outer[0][0])
    for length in range(run_length, 0, -1):
        codes = dict(outer[:length])
        is_shared = all(code in shared for code in codes)
        if _is_separated_from_data(
            _Candidate(codes, outer[length:], opposite_edge, row_count, is_shared)
        ):
            return list(codes)
    return []


def _get_opposite_edge(column: ColumnInfo, end: float) -> float:
    """Return the value at the other end from `end`, skipping any multi-digit codes there."""
    limit = (column.max if end == column.min else column.min) or 0.0
    for outer in _list_outer_values(column):
        if outer[0][0] == limit:
            values = (value for value, _ in outer if value != end)
            return next((v for v in values if abs(v) < 10 or not _is_conventional(v)), limit)
    return limit


def _is_separated_from_data(candidate: _Candidate) -> bool:
    code, edge = candidate.code, candidate.edge
    if abs(code) >= _MIN_NO_DATA_MAGNITUDE:
        return abs(code) > 1e6 * max(abs(edge), abs(candidate.opposite_edge))
    if candidate.row_count < _MIN_ROW_COUNT or (code < edge) != (code < 0):
        return False
    if abs(code) >= 10:
        return _is_multi_digit_code(candidate)
    return _is_negative_digit_code(candidate) if code < 0 else _is_positive_digit_code(candidate)


def _is_multi_digit_code(candidate: _Candidate) -> bool:
    gap, scale_range, inner = candidate.gap, candidate.scale_range, candidate.inner
    if candidate.code < 0 <= candidate.edge and candidate.count >= _MIN_REPEAT_COUNT:
        return True
    if gap <= 2 * candidate.spacing:
        return False
    # Prices such as 19, 49 and 99 look like codes.
    nine_count = sum(f"{value:.15g}".endswith("9") for value, _ in inner)
    if nine_count == len(inner) > 2 and gap < 10 * scale_range:
        return False
    has_nines = any(f"{code:.15g}".endswith("9") for code in candidate.codes)
    has_evidence = candidate.is_shared or (has_nines and candidate.is_spike)
    return gap > scale_range or (has_evidence and gap > scale_range / 50)


def _is_negative_digit_code(candidate: _Candidate) -> bool:
    """Judge -1 to -9, which are ordinary values on a scale that is signed or symmetric."""
    is_known = candidate.is_shared and candidate.is_rare
    is_symmetric = min(candidate.codes) == -candidate.opposite_edge and candidate.gap <= 2
    if candidate.edge < 0 or (is_symmetric and not is_known):
        return False
    if _is_negative_group(candidate) and not candidate.is_shared:
        return False
    if candidate.edge == 0 and candidate.gap <= candidate.spacing:  # It may be the scale's tail.
        is_long_scale = candidate.scale_range >= 4
        return is_known or (candidate.is_rare and candidate.is_spike and is_long_scale)
    is_abrupt = candidate.gap > candidate.spacing and candidate.inner[0][1] > _MIN_REPEAT_COUNT
    return (
        candidate.is_shared
        or candidate.count >= _MIN_REPEAT_COUNT - is_abrupt
        or candidate.gap > 3 * candidate.spacing + candidate.scale_range / 4
    )


def _is_negative_group(candidate: _Candidate) -> bool:
    """Whether the values resemble a cluster on a signed scale. Codes begin at -1 or at -9."""
    has_middle_values = len(candidate.codes) > 1 and any(-7 < code < -3 for code in candidate.codes)
    return has_middle_values and candidate.opposite_edge <= -3 * min(candidate.codes)


def _is_positive_digit_code(candidate: _Candidate) -> bool:
    """Judge 7 to 9, which are codes only after a rating scale. Unlike a count, it ends abruptly."""
    is_rating_scale = candidate.spacing == 1 and candidate.opposite_edge in (0, 1)
    if not (is_rating_scale and candidate.gap >= 2 and candidate.is_rare):
        return False
    is_abrupt = candidate.inner[0][1] >= max(5, candidate.row_count / 30)
    has_evidence = candidate.count >= _MIN_REPEAT_COUNT or candidate.gap >= 4
    return candidate.is_shared or (9 in candidate.codes and is_abrupt and has_evidence)
