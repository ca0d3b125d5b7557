"""The interface between the search for k centres and the cost function that it minimises."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats, Ints, Labels

CELLS_PER_BLOCK = 2**18  # The size of one parallel task.
MIN_IMPROVEMENT = 0.1  # As a fraction of the mean cost per row.
MAX_TOLERANCE = 1e-4  # On few rows, a looser one would rank the starts wrongly.


@dataclass(frozen=True)
class CentreSolution:
    """The result of a local optimisation. The field names are part of the stored format."""

    centres: Floats  # (k, d)
    cost: float
    iterations: int
    converged: bool


class Assignment(NamedTuple):
    """Each row's nearest and second nearest centre, and its unweighted costs at them; all (n,)."""

    labels: Labels
    second_labels: Labels
    costs: Floats
    second_costs: Floats  # Infinite if k is 1.

    @classmethod
    def allocate(cls, n: int) -> Self:
        """Return uninitialised arrays for `n` rows."""
        return cls(np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n), np.empty(n))

    def slice_rows(self, start: int, stop: int) -> Assignment:
        """Return a view of the rows in range(start, stop)."""
        rows = slice(start, stop)
        return Assignment(
            self.labels[rows], self.second_labels[rows], self.costs[rows], self.second_costs[rows]
        )


@dataclass(frozen=True)
class Objective(ABC):
    """The weighted sum, over the rows of X, of each row's cost at its nearest centre."""

    X: Floats  # (n, d)
    weights: Floats  # (n,)
    max_iter: int
    is_approximate: bool = False  # Whether optimisation stops at the first negligible improvement.

    # After a round on more rows than this, the search keeps a single solution.
    final_selection_rows: ClassVar[int] = 450_000
    requires_uniform_samples: ClassVar[bool] = False  # As when row counts are part of the cost.

    @abstractmethod
    def compute_costs(self, centres: Floats) -> Floats:
        """Return the unweighted cost (k, n) of each row at each of `centres` (k, d)."""

    @abstractmethod
    def find_nearest_centres(self, centres: Floats, run: RunContext) -> Assignment:
        """Assign each row to one of `centres` (k, d). A tie goes to the lower label."""

    @abstractmethod
    def optimise_centres(self, centres: Floats, run: RunContext) -> CentreSolution:
        """Iterate from `centres` (k, d) to a local optimum.

        Raises `DegenerateFit` if X has fewer than k distinct rows.
        """

    def compute_exact_costs(
        self, centres: Floats, assignment: Assignment, run: RunContext
    ) -> Floats:
        """Return each row's cost (n,) at its centre, where `assignment` may hold only a bound."""
        return assignment.costs

    def relies_on_exchanges(self, k: int) -> bool:
        """Whether iterations with k centres are so slow that `exchange_clusters` should replace
        most of those of the starts and of relocation.
        """
        return False

    def exchange_clusters(self, centres: Floats, run: RunContext) -> CentreSolution | None:
        """As `optimise_centres`, with merges and splits of clusters. None if they do not apply."""
        return None

    def take_rows(self, indices: Ints, weights: Floats) -> Self:
        """Return the approximate objective over the rows at `indices`, with new `weights`."""
        return replace(self, X=self.X[indices], weights=weights, is_approximate=True)

    @property
    def tolerance(self) -> float:
        """The relative improvement in cost that is negligible."""
        return min(MIN_IMPROVEMENT / len(self.X), MAX_TOLERANCE)

    def is_negligible(self, improvement: float, cost: float) -> bool:
        """Whether `improvement` is at most `tolerance` times `cost`."""
        return improvement <= self.tolerance * cost

    def propose_splits(
        self, centres: Floats, assignment: Assignment, rng: np.random.Generator, run: RunContext
    ) -> tuple[Floats, Floats]:
        """Return each cluster's estimated gain from a split (k,), and its two centres (2, k, d).

        The second centre is a row of the cluster, drawn in proportion to its weighted cost.
        """
        k, row_costs = len(centres), assignment.costs * self.weights
        keys, max_keys = row_costs / rng.exponential(size=len(self.X)), np.zeros(k)
        np.maximum.at(max_keys, assignment.labels, keys)
        rows, drawn_rows = np.flatnonzero(keys == max_keys[assignment.labels]), np.zeros(k, int)
        drawn_rows[assignment.labels[rows]] = rows
        split_centres = np.array([centres, self.X[drawn_rows]])
        return sum_by_label(assignment.labels, row_costs, k), split_centres

    def relocate_empty_clusters(
        self, centres: Floats, run: RunContext
    ) -> tuple[Floats, Assignment]:
        """Move each centre that has no rows to the row of highest cost.

        Returns the new centres (k, d) and their assignment, in which no cluster is empty.
        """
        while True:
            assignment = self.find_nearest_centres(centres, run)
            counts = np.bincount(assignment.labels, minlength=len(centres))
            if counts.all():
                return centres, assignment
            centres, costs = centres.copy(), assignment.costs
            for cluster in np.flatnonzero(counts == 0):
                farthest_row = costs.argmax()
                if costs[farthest_row] == 0:
                    raise build_too_few_rows_error(len(centres))
                centres[cluster] = self.X[farthest_row]
                costs = np.minimum(costs, self.find_nearest_centres(centres[[cluster]], run).costs)


def sum_by_label(labels: Labels, values: Floats, k: int) -> Floats:
    """Return the sum (k,) of `values` (n,) over each cluster."""
    return np.bincount(labels, values, k).astype(np.float64, copy=False)


def build_too_few_rows_error(k: int) -> DegenerateFit:
    """Return the error for a table with fewer than `k` distinct rows."""
    return DegenerateFit(f"There are fewer than {k} distinct rows to make {k} clusters. Lower k.")


def get_block_size(X: Floats, min_size: int = 256) -> int:
    """Return the number of rows of X in one parallel task."""
    return max(min_size, CELLS_PER_BLOCK // X.shape[1])
