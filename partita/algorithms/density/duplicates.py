"""Effective weights: how much evidence of density duplicated or weighted rows carry.

In rounded data, duplicates are independent observations, and their counts vary smoothly with the
density. Elsewhere they are repeated records or population weights. Counted in full, those make
every heavy row a mode, and make sampling noise look significant.
"""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.run import RunContext
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.arrays import Floats

MIN_UNIQUE_ROWS = 25  # With fewer, each group of duplicates may be a cluster by itself.
MAX_WEIGHT_RATIO = 3.0  # Between a point and the median of its neighbours.
NEIGHBOUR_COUNT = 5
SAMPLE_SIZE = 500


@dataclass(frozen=True)
class EffectiveWeights:
    """`weights / unit` approximates the number of independent observations at each point."""

    weights: Floats  # (m,): the points' weights, with outlying ones capped.
    unit: int  # The weight of one independent observation.

    def count_observations(self) -> int:
        return max(round(self.weights.sum() / self.unit), 1)

    def distribute_to_rows(self, unique: UniqueRowIndex, row_weights: Floats) -> Floats:
        """Scale `row_weights` (n,) so that the rows of each point sum to its capped weight."""
        return row_weights * (self.weights / unique.weights)[unique.inverse]


def estimate_effective_weights(unique: UniqueRowIndex, run: RunContext) -> EffectiveWeights:
    """Cap the weights that far exceed their neighbours', and estimate the unit of weight.

    An isolated point keeps its weight, so that a distant group of duplicates is still a cluster.
    For continuous data the unit is Σw² / Σw, which gives Kish's (1965) effective sample size.
    """
    weights = unique.weights
    if unique.n < MIN_UNIQUE_ROWS or weights.max() <= 1:
        return EffectiveWeights(weights, 1)
    max_weight = MAX_WEIGHT_RATIO * max(float(np.median(weights)), 1)
    heavy = np.flatnonzero(weights > max_weight)
    sample = np.arange(0, unique.n, unique.n // SAMPLE_SIZE + 1)
    unique.index.set_constraints(0.0, np.arange(unique.n))
    costs, neighbours = unique.index.find_neighbours(np.append(heavy, sample), NEIGHBOUR_COUNT, run)
    heavy_distances, sample_distances = np.split(
        unique.index.convert_to_distances(costs), [len(heavy)]
    )
    is_isolated = heavy_distances[:, 0] > 2 * np.quantile(sample_distances[:, 0], 0.95)
    local_weights = np.maximum(np.median(weights[neighbours[: len(heavy)]], axis=1), 1)
    is_capped = ~is_isolated & (weights[heavy] > MAX_WEIGHT_RATIO * local_weights)
    capped = weights.copy()
    capped[heavy[is_capped]] = local_weights[is_capped]
    if _is_lattice(sample_distances[:, -1]):
        unit = weights.min()
    else:
        winsorised = np.minimum(capped, max_weight)
        unit = winsorised @ winsorised / winsorised.sum()
    return EffectiveWeights(capped, max(round(unit), 1))


def _is_lattice(nearest_distances: Floats) -> bool:
    """Return whether most nearest-neighbour distances tie, as they do in rounded data.

    In continuous data only reciprocal neighbours tie, so at least half of the values differ.
    """
    ordered = np.sort(nearest_distances)
    return bool(np.count_nonzero(np.diff(ordered) > 1e-6 * ordered[1:]) < len(ordered) / 3)
