"""Lay out tables for the HTML report."""

from dataclasses import dataclass
from itertools import islice

from partita.schemas.profile import ColumnProfile, Summary
from partita.views.formatting import format_count, format_number, format_percent
from partita.views.palette import HIGH_COLOUR, LOW_COLOUR
from partita.views.tables.cells import Cell, Heading, ReportTable

MAX_LEVELS = 8


@dataclass(frozen=True)
class PageTable:
    headings: list[Heading]
    is_numeric: list[bool]  # For each column.
    rows: list[list[Cell]]
    notes: list[str]


def lay_out_table(table: ReportTable, max_row_count: int, key_count: int = 0) -> PageTable:
    """Omit empty columns, and blank the first `key_count` cells where they repeat the row above."""
    rows, notes = list(islice(table.rows, max_row_count + 1)), table.notes
    if len(rows) > max_row_count:
        rows.pop()
        notes = [f"The first {max_row_count} rows are shown, and the workbook has all.", *notes]
    for row, previous in reversed(list(zip(rows[1:], rows, strict=False))):
        for index in range(key_count):
            if row[index] != previous[index]:
                break
            row[index] = Cell()
    kept = [j for j in range(len(table.headings)) if any(row[j].text for row in rows)]
    return PageTable(
        [table.headings[j] for j in kept],
        [any(row[j].number_format for row in rows) for j in kept],
        [[row[j] for j in kept] for row in rows],
        notes,
    )


@dataclass(frozen=True)
class ShadedCell:
    text: str
    detail: str = ""
    background: str = "transparent"


@dataclass(frozen=True)
class ComparisonRow:
    """A row of the table that compares the clusters. The last cell is for all the rows."""

    level: str | None
    cells: list[ShadedCell]


def build_comparison_rows(column: ColumnProfile, summaries: list[Summary]) -> list[ComparisonRow]:
    """Return one row for a number or a date, and one for each frequent level of a category."""
    overall = column.overall
    summaries, levels = [*summaries, overall], overall.levels
    if levels is None:
        return [ComparisonRow(None, [_build_mean_cell(each, overall) for each in summaries])]
    named = [rank for rank, each in enumerate(levels) if each.level is not None]
    listed = sorted(sorted(named, key=lambda rank: -levels[rank].share)[:MAX_LEVELS])
    ranks_by_row = [(levels[rank].label or levels[rank].level, [rank]) for rank in listed]
    if others := [rank for rank in range(len(levels)) if rank not in listed]:
        ranks_by_row.append(("all other levels", others))
    return [
        ComparisonRow(level, [_build_share_cell(each, ranks) for each in summaries])
        for level, ranks in ranks_by_row
    ]


def _build_mean_cell(summary: Summary, overall: Summary) -> ShadedCell:
    background = _get_background_colour((summary.z or 0) / 2)
    if summary.dates and overall.dates:
        is_brief = (overall.dates.sd_days or 0) < 3  # Then the time of day is shown too.
        mean = summary.dates.mean[: 16 if is_brief else 10].replace("T", " ")
        days = summary.dates.sd_days
        return ShadedCell(mean, "" if days is None else f"± {_format_duration(days)}", background)
    spread = "" if summary.sd is None else f"± {format_number(summary.sd)}"
    return ShadedCell(format_number(summary.mean, overall.sd), spread, background)


def _format_duration(days: float) -> str:
    for unit, count in ("year", days / 365.25), ("day", days), ("hour", 24 * days):
        if count >= 3:
            return format_count(round(count), unit)
    return format_count(round(24 * 60 * days), "minute")


def _build_share_cell(summary: Summary, ranks: list[int]) -> ShadedCell:
    if not summary.levels:
        return ShadedCell("–")
    share = sum(summary.levels[rank].share for rank in ranks)
    overall = sum(summary.levels[rank].overall for rank in ranks)
    return ShadedCell(format_percent(share), "", _get_background_colour(1.4 * (share - overall)))


def _get_background_colour(excess: float) -> str:
    """Return red for a positive `excess` and blue for a negative one, saturating at 1."""
    return f"{HIGH_COLOUR if excess > 0 else LOW_COLOUR}{round(130 * min(abs(excess), 1)):02x}"
