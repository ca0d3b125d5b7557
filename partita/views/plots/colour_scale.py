"""The mapping from a heatmap's values to colours."""

from dataclasses import dataclass

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap

from partita.arrays import Floats
from partita.views.compared import ComparedScale
from partita.views.context import ViewContext
from partita.views.palette import DIVERGING_COLOURS, GREY, SEQUENTIAL_COLOURS
from partita.views.plots.canvas import format_tick

SATURATED_FRACTION = 0.01  # At each end, before the ends are rounded.
QUANTILE_SAMPLE_SIZE = 100_000
MAX_INTERVALS = 6


@dataclass(frozen=True)
class ColourScale:
    label: str
    colour_map: Colormap
    low: float
    high: float
    step: float  # Between ticks. Both ends are multiples of it.
    is_saturated: tuple[bool, bool]  # Whether any value is below `low`, and above `high`.

    def list_ticks(self) -> list[tuple[float, str]]:
        span = self.high - self.low
        values = np.linspace(self.low, self.high, round(span / self.step) + 1).tolist()
        texts = [format_tick(value, span) for value in values]
        texts[0] = "≤ " * self.is_saturated[0] + texts[0]
        texts[-1] = "≥ " * self.is_saturated[1] + texts[-1]
        return list(zip(values, texts, strict=True))


def fit_colour_scale(context: ViewContext, cells: Floats, scale: ComparedScale) -> ColourScale:
    """Span all values but the extremes, symmetrically if they lie on both sides of 0."""
    is_observed, is_distance = ~np.isnan(cells), context.metric == "precomputed"
    values = cells[is_observed] if is_observed.any() else np.zeros(1)
    low, high = min_value, max_value = float(values.min()), float(values.max())
    if len(values) > QUANTILE_SAMPLE_SIZE:
        values = context.seeded_run.make_rng("colours").choice(values, QUANTILE_SAMPLE_SIZE)
    quantiles = np.quantile(values, [SATURATED_FRACTION, 1 - SATURATED_FRACTION], method="nearest")
    if not is_distance and quantiles[0] < quantiles[1]:
        low, high = quantiles
    if high - low <= 1e-12 * abs(high):
        high = low + abs(low) + 1
    colours = SEQUENTIAL_COLOURS[:: -1 if is_distance else 1]
    if scale.is_centred or min(-low, high) > (high - low) / 10:
        step = _select_step(2 * max(-low, high))
        high = step * round(max(-low, high) / step)
        colours, low = DIVERGING_COLOURS, -high
    else:
        step = _select_step(high - low)
        low, high = step * np.floor(low / step), step * np.ceil(high / step)
    colour_map = LinearSegmentedColormap.from_list("", colours).with_extremes(bad=GREY)
    is_saturated = bool(min_value < low - 1e-9 * step), bool(max_value > high + 1e-9 * step)
    return ColourScale(scale.label, colour_map, float(low), float(high), step, is_saturated)


def _select_step(span: float) -> float:
    """Return the least of 1, 2 or 5 times a power of ten that divides `span` into few intervals."""
    power = float(10 ** np.floor(np.log10(span / MAX_INTERVALS)))
    return next((n * power for n in (1, 2, 5) if n * power * MAX_INTERVALS >= span), 10 * power)
