"""Stop the EM runs that are unlikely to become the best of their variant.

EM converges linearly or slower, so the gain that remains is a multiple of the last one. A run
continues while an optimistic multiple would make it the best. Compared with fixed rounds, this
spends its steps on runs whose objective is still rising, even if it is low.
"""

from dataclasses import dataclass

import numpy as np

from partita.arrays import Floats, Ints, Mask

HORIZON = 16.0  # The optimistic multiple.
RANKING_HORIZON = 2.0  # The expected multiple, by which the runs are ranked.
SURVIVAL_FRACTION = 0.7  # Multiplies the limit on a variant's runs, after each extrapolated step.


@dataclass
class Pruner:
    """The pruning rule of one call of `run_em`, which modifies it."""

    targets: Floats  # (variants,): the objective to beat. Finished runs raise it.
    max_count: float  # The limit on each variant's runs.
    min_count: int  # The limit falls to this.
    min_improvement: float  # A smaller improvement ends a run as converged.
    # (variants,), subtracted from the objectives. If given, all runs compete as variant 0.
    penalties: Floats | None = None

    def select_pruned_runs(
        self, variants: Ints, objectives: Floats, gains: Floats, is_finished: Mask
    ) -> Mask:
        """Return which of m runs should stop, given the gains (m,) of their last steps."""
        if self.penalties is not None:
            variants, objectives = 0 * variants, objectives - self.penalties[variants]
        np.maximum.at(self.targets, variants[is_finished], objectives[is_finished])
        targets = self.targets.copy()
        np.maximum.at(targets, variants, objectives)
        gains = np.fmax(gains, 0.0)
        is_pruned = objectives + HORIZON * gains < targets[variants]
        self.max_count *= SURVIVAL_FRACTION
        count = max(int(self.max_count), self.min_count)
        if len(variants) > count:
            keys = np.where(is_pruned | is_finished, np.inf, -objectives - RANKING_HORIZON * gains)
            order = np.lexsort((keys, variants))
            sorted_variants = variants[order]
            is_pruned[order[count:]] |= sorted_variants[count:] == sorted_variants[:-count]
        return is_pruned
