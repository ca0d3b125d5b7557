"""A tree as nested contours on the classical scaling map of its distances (Shepard, 1974)."""

import numpy as np
from matplotlib.collections import PolyCollection
from scipy.spatial import ConvexHull

from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints
from partita.errors import NotApplicable
from partita.views.context import ViewContext
from partita.views.palette import MUTED_COLOUR, get_colour
from partita.views.plots.canvas import LEGEND_WIDTH, Canvas, format_colour_note, format_sample_note
from partita.views.plots.dendrogram import select_merges
from partita.views.plots.points import PointStyle, draw_points, label_points
from partita.views.plots.projection import project_by_mds
from partita.views.trees import select_tree

MAX_COMPLETE_LEAVES = 40
TOP_MERGE_COUNT = 8  # In a larger tree, beyond those of the cut.
MAX_CUT_MERGES = 30
CONTOUR_SPACING, MAX_PADDING = 0.014, 0.1  # Fractions of the map's longer side.


def draw_contours(context: ViewContext) -> Canvas:
    labelled = select_tree(context)
    if labelled.unit != context.unit:
        raise NotApplicable(
            f"Contours require a tree of the rows, and this job's leaves are {labelled.unit}s. "
            "Request the dendrogram."
        )
    tree, projection = labelled.tree, project_by_mds(context)
    items, points = projection.items, projection.points
    cut_count = min(context.k - 1, MAX_CUT_MERGES)
    if tree.n <= MAX_COMPLETE_LEAVES:
        merges, note = np.arange(tree.n - 1), "A contour encloses each branch."
    else:
        merges = select_merges(tree, cut_count, cut_count + TOP_MERGE_COUNT)
        note = f"Contours enclose the branches of {len(merges)} top merges of {tree.n - 1:,}."
    style = PointStyle.from_options(context, items)
    canvas = Canvas(
        context,
        f"The tree of {tree.n:,} {context.unit}s as nested contours",
        f"{projection.note} {note} They may cross, as the map is approximate."
        + format_sample_note(context, len(items))
        + style.note
        + format_colour_note(context.k),
        height=max(6.2, style.min_height),
        legends=style.legends,
    )
    axes = canvas.add_axes(left=0.9, right=LEGEND_WIDTH)
    outlines, edge_colours, fills = [], [], []
    nodes, depths = _list_nested_nodes(tree, merges)
    spacing = min(CONTOUR_SPACING, MAX_PADDING / depths.max(initial=1))
    spacing *= np.ptp(points, axis=0).max() or 1
    for node, depth in zip(nodes[::-1], depths[::-1], strict=True):
        offsets = tree.leaf_offsets[items] - tree.leaf_offsets[node]
        if (is_member := (offsets >= 0) & (offsets < tree.sizes[node])).any():
            labels = context.labels[items[is_member]]
            clusters = np.unique(labels[labels >= 0])
            colour = get_colour(clusters[0]) if len(clusters) == 1 else MUTED_COLOUR
            outlines.append(compute_outline(points[is_member], spacing * (depth + 0.5)))
            edge_colours.append(colour)
            fills.append((colour, 0.06 * (len(clusters) == 1)))
    axes.add_collection(PolyCollection(outlines, fc=fills, ec=edge_colours, lw=0.8))
    draw_points(axes, points, context.labels[items], style)
    label_points(axes, context, points, items, style)
    axes.set(xlabel=projection.names[0], ylabel=projection.names[1])
    axes.set_aspect("equal", adjustable="datalim")
    canvas.draw_legends(style.legends)
    return canvas


def _list_nested_nodes(tree: Tree, merges: Ints) -> tuple[Ints, Ints]:
    """Return the internal children of `merges`, ascending, and the depth of nesting in each."""
    nodes = np.unique(tree.children[merges])
    nodes = nodes[nodes >= tree.n]
    starts, depths = tree.leaf_offsets[nodes], np.ones(len(nodes), np.int64)
    for index, node in enumerate(nodes):
        is_inside = (starts >= starts[index]) & (starts < starts[index] + tree.sizes[node])
        depths[index] += depths[:index][is_inside[:index]].max(initial=0)
    return nodes, depths


def compute_outline(points: Floats, padding: float) -> Floats:
    """Return the convex hull of circles of radius `padding` around `points` (m, 2)."""
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    expanded = (points[:, None] / padding + circle).reshape(-1, 2)
    return np.asarray(padding * expanded[ConvexHull(expanded).vertices])
