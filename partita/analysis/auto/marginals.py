"""Statistics of one column, or of one projection of the rows."""

import numpy as np

from partita.arrays import Floats, Ints
from partita.tables.table import Table


def spread_ties(values: Floats, rng: np.random.Generator) -> Floats:
    """Spread tied `values` uniformly over their rounding interval, so that a grid has no gaps.

    An interval is at most twice as wide as the next one, so a real gap stays empty.
    """
    levels, indices = np.unique(values, return_inverse=True)
    if not 1 < len(levels) < 0.9 * len(values):
        return values
    steps = np.diff(levels)
    if len(steps) > 1:
        padded = np.pad(steps, 1)
        steps = np.minimum(steps, 2 * np.maximum(padded[:-2], padded[2:]))
    steps = np.pad(steps, 1, mode="edge") / 2
    return np.asarray(values + rng.uniform(-steps[indices], steps[indices + 1]))


def bin_columns(table: Table, columns: Ints) -> Ints:
    """Return codes (len(columns), n): a category's level or a quantile bin, and -1 if missing."""
    bin_count = int(np.clip(np.sqrt(table.n / 8), 2, 6))
    codes = np.full((len(columns), table.n), -1)
    for column_codes, column in zip(codes, columns, strict=True):
        is_observed = ~np.isnan(table.X[:, column])
        values = table.X[is_observed, column]
        if len(values) and not table.columns[column].levels:
            values = np.quantile(values, np.arange(1, bin_count) / bin_count).searchsorted(values)
        column_codes[is_observed] = np.unique(values, return_inverse=True)[1]
    return codes


def compute_valley_score(values: Floats) -> float:
    """Return the z-score of the clearest valley in the histogram of `values`."""
    low, high = np.quantile(values, [0.01, 0.99])
    if not low < high:
        return 0.0
    histogram = np.histogram(values, 20, (low, high))[0]
    return float(find_valleys(histogram[None], 1, 18)[0][0])


def find_valleys(histograms: Ints, start: int, stop: int) -> tuple[Floats, Floats]:
    """Return the z-score (m,) and log depth (m,) of the clearest valley in `histograms` (m, bins).

    Counts are summed over windows of two bins. The valley's window is in range(start, stop), and
    is compared with the lower of the highest windows on its two sides.
    """
    windows = histograms[:, :-1] + histograms[:, 1:]
    left = np.maximum.accumulate(windows, axis=1)[:, start - 1 : stop - 1]
    right = np.maximum.accumulate(windows[:, ::-1], axis=1)[:, ::-1][:, start + 1 : stop + 1]
    peaks, counts = np.minimum(left, right), windows[:, start:stop]
    scores = (peaks - counts) / np.sqrt(peaks + counts + 1)
    best = np.arange(len(scores)), scores.argmax(axis=1)
    return scores[best], np.log((peaks[best] + 1) / (counts[best] + 1))
