"""Each cluster's mean and bands over the numeric columns, in their order."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from partita.algorithms.validity import compute_cluster_means
from partita.arrays import NOISE, Floats, Ints
from partita.errors import NotApplicable
from partita.tables.table import Table
from partita.tables.values import format_level
from partita.views.compared import build_compared_table, get_compared_scale
from partita.views.context import ViewContext
from partita.views.formatting import format_count, make_printable
from partita.views.palette import MUTED_COLOUR, TEXT_COLOUR, get_colour
from partita.views.plots.canvas import (
    CHARACTER_WIDTH,
    HEADER_HEIGHT,
    PAGE_MARGIN,
    WIDTH,
    Canvas,
    compute_label_margin,
    format_sample_note,
)
from partita.views.plots.features import compute_mean_and_sd, exclude_noise
from partita.views.shapes import (
    compute_centroid_distances,
    compute_sample_weights,
    format_point_name,
    has_series,
)

MAX_SAMPLE_VALUES = 1_000_000
MAX_PANELS = 24
MAX_CENTRAL_CANDIDATES = 500
MAX_VECTOR_POINTS = 1000  # Longer bands are rasterised in an SVG file.
BANDS = ((0.05, 0.95, 0.16), (0.25, 0.75, 0.28))  # (lower quantile, upper quantile, opacity)
# In inches.
LEFT_MARGIN, PANEL_GAP, TITLE_HEIGHT, ROTATED_LABEL_WIDTH = 0.85, 0.2, 0.3, 0.14
TICK_STEPS = (1, 2, 3, 4, 6, 12, 24, 48)  # These divide a day, a year of months, and their halves.


@dataclass(frozen=True)
class _Curves:
    """A sample of the items, as they are drawn."""

    items: Ints
    table: Table
    columns: Ints  # (d,): the numeric columns of `table`.
    X: Floats  # (items, d)
    label: str


@dataclass(frozen=True)
class _Ticks:
    positions: range
    names: list[str]
    is_rotated: bool


def draw_curves(context: ViewContext) -> Canvas:
    curves = _build_curves(context)
    groups = [group for group, items in enumerate(context.members) if len(items)]
    shown_groups = groups[:MAX_PANELS]
    column_count = min(len(shown_groups), 2 if len(shown_groups) <= 8 else 4)
    row_count = -(-len(shown_groups) // column_count)

    def get_panel_width(width: float) -> float:
        return (width - LEFT_MARGIN - PAGE_MARGIN + PANEL_GAP) / column_count - PANEL_GAP

    ticks = _select_ticks(context, curves, get_panel_width(WIDTH))
    tick_height = 0.1 + 0.9 * compute_label_margin(ticks.names) if ticks.is_rotated else 0.3
    notes = [
        f"The line is the cluster's mean; the dashed line is that of all {context.unit}s.",
        "The bands hold the middle 50% and 90%.",
    ]
    if context.metric == "dtw":
        notes.append(f"Warping blurs a mean, so the black line is a typical {context.unit}.")
    if omitted_count := len(curves.table.columns) - len(curves.columns):
        notes.append(f"Not drawn: {format_count(omitted_count, 'categorical column')}.")
    if len(shown_groups) < len(groups):
        notes.append(f"The first {MAX_PANELS} of {len(groups):,} groups.")
    if any(notice.code == "extreme_values_clipped" for notice in context.outcome.result.warnings):
        notes.append("Extreme values are clipped.")
    if ticks.positions.step > 1:
        notes.append(f"One name in {ticks.positions.step:,} is shown.")
    panel_height = max(1.3, min(3.4 / row_count, 2.8))
    canvas = Canvas(
        context,
        "The curves of each cluster",
        " ".join(notes) + format_sample_note(context, len(curves.items)),
        height=HEADER_HEIGHT + row_count * (panel_height + TITLE_HEIGHT + tick_height),
    )
    panel_width, row_height = (
        get_panel_width(canvas.width),
        (canvas.height - HEADER_HEIGHT) / row_count,
    )
    sample_groups, panels = context.groups[curves.items], []
    weights = compute_sample_weights(context, curves.items, curves.table)
    overall = _compute_mean(context, curves.X, weights)
    for index, group in enumerate(shown_groups):
        row, column = divmod(index, column_count)
        left = LEFT_MARGIN + column * (panel_width + PANEL_GAP)
        axes = canvas.add_axes(
            left,
            canvas.width - left - panel_width,
            (row_count - 1 - row) * row_height + tick_height,
            HEADER_HEIGHT + row * row_height + TITLE_HEIGHT,
        )
        axes.plot(overall, color=MUTED_COLOUR, lw=0.8, dashes=(3, 2), zorder=3)
        label = group if group < context.k else NOISE
        _draw_cluster(axes, context, curves, np.flatnonzero(sample_groups == group), label)
        size = f" ({len(context.members[group]):,})"
        title_length = int(panel_width / CHARACTER_WIDTH) - len(size)
        title = make_printable(context.outcome.names.format_heading(label), title_length)
        axes.set_title(title + size, color=TEXT_COLOUR)
        axes.set_xticks(ticks.positions, ticks.names, rotation=90 * ticks.is_rotated, size=8)
        axes.set_xlim(0, len(curves.columns) - 1)
        axes.grid(axis="y")
        if column:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(curves.label)
        panels.append(axes)
    limits = np.array([axes.get_ylim() for axes in panels])
    for axes in panels:
        axes.set_ylim(limits.min(), limits.max())
    return canvas


def _build_curves(context: ViewContext) -> _Curves:
    if context.outcome.spec.method.requires_raw_columns():
        raise NotApplicable(f"With the {context.metric} metric, the columns are not a curve.")
    is_numeric = ~context.prepared.table.categorical
    if is_numeric.sum() < 2:
        raise NotApplicable("A curve requires at least two numeric columns that the job used.")
    items = context.sample_items(max(MAX_SAMPLE_VALUES // len(is_numeric), 300), min_count=100)
    table, scale = build_compared_table(context, items), get_compared_scale(context)
    columns = np.flatnonzero(is_numeric)
    X, label = np.asarray(table.X.take(columns, axis=1), float), scale.label
    if not (scale.is_shared or context.vector_name):
        if has_series(context):
            X, label = context.prepared.preparation.restore(table.X).take(columns, axis=1), "Value"
        else:
            mean, sd = compute_mean_and_sd(exclude_noise(X, context.labels[items]))
            X, label = (X - mean) / sd, "SDs from mean"
    return _Curves(items, table, columns, X, label)


def _select_ticks(context: ViewContext, curves: _Curves, panel_width: float) -> _Ticks:
    """Name every column if the names fit, and otherwise columns at a regular step."""
    d = len(curves.columns)

    def format_name(position: int) -> str:
        if not context.by_columns:
            return format_point_name(context, curves.table, curves.columns[position], 20)
        row = int(context.pipeline.prepared.table.rows[position])
        row_id = None if context.ids is None else context.ids[row]
        return make_printable(format_level(row if row_id is None else row_id), 20)

    label_width = compute_label_margin([format_name(each) for each in range(0, d, d // 50 + 1)])
    may_skip_names = has_series(context) and (d - 1) * ROTATED_LABEL_WIDTH > panel_width
    is_rotated = panel_width / label_width < (min(d, 4) if may_skip_names else d)
    min_step = (d - 1) * (ROTATED_LABEL_WIDTH if is_rotated else label_width) / panel_width
    step = next((each for each in TICK_STEPS if each >= min_step), 0)
    if not step:
        unit = 10 ** int(np.log10(min_step))
        step = unit * int(np.ceil(min_step / unit))
    positions = range(0, d, step)
    return _Ticks(positions, [format_name(position) for position in positions], is_rotated)


def _draw_cluster(
    axes: Axes, context: ViewContext, curves: _Curves, members: Ints, label: int
) -> None:
    """Draw the curves whose indices in the sample are `members`."""
    X, weights, colour = curves.X[members], curves.table.weights[members], get_colour(label)
    positions = np.arange(X.shape[1])
    quantiles = _compute_quantiles(X, weights, np.array(BANDS)[:, :2])
    for (lower, upper), (*_, opacity) in zip(quantiles, BANDS, strict=True):
        is_long = len(positions) > MAX_VECTOR_POINTS
        axes.fill_between(
            positions, lower, upper, color=colour, alpha=opacity, lw=0, rasterized=is_long
        )
    axes.plot(_compute_mean(context, X, weights), color=colour, lw=1.8, zorder=5)
    if context.metric == "dtw" and label != NOISE:
        candidates = members[:: -(-len(members) // MAX_CENTRAL_CANDIDATES)]
        central = candidates[compute_centroid_distances(context, curves.items[candidates]).argmin()]
        axes.plot(curves.X[central], color=TEXT_COLOUR, lw=0.7, zorder=4)


def _compute_mean(context: ViewContext, X: Floats, weights: Floats) -> Floats:
    means = compute_cluster_means(X, weights, np.zeros(len(X), np.int32), 1, context.run)
    return np.asarray(means[0])


def _compute_quantiles(X: Floats, weights: Floats, probabilities: Floats) -> Floats:
    """Return weighted quantiles (*probabilities.shape, d) of the observed values of X (n, d)."""
    order = np.argsort(X, axis=0)  # NaN sorts last.
    ascending = np.take_along_axis(X, order, axis=0)
    cumulative = np.cumsum(weights[order] * ~np.isnan(ascending), axis=0)
    ranks = (cumulative < probabilities[..., None, None] * cumulative[-1]).sum(axis=-2)
    return np.asarray(ascending[ranks, np.arange(X.shape[1])])
