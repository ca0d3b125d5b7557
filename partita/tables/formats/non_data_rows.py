"""The rows of a sheet that are not data: empty rows, repeats of the header, notes and totals."""

import re

import numpy as np
import polars as pl

from partita.arrays import Floats, Ints, Mask
from partita.schemas.base import Notice
from partita.tables.convert import parse_numbers
from partita.tables.formats import RawTable
from partita.tables.number_parsing import is_number_like
from partita.tables.values import format_row_indices

_BARE_TOTAL_LABEL = (
    r"(?i)^(?:(?:grand|sub|overall|column)[ -]?)?"
    r"(?:totals?|totale|totaal|sum|summe|gesamt|gesamtergebnis|mean|average|avg)\s?:?$"
)
# This also matches names, such as "Total SA".
_TOTAL_LABEL = _BARE_TOTAL_LABEL + r"|^(?:sub-?)?total\b.{1,40}$|^.{1,40} (?:sub-?)?total$"
_MAX_TOTALS = 1000
_MAX_NOTES = 20
_KEEP_HINT = "To keep them, set the read option skip_footer=0."


def is_total_label(cell: str) -> bool:
    return bool(re.match(_TOTAL_LABEL, cell.strip()))


def _build_notice(code: str, summary: str, rows: Ints, remedy: str) -> Notice:
    listed = format_row_indices(rows, 8)
    message = f"{summary} (row {listed} under the header, from 0). {remedy}"
    return Notice(code=code, message=message)


def find_data_rows(raw: RawTable, skip_footer: int | None) -> tuple[Ints | None, list[Notice]]:
    """Return the indices of the rows to keep, or None for all. Totals need types, so they stay."""
    frame, offset, warnings = raw.frame, raw.subheader_count, []
    is_empty = _find_empty_rows(frame)
    end = frame.height - int(np.argmin(is_empty[::-1])) if not is_empty.all() else 0
    if skip_footer:
        filled = np.flatnonzero(~is_empty)
        end = int(filled[-skip_footer - 1]) + 1 if skip_footer < len(filled) else 0
    elif skip_footer is None:
        last = end
        while end > max(1, last - _MAX_NOTES) and (is_empty[end - 1] or _is_note(frame, end - 1)):
            end -= 1
        if end < last:
            rows = np.arange(end, last)[~is_empty[end:last]] + offset
            warnings.append(_build_notice("notes_skipped", "Notes were skipped", rows, _KEEP_HINT))
    frame, is_empty = frame.head(end), is_empty[:end]

    is_skipped = _find_repeated_headers(frame, raw.names)
    remedy = "In exports, source_row gives each remaining row's index in the file."
    if is_skipped.any():
        summary, rows = "Repeats of the header were skipped", np.flatnonzero(is_skipped) + offset
        warnings.append(_build_notice("header_repeated", summary, rows, remedy))
    if is_empty.any() and not _may_be_records(frame, is_empty):
        is_skipped = is_skipped | is_empty
        summary, rows = "Empty rows were skipped", np.flatnonzero(is_empty) + offset
        warnings.append(_build_notice("empty_rows_skipped", summary, rows, remedy))
    keeps_all = end == raw.frame.height and not is_skipped.any()
    return None if keeps_all else np.flatnonzero(~is_skipped), warnings


def _find_empty_rows(frame: pl.DataFrame) -> Mask:
    is_empty = np.ones(frame.height, bool)
    for column in sorted(frame, key=lambda column: column.dtype == pl.String):
        if column.dtype != pl.String and not column.has_nulls():
            return np.zeros(frame.height, bool)
        is_blank = column.is_null() | (column == "" if column.dtype == pl.String else False)
        is_empty &= is_blank.to_numpy()
        if not is_empty.any():
            break
    return is_empty


def _may_be_records(frame: pl.DataFrame, is_empty: Mask) -> bool:
    """If other missing values are empty cells and no column names the rows, they may be data."""
    used = [column for column in frame.filter(~is_empty) if column.count()]
    complete = [column for column in used if not column.has_nulls()]
    has_row_names = any(
        not is_number_like(str(column[0])) and column.is_unique().all() for column in complete
    )
    return len(used) == 1 or (len(complete) < len(used) and not has_row_names)


def _is_note(frame: pl.DataFrame, row: int) -> bool:
    """Whether the row is one phrase in the first used column. An id by itself is a record."""
    cells = frame.row(row)
    filled = [index for index, cell in enumerate(cells) if cell not in (None, "")]
    if len(filled) != 1 or not isinstance(text := cells[filled[0]], str) or is_number_like(text):
        return False
    first_row = frame.row(0)
    if sum(cell is not None for cell in first_row) < 2 or any(first_row[: filled[0]]):
        return False
    first_value = str(first_row[filled[0]])
    is_rule = len(text) >= 3 and not any(map(str.isalnum, text))
    is_phrase = ": " in text or text.count(" ") > 2 * first_value.count(" ")
    return bool(is_number_like(first_value)) or is_rule or is_phrase


