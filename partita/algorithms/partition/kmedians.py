"""k-medians (Bradley, Mangasarian and Street, 1997): minimise the sum of Manhattan distances."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.columnwise import ABSOLUTE_LOSS, ColumnwiseObjective
from partita.algorithms.partition.objective import get_block_size
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Labels

TIE_TOLERANCE = 1e-12  # Relative, between a cumulative weight and half of the total.


@dataclass(frozen=True)
class KMediansObjective(ColumnwiseObjective):
    """A row's cost is its Manhattan distance to the centre, which column medians minimise."""

    @cached_property
    def loss_codes(self) -> Floats:
        return np.full(self.X.shape[1], ABSOLUTE_LOSS)

    @cached_property
    def _sort_orders(self) -> Labels:
        """The row indices (d, n) that sort each column."""
        orders = np.empty(self.X.shape[::-1], np.int32)
        for order, column in zip(orders, self.X.T, strict=True):
            order[:] = np.argsort(column)
        return orders

    def compute_centres(self, labels: Labels, centres: Floats, run: RunContext) -> Floats:
        X, weights, orders = self.X, self.weights, self._sort_orders
        masses, medians = np.bincount(labels, weights), np.empty_like(centres)

        def compute_block(start: int, stop: int) -> None:
            _compute_medians(X, weights, labels, orders, masses, start, stop, medians)

        run.map_blocks(compute_block, X.shape[1], get_block_size(X.T, min_size=1))
        return medians


@kernel
def _compute_medians(
    X: Floats,
    weights: Floats,
    labels: Labels,
    sort_orders: Labels,
    masses: Floats,
    start: int,
    stop: int,
    medians: Floats,
) -> None:
    """Write each cluster's weighted median to the columns range(start, stop) of `medians` (k, d).

    X is (n, d), `weights` and `labels` (n,), `sort_orders` (d, n) and `masses` (k,). If the
    cumulative weight is exactly half between two values, the median is their midpoint.
    """
    for column in range(start, stop):
        half_masses, cumulative_weights = masses / 2, np.zeros(len(masses))
        for row in sort_orders[column]:
            cluster = labels[row]
            before = cumulative_weights[cluster]
            cumulative_weights[cluster] = after = before + weights[row]
            low = half_masses[cluster] * (1 - TIE_TOLERANCE)
            high = half_masses[cluster] * (1 + TIE_TOLERANCE)
            if (after >= low) & (before <= high):
                value = X[row, column]
                is_first = before < low
                medians[cluster, column] = (
                    value if is_first else (medians[cluster, column] + value) / 2
                )
