"""The preparations of the numeric columns that `auto` considers. Each is called a view."""

from dataclasses import dataclass

import numpy as np

from partita.arrays import Floats
from partita.schemas.columns import Prepare, Scale, Transform

MAX_SPATIAL_COLUMNS = 3  # So few columns may be coordinates.
COMMON_UNIT_RATIOS = (1.1, 5.0)  # Of the sds. Below the first, standardising changes little.
SAFE_SD_RANGE = (1e-120, 1e120)  # For unscaled values.
MIN_TAIL_RATIO = 2.0  # A column is skewed if its upper tail is this many times its lower one.
MIN_SKEW_ROWS = 20


@dataclass(frozen=True)
class View:
    prepare: Prepare
    is_measured: bool  # Whether candidates are measured in it, as well as proposed.


def list_views(prepare: Prepare, numbers: Floats, sds: Floats, has_categories: bool) -> list[View]:
    """Return the views, the main one first. They vary only what `prepare` leaves at `auto`.

    `numbers` (n, d) are standardised, and `sds` (d,) are their original standard deviations.
    """

    def make_view(is_measured: bool, scale: Scale, transform: Transform = "none") -> View:
        options = {"scale": scale, "transform": transform}
        update = {
            name: value for name, value in options.items() if getattr(prepare, name) == "auto"
        }
        return View(prepare.model_copy(update=update), is_measured)

    if not len(sds):
        return [make_view(True, "none")]
    scale: Scale = "robust" if has_outliers(numbers) else "standard"
    has_common_unit = scale == "standard" and not has_categories and _are_comparable(sds)
    is_skewed = _are_skewed(numbers)
    transformed = [make_view(True, scale, "yeo_johnson")] * is_skewed
    if len(sds) <= MAX_SPATIAL_COLUMNS:  # A shape is clearest as it was drawn.
        unscaled = [make_view(True, "none")] * has_common_unit
        views = [*unscaled, make_view(not has_common_unit, scale), *transformed]
    else:
        unscaled = [make_view(False, "none")] * has_common_unit
        views = [*transformed, make_view(not is_skewed, scale), *unscaled]
    prepares = [view.prepare for view in views]
    return [view for index, view in enumerate(views) if view.prepare not in prepares[:index]]


def has_outliers(numbers: Floats) -> bool:
    """Whether the central 96% of a standardised column spans less than half of its sd."""
    if not numbers.size:
        return False
    low, high = np.nanquantile(numbers, [0.02, 0.98], axis=0)
    return bool(((low < high) & (high - low < 0.5)).any())


def _are_skewed(numbers: Floats) -> bool:
    """Whether more than a tenth of the columns have a long upper tail."""
    lower, median, upper = np.nanquantile(numbers, [0.05, 0.5, 0.95], axis=0)
    skewed_count = (upper - median > MIN_TAIL_RATIO * (median - lower)).sum()
    return bool(len(numbers) >= MIN_SKEW_ROWS and skewed_count > len(median) // 10)


def _are_comparable(sds: Floats) -> bool:
    if not SAFE_SD_RANGE[0] < sds.min() <= sds.max() < SAFE_SD_RANGE[1]:
        return False
    low, high = np.quantile(sds, [0.1, 0.9], method="nearest")
    return bool(COMMON_UNIT_RATIOS[0] < high / low < COMMON_UNIT_RATIOS[1])
