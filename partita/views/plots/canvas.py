"""The figure that every plot is drawn on. Margins are fixed: a layout engine triples the time."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from partita.arrays import NOISE
from partita.cluster_names import ClusterNames
from partita.errors import InvalidRequest
from partita.views.context import ViewContext
from partita.views.formatting import format_count, format_number, make_printable
from partita.views.palette import COLOUR_COUNT, GRID_COLOUR, MUTED_COLOUR, TEXT_COLOUR, get_colour
from partita.views.plots.fonts import add_fallback_fonts

WIDTH, HEADER_HEIGHT, PAGE_MARGIN = 8.0, 0.85, 0.2  # Inches.
CHARACTER_WIDTH = 0.075  # An upper bound on the width of one character of a label.
LEGEND_WIDTH, LEGEND_LINE_HEIGHT = 1.45, 0.2
MAX_LEGEND_NAME_LENGTH = 28
NAME_SIZE = 7  # Points.
SUBTITLE_CHARACTER_WIDTH, SUBTITLE_LINE_HEIGHT = 0.064, 0.17
DPI = 150
MAX_PIXEL_COUNT = 50_000_000

mpl.rcParams.update(
    {
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "partita",
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": 8.5,
        "text.color": TEXT_COLOUR,
        "axes.labelcolor": TEXT_COLOUR,
        "axes.edgecolor": "#9aa5b1",
        "axes.linewidth": 0.7,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.titley": 1.0,
        "axes.titlesize": 9,
        "axes.titlelocation": "left",
        "grid.color": GRID_COLOUR,
        "xtick.color": MUTED_COLOUR,
        "ytick.color": MUTED_COLOUR,
        "xtick.major.size": 2.5,
        "ytick.major.size": 2.5,
    }
)
_save_lock = threading.Lock()  # Neither fonts nor warning filters are thread-safe.


@dataclass(frozen=True)
class Legend:
    heading: str
    entries: list[tuple[str | None, str]]  # (colour, text). A remark has no colour.
    symbols: str = "●"  # One for each entry, repeated as required.

    @property
    def height(self) -> float:
        return LEGEND_LINE_HEIGHT * (len(self.entries) + bool(self.heading) + 0.6)

    @property
    def width(self) -> float:
        texts = [self.heading, *(f"   {text}" for _, text in self.entries)]
        return 0.95 * compute_label_margin(texts)


def build_cluster_legend(
    context: ViewContext, *, noise: bool = True, of_columns: bool = False, symbol: str = "●"
) -> Legend:
    """List the job's clusters or, with `of_columns`, those of its `column_labels`."""
    result, names, unit = context.outcome.result, context.outcome.names, context.unit
    sizes = result.sizes
    if of_columns:
        names, unit = ClusterNames(), "column"
        sizes = np.bincount(vars(result.model)["column_labels"]).tolist()

    def build_entry(index: int, size: int) -> tuple[str | None, str]:
        name = make_printable(names.format_name(index), MAX_LEGEND_NAME_LENGTH)
        return get_colour(index), f"{name}  ({size:,})"

    entries = [build_entry(index, size) for index, size in enumerate(sizes[:COLOUR_COUNT])]
    if len(sizes) > COLOUR_COUNT:
        entries.append((None, f"and {len(sizes) - COLOUR_COUNT:,} more"))
    if noise and result.noise:
        entries.append(build_entry(NOISE, result.noise))
    return Legend(f"Cluster ({unit}s)", entries, symbol)


