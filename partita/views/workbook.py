"""The report's tables as an Excel workbook: one sheet each, with its headings in the first row."""

import datetime
import io
import math
from collections.abc import Iterable
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from partita.errors import PartitaError
from partita.exports import add_source_rows, build_labels_frame, expand_probabilities, join_columns
from partita.views.context import ViewContext
from partita.views.formatting import format_headline, format_method_name
from partita.views.profile import build_profile
from partita.views.sheet_rows import MAX_EXACT_INTEGER, append_rows
from partita.views.tables.cells import Cell, ReportTable, Value, make_headings
from partita.views.tables.collection import build_tables

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384  # Of a sheet, under its headings.
MAX_PROBABILITY_CELLS = 500_000
MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH = 10, 80  # In characters.


def render_workbook(context: ViewContext) -> bytes:
    result, file = context.outcome.result, io.BytesIO()
    headline = (
        f"{format_headline(result, context.unit)}, by {format_method_name(result.model.name)}"
    )
    notes = [("", text) for text in (context.outcome.title, headline) if text]
    notes += [("Warning", warning.message) for warning in result.warnings]
    try:
        profile = build_profile(context)
    except PartitaError as error:
        profile = None
        notes.append(("Profiles", f"The rows could not be loaded. {error.detail}"))
    labels, label_notes = _build_labels_frame(context)
    with (
        TemporaryDirectory() as directory,
        Workbook(file, {"constant_memory": True, "tmpdir": directory}) as workbook,
    ):
        # A fixed date, so that the same job gives the same bytes.
        workbook.set_properties({"title": notes[0][1], "created": datetime.datetime(2000, 1, 1)})
        writer = _SheetWriter(workbook, context)
        for table in build_tables(context, profile, is_page=False).values():
            texts = table.summary, *table.notes, *writer.write_table(table)
            notes += [(table.title, text) for text in texts if text]
        if labels is not None:
            labels_index = writer.add_sheet("Labels", labels.columns, [0] * labels.width).index
        notes += [("Labels", note) for note in label_notes]
        rows = [[Cell(text, text) for text in pair] for pair in notes]
        writer.write_table(ReportTable("Notes", make_headings("About", "Note"), rows))
    if labels is None:
        return file.getvalue()
    return append_rows(file.getvalue(), labels_index, labels, context.run)


def _build_labels_frame(context: ViewContext) -> tuple[pl.DataFrame | None, list[str]]:
    """Return the columns of `labels.csv` and the probabilities, and notes on what is omitted."""
    outcome, names, notes = context.outcome, context.outcome.names, []
    if len(outcome.labels) > MAX_ROWS:
        return None, [f"A sheet holds {MAX_ROWS:,} rows, so the labels are only in labels.csv."]
    labels = names.get_labels(outcome.labels)
    ids = context.get_item_names()
    frame = build_labels_frame(labels, outcome.dropped, None if ids is None else ids.to_frame())
    frame = add_source_rows(frame, outcome.result.skipped_rows)
    frame = names.add_name_column(frame, pl.Series(labels))
    if outcome.probabilities is not None:
        if outcome.probabilities.size > MAX_PROBABILITY_CELLS or context.k > MAX_COLUMNS // 2:
            notes.append("The probabilities are too many to list here. See probabilities.csv.")
        else:
            matrix = expand_probabilities(outcome.labels, outcome.probabilities)[0]
            titles = [f"probability_{names.get_label(index)}" for index in range(context.k)]
            frame = join_columns(frame, pl.DataFrame(dict(zip(titles, matrix.T, strict=True))))
    return frame, notes


class _SheetWriter:
    def __init__(self, workbook: Workbook, context: ViewContext) -> None:
        self._workbook, self._run = workbook, context.run
        self._heading_format = workbook.add_format({"bold": True, "bottom": 1, "text_wrap": True})
        self._get_format = cache(
            lambda number_format, is_bold: workbook.add_format(
                {"num_format": number_format or "General", "bold": is_bold}
            )
        )

    def write_table(self, table: ReportTable) -> list[str]:
        """Give each column that has details a second one. Return a note if the sheet is full."""
        rows, titles, columns = list(table.rows), [], []
        for index, heading in enumerate(table.headings):
            cells = [row[index] for row in rows]
            titles.append(heading.text)
            columns.append(cells)
            if any(cell.detail is not None for cell in cells):
                titles.append(f"{heading.text} {heading.detail}")
                columns.append([Cell(each.detail, "", each.number_format) for each in cells])
        widths = (
            max((len(cell.value) for cell in cells if isinstance(cell.value, str)), default=0)
            for cells in columns[:MAX_COLUMNS]
        )
        sheet = self.add_sheet(table.title, titles[:MAX_COLUMNS], widths)
        for row_index in range(min(len(rows), MAX_ROWS)):
            self._run.raise_if_cancelled()
            for column_index, cells in enumerate(columns[:MAX_COLUMNS]):
                cell = cells[row_index]
                cell_format = self._get_format(cell.number_format, cell.is_bold)
                _write_value(sheet, row_index + 1, column_index, cell.value, cell_format)
        is_cut = len(rows) > MAX_ROWS or len(columns) > MAX_COLUMNS
        return ["The table is cut at the size limit of a sheet."] * is_cut

    def add_sheet(self, title: str, headings: list[str], text_widths: Iterable[int]) -> Any:
        sheet = self._workbook.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        for index, (heading, text_width) in enumerate(zip(headings, text_widths, strict=True)):
            width = max(text_width, min(len(heading), 20), MIN_COLUMN_WIDTH)
            sheet.set_column(index, index, min(width, MAX_COLUMN_WIDTH) + 2)
            _write_value(sheet, 0, index, heading, self._heading_format)
        return sheet


def _write_value(sheet: Any, row: int, column: int, value: Value, cell_format: Any) -> None:
    """Write by type. The library's own `write` would turn some strings into formulas or links."""
    if isinstance(value, int) and abs(value) >= MAX_EXACT_INTEGER:
        value = str(value)
    if isinstance(value, str):
        if value.startswith("<r>"):  # `write_string` would insert it as XML.
            sheet.write_rich_string(row, column, "<", "r", value[2:])
        else:
            sheet.write_string(row, column, value, cell_format)
    elif isinstance(value, datetime.datetime):
        sheet.write_datetime(row, column, value, cell_format)
    elif value is not None and math.isfinite(value):
        sheet.write_number(row, column, value, cell_format)
