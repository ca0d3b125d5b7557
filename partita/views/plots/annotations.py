"""The coloured bars beside a heatmap: its clusters, and the columns that the caller names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, pairwise

import numpy as np
from matplotlib.colors import to_hex, to_rgba_array

from partita.arrays import Floats, Ints, Labels
from partita.cluster_names import ClusterNames
from partita.errors import InvalidRequest
from partita.schemas.plots import MAX_ANNOTATION_COLUMNS
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.values import format_names
from partita.views.context import ViewContext
from partita.views.formatting import format_number
from partita.views.palette import ANNOTATION_COLOURS, COLOUR_COUNT, GREY, get_colour
from partita.views.plots.canvas import Legend, build_cluster_legend
from partita.views.plots.variables import Variable, read_variable, require_column

MIN_GRADIENT_VALUES = 7  # A numeric column with fewer distinct values gets a colour for each.
GRADIENT_START = "#f4f4f2"
GRADIENT_ENDS = ("#1b6b3a", "#54278f", "#a63603", "#252525")


@dataclass(frozen=True)
class Bar:
    title: str
    colours: Floats  # (m, 4): RGBA, in the order drawn.
    legend: Legend
    runs: Sequence[tuple[float, float, str]] = ()  # (start, stop, text), in fractions of the bar.


def build_cluster_bar(context: ViewContext, labels: Labels, unit: str) -> Bar:
    """`labels` (m,) are the job's or, if `unit` is not the job's, its `column_labels`."""
    colour_table = to_rgba_array([get_colour(label) for label in [*range(COLOUR_COUNT), -1]])
    colours = colour_table[np.where(labels < 0, -1, labels % COLOUR_COUNT)]
    legend = build_cluster_legend(context, of_columns=unit != context.unit, symbol="■")
    names = context.outcome.names if unit == context.unit else ClusterNames()
    runs = [
        (start / len(labels), stop / len(labels), str(names.get_label(labels[start])))
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(labels)) + 1), len(labels)])
    ]
    return Bar("Cluster", colours, legend, runs)


def build_annotation_bars(
    context: ViewContext, rows: Ints, column_names: list[str]
) -> tuple[list[Bar], list[Bar]]:
    """Return the bars beside the input rows `rows`, and those above the used columns."""
    sheet = context.annotation_dataset
    key = _find_key_column(sheet, column_names) if sheet else None
    sheet_names = [name for name in sheet.frame.columns if name != key] if sheet else []
    valid_names, names = [*sheet_names, *context.dataset.frame.columns], []
    for text in context.plot_options.annotation_columns:
        names += [text] if text in valid_names else [name.strip() for name in text.split(",")]
    if not set(names) & set(sheet_names):
        names += sheet_names
    if len(names) > MAX_ANNOTATION_COLUMNS:
        raise InvalidRequest(
            f"There are {len(names):,} annotations, and the limit is {MAX_ANNOTATION_COLUMNS}. "
            "Name fewer in annotation_columns."
        )
    palette, gradient_ends = cycle(ANNOTATION_COLOURS), cycle(GRADIENT_ENDS)
    row_bars, column_bars = [], []
    limits = len(ANNOTATION_COLOURS), MIN_GRADIENT_VALUES
    for name in dict.fromkeys(names):
        require_column("annotation_columns", name, valid_names)
        if sheet and key and name in sheet_names:
            variable = _read_sheet_variable(sheet, key, name, column_names)
            column_bars.append(_build_bar(variable, palette, gradient_ends))
        else:
            variable = read_variable(context.dataset, context.outcome.spec, name, rows, *limits)
            row_bars.append(_build_bar(variable, palette, gradient_ends))
    return row_bars, column_bars


def _find_key_column(sheet: Dataset, column_names: list[str]) -> str:
    """Return the first column of `sheet` that holds the most of `column_names`."""
    keys = {
        column.name: _read_keys(sheet, column.name)
        for column in sheet.info.columns
        if column.type != "vector"
    }
    matches = {name: set(column_names).intersection(values) for name, values in keys.items()}
    if not any(matches.values()):
        raise InvalidRequest(
            "No column of annotation_dataset holds the names of the used columns "
            f"({format_names(column_names)}). It requires a row for each."
        )
    key = max(matches, key=lambda name: len(matches[name]))
    if sum(value in matches[key] for value in keys[key]) > len(matches[key]):
        raise InvalidRequest(
            f"Column {key!r} of annotation_dataset repeats a name. Give each used column one row."
        )
    return key


def _read_keys(sheet: Dataset, name: str) -> list[str]:
    return sheet.get_source_values(name).cast(str).str.strip_chars().to_list()


def _read_sheet_variable(sheet: Dataset, key: str, name: str, column_names: list[str]) -> Variable:
    """Read a column of `sheet` for each of `column_names`; NaN for one without a row."""
    rows_by_key = {value: row for row, value in enumerate(_read_keys(sheet, key))}
    rows = np.array([rows_by_key.get(column, -1) for column in column_names])
    matched = read_variable(
        sheet, Analysis(), name, rows[rows >= 0], len(ANNOTATION_COLOURS), MIN_GRADIENT_VALUES
    )
    values = np.full(len(rows), np.nan)
    values[rows >= 0] = matched.values
    return Variable(matched.title, values, matched.levels)


def _build_bar(variable: Variable, palette: Iterator[str], gradient_ends: Iterator[str]) -> Bar:
    """Each bar takes the next colours of the iterators, so that adjacent bars differ."""
    is_missing = np.isnan(variable.values)
    values = variable.values[~is_missing]
    colours = np.tile(to_rgba_array(GREY), (len(is_missing), 1))
    entries: list[tuple[str | None, str]]
    if variable.levels is None:
        start, end = to_rgba_array([GRADIENT_START, next(gradient_ends)])
        low, span = values.min(), np.ptp(values)
        colours[~is_missing] = start + np.outer((values - low) / span, end - start)
        entries = [
            (to_hex(tuple(start + step * (end - start))), format_number(low + step * span, span))
            for step in (1, 0.5, 0)
        ]
    else:
        level_colours = list(islice(palette, len(variable.levels)))
        colours[~is_missing] = to_rgba_array(level_colours)[values.astype(int)]
        entries = list(zip(level_colours, variable.levels, strict=True))
    entries += [(GREY, "missing")] * bool(is_missing.any())
    return Bar(variable.title, colours, Legend(variable.title, entries, "■"))