class Canvas:
    """A figure with a title, and a subtitle that wraps. Lengths are in inches.

    `width` and `height` are what the content requires. A larger requested size enlarges the
    attributes of the same names; a smaller one lowers the resolution, so nothing overlaps.
    `self.height` counts one line of the subtitle: further lines extend the figure above it.
    Likewise `self.width` counts LEGEND_WIDTH: wider `legends`, by default that of the clusters,
    extend the figure to its right.
    """

    def __init__(
        self,
        context: ViewContext,
        title: str,
        subtitle: str,
        height: float = 4.8,
        width: float = WIDTH,
        legends: Sequence[Legend] | None = None,
    ) -> None:
        options, self.title, self.subtitle = context.plot_options, title, make_printable(subtitle)
        self._has_requested_size = bool(options.width or options.height)
        legends = [build_cluster_legend(context)] if legends is None else legends
        legend_overflow = max([LEGEND_WIDTH, *(each.width for each in legends)]) - LEGEND_WIDTH
        width += legend_overflow
        dpi = min(DPI, (options.width or np.inf) / width)
        min_height = height + compute_subtitle_overflow(self.subtitle, width)
        dpi = min(dpi, (options.height or np.inf) / min_height)
        width = options.width / dpi if options.width else width
        overflow = compute_subtitle_overflow(self.subtitle, width)
        top = options.height / dpi if options.height else height + overflow
        if width * top * dpi**2 > MAX_PIXEL_COUNT:
            raise InvalidRequest(
                f"The plot would have {width * dpi:,.0f} by {top * dpi:,.0f} pixels, and the "
                f"limit is {MAX_PIXEL_COUNT:,} in all. Lower width or height."
            )
        self.width, self.height = width - legend_overflow, top - overflow
        self.figure = Figure((width + 1e-9, top + 1e-9), dpi=dpi)  # Pixel counts round down.
        self.write_text(PAGE_MARGIN, top - 0.3, title, size=11.5, weight="bold")
        for index, line in enumerate(_wrap_subtitle(self.subtitle, width)):
            y = top - 0.53 - index * SUBTITLE_LINE_HEIGHT
            self.write_text(PAGE_MARGIN, y, line, colour=MUTED_COLOUR)

    def convert_to_fractions(self, x: float, y: float) -> tuple[float, float]:
        """Convert inches to fractions of the figure's width and height."""
        return x / self.figure.get_figwidth(), y / self.figure.get_figheight()

    def write_text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 8.5,
        weight: str = "normal",
        colour: str = TEXT_COLOUR,
    ) -> None:
        """Write at a point given in inches from the bottom left."""
        position = self.convert_to_fractions(x, y)
        self.figure.text(
            *position, make_printable(text), size=size, weight=weight, color=colour, va="center"
        )

    def write_name(
        self, x: float, y: float, text: str, is_vertical: bool = False, weight: str = "normal"
    ) -> None:
        """Write small text that starts at a point, and runs to the right or downwards."""
        self.figure.text(
            *self.convert_to_fractions(x, y),
            text,
            size=NAME_SIZE,
            weight=weight,
            va="center_baseline",
            rotation=270 * is_vertical,
            rotation_mode="anchor",
        )

    def add_axes(
        self,
        left: float = 0.85,
        right: float = PAGE_MARGIN,
        bottom: float = 0.6,
        top: float = HEADER_HEIGHT,
        panel_left: float = 0.0,
    ) -> Axes:
        """Add axes within these margins, in inches. Their y label is beside `panel_left`."""
        width, height = self.width - left - right, self.height - bottom - top
        box = (*self.convert_to_fractions(left, bottom), *self.convert_to_fractions(width, height))
        axes = self.figure.add_axes(box)
        for axis in (axes.xaxis, axes.yaxis):
            locator = MaxNLocator(6 if axis is axes.yaxis or width > 4 else 5, steps=[1, 2, 5, 10])
            axis.set_major_locator(locator)
            axis.set_major_formatter(
                FuncFormatter(
                    lambda value, _, axis=axis: format_tick(value, np.ptp(axis.get_view_interval()))
                )
            )
        axes.xaxis.set_label_coords(0.5, -0.36 / height)
        axes.yaxis.set_label_coords((panel_left + 0.33 - left) / width, 0.5)
        return axes

    def draw_legends(self, legends: Sequence[Legend], offset: float = 0.0) -> None:
        """Stack `legends` down the right-hand side, from `offset` inches below the header."""
        x, top = self.width - LEGEND_WIDTH + 0.15, self.height - HEADER_HEIGHT - 0.05 - offset
        for legend in legends:
            lines = zip(legend.entries, cycle(legend.symbols))
            headings = [((None, legend.heading), "")] * bool(legend.heading)
            for index, ((colour, text), symbol) in enumerate([*headings, *lines]):
                y = top - LEGEND_LINE_HEIGHT * index
                if colour:
                    self.write_text(x, y, symbol, colour=colour)
                    self.write_text(x + 0.17, y, text)
                else:
                    self.write_text(x, y, text, colour=MUTED_COLOUR)
            top -= legend.height

    def draw_cluster_legend(self, context: ViewContext, noise: bool = True) -> None:
        self.draw_legends([build_cluster_legend(context, noise=noise)])

    def save(self, file_format: Literal["svg", "png"]) -> bytes:
        file = io.BytesIO()
        with _save_lock, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            if file_format == "png":
                add_fallback_fonts(self.figure)
                self.figure.savefig(file, format=file_format, pil_kwargs={"compress_level": 3})
            else:
                metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
                metadata |= {"Title": self.title, "Description": self.subtitle}
                self.figure.savefig(file, format=file_format, metadata=metadata)
        if file_format == "svg" and self._has_requested_size:  # matplotlib writes it in points.
            size = b'width="%d" height="%d"' % tuple(self.figure.bbox.size)
            return re.sub(rb'width="[\d.]+pt" height="[\d.]+pt"', size, file.getvalue(), count=1)
        return file.getvalue()