def _find_repeated_headers(frame: pl.DataFrame, names: list[str]) -> Mask:
    named = [(column, name) for column, name in zip(frame, names, strict=True) if name]
    if len(named) < 2 or any(column.dtype != pl.String for column, _ in named):
        return np.zeros(frame.height, bool)
    is_header = np.ones(frame.height, bool)
    for column, name in named:
        is_header &= column.eq_missing(name).to_numpy()
        if not is_header.any():
            break
    return is_header


def find_totals(columns: list[pl.Series], source_rows: Ints) -> tuple[Ints, list[Notice]]:
    """Return the rows that aggregate others: labelled ones, or a last row of exact sums.

    `source_rows` holds each row's index under the header, for the warnings.
    """
    row_count = len(columns[0])
    labels = [column for column in columns[:3] if column.dtype == pl.String][:2]
    labelled = np.unique(np.concatenate([[], *map(_find_labelled_rows, labels)])).astype(np.int64)
    warnings = []
    if row_count >= 3 and 0 < len(labelled) <= min(_MAX_TOTALS, row_count / 2):
        is_total = _confirm_totals(columns, labels, labelled)
        totals = labelled[is_total]
        if not is_total.all():
            summary = "Rows named like totals were kept, as they do not add up the others"
            remedy = "If they are totals, remove them or set the read option skip_footer."
            rows = source_rows[labelled[~is_total]]
            warnings.append(_build_notice("totals_kept", summary, rows, remedy))
    else:
        totals = np.array([row_count - 1] if _is_last_row_a_sum(columns) else [], np.int64)
    if len(totals):
        rows = source_rows[totals]
        warnings.append(_build_notice("totals_skipped", "Totals were skipped", rows, _KEEP_HINT))
    return totals, warnings


def _find_labelled_rows(column: pl.Series) -> Ints:
    """In a long table only the ends are searched, unless a total is found there."""
    ends = column if len(column) <= 10_000 else pl.concat([column.head(5000), column.tail(5000)])
    if not ends.str.contains(_TOTAL_LABEL).any():
        return np.empty(0, np.int64)
    return column.str.contains(_TOTAL_LABEL).arg_true().to_numpy().astype(np.int64)


def _confirm_totals(columns: list[pl.Series], labels: list[pl.Series], rows: Ints) -> Mask:
    """Return which of the labelled `rows` are totals. A label that may be a name needs more."""
    counts = np.sum([_compare_with_others(parse_numbers(each), rows) for each in columns], axis=0)
    values, sums, aggregates, excesses = counts
    is_bare = np.any(
        [each.gather(rows).str.contains(_BARE_TOTAL_LABEL).fill_null(False) for each in labels], 0
    )
    is_bare_total = (sums > 0) | (values > 0) & ((2 * aggregates >= values) | (excesses == values))
    is_named_total = (sums > 0) & (2 * aggregates > values)
    return np.asarray(np.where(is_bare, is_bare_total, is_named_total), bool)


def _compare_with_others(values: Floats, rows: Ints) -> Mask:
    """Return (4, len(rows)): whether each row has a value, a sum, a sum or mean, or an excess.

    A sum is of all other rows, or of those since the previous total. An excess is above the sum,
    as under a table that lists only the largest items.
    """
    claimed, others = values[rows], values.copy()
    others[rows] = np.nan
    if np.isnan(others).all() or np.nanmin(others) == np.nanmax(others):
        return np.zeros((4, len(rows)), bool)
    with np.errstate(all="ignore"):
        sums, counts = np.nancumsum(others), np.cumsum(~np.isnan(others))
        subtotals, sizes = (np.diff(each[rows], prepend=0) for each in (sums, counts))
        is_subtotal = np.isclose(claimed, subtotals, 1e-6, 0) & (sizes > 0)
        is_sum = (np.isclose(claimed, sums[-1], 1e-3, 0) | is_subtotal) & (claimed != 0)
        is_last = counts[rows] == counts[-1]
        is_mean = is_last & (np.abs(claimed - sums[-1] / counts[-1]) <= 0.02 * np.nanstd(others))
        is_excess = is_last & (claimed >= np.nansum(np.abs(others)))
    return np.array([~np.isnan(claimed), is_sum, is_sum | is_mean, is_excess])


def _is_last_row_a_sum(columns: list[pl.Series]) -> bool:
    row_count, sum_count = len(columns[0]), 0
    for column in columns if row_count >= 4 else ():
        if column.dtype != pl.String and column[-1] is not None:
            values = column.cast(pl.Float64)
            total = float(values.head(-1).sum())
            if abs(values[-1] - total) > 1e-6 * abs(total):
                return False
            sum_count += bool(total) and not (values.head(-1) == total).any()
    is_unlabelled = any(column[-1] is None and column.null_count() == 1 for column in columns)
    return sum_count >= 1 if is_unlabelled else sum_count >= 2 and row_count >= 10
