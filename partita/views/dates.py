"""A column of dates in a profile. Its statistics are those of the days since 1970."""

import datetime

import numpy as np
import polars as pl

from partita.arrays import Floats
from partita.errors import UnsuitableData
from partita.schemas.profile import DateSummary, Summary
from partita.tables.convert import get_missing_codes, parse_numbers
from partita.tables.values import take_strided_sample
from partita.views.column_statistics import GroupedRows, NumericStatistics, Variable

SECONDS_PER_DAY = 86_400
MIN_PARSED_FRACTION = 0.9  # Other values, such as 0000-00-00, count as missing.

_TIME = r"[T ,]+\d\d?:\d\d.*$"
_TIME_FIELDS = r"(?i)(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?(?:([ap])\.?m)?"
# With spaces for separators. %B also matches an abbreviated month.
_FORMATS = (
    *("%Y %m %d", "%Y%m%d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%B %d %Y"),
    *("%d %m %y", "%m %d %y", "%d %B %y"),
)
_DAY_RANGE = -354_285, 2_932_896  # The years 1000 to 9999.
_MIN_DOUBTFUL_DAY = 25_567  # 2040. %y reads 40 to 69 in this century, but they may be birth years.
_UNIX_SECONDS = 3e8, 3e9  # 1979 to 2065.


class DateStatistics(NumericStatistics):
    """Raises `UnsuitableData`, with the cause, if the dates cannot be read in exactly one way."""

    def __init__(self, variable: Variable, rows: GroupedRows, outlier_scores: Floats) -> None:
        context = rows.context
        codes = get_missing_codes(context.outcome.spec.columns, variable.name)
        days = convert_to_days(context.dataset.frame[variable.name], codes)[context.input_indices]
        self._has_times = bool((days % 1 > 0).any())
        super().__init__(variable, rows, outlier_scores, days)

    def summarise_group(self, group: int) -> Summary:
        summary = super().summarise_group(group)
        fields = summary.model_dump(include=set(DateSummary.model_fields), exclude_none=True)
        dates = {name: self._format_date(days) for name, days in fields.items()}
        return Summary(
            column=summary.column,
            missing=summary.missing,
            z=summary.z,
            dates=DateSummary(**dates, sd_days=summary.sd) if dates else None,
        )

    def _format_date(self, days: float) -> str:
        epoch = datetime.datetime(1970, 1, 1)
        if self._has_times:
            return (epoch + datetime.timedelta(seconds=round(days * SECONDS_PER_DAY))).isoformat()
        return (epoch + datetime.timedelta(round(days))).date().isoformat()


def convert_to_days(column: pl.Series, missing_codes: frozenset[str]) -> Floats:
    """Return the days since 1970, with the time as written as a fraction; NaN if it is missing."""
    if column.dtype != pl.String:
        numbers = parse_numbers(column, missing_codes | {"0"})
        for unit in (1, 1e3, 1e6, 1e9):
            low, high = np.fmin.reduce(numbers) / unit, np.fmax.reduce(numbers) / unit
            if _UNIX_SECONDS[0] <= low and high < _UNIX_SECONDS[1]:
                return numbers / unit / SECONDS_PER_DAY
        column = pl.Series(numbers, nan_to_null=True).cast(pl.Int64, strict=False).cast(pl.String)
    elif missing_codes:
        column = column.replace(list(missing_codes), None)
    if not take_strided_sample(column, 1000).str.contains(_TIME).any():
        return _parse_days(column)
    return _parse_days(column.str.replace(_TIME, "")) + _parse_seconds(column) / SECONDS_PER_DAY


def _parse_days(column: pl.Series) -> Floats:
    """Parse with the format that reads the most unique values."""
    unique = column.drop_nulls().unique()
    texts = unique.str.replace(_TIME, "").str.replace_all(r"[-/., ]+", " ")
    readings = {}
    for date_format in _FORMATS:
        days = texts.str.to_date(date_format, strict=False).to_physical()
        readings[date_format] = days.set(~days.is_between(*_DAY_RANGE).fill_null(False), None)
    date_format, best = max(readings.items(), key=lambda item: item[1].count())
    parsed = column.replace_strict(unique, best, default=None, return_dtype=pl.Float64)
    if parsed.count() < max(MIN_PARSED_FRACTION * column.count(), 1):
        raise UnsuitableData("its dates are not in one known format")
    if any(each.count() == best.count() and (each != best).any() for each in readings.values()):
        raise UnsuitableData("its dates do not show whether the day or the month comes first")
    if "%y" in date_format and (best >= _MIN_DOUBTFUL_DAY).any():
        raise UnsuitableData("its two-digit years do not show the century")
    return parsed.to_numpy()


def _parse_seconds(column: pl.Series) -> Floats:
    *numbers, meridiem = column.str.extract_groups(_TIME_FIELDS).struct.unnest()
    hours, minutes, seconds = (each.cast(pl.Float64).fill_null(0).to_numpy() for each in numbers)
    is_afternoon = meridiem.is_in(["p", "P"]).fill_null(False).to_numpy()
    hours = np.where(meridiem.is_null().to_numpy(), hours, hours % 12 + 12 * is_afternoon)
    return np.asarray(3600 * hours + 60 * minutes + seconds).clip(max=SECONDS_PER_DAY - 1)
