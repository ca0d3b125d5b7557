"""Decide whether the names along one side of a plot are drawn, and how long that side is."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from partita.schemas.plots import MAX_PIXELS
from partita.views.context import ViewContext
from partita.views.formatting import make_printable
from partita.views.plots.canvas import DPI

NAME_PITCH = 0.11  # Inches from one name to the next.
MAX_NAME_LENGTH = 32
MAX_DEFAULT_NAMES = 200  # A plot of unspecified size grows to hold this many.
MIN_LEGIBLE_DPI = 100
MARGIN_LENGTH = 3  # The typical inches of titles, trees and legends along a side.


@dataclass(frozen=True)
class NameLayout:
    names: list[str]  # Empty if they are omitted.
    length: float  # Inches.
    note: str = ""


def lay_out_names(
    context: ViewContext,
    dimension: Literal["width", "height"],
    unit: str,
    count: int,
    list_names: Callable[[], Iterable[str]],
    default_length: float,
) -> NameLayout:
    """Lengthen a side of `default_length` inches to fit `count` names, or say how to get them."""
    required_length, pixels = count * NAME_PITCH, getattr(context.plot_options, dimension)
    has_names = unit != "row" or context.outcome.spec.columns.id or context.metric == "precomputed"
    if pixels:
        fits = (required_length + MARGIN_LENGTH) * MIN_LEGIBLE_DPI <= pixels
    else:
        fits = has_names and count <= MAX_DEFAULT_NAMES
    if fits or required_length <= default_length:
        names = [make_printable(name, MAX_NAME_LENGTH) for name in list_names()]
        return NameLayout(names, max(required_length, default_length))
    pixels = 100 * math.ceil((required_length + MARGIN_LENGTH) * DPI / 100)
    remedy = f": {dimension}={pixels} shows them" if pixels <= MAX_PIXELS else ""
    note = f" The {count:,} {unit} {'names' if has_names else 'numbers'} are omitted{remedy}."
    return NameLayout([], default_length, note)


def format_leaf_name(context: ViewContext, unit: str, name: str) -> str:
    """Return `name` or, for a column, its label in the file."""
    if unit != "column":
        return name
    return context.display_labels.format_column(name, MAX_NAME_LENGTH)
