"""The options and resource estimates shared by the methods that search for k centres."""

import operator
from typing import ClassVar

from partita.schemas.method import (
    ClusterCounts,
    ClusterRange,
    Criterion,
    Iterations,
    MethodSpec,
    Model,
    Starts,
)
from partita.schemas.shape import Shape

_MAX_PARALLEL_START_ROWS = 450_000  # As in algorithms/partition/search.py, which loads numba.


class IteratedModel(Model):
    """A model fitted by iterative optimisation."""

    iterations: int
    """Iterations of the final optimisation on all rows, which may start near its optimum."""
    converged: bool
    """False if the optimisation stopped at `max_iter`."""


class PartitionSpec(MethodSpec):
    """A multi-start search for each k."""

    k: ClusterCounts = ClusterRange(min=2, max=8)
    """The number of clusters, or several to choose among."""
    criterion: Criterion = "silhouette"
    """The criterion that selects among several k."""
    n_starts: Starts = 10
    """Random starts for each k; the best is kept."""
    max_iter: Iterations = 1000
    """The maximum number of iterations from one start."""

    takes_weights: ClassVar[bool] = True

    def get_start_count(self) -> int:
        """Return `n_starts`, or its default."""
        return self.n_starts

    def count_concurrent_starts(self, n: int) -> int:
        """Return the number of local optimisations on n rows that two threads run at once."""
        return 2 if n <= _MAX_PARALLEL_START_ROWS else 1

    def estimate_search_memory(
        self, shape: Shape, bytes_per_row: float, bytes_per_cell: float = 0
    ) -> float:
        """Return the search's peak bytes on two threads, given those of one local optimisation."""
        n, d, k = shape.n, shape.d, min(self.get_cluster_counts()[-1], shape.n)
        sizes = _get_round_sizes(n, k)
        coreset_rows = sum(size for size in sizes if size < n) + sizes[0]
        concurrent_starts = self.count_concurrent_starts(n)
        concurrent_fits = min(concurrent_starts, len(self.get_cluster_counts()))
        coreset_bytes = 16 * n + coreset_rows * (8 + bytes_per_cell) * d + 600 * sizes[0]
        centre_bytes = 8 * k * d * (30 + self.get_start_count()) + 6000 * (k + d)
        row_bytes = concurrent_starts * bytes_per_row + bytes_per_cell * d
        return 3e5 + concurrent_fits * (coreset_bytes + centre_bytes) + n * row_bytes

    def estimate_search_seconds(
        self, shape: Shape, seconds_per_cell: float, seconds_per_product: float
    ) -> float:
        """Return the search's time, given one iteration's per cell, and per cell and centre."""
        n, d, seconds = shape.n, shape.d, 0.0
        start_count = self.get_start_count()
        iterations = (300 + 20 * start_count, 30 * start_count, 15 * start_count)  # By round.
        for k in self.get_cluster_counts():
            row_visits = sum(map(operator.mul, _get_round_sizes(n, k), iterations, strict=False))
            row_visits += 40 * n
            seconds += row_visits * (d + 10) * (seconds_per_cell + seconds_per_product * k)
        return seconds


def _get_round_sizes(n: int, k: int) -> list[int]:
    """Return the row count of each round of successive halving. The last is `n`."""
    sizes = [max(2000, 40 * k)]
    while 2 * sizes[-1] < n:
        sizes.append(4 * sizes[-1])
    return [*sizes[:-1], n]
