"""The merge tree, coloured by the cut. In a large tree, a wedge stands for a whole branch."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from partita.algorithms.tree import Tree
from partita.arrays import NOISE, Floats, Ints, Labels
from partita.views.context import ViewContext
from partita.views.palette import MUTED_COLOUR, get_colour
from partita.views.plots.canvas import (
    LEGEND_WIDTH,
    WIDTH,
    Canvas,
    build_cluster_legend,
    compute_label_margin,
    format_colour_note,
    format_unclustered_note,
)
from partita.views.plots.names import format_leaf_name, lay_out_names
from partita.views.trees import select_tree

MAX_DRAWN_LEAVES = 200  # Unless all are named.
WEDGE_COUNT = 70
MAX_DRAWN_CUTS = 400
MIXED = -3  # The label of a branch that holds several clusters.
LEFT_MARGIN = 0.85
SUPPORT_LABEL_SIZE = np.array([0.17, 0.1])  # Inches.


def draw_dendrogram(context: ViewContext) -> Canvas:
    labelled = select_tree(context, context.plot_options.axis)
    tree, unit, order = labelled.tree, labelled.unit, labelled.tree.get_leaf_order()
    of_columns = unit == "column" and not context.by_columns
    labels = labelled.labels[order]
    k = int(labels.max()) + 1 if of_columns else context.k
    is_contiguous = bool(labels.min() >= 0 and np.count_nonzero(np.diff(labels)) == k - 1)
    layout = lay_out_names(
        context,
        "width",
        unit,
        tree.n,
        lambda: (format_leaf_name(context, unit, labelled.get_name(leaf)) for leaf in order),
        WIDTH - LEFT_MARGIN - LEGEND_WIDTH,
    )
    is_complete = bool(layout.names) or tree.n <= MAX_DRAWN_LEAVES
    merges = np.arange(tree.n - 1)
    if not is_complete:
        merges = select_merges(tree, min(k - 1, MAX_DRAWN_CUTS) * is_contiguous, WEDGE_COUNT)
    subtitle = "Branches are coloured by cluster."
    if not is_complete:
        subtitle += " A wedge stands for a whole branch, and is wider for a larger one."
        if not is_contiguous or k - 1 > MAX_DRAWN_CUTS:
            subtitle += " It has the colour of most of its leaves."
    if labelled.branch_support is not None:
        subtitle += " Numbers are bootstrap support in percent."
        subtitle += " Those that would overlap are only in the exported tree."
    bottom = 0.35 + (0.85 * compute_label_margin(layout.names) if layout.names else 0.1)
    legends = [build_cluster_legend(context, of_columns=of_columns)]
    canvas = Canvas(
        context,
        f"The tree of {tree.n:,} {unit}s",
        subtitle + layout.note + format_unclustered_note(context) + format_colour_note(k),
        height=4.4 + bottom,
        width=LEFT_MARGIN + layout.length + LEGEND_WIDTH,
        legends=legends,
    )
    axes = canvas.add_axes(LEFT_MARGIN, LEGEND_WIDTH, bottom)
    levels = np.concatenate([np.zeros(tree.n), tree.heights])
    if is_complete and (edges := getattr(context.outcome.result.model, "edges", None)):
        levels[-1] = 0  # An additive tree hangs from its root by the lengths of its branches.
        for edge in reversed(edges):
            levels[edge.child] = levels[edge.parent] + edge.length
        axes.invert_yaxis()
        axes.set_ylabel("Path length from the root")
    else:
        has_skewed_heights = (
            not is_complete and np.quantile(tree.heights[merges], 0.75) < tree.heights.max() / 20
        )
        axes.set_ylabel(
            labelled.height_title + ", on a square-root scale" * bool(has_skewed_heights)
        )
        if has_skewed_heights:
            _set_square_root_scale(axes, tree.heights.max())
        if is_contiguous:
            _mark_cut(axes, tree, k)
    leaf_positions, junctions = _draw_branches(axes, tree, merges, levels, order, labels)
    if labelled.branch_support is not None:  # The last merge is the root, which has no branch.
        _write_support(canvas, axes, junctions[:-1], labelled.branch_support[merges[:-1]])
    for position, name in zip(leaf_positions, layout.names, strict=False):
        x = axes.transData.transform((position, 0))[0] / canvas.figure.dpi
        canvas.write_name(x, bottom - 0.18, name, is_vertical=True)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    canvas.draw_legends(legends)
    return canvas


def select_merges(tree: Tree, cut_count: int, count: int) -> Ints:
    """Return the last `cut_count` merges, and the last `count` that join two large branches."""
    all_merges, count = np.arange(tree.n - 1), min(count, tree.n - 1)
    smaller = tree.sizes[tree.children].min(axis=1)
    large_merges = all_merges[smaller >= min(tree.n / 1000, np.partition(smaller, -count)[-count])]
    return np.union1d(large_merges[-count:], all_merges[len(all_merges) - max(cut_count, 1) :])


def _write_support(canvas: Canvas, axes: Axes, junctions: Floats, support: Floats) -> None:
    """Write `support` (m,) beside `junctions` (m, 2), from the root down, skipping any overlap."""
    written = np.empty((0, 2))
    positions = axes.transData.transform(junctions) / canvas.figure.dpi
    for position, value in zip(positions[::-1], support[::-1], strict=True):
        if not (np.abs(written - position) < SUPPORT_LABEL_SIZE).all(axis=1).any():
            written = np.vstack([written, position])
            canvas.write_text(position[0] + 0.02, position[1] + 0.05, f"{100 * value:.0f}", size=6)


def _set_square_root_scale(axes: Axes, top: float) -> None:
    axes.set_yscale("function", functions=(lambda y: np.sqrt(np.maximum(y, 0)), np.square))
    ticks = [float(f"{top * fraction**2:.1g}") for fraction in (0, 0.15, 0.3, 0.5, 0.7, 0.9)]
    ticks = [tick for tick in ticks if tick <= top]
    axes.set_yticks(ticks, [f"{tick:,g}" for tick in ticks])
    axes.set_ylim(0, 1.03 * top)


def _mark_cut(axes: Axes, tree: Tree, k: int) -> None:
    if 1 < k < tree.n:
        below, above = tree.heights[: tree.n - k].max(), tree.heights[tree.n - k :].min()
        if below < above:
            axes.axhline((below + above) / 2, color=MUTED_COLOUR, lw=0.8, ls=(0, (4, 3)))


def _draw_branches(
    axes: Axes, tree: Tree, merges: Ints, levels: Floats, order: Ints, labels: Labels
) -> tuple[Floats, Floats]:
    """Draw `merges` over the runs of leaves that they delimit.

    Returns each run's x position, and the midpoint (m, 2) of each merge.
    """
    split_indices = tree.leaf_offsets[
        tree.children[:, 1]
    ]  # Where each merge's right-hand branch starts.
    starts = np.sort(np.append(split_indices[merges], 0))
    sizes = np.diff(starts, append=tree.n)
    widths = 0.4 / len(sizes) + 0.6 * sizes / tree.n
    ends = np.cumsum(widths)
    x_positions = ends - widths / 2
    majority_labels = [
        int(np.bincount(run + 1).argmax()) - 1 for run in np.split(labels, starts[1:])
    ]

    collapsed_heights = np.zeros(tree.n)
    collapsed_heights[split_indices] = tree.heights
    collapsed_heights[starts] = 0
    tips = np.where(
        sizes > 1, np.maximum.reduceat(collapsed_heights, starts), levels[order[starts]]
    )

    # Both end runs of a merged interval store its top node and the opposite end.
    tops = list(zip(x_positions, tips, majority_labels, strict=True))
    opposite_end = list(range(len(sizes)))
    lines, colours = [], []
    for merge, right in zip(merges, np.searchsorted(starts, split_indices[merges]), strict=True):
        height = levels[tree.n + merge]
        (xa, _, a), (xb, _, b) = tops[right - 1], tops[right]
        label = a if a == b or b == NOISE else b if a == NOISE else MIXED
        for run in (right - 1, right):
            x, y, branch_label = tops[run]
            if opposite_end[run] == run and sizes[run] > 1:  # Single leaves may join it later.
                y = tips[run] = min(y, height)
            lines.append([(x, y), (x, height), ((xa + xb) / 2, height)])
            colours.append(MUTED_COLOUR if branch_label == MIXED else get_colour(branch_label))
        first, last = opposite_end[right - 1], opposite_end[right]
        opposite_end[first], opposite_end[last] = last, first
        tops[first] = tops[last] = ((xa + xb) / 2, height, label)

    wedges = {
        run: [(ends[run] - widths[run], 0), (x_positions[run], tips[run]), (ends[run], 0)]
        for run in np.flatnonzero(sizes > 1)
    }
    fills = [get_colour(majority_labels[run]) for run in wedges]
    axes.add_collection(PolyCollection(list(wedges.values()), fc=fills, alpha=0.55, lw=0))
    axes.add_collection(LineCollection(lines, colors=colours, lw=1.2 if len(sizes) < 100 else 0.8))
    strip_segments = [
        [(end - width, -0.02), (end, -0.02)] for end, width in zip(ends, widths, strict=True)
    ]
    strip = LineCollection(
        strip_segments, colors=[get_colour(each) for each in majority_labels], lw=6, clip_on=False
    )
    strip.set_transform(axes.get_xaxis_transform())
    axes.add_collection(strip, autolim=False)
    axes.margins(0.01, 0.01)
    axes.autoscale_view()
    axes.set_xlim(-0.01, 1.01)
    return x_positions, np.array([line[-1] for line in lines[::2]])