def _wrap_subtitle(subtitle: str, width: float) -> list[str]:
    """Split into lines that fit `width` inches, between sentences where possible."""
    max_length = int((width - 2 * PAGE_MARGIN) / SUBTITLE_CHARACTER_WIDTH)
    lines: list[str] = []
    for sentence in re.split(r"(?<=\.) +", subtitle.strip()):
        if lines and len(lines[-1]) + len(sentence) < max_length:
            lines[-1] += " " + sentence
        else:
            lines += textwrap.wrap(sentence, max_length)
    return lines


def compute_subtitle_overflow(subtitle: str, width: float) -> float:
    """Return the height in inches of the subtitle's lines after the first."""
    return SUBTITLE_LINE_HEIGHT * len(_wrap_subtitle(subtitle, width)[1:])


def format_tick(value: float, span: float) -> str:
    """Format a value on a scale whose ends are `span` apart."""
    if abs(value) < 1e-9 * span:
        return "0"
    if span >= 1e5 and abs(value) < min(1e3 * span, 1e15):
        power = min(int(np.log10(abs(value)) // 3), 4)
        return f"{value / 1000**power:.6g}{' kMBT'[power]}".replace("-", "−")
    digits, symbol, exponent = format_number(value, span / 5).partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return f"{digits}{symbol}{exponent}".replace("-", "−")


def compute_label_margin(labels: list[str]) -> float:
    """Return the width in inches of the longest label. CJK characters are twice as wide."""
    widths = (len(label) + sum(char >= "\u2e80" for char in label) for label in labels)
    return min(0.15 + CHARACTER_WIDTH * max(widths, default=0), 2.8)


def format_replacement_note(context: ViewContext) -> str:
    """For a plot of prepared values: say that some are not those of the input."""
    codes = {warning.code for warning in context.outcome.result.warnings}
    note = " Missing values are drawn as imputed." * ("imputed" in codes)
    return note + " Extreme values are drawn as clipped." * ("extreme_values_clipped" in codes)


def format_colour_note(k: int) -> str:
    return f" Colours repeat after {COLOUR_COUNT} clusters." * (k > COLOUR_COUNT)


def format_sample_note(context: ViewContext, shown: int) -> str:
    n = len(context.labels)
    note = f" A sample of {shown:,} of the {n:,} {context.unit}s." * (shown < n)
    return note + format_unclustered_note(context)


def format_unclustered_note(context: ViewContext) -> str:
    count = sum(each.count for each in context.outcome.result.unclustered)
    return f" Not clustered, and not shown: {format_count(count, 'row')}." * bool(count)
