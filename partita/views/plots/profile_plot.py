"""The profile as dots: each cluster on the columns that separate them most, or on a series."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from partita.errors import NotApplicable
from partita.schemas.profile import ColumnProfile, Profile, Summary
from partita.views.compared import get_compared_scale
from partita.views.context import ViewContext
from partita.views.formatting import format_count
from partita.views.palette import COLOUR_COUNT, GREY, GRID_COLOUR, TEXT_COLOUR, get_colour
from partita.views.plots.canvas import (
    HEADER_HEIGHT,
    LEGEND_WIDTH,
    Canvas,
    compute_label_margin,
)
from partita.views.profile import build_profile
from partita.views.shapes import has_series

MAX_PANEL_ROWS = 12  # In each panel.
MAX_SERIES_ROWS = 48  # Of a series, besides those for the other columns.
MAX_LEVELS = 4  # Of one category.
ROW_HEIGHT, SERIES_ROW_HEIGHT = 0.3, 0.22


@dataclass(frozen=True)
class DotRow:
    name: str
    overall: float
    values: list[float]  # For each cluster drawn.


def draw_profile(context: ViewContext, profile: Profile | None = None) -> Canvas:
    if context.by_columns:
        raise NotApplicable("A profile describes clusters of rows. Request the heatmap.")
    if not context.k:
        raise NotApplicable("Every row is noise, so there is no cluster to profile.")
    series, numbers, levels, notes = _build_dot_rows(context, profile or build_profile(context))
    panels = [lines for lines in (series, numbers, levels) if lines]
    if not panels:
        raise NotApplicable("The table has no numeric or categorical column besides the vector.")
    heights = [
        (SERIES_ROW_HEIGHT if lines is series else ROW_HEIGHT) * len(lines) + 0.75
        for lines in panels
    ]
    extra_height = max(
        0.2 * min(context.k, COLOUR_COUNT + 1) + 0.4 - sum(heights), 0
    )  # For the legend.
    heights = [height + extra_height / len(heights) for height in heights]
    canvas = Canvas(
        context,
        "What sets each cluster apart",
        " ".join(notes),
        height=HEADER_HEIGHT + sum(heights) + 0.05,
    )
    stretch = (canvas.height - HEADER_HEIGHT - 0.05) / sum(heights)
    heights = [stretch * height for height in heights]
    left, top = (
        compute_label_margin([line.name for lines in panels for line in lines]) + 0.15,
        HEADER_HEIGHT,
    )
    for lines, height in zip(panels, heights, strict=True):
        axes = canvas.add_axes(left, LEGEND_WIDTH, canvas.height - top - height + 0.65, top)
        _draw_dots(axes, lines)
        if lines is levels:
            axes.set(xlim=(-0.03, 1.03), xlabel="Share of the cluster")
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        else:
            axes.set_xlabel("The cluster's mean, in standard deviations from that of all the rows")
        top += height
    canvas.draw_cluster_legend(context, noise=False)
    return canvas


def _build_dot_rows(
    context: ViewContext, profile: Profile
) -> tuple[list[DotRow], list[DotRow], list[DotRow], list[str]]:
    """Return the rows for a series, other numbers and levels, and notes on order and omissions."""
    used_names = [each.name for each in context.outcome.result.columns if each.type == "numeric"]
    positions = {name: rank for rank, name in enumerate(used_names)} if has_series(context) else {}
    series_by_position: dict[int, DotRow] = {}
    numbers, levels, level_count = [], [], 0
    for column_index, column in enumerate(profile.columns):
        summaries = [cluster.columns[column_index] for cluster in profile.clusters[:COLOUR_COUNT]]
        if column.overall.levels is not None:
            level_rows = _build_level_rows(context, column, summaries)
            level_count += len(level_rows)
            ranking = sorted(level_rows, key=lambda line: -np.ptp(np.nan_to_num(line.values)))
            levels += [line for line in level_rows if line in ranking[:MAX_LEVELS]]
        elif column.type != "vector":
            name = context.display_labels.format_column(column.name, 30) + " °" * (not column.used)
            line = DotRow(name, 0.0, [np.nan if each.z is None else each.z for each in summaries])
            if column.name not in positions:
                numbers.append(line)
            elif len(series_by_position) < MAX_SERIES_ROWS:
                series_by_position[positions[column.name]] = line
    series = [line for _, line in sorted(series_by_position.items())]
    notes = ["The series is in the table's order."] * bool(series)
    if numbers or levels:
        notes.append(f"{'Other columns' if series else 'Columns'} are sorted by separation.")
    notes.append("The bar marks all the rows; ° is not clustered on.")
    if (scale := get_compared_scale(context)).is_relative and not context.vector_name:
        notes.append(f"The used numbers are compared as: {scale.label.lower()}.")
    if len(series) < len(positions):
        notes.append(
            f"The {len(series)} of its {len(positions):,} columns that separate most are shown; "
            "the curves plot has them all."
        )
    profiled_names = {column.name for column in profile.columns}
    unlisted_count = sum(name not in profiled_names for name in used_names if name not in positions)
    counts = {
        "numeric column": len(numbers[MAX_PANEL_ROWS:]) + unlisted_count,
        "level": level_count - len(levels[:MAX_PANEL_ROWS]),
        "cluster": len(profile.clusters[COLOUR_COUNT:]),
    }
    if omitted := [format_count(count, f"more {noun}") for noun, count in counts.items() if count]:
        notes.append(f"Not shown: {', '.join(omitted)}.")
    return series, numbers[:MAX_PANEL_ROWS], levels[:MAX_PANEL_ROWS], notes


def _build_level_rows(
    context: ViewContext, column: ColumnProfile, summaries: list[Summary]
) -> list[DotRow]:
    """Return a row for each level of a category, or only for the second of two."""
    labels, suffix = context.display_labels, " °" * (not column.used)
    rows = [
        DotRow(
            f"{labels.format_column(column.name, 24)}: "
            f"{labels.format_level(column.name, level.level, 14)}{suffix}",
            level.overall,
            [each.levels[rank].share if each.levels else np.nan for each in summaries],
        )
        for rank, level in enumerate(column.overall.levels or ())
        if level.level is not None
    ]
    return rows[1:] if len(rows) == 2 else rows


def _draw_dots(axes: Axes, lines: list[DotRow]) -> None:
    values, rows = np.array([line.values for line in lines]), np.arange(len(lines))
    axes.hlines(rows, 0, 1, GRID_COLOUR, lw=0.6, transform=axes.get_yaxis_transform())
    minima, maxima = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    axes.hlines(rows, minima, maxima, GREY, lw=1.5)
    axes.plot([line.overall for line in lines], rows, "|", color=TEXT_COLOUR, ms=13, mew=1)
    k = values.shape[1]
    for label in reversed(range(k)):  # Each a little above the next, so that equal values show.
        y_positions = rows + (label - (k - 1) / 2) * min(0.1, 0.5 / k)
        axes.plot(
            values[:, label],
            y_positions,
            "o",
            color=get_colour(label),
            ms=7.5,
            mec="white",
            mew=0.6,
        )
    axes.set_yticks(rows, [line.name for line in lines], color=TEXT_COLOUR)
    axes.set_ylim(len(lines) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
