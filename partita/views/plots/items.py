"""The item-probability plot of a latent class model."""

from dataclasses import dataclass
from itertools import pairwise

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex
from matplotlib.ticker import FormatStrFormatter

from partita.arrays import Floats
from partita.errors import NotApplicable
from partita.tables.levels import score_presence
from partita.views.context import ViewContext
from partita.views.formatting import format_percent, make_printable
from partita.views.palette import COLOUR_COUNT, TEXT_COLOUR, get_colour
from partita.views.plots.canvas import (
    HEADER_HEIGHT,
    LEGEND_WIDTH,
    WIDTH,
    Canvas,
    Legend,
    compute_label_margin,
)

TITLE = "Item probabilities by class"
MAX_POINTS, MAX_ITEMS = 100, 60
MAX_SHARED_LEVELS = 11
MAX_PANELS_PER_ROW = 4
POINT_WIDTH, BAR_HEIGHT = 0.2, 0.24  # Inches.
MARKERS = "os^Dv*"


@dataclass(frozen=True)
class Item:
    name: str
    levels: list[str]
    level_texts: list[str]
    probabilities: Floats  # (levels, classes drawn)


def draw_items(context: ViewContext) -> Canvas:
    """Draw stacked bars if the items share one scale of over two levels, and otherwise lines."""
    model, labels = context.outcome.result.model, context.display_labels
    if not (probabilities := getattr(model, "probabilities", None)):
        raise NotApplicable(
            f"This {model.name} job has no item probabilities. They come from lca, or from mixed "
            "with a categorical column. Request the profile plot."
        )
    if context.is_batch:
        raise NotApplicable(
            "A batch prediction estimates no item probabilities. Request the profile plot."
        )
    items = [
        Item(
            name,
            list(by_level),
            [labels.format_level(name, level, 24) for level in by_level],
            np.array(list(by_level.values()))[:, :COLOUR_COUNT],
        )
        for name, by_level in probabilities.items()
    ]
    scale = items[0].level_texts
    if 2 < len(scale) <= MAX_SHARED_LEVELS and all(each.level_texts == scale for each in items):
        return _draw_bars(context, items)
    return _draw_lines(context, items)


def _format_omissions(context: ViewContext, shown_count: int, count: int, noun: str) -> str:
    omissions = [(shown_count, count, noun), (COLOUR_COUNT, context.k, "classes")]
    return "".join(f" The first {a} of {b:,} {c} are drawn." for a, b, c in omissions if a < b)


def _format_class(context: ViewContext, index: int) -> str:
    weight = vars(context.outcome.result.model)["weights"][index]
    return (
        f"{make_printable(context.outcome.names.format_name(index), 18)} ({format_percent(weight)})"
    )


