"""Kernel densities by cluster, for the numeric columns that separate the clusters most."""

import numpy as np
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter1d

from partita.arrays import NOISE, Floats, Labels
from partita.errors import NotApplicable
from partita.views.compared import build_compared_table
from partita.views.context import ViewContext
from partita.views.formatting import format_count
from partita.views.palette import COLOUR_COUNT, TEXT_COLOUR, get_colour
from partita.views.plots.canvas import (
    HEADER_HEIGHT,
    LEGEND_WIDTH,
    Canvas,
    format_replacement_note,
    format_sample_note,
)
from partita.views.plots.features import AxisScale, exclude_noise, rank_columns_by_separation

MAX_PANELS = 6
SAMPLE_ROWS = 100_000
BIN_COUNT = 200


def draw_densities(context: ViewContext) -> Canvas:
    if context.by_columns or context.vector_name or context.metric == "precomputed":
        raise NotApplicable("This job did not cluster rows by their values in numeric columns.")
    columns = context.outcome.result.columns
    numeric = np.flatnonzero([column.type == "numeric" for column in columns])
    if not len(numeric):
        raise NotApplicable(
            "A density requires a numeric column, and this job used only categories."
        )
    items = context.sample_items(min(SAMPLE_ROWS, max(4_000_000 // len(columns), 1000)))
    table = build_compared_table(context, items)
    shown = numeric[rank_columns_by_separation(table.X[:, numeric], context.labels[items])][
        :MAX_PANELS
    ]
    column_count = min(len(shown), 2) if len(shown) > 2 else 1
    row_count = -(-len(shown) // column_count)
    height = max(1.55, 3.3 / row_count)
    subject_text = (
        f"the {MAX_PANELS} most separating columns"
        if len(numeric) > MAX_PANELS
        else "each numeric column"
    )
    canvas = Canvas(
        context,
        f"The distribution of {subject_text}",
        "The line is all the rows, and each area a cluster's part."
        + format_sample_note(context, len(items))
        + format_replacement_note(context)
        + _describe_omissions(context, table.X[:, shown], context.labels[items]),
        height=HEADER_HEIGHT + row_count * height + 0.05,
    )
    height = (canvas.height - HEADER_HEIGHT - 0.05) / row_count
    width = (canvas.width - LEGEND_WIDTH) / column_count
    for panel_index, column_index in enumerate(shown):
        row, column = divmod(panel_index, column_count)
        axes = canvas.add_axes(
            left=column * width + 0.3,
            right=canvas.width - (column + 1) * width + 0.1,
            top=HEADER_HEIGHT + row * height + 0.15,
            bottom=(row_count - 1 - row) * height + 0.45,
        )
        scale, values = AxisScale.from_column(context, column_index), table.X[:, column_index]
        is_observed = ~np.isnan(values)
        if is_observed.any():
            _draw_curves(
                axes,
                scale,
                values[is_observed],
                context.labels[items][is_observed],
                table.weights[is_observed],
            )
        axes.set_title(scale.name)
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
    canvas.draw_cluster_legend(context)
    return canvas


def _describe_omissions(context: ViewContext, values: Floats, labels: Labels) -> str:
    """Say what the panels of `values` (m, panels) leave out."""
    note, column_count = "", len(context.outcome.result.columns)
    if values.shape[1] < column_count:
        note += f" {values.shape[1]} of the {column_count:,} used columns are shown."
    if context.k > COLOUR_COUNT:
        note += f" Only the first {COLOUR_COUNT} clusters have an area."
    outside_count = 0
    for column in values.T:
        if (is_observed := ~np.isnan(column)).any():
            start, stop = _compute_range(column[is_observed], labels[is_observed])
            outside_count += int(((column < start) | (column >= stop)).sum())
    return note + f" Off the chart: {format_count(outside_count, 'value')}." * bool(outside_count)


def _compute_range(values: Floats, labels: Labels) -> tuple[float, float]:
    low, high = np.quantile(exclude_noise(values, labels), [0.001, 0.999], method="nearest")
    margin = 0.08 * (high - low) or 0.1 * abs(low) or 1.0
    return low - margin, high + margin


def _draw_curves(
    axes: Axes, scale: AxisScale, values: Floats, labels: Labels, weights: Floats
) -> None:
    """Draw kernel densities on a grid, with Silverman's bandwidth for each cluster."""
    start, stop = _compute_range(values, labels)
    step = (stop - start) / BIN_COUNT
    bin_positions = (values - start) / step
    unique_positions = np.unique(bin_positions)
    # A bandwidth below half the spacing of discrete values would draw a spike at each.
    min_bandwidth = (
        np.clip(0.6 * np.median(np.diff(unique_positions)), 1.5, 8)
        if len(unique_positions) > 1
        else 4
    )
    grid = scale.to_axis_units(start + step * (np.arange(BIN_COUNT) + 0.5))
    colour_indices = np.where(labels < 0, NOISE, np.minimum(labels, COLOUR_COUNT))
    total = np.zeros(BIN_COUNT)
    for colour_index in np.unique(colour_indices):
        is_member = (
            (colour_indices == colour_index) & (bin_positions >= 0) & (bin_positions < BIN_COUNT)
        )
        if not is_member.any():
            continue
        counts = np.bincount(bin_positions[is_member].astype(int), weights[is_member], BIN_COUNT)
        bandwidth = max(
            0.9 * bin_positions[is_member].std() * is_member.sum() ** -0.2, min_bandwidth
        )
        curve = gaussian_filter1d(counts, bandwidth, mode="constant")
        total += curve
        if colour_index < COLOUR_COUNT:
            axes.fill_between(
                grid, curve, fc=(get_colour(colour_index), 0.35), ec=get_colour(colour_index), lw=1
            )
    axes.plot(grid, total, color=TEXT_COLOUR, lw=0.8)
    axes.margins(x=0)
    axes.set_ylim(0, 1.05 * total.max())
    if max(abs(grid[0]), abs(grid[-1])) > 1000 * abs(grid[-1] - grid[0]):
        axes.locator_params(axis="x", nbins=2)  # Such ticks have many digits.
    scale.set_ticks(axes.xaxis)
