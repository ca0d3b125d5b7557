"""Recognise, from its summary, a column of numbers that does not measure the rows."""

import re
from collections.abc import Collection

from partita.schemas.datasets import ColumnInfo
from partita.tables import names
from partita.tables.values import format_level, format_names, is_numeral

_YEAR_MONTH = r"(19|20)\d\d(0[1-9]|1[0-2])"
_COMPACT_DATE = re.compile(
    _YEAR_MONTH + r"(0[1-9]|[12]\d|3[01])(([01]\d|2[0-3])([0-5]\d){0,2})?"
)  # 20240131, with an optional time.
_PREFIXED_NUMBER = re.compile(r"[A-Za-z]{1,4}[-_/]?\d{3,}|\d{4,}-?[A-JLN-Z]")  # C53679, 85123A
_MIN_LISTED_DATES = 4  # Fewer values could match the pattern by chance.
# A mass varies less than this, as its sd over its mean, in people and most products.
_MAX_MASS_VARIATION = 0.35
_MAX_MASS_MEAN = 500
_MIN_SURVEY_ITEMS = 5

DATE_REASON = "dates stored as numbers"
WEIGHT_REASON = "a row weight; name it in columns.weight to apply it"


def has_integer_values(column: ColumnInfo) -> bool:
    """Whether the column's limits and all of its listed values are integers."""
    if column.min is None or column.max is None:
        return False
    return all(float(value).is_integer() for value in _get_listed_values(column))


def _get_listed_values(column: ColumnInfo) -> set[float]:
    listed = column.levels or column.extremes or ()
    limits = (limit for limit in (column.min, column.max) if limit is not None)
    return {*limits, *(float(level) for level in listed if is_numeral(level))}


def get_code_reason(column: ColumnInfo) -> str | None:
    """Return the reason to leave out a date, code or weight that is stored as numbers, if it is."""
    if column.min is None or column.max is None:
        return None
    name = names.normalise_name(column.name)
    if column.min >= 0 and names.SAMPLING_WEIGHT.fullmatch(name):
        return WEIGHT_REASON
    if column.min < 0 or column.max < 100 or not has_integer_values(column):
        return None
    if _is_date(column, name):
        return DATE_REASON
    if names.POSTAL_CODE.fullmatch(name):
        return "postal codes"
    if column.max >= 1e6 and names.PHONE.fullmatch(name):
        return "phone numbers"
    if names.IDENTIFIER.fullmatch(name) or _has_prefixed_numbers(column):
        return "an identifier"
    return None


def _is_date(column: ColumnInfo, name: str) -> bool:
    values = _get_listed_values(column) - {0}  # 0 is a usual placeholder for no date.
    levels, low, high = list(map(format_level, values)), min(values), max(values)
    has_date_name = bool(names.DATE.fullmatch(name))
    if has_date_name and low >= 10_000:  # Also a spreadsheet's day count, or the digits reordered.
        return True
    has_time_name = has_date_name or bool(names.TIME.fullmatch(name))
    if has_time_name and any(
        3e8 * unit <= low and high < 3e9 * unit for unit in (1, 1e3, 1e6, 1e9)
    ):
        return True  # Unix time.
    if len(levels) < _MIN_LISTED_DATES and not has_time_name:
        return False
    return all(map(_COMPACT_DATE.fullmatch, levels)) or all(
        re.fullmatch(_YEAR_MONTH, level) for level in levels
    )


def _has_prefixed_numbers(column: ColumnInfo) -> bool:
    """Whether its numbers have one width, and its other values are such numbers with letters."""
    low, high = format_level(column.min or 0), format_level(column.max or 0)
    return (
        column.stray is not None
        and 4 <= len(low) == len(high)
        and all(map(_PREFIXED_NUMBER.fullmatch, column.stray.cells))
    )


def get_relation_reason(column: ColumnInfo, other_columns: Collection[ColumnInfo]) -> str | None:
    """Return the reason to leave out a column because of how it relates to `other_columns`."""
    kind = column.relation.kind if column.relation else None
    if kind == "mostly_zeros":
        return "mostly zeros, and at most weakly related to the other columns"
    if kind == "one_hot":
        return "one of the one-hot columns of a category, which would outweigh the other columns"
    if kind == "long_integers":
        return "long integers of one width, such as phone numbers, unrelated to the other columns"
    if names.matches_name(names.WEIGHT, column.name) and _is_row_weight(column, other_columns):
        return WEIGHT_REASON
    return None


def _is_row_weight(column: ColumnInfo, other_columns: Collection[ColumnInfo]) -> bool:
    """Whether a column named like `weight` is a sampling weight, and not a mass."""
    mean, sd = column.mean or 0, column.sd or 0
    if column.type != "numeric" or (column.min or 0) < 0 or not mean:
        return False
    if abs(mean - 1) < 0.005:  # Normalised.
        return True
    item_count = sum(bool(other.levels) and other.type != "numeric" for other in other_columns)
    is_in_survey = item_count >= max(_MIN_SURVEY_ITEMS, 0.75 * (len(other_columns) - 1))
    is_unlike_mass = abs(mean - 1) < 0.1 or sd > _MAX_MASS_VARIATION * mean or mean > _MAX_MASS_MEAN
    return is_unlike_mass and (is_in_survey or column.relation is not None)


def get_redundancy_reason(column: ColumnInfo, used_names: Collection[str]) -> str | None:
    """Return the reason to leave out a column that is computed from others in `used_names`."""
    relation = column.relation
    if relation is None or not relation.sources or not set(relation.sources) <= set(used_names):
        return None
    sources = format_names(relation.sources)
    return f"a total of {sources}" if relation.kind == "total" else f"a copy of {sources}"
