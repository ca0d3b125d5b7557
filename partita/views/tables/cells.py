"""A table of cells that each have a value for a spreadsheet and a text for a page."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from partita.views.context import ViewContext
from partita.views.formatting import format_number, format_percent, make_printable

type Value = float | str | datetime.datetime | None

COUNT_FORMAT, PERCENT_FORMAT, P_VALUE_FORMAT = "#,##0", "0.0%", "[<0.001]0.0E+00;0.000"
MAX_TEXT_LENGTH = 80


@dataclass(frozen=True)
class Cell:
    value: Value = None
    text: str = ""
    number_format: str | None = None  # The spreadsheet's. It is None for text.
    # A standard error, a label or a cluster's name. A spreadsheet gives it a column of its own.
    detail: Value = None
    suffix: str = ""  # Small print after `text`.
    is_bold: bool = False
    cluster: int | None = None  # The index of the cluster that the cell names.


@dataclass(frozen=True)
class Heading:
    text: str
    detail: str = "label"  # What the cells' `detail` is.
    cluster: int | None = None


@dataclass(frozen=True)
class ReportTable:
    title: str
    headings: list[Heading]
    rows: Iterable[
        list[Cell]
    ]  # It may be read only once, so that a page builds only what it shows.
    notes: list[str] = field(default_factory=list)
    summary: str = ""  # Its finding, which a page puts above it.


def make_headings(*texts: str) -> list[Heading]:
    return list(map(Heading, texts))


def make_cluster_headings(context: ViewContext, indices: Iterable[int]) -> list[Heading]:
    format_heading = context.outcome.names.format_heading
    return [Heading(format_heading(index), "SE", index) for index in indices]


def make_text_cell(text: str | None) -> Cell:
    return Cell(text, make_printable(text or ""))


def make_column_cell(context: ViewContext, name: str) -> Cell:
    labels = context.display_labels
    text = labels.format_column(name, MAX_TEXT_LENGTH)
    return Cell(name, text, detail=labels.get_column_label(name))


def make_level_cell(context: ViewContext, name: str, level: str) -> Cell:
    labels = context.display_labels
    text = labels.format_level(name, level, MAX_TEXT_LENGTH)
    return Cell(level, text, detail=labels.get_value_label(name, level))


def make_cluster_cell(context: ViewContext, index: int) -> Cell:
    names = context.outcome.names
    text = names.format_name(index)
    return Cell(names.get_label(index), text, detail=names.get_name(index), cluster=index)


def make_number_cell(
    value: float | None, decimals: int | None = None, *, spread: float | None = None
) -> Cell:
    """Show `decimals` decimal places or, by default, the digits of `format_number`."""
    if decimals is None:
        return Cell(value, format_number(value, spread).replace("-", "−"), "General")
    text = "–" if value is None else f"{value:z,.{decimals}f}".replace("-", "−")
    return Cell(value, text, COUNT_FORMAT + ("." + "0" * decimals) * bool(decimals))


def make_percent_cell(fraction: float | None) -> Cell:
    return Cell(fraction, "–" if fraction is None else format_percent(fraction), PERCENT_FORMAT)


def make_p_value_cell(p_value: float | None) -> Cell:
    text = "–" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
    return Cell(p_value, text, P_VALUE_FORMAT)


def make_estimate_cell(
    estimate: float | None, error: float | None, decimals: int | None = None, mark: str = ""
) -> Cell:
    """Show the standard error in brackets, and enough digits of the estimate to match it."""
    cell = make_number_cell(estimate, decimals, spread=error)
    suffix = mark if error is None else f"({make_number_cell(error, decimals).text})"
    return replace(cell, detail=error, suffix=suffix)