def _draw_bars(context: ViewContext, all_items: list[Item]) -> Canvas:
    items, class_count = all_items[:MAX_ITEMS], min(context.k, COLOUR_COUNT)
    names = [context.display_labels.format_column(item.name, 32) for item in items]
    scale = items[0].level_texts
    colours = list(map(to_hex, mpl.colormaps["cividis"](np.linspace(0.05, 0.95, len(scale)))))
    legend = Legend("Answer", list(zip(colours, scale, strict=True)), "■")
    row_count = -(-class_count // MAX_PANELS_PER_ROW)
    column_count = -(-class_count // row_count)
    left = compute_label_margin(names) + 0.1
    row_height = max(BAR_HEIGHT * len(items) + 0.7, legend.height / row_count)
    canvas = Canvas(
        context,
        TITLE,
        "The probability of each answer, under each class's number and proportion."
        + _format_omissions(context, len(items), len(all_items), "items"),
        height=HEADER_HEIGHT + row_count * row_height,
        width=max(WIDTH, left + 1.3 * column_count + LEGEND_WIDTH),
        legends=[legend],
    )
    width = (canvas.width - left - LEGEND_WIDTH) / column_count
    height = (canvas.height - HEADER_HEIGHT) / row_count
    for index in range(class_count):
        row, column = divmod(index, column_count)
        axes = canvas.add_axes(
            left=left + column * width,
            right=canvas.width - left - (column + 1) * width + 0.2,
            top=HEADER_HEIGHT + row * height + 0.2,
            bottom=(row_count - 1 - row) * height + 0.45,
        )
        bars = [
            [(start, y - 0.4), (end, y - 0.4), (end, y + 0.4), (start, y + 0.4)]
            for y, item in enumerate(items)
            for start, end in pairwise([0, *item.probabilities[:, index].cumsum()])
        ]
        axes.add_collection(PolyCollection(bars, facecolors=colours, ec="white", lw=0.4))
        axes.set(xlim=(0, 1), ylim=(len(items) - 0.5, -0.5))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        tick_names = [] if column else names
        axes.set_yticks(range(len(tick_names)), tick_names, color=TEXT_COLOUR)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.set_title(_format_class(context, index), color=get_colour(index))
    canvas.draw_legends([legend])
    return canvas


def _list_level_indices(item: Item) -> list[int]:
    """A binary item is one point: its level that means yes or, failing that, its second."""
    if len(item.levels) != 2:
        return list(range(len(item.levels)))
    return [int(score_presence(item.level_texts[1]) >= score_presence(item.level_texts[0]))]


def _draw_lines(context: ViewContext, items: list[Item]) -> Canvas:
    all_points = [(item, level) for item in items for level in _list_level_indices(item)]
    points, labels = all_points[:MAX_POINTS], context.display_labels
    answers = {item.level_texts[level] for item, level in points}
    names = [
        labels.format_column(item.name, 30) + f": {item.level_texts[level]}" * (len(answers) > 1)
        for item, level in points
    ]
    inference = context.outcome.result.inference
    intervals = {
        (each.column, each.level, each.cluster): (each.lower, each.upper)
        for each in (inference.parameters if inference else ())
        if each.kind == "probability"
    }
    subtitle = "The probability of " + (
        f"“{min(answers)}”." if len(answers) == 1 else "each answer."
    )
    if inference:
        subtitle += f" Bars are {inference.confidence_level * 100:g}% confidence intervals."
    class_count = min(context.k, COLOUR_COUNT)
    entries = [(get_colour(index), _format_class(context, index)) for index in range(class_count)]
    legend = Legend("Class (proportion)", list(entries), "●■▲◆▼★")
    is_slanted = compute_label_margin(names) * len(names) > WIDTH - LEGEND_WIDTH - 0.85
    slant = 0.72 * compute_label_margin(names) if is_slanted else 0.2  # A name's extent.
    left, bottom = max(0.85, slant - 0.1), 0.25 + slant
    canvas = Canvas(
        context,
        TITLE,
        subtitle + _format_omissions(context, len(points), len(all_points), "answers"),
        height=HEADER_HEIGHT + 3.2 + bottom,
        width=max(WIDTH, left + POINT_WIDTH * len(points) + LEGEND_WIDTH),
        legends=[legend],
    )
    axes = canvas.add_axes(left=left, right=LEGEND_WIDTH, bottom=bottom)
    # A line joins the levels of one item, or consecutive binary items.
    breaks = [
        index
        for index, ((previous, _), (item, _)) in enumerate(pairwise(points), 1)
        if item is not previous and (len(item.levels), len(previous.levels)) != (2, 2)
    ]
    for index in range(class_count):
        x = np.arange(len(points)) + (index - (class_count - 1) / 2) * min(0.05, 0.4 / class_count)
        y = np.array([item.probabilities[level, index] for item, level in points])
        colour, marker = get_colour(index), MARKERS[index % len(MARKERS)]
        axes.plot(
            np.insert(x, breaks, np.nan),
            np.insert(y, breaks, np.nan),
            ms=4.5,
            lw=1.3,
            color=colour,
            marker=marker,
        )
        keys = ((item.name, item.levels[level], index) for item, level in points)
        limits = np.array([intervals.get(key, (None, None)) for key in keys], float)
        axes.vlines(x, limits[:, 0], limits[:, 1], colour, lw=0.8)
    axes.set(xlim=(-0.5, len(points) - 0.5), ylim=(-0.03, 1.03), ylabel="Probability")
    axes.yaxis.set_major_formatter(FormatStrFormatter("%.1f"))
    rotation = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    axes.set_xticks(range(len(points)), names, minor=False, color=TEXT_COLOUR, **rotation)
    axes.grid(axis="y")
    canvas.draw_legends([legend])
    return canvas
