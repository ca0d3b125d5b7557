"""The table itself, reordered so that the clusters show, with its trees, annotations and names."""

from dataclasses import astuple, dataclass, replace

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, BboxTransformTo, Transform

from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints
from partita.errors import NotApplicable
from partita.views.context import ViewContext
from partita.views.formatting import format_count
from partita.views.palette import (
    GREY,
    MUTED_COLOUR,
    TEXT_COLOUR,
)
from partita.views.plots.annotations import Bar, build_annotation_bars, build_cluster_bar
from partita.views.plots.canvas import (
    HEADER_HEIGHT,
    LEGEND_WIDTH,
    PAGE_MARGIN,
    WIDTH,
    Canvas,
    Legend,
    compute_label_margin,
    format_colour_note,
    format_replacement_note,
    format_unclustered_note,
)
from partita.views.plots.colour_scale import ColourScale, fit_colour_scale
from partita.views.plots.heatmap_cells import Cells, Side, build_cells
from partita.views.plots.names import lay_out_names

TREE_DEPTH, BAR_DEPTH, BAR_GAP, COLOUR_BAR_HEIGHT = 0.75, 0.12, 0.03, 1.3  # Inches.
MATRIX_HEIGHT, MIN_MATRIX_HEIGHT, MIN_MATRIX_WIDTH, MAX_CELL_HEIGHT = 5.0, 2.2, 3.2, 0.3
MIN_BORDERED_CELL = 0.07
MAX_UNAVERAGED_CELLS = 450  # Along a side of the default size, each of these has its own pixels.
TREE_GRID = np.array([4000, 400])  # Line segments that coincide on this grid are drawn once.


@dataclass(frozen=True)
class _Box:
    """A rectangle, in inches from the bottom left."""

    left: float
    bottom: float
    right: float
    top: float


def draw_heatmap(context: ViewContext) -> Canvas:
    if context.vector_name:
        raise NotApplicable("A vector's elements have no meaning alone. Request the scatter plot.")
    cells = build_cells(context)
    rows, columns, scale = (
        cells.rows,
        cells.columns,
        fit_colour_scale(context, cells.values, cells.scale),
    )
    row_bars, column_bars = _build_bars(context, cells)
    legends = [Legend("", [(GREY, "missing value")], "■")] * bool(np.isnan(cells.values).any())
    legends += [bar.legend for bar in [*row_bars, *column_bars]]

    left = PAGE_MARGIN + _compute_margin(rows, row_bars)
    top = HEADER_HEIGHT - 0.1 + _compute_margin(columns, column_bars)
    default_height = np.clip(MAX_CELL_HEIGHT * len(rows.order), MIN_MATRIX_HEIGHT, MATRIX_HEIGHT)
    row_layout = lay_out_names(
        context, "height", "row", len(rows.order), lambda: _list_names(rows), default_height
    )
    right = LEGEND_WIDTH + _compute_name_margin(row_layout.names, column_bars)
    column_layout = lay_out_names(
        context,
        "width",
        "column",
        len(columns.order),
        lambda: _list_names(columns),
        max(WIDTH - left - right, MIN_MATRIX_WIDTH),
    )
    bottom = PAGE_MARGIN + _compute_name_margin(column_layout.names, row_bars)
    legend_height = HEADER_HEIGHT + COLOUR_BAR_HEIGHT + 0.5 + sum(each.height for each in legends)
    max_k = max(int(side.labels.max()) + 1 for side in (rows, columns) if side.labels is not None)
    notes = [format_unclustered_note(context), format_replacement_note(context), cells.note]
    notes += [row_layout.note, column_layout.note, format_colour_note(max_k)]
    pixel_counts = filter(None, (context.plot_options.width, context.plot_options.height))
    if max(cells.values.shape) > min([MAX_UNAVERAGED_CELLS, *(n / 10 for n in pixel_counts)]):
        notes.append(" Any cells that share a pixel are averaged.")
    canvas = Canvas(
        context,
        *_format_titles(context, cells, "".join(notes)),
        height=max(top + row_layout.length + bottom, legend_height),
        width=left + column_layout.length + right,
        legends=legends,
    )
    width, height = canvas.figure.get_size_inches()
    # One set of axes, in inches, holds all the images: axes are slow to create.
    canvas.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height)).set_axis_off()
    box = _Box(left, bottom, canvas.width - right, canvas.height - top)
    _draw_image(canvas, box, cells.values, scale)
    _draw_borders(canvas, box, rows, is_vertical=True)
    _draw_borders(canvas, box, columns, is_vertical=False)
    _draw_row_side(canvas, box, rows, row_bars, row_layout.names)
    _draw_column_side(canvas, box, columns, column_bars, column_layout.names)
    _draw_colour_bar(canvas, scale)
    canvas.draw_legends(legends, offset=COLOUR_BAR_HEIGHT + 0.45)
    return canvas


