"""The markers, names and cluster labels of a plot that shows the items as points."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from matplotlib.axes import Axes

from partita.arrays import NOISE, Floats, Ints, Labels
from partita.views.context import ViewContext
from partita.views.formatting import make_printable
from partita.views.palette import COLOUR_COUNT, MUTED_COLOUR, TEXT_COLOUR, get_colour
from partita.views.plots.canvas import HEADER_HEIGHT, Legend, build_cluster_legend
from partita.views.plots.names import format_leaf_name
from partita.views.plots.variables import read_item_variable

MAX_NAMED_POINTS = 30  # At the default width. The limit grows with the width's square.
MAX_NUMBERED_CLUSTERS = 30
MAX_VECTOR_POINTS = 1500
# matplotlib's markers, and the characters that resemble them. The last is for a missing value.
MARKERS, MARKER_SYMBOLS = "o^sDvP*<>X", "●▲■◆▼✚★◀▶✖"


@dataclass(frozen=True)
class PointStyle:
    markers: Ints  # (m,): indices into MARKERS.
    legends: list[Legend]
    has_names: bool
    note: str

    @classmethod
    def from_options(cls, context: ViewContext, items: Ints) -> Self:
        pixels = context.plot_options.width or 0
        has_names = len(items) <= MAX_NAMED_POINTS * min(max(pixels / 1200, 1) ** 2, 20)
        is_nameable = context.by_columns or context.ids is not None
        note = f" {context.unit.capitalize()} names are omitted." * (is_nameable and not has_names)
        markers, legends = np.zeros(len(items), np.int64), [build_cluster_legend(context)]
        if (name := context.plot_options.marker_column) is not None:
            variable = read_item_variable(
                context, "marker_column", name, items, len(MARKERS) - 1, np.inf
            )
            markers = np.nan_to_num(variable.values, nan=-1).astype(np.int64)
            levels = variable.levels or []
            texts = levels + ["missing"] * bool((markers < 0).any())
            symbols = MARKER_SYMBOLS[: len(levels)] + MARKER_SYMBOLS[-1]
            legends.append(Legend(variable.title, [(TEXT_COLOUR, t) for t in texts], symbols))
        return cls(markers, legends, has_names, note)

    @property
    def min_height(self) -> float:
        """The height in inches of a canvas that holds the legends."""
        return HEADER_HEIGHT + sum(legend.height for legend in self.legends)

    def take(self, indices: Ints) -> Self:
        return replace(self, markers=self.markers[indices])


def draw_points(axes: Axes, points: Floats, labels: Labels, style: PointStyle) -> None:
    min_size = 4 if style.markers.any() else 2.4
    size = float(np.clip(60 / np.sqrt(max(len(points), 1)), min_size, 6))
    colour_indices = np.where(labels < 0, NOISE, labels % COLOUR_COUNT)
    for colour_index in np.unique(colour_indices):
        has_colour = colour_indices == colour_index
        for marker in np.unique(style.markers[has_colour]):
            axes.plot(
                *points[has_colour & (style.markers == marker)].T,
                MARKERS[marker],
                color=get_colour(colour_index),
                ms=size * (0.8 if colour_index < 0 else 1),
                mew=0,
                alpha=0.8 if len(points) < 1000 else 0.6,
                rasterized=len(points) > MAX_VECTOR_POINTS,
            )


def label_points(
    axes: Axes, context: ViewContext, points: Floats, items: Ints, style: PointStyle
) -> None:
    """Write each point's name or, if there are too many, each cluster's label."""
    if style.has_names:
        for item, (x, y) in zip(items, points, strict=True):
            name = format_leaf_name(context, context.unit, context.get_item_name(item))
            axes.annotate(
                make_printable(name, 24),
                (x, y),
                (0, 5),
                textcoords="offset points",
                ha="center",
                size=7,
                color=MUTED_COLOUR,
            )
    elif 1 < context.k <= MAX_NUMBERED_CLUSTERS and len(points):
        _draw_cluster_labels(axes, context, points, context.labels[items])


def _draw_cluster_labels(axes: Axes, context: ViewContext, points: Floats, labels: Labels) -> None:
    """Draw each label on the member nearest the median, which may lie outside the cluster."""
    spans = np.ptp(points, axis=0)
    for index in np.unique(labels[labels >= 0]):
        members = points[labels == index]
        if len(members) >= 3:  # The badge would hide fewer.
            offsets = (members - np.median(members, axis=0)) / np.where(spans > 0, spans, 1)
            x, y = members[(offsets**2).sum(axis=1).argmin()]
            badge = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": get_colour(index)}
            text = str(context.outcome.names.get_label(index))
            axes.text(x, y, text, ha="center", va="center", size=8, color=TEXT_COLOUR, bbox=badge)
