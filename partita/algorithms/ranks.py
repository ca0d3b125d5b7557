"""The empirical distribution function of a small reference sample, at many values."""

import numpy as np

from partita.algorithms.kernel import kernel
from partita.arrays import Floats

_LANES = 16  # Searches that advance together, so that their memory loads overlap.


def compute_fractions_below(reference: Floats, values: Floats) -> Floats:
    """Return the fraction of the sorted `reference` (m,) that is below each of `values` (n,).

    It equals `reference.searchsorted(values) / m`, whose mispredicted branches take far longer.
    """
    fractions = np.empty(len(values))
    reference, values = (np.require(each, float, ["C", "W"]) for each in (reference, values))
    _search_sorted(reference, values, fractions)
    return fractions


@kernel
def _search_sorted(reference: Floats, values: Floats, fractions: Floats) -> None:
    starts = np.empty(_LANES, np.uint64)
    for first in range(0, len(values), _LANES):
        block = values[first : first + _LANES]
        starts[:], size = 0, len(reference)
        while size > 1:
            half = np.uint64(size // 2)
            for lane in range(len(block)):
                is_below = not reference[starts[lane] + half] >= block[lane]  # True for NaN.
                starts[lane] += half * np.uint64(is_below)
            size -= size // 2
        for lane in range(len(block)):
            count = starts[lane] + np.uint64(not reference[starts[lane]] >= block[lane])
            fractions[first + lane] = count / len(reference)