def _format_titles(context: ViewContext, cells: Cells, notes: str) -> tuple[str, str]:
    result = context.outcome.result
    title = f"{format_count(result.n, context.unit)} in {format_count(result.k, 'cluster')}"
    if column_labels := getattr(result.model, "column_labels", None):
        title += f", {format_count(len(column_labels), 'column')} in {max(column_labels) + 1:,}"
    method = context.outcome.spec.method
    if not (linkage := getattr(method, "linkage", None)):
        return title, f"{context.unit.capitalize()}s are ordered by cluster.{notes}"
    subtitle = f"{linkage.capitalize()} linkage of {context.metric} distances"
    if (column_metric := getattr(method, "column_metric", None)) not in (None, context.metric):
        subtitle += f" between rows, and {column_metric} between columns"
    return title, f"{subtitle}.{notes}"


def _build_bars(context: ViewContext, cells: Cells) -> tuple[list[Bar], list[Bar]]:
    """Return the bars of the rows and of the columns, each from the outside in."""
    used_names = [column.name for column in context.outcome.result.columns]
    column_names = [used_names[source] for source in cells.columns.sources]
    row_bars, column_bars = build_annotation_bars(context, cells.rows.sources, column_names)
    for side, bars in ((cells.rows, row_bars), (cells.columns, column_bars)):
        if side.labels is not None and (bars is row_bars or side is not cells.rows):
            bars.insert(0, build_cluster_bar(context, side.labels, side.unit))
    return row_bars, column_bars


def _list_names(side: Side) -> list[str]:
    return [side.get_name(index) for index in side.order.tolist()]


def _compute_margin(side: Side, bars: list[Bar]) -> float:
    return TREE_DEPTH * bool(side.tree) + (BAR_DEPTH + BAR_GAP) * len(bars) + 2 * BAR_GAP


def _compute_name_margin(names: list[str], bars: list[Bar]) -> float:
    """The titles of the other side's `bars` are in line with `names`."""
    return 0.85 * compute_label_margin([*names, *(bar.title for bar in bars)])


def _build_transform(canvas: Canvas, box: _Box) -> Transform:
    """Return the transform from fractions of `box` to display units."""
    return BboxTransformTo(Bbox.from_extents(*astuple(box))) + canvas.figure.dpi_scale_trans


def _draw_image(
    canvas: Canvas, box: _Box, values: Floats, scale: ColourScale | None = None
) -> None:
    """Fill `box` with `values` (a, b) in the colours of `scale`, or with colours (a, b, 4)."""
    for axis, inches in enumerate((box.top - box.bottom, box.right - box.left)):
        values = average_adjacent_cells(values, axis, max(int(inches * canvas.figure.dpi), 1))
    if scale:
        values = scale.colour_map((values - scale.low) / (scale.high - scale.low))
    (page,) = canvas.figure.axes
    extent = box.left, box.right, box.bottom, box.top
    page.imshow(
        (255 * values).round().astype(np.uint8), aspect="auto", interpolation="none", extent=extent
    )


def _draw_lines(canvas: Canvas, box: _Box, lines: Floats, colour: str, width: float) -> None:
    """Draw polylines (m, points, 2), given in fractions of `box` from its top left."""
    points = np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
    line = Line2D(
        points[:, 0], 1 - points[:, 1], linewidth=width, color=colour, solid_capstyle="butt"
    )
    line.set_transform(_build_transform(canvas, box))
    canvas.figure.add_artist(line)


def average_adjacent_cells(values: Floats, axis: int, max_count: int) -> Floats:
    """Shorten `axis` to `max_count`, so that every observed value contributes to a pixel."""
    if (count := values.shape[axis]) <= max_count:
        return values
    starts, is_observed = np.arange(max_count) * count // max_count, ~np.isnan(values)
    sums = np.add.reduceat(np.where(is_observed, values, 0), starts, axis)
    counts = np.add.reduceat(is_observed, starts, axis, np.int64)
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)


def _draw_borders(
    canvas: Canvas, box: _Box, side: Side, is_vertical: bool, divides_cells: bool = True
) -> None:
    """Separate the clusters along one side of `box`, and its cells if they are large."""
    count = len(side.order)
    cell_length = (box.top - box.bottom if is_vertical else box.right - box.left) / count

    def draw_edges(edges: Ints, colour: str, width: float) -> None:
        lines = np.stack(np.broadcast_arrays(edges[:, None] / count, [0, 1]), axis=2)
        _draw_lines(canvas, box, lines[..., :: -1 if is_vertical else 1], colour, width)

    has_borders = cell_length >= MIN_BORDERED_CELL
    if has_borders and divides_cells:
        draw_edges(np.arange(1, count), "white", 0.4)
    if side.labels is not None:
        edges = np.flatnonzero(np.diff(side.labels)) + 1
        # A line must not hide either of the clusters that it separates.
        sizes = np.diff(edges, prepend=0, append=count) * cell_length
        edges = edges[np.minimum(sizes[:-1], sizes[1:]) >= MIN_BORDERED_CELL / 2]
        draw_edges(edges, *(("white", 2.2) if has_borders else (TEXT_COLOUR, 0.5)))


