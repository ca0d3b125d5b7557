"""Coresets by sensitivity sampling (Feldman and Langberg, 2011): weighted samples of a table.

Rows that are far from the approximate centres, or in a small cluster, are more likely to be
sampled and get less weight. The cost on a sample is therefore unbiased, and a small, distant group
is represented even if a uniform sample would omit it.
"""

import numpy as np

from partita.algorithms.partition.objective import Assignment, Objective
from partita.algorithms.partition.seeding import select_kmeans_plusplus_seeds
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import PrioritySampler
from partita.arrays import Floats

# Every row is compared with the pilot's centres, so their k * d is limited.
MIN_PILOT_K, MAX_PILOT_SIZE = 16, 4096
STRATA_PER_CLUSTER = 4


def get_seeding_sample_size(k: int) -> int:
    """Return the number of rows from which k-means++ selects `k` seeds."""
    return max(1000, 20 * k)


class CoresetSampler[ObjectiveType: Objective]:
    """Nested coresets of one objective, for k centres."""

    def __init__(self, objective: ObjectiveType, k: int, run: RunContext) -> None:
        self._objective = objective
        if not self._is_worth_sampling(get_seeding_sample_size(k)):
            return
        weights, rng = objective.weights, run.make_rng("sample")
        if objective.requires_uniform_samples:
            strata = _assign_to_pilot(objective, STRATA_PER_CLUSTER * k, run).labels
            self._sampler = PrioritySampler(weights, rng, np.ones(len(weights)), strata)
        else:
            pilot = _assign_to_pilot(objective, k, run)
            self._sampler = PrioritySampler(weights, rng, _estimate_sensitivities(weights, pilot))

    def _is_worth_sampling(self, size: int) -> bool:
        return 2 * size < len(self._objective.X)

    def draw_coreset(self, size: int) -> ObjectiveType:
        """Return the objective on `size` rows, or unchanged if it has at most twice as many.

        `size` must be at least `get_seeding_sample_size(k)`.
        """
        if not self._is_worth_sampling(size):
            return self._objective
        return self._objective.take_rows(*self._sampler.draw_sample(size))

    def list_sizes(self, first_size: int, growth_factor: int) -> list[int]:
        """Return geometrically growing sizes for `draw_coreset`. The last is that of all rows."""
        sizes = [first_size]
        while self._is_worth_sampling(sizes[-1]):
            sizes.append(sizes[-1] * growth_factor)
        return [*sizes[:-1], len(self._objective.X)]


def _assign_to_pilot(objective: Objective, k: int, run: RunContext) -> Assignment:
    """Assign every row to one of up to `k` seeds, from k-means++ on a small sample."""
    weights, k = objective.weights, min(k, max(MIN_PILOT_K, MAX_PILOT_SIZE // objective.X.shape[1]))
    pilot_rows = run.make_rng("pilot").integers(len(weights), size=get_seeding_sample_size(k))
    pilot = objective.take_rows(pilot_rows, weights[pilot_rows])
    seeds = select_kmeans_plusplus_seeds(pilot, k, 1, run.branch("pilot"))[0]
    return objective.find_nearest_centres(seeds, run)


def _estimate_sensitivities(weights: Floats, pilot: Assignment) -> Floats:
    """Return each row's unnormalised sampling probability (n,), overwriting `pilot.costs`.

    It mixes three distributions: by cost, equal over the clusters, and by weight.
    """
    labels, _, sensitivities, _ = pilot
    sensitivities /= float(sensitivities @ weights) or 1.0
    masses = np.bincount(labels, weights)
    per_cluster = np.zeros(len(masses))
    np.divide(1, masses * np.count_nonzero(masses), out=per_cluster, where=masses > 0)
    sensitivities += (0.5 * per_cluster + 1.5 / masses.sum())[labels]
    sensitivities *= weights
    return sensitivities
