"""Row samples: uniform, and weighted by priority sampling (Duffield, Lund and Thorup, 2007)."""

from typing import NamedTuple

import numpy as np

from partita.arrays import Floats, Ints, Labels

GOLDEN_RATIO = (1 + 5**0.5) / 2


class WeightedSample(NamedTuple):
    """Distinct rows, with weights that make every weighted sum over them unbiased."""

    indices: Ints  # (size,), ascending.
    weights: Floats  # (size,)


class PrioritySampler:
    """Nested samples without replacement: a larger sample contains every smaller one.

    A row's inclusion probability is proportional to its `importance` (n,), capped at 1. The
    default importance is `weights` (n,). Both must be positive. With `strata` (n,), a sample of
    equal importances holds almost exactly the same fraction of each stratum.
    """

    def __init__(
        self,
        weights: Floats,
        rng: np.random.Generator,
        importance: Floats | None = None,
        strata: Labels | None = None,
    ) -> None:
        self._weights = weights
        self._importance = weights if importance is None else importance
        self._total_importance = self._importance.sum()
        self._keys = rng.random(len(weights))  # The reciprocals of the paper's priorities.
        if strata is not None:  # Any run of this sequence is evenly spread over [0, 1).
            sequence = (self._keys[0] + GOLDEN_RATIO * np.arange(len(weights))) % 1
            self._keys[np.lexsort((self._keys, strata))] = sequence
        self._keys /= self._importance

    def draw_sample(self, size: int) -> WeightedSample:
        """Return `size` rows, or all rows with their own weights if there are no more."""
        if size >= len(self._keys):
            return WeightedSample(np.arange(len(self._keys)), self._weights)
        # About t * total_importance keys lie below t, so a cheap filter precedes the selection.
        indices = np.flatnonzero(self._keys < (1.1 * size + 100) / self._total_importance)
        if len(indices) <= size:  # A few rows hold most of the importance.
            indices = np.arange(len(self._keys))
        keys = self._keys[indices]
        threshold = np.partition(keys, size)[size]
        indices = indices[keys < threshold]
        probabilities = np.minimum(threshold * self._importance[indices], 1)
        return WeightedSample(indices, self._weights[indices] / probabilities)


def sample_weighted_rows(weights: Floats, size: int, rng: np.random.Generator) -> WeightedSample:
    """Draw one sample of at most `size` rows, in proportion to `weights` (n,)."""
    return PrioritySampler(weights, rng).draw_sample(size)


def sample_uniform_rows(row_count: int, size: int, rng: np.random.Generator) -> Ints:
    """Return min(`size`, `row_count`) distinct row indices, ascending."""
    if size >= row_count:
        return np.arange(row_count)
    return np.sort(rng.choice(row_count, size, replace=False))