def _draw_bar(canvas: Canvas, box: _Box, side: Side, bar: Bar, is_vertical: bool) -> None:
    """Fill `box` with the bar's colours, and write each of its texts that fits."""
    _draw_image(canvas, box, np.expand_dims(bar.colours, int(is_vertical)))
    _draw_borders(canvas, box, side, is_vertical, divides_cells=not bar.runs)
    length = box.top - box.bottom if is_vertical else box.right - box.left
    transform = _build_transform(canvas, box)
    for start, stop, text in bar.runs:
        if (stop - start) * length >= BAR_DEPTH:
            x, y = (0.5, 1 - (start + stop) / 2) if is_vertical else ((start + stop) / 2, 0.5)
            label = canvas.figure.text(x, y, text, size=min(6, 13 / len(text)), color="white")
            label.set(transform=transform, ha="center", va="center_baseline")


def _draw_row_side(
    canvas: Canvas, box: _Box, side: Side, bars: list[Bar], names: list[str]
) -> None:
    x = box.left - BAR_GAP
    for bar in reversed(bars):
        x -= BAR_DEPTH + BAR_GAP
        _draw_bar(canvas, replace(box, left=x, right=x + BAR_DEPTH), side, bar, is_vertical=True)
        canvas.write_name(x + BAR_DEPTH / 2, box.bottom - 0.05, bar.title, True, "bold")
    if side.tree:
        tree_box = replace(box, left=x - TREE_DEPTH, right=x - BAR_GAP)
        _draw_tree(canvas, tree_box, side.tree, is_horizontal=True)
    for index, name in enumerate(names):
        y = box.top - (index + 0.5) * (box.top - box.bottom) / len(names)
        canvas.write_name(box.right + 0.05, y, name)


def _draw_column_side(
    canvas: Canvas, box: _Box, side: Side, bars: list[Bar], names: list[str]
) -> None:
    y = box.top + BAR_GAP
    for bar in reversed(bars):
        y += BAR_DEPTH + BAR_GAP
        _draw_bar(canvas, replace(box, bottom=y - BAR_DEPTH, top=y), side, bar, is_vertical=False)
        canvas.write_name(box.right + 0.05, y - BAR_DEPTH / 2, bar.title, weight="bold")
    if side.tree:
        tree_box = replace(box, bottom=y + BAR_GAP, top=y + TREE_DEPTH)
        _draw_tree(canvas, tree_box, side.tree, is_horizontal=False)
    for index, name in enumerate(names):
        x = box.left + (index + 0.5) * (box.right - box.left) / len(names)
        canvas.write_name(x, box.bottom - 0.05, name, is_vertical=True)


def _draw_tree(canvas: Canvas, box: _Box, tree: Tree, is_horizontal: bool) -> None:
    """Draw every merge that is wider than a grid cell, each node over the middle of its leaves."""
    heights = np.append(np.zeros(tree.n), tree.heights) / (tree.heights.max() or 1)
    merges = np.flatnonzero(tree.sizes[tree.n :] * TREE_GRID[0] >= 4 * tree.n)
    children = tree.children[merges]
    # A branch too narrow to divide is a line down to its leaves.
    feet = np.where(tree.sizes[children] * TREE_GRID[0] >= 4 * tree.n, heights[children], 0)
    tops = np.repeat(heights[tree.n + merges, None], 2, axis=1)
    xs = (tree.leaf_offsets[children] + tree.sizes[children] / 2)[:, [0, 0, 1, 1]] / tree.n
    brackets = np.stack([xs, np.column_stack([feet[:, 0], tops, feet[:, 1]])], axis=2)
    brackets = np.unique((brackets * TREE_GRID).round(), axis=0) / TREE_GRID
    brackets[..., 1] = 1 - brackets[..., 1]
    lines = brackets[..., :: -1 if is_horizontal else 1]
    _draw_lines(canvas, box, lines, TEXT_COLOUR, 0.7 if tree.n <= 200 else 0.4)


def _draw_colour_bar(canvas: Canvas, scale: ColourScale) -> None:
    left, top = canvas.width - LEGEND_WIDTH + 0.15, canvas.height - HEADER_HEIGHT - 0.05
    canvas.write_text(left, top, scale.label, min(8.5, 160 / len(scale.label)), colour=MUTED_COLOUR)
    box = _Box(left, top - 0.2 - COLOUR_BAR_HEIGHT, left + 0.15, top - 0.2)
    _draw_image(canvas, box, np.linspace(scale.high, scale.low, 64)[:, None], scale)
    for value, text in scale.list_ticks():
        y = box.bottom + COLOUR_BAR_HEIGHT * (value - scale.low) / (scale.high - scale.low)
        canvas.write_text(box.right + 0.06, y, text)
