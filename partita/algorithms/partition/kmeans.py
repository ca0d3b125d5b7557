"""k-means (MacQueen, 1967): minimise the weighted sum of squared distances to k centres.

Spherical k-means (Dhillon and Modha, 2001) is the same with rows and centres of unit length.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from partita.algorithms.partition.bisection import bisect_clusters
from partita.algorithms.partition.columnwise import SQUARED_LOSS, compute_tile_costs, transpose_rows
from partita.algorithms.partition.lloyd import run_lloyd
from partita.algorithms.partition.lloyd_kernels import LloydOptions
from partita.algorithms.partition.minibatch import run_minibatch
from partita.algorithms.partition.nearest import assign_rows, estimate_median, fill_exact_costs
from partita.algorithms.partition.objective import (
    Assignment,
    CentreSolution,
    Objective,
    get_block_size,
)
from partita.algorithms.partition.packing import PackedRows, fill_squared_distances, pack_rows
from partita.algorithms.partition.search import search_centres
from partita.algorithms.partition.transfers import run_transfers
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Labels

type KMeansAlgorithm = Literal["auto", "hartigan_wong", "lloyd", "macqueen", "minibatch"]

MAX_RANDOM_SPLIT_COLUMNS = 10  # Up to this, random splits, which vary, beat those of 2-means.
MIN_PACKED_COLUMNS = 32  # With fewer, exact costs are about as fast as those of packed rows.
MIN_EXCHANGE_K = 32  # With fewer clusters, relocation alone is as fast.
MIN_EXCHANGE_SIZE = 4000  # n * k. Likewise.
MIN_LARGE_MODEL_SIZE = 4096  # k * d. From this, exchanges replace most of the search.
MIN_EARLY_STOP_ROWS = 100_000  # From this, a negligible improvement is at most 1e-6 of the cost.
MIN_MOMENTUM_RATIO = 5  # n / (k * d). Above this, momentum speeds up convergence.
MIN_MOMENTUM_ROWS = 500  # On fewer, Hartigan's transfers from the first step find better optima.


@dataclass(frozen=True)
class KMeansResult:
    """Each row's label is its nearest centre, and no cluster is empty."""

    centres: Floats  # (k, d)
    labels: Labels  # (n,)
    within_ss: float


def fit_kmeans(
    X: Floats, weights: Floats, k: int, run: RunContext, n_starts: int = 10, max_iter: int = 1000
) -> KMeansResult:
    """Cluster X (n, d) with `weights` (n,). Raises `DegenerateFit` below k distinct rows."""
    X, weights = np.ascontiguousarray(X, float), np.ascontiguousarray(weights, float)
    objective = KMeansObjective(X, weights, max_iter)
    best = search_centres(objective, k, n_starts, run.branch("kmeans", k), relocate=n_starts > 1)
    centres, assignment = objective.relocate_empty_clusters(best.centres, run)
    return KMeansResult(centres, assignment.labels, best.cost)


@dataclass(frozen=True)
class KMeansObjective(Objective):
    """A row's cost is its squared Euclidean distance to the centre.

    X may be in single precision. Centres and sums are always in double precision.
    """

    algorithm: KMeansAlgorithm = "auto"
    is_spherical: bool = False  # X has unit rows, and so do the centres. For `auto` and `lloyd`.

    @cached_property
    def origin(self) -> Floats:
        """A point (d,) near the rows. Subtracting it prevents cancellation in expanded squares."""
        return estimate_median(self.X).astype(float)

    @cached_property
    def _centred_rows(self) -> Floats:
        return self.X - self.origin

    @cached_property
    def _columns(self) -> Floats:
        return transpose_rows(self.X)

    @cached_property
    def _loss_codes(self) -> Floats:
        return np.full(self.X.shape[1], SQUARED_LOSS)

    @cached_property
    def _packed_rows(self) -> PackedRows:
        return pack_rows(self.X, self.origin)

    @cached_property
    def labels_by_centres(self) -> dict[bytes, Labels]:
        """Each row's nearest centre (n,) after the last optimisation, by the centres' bytes."""
        return {}

    def compute_costs(self, centres: Floats) -> Floats:
        centres = np.asarray(centres, float)
        if self.X.shape[1] < MIN_PACKED_COLUMNS:
            return compute_tile_costs(self._columns, centres, self._loss_codes)
        costs = np.empty((len(centres), len(self.X)))
        fill_squared_distances(self.X, self._packed_rows, centres, costs)
        return costs

    def find_nearest_centres(self, centres: Floats, run: RunContext) -> Assignment:
        return assign_rows(self.X, np.asarray(centres, float), self.origin, run)

    def compute_exact_costs(
        self, centres: Floats, assignment: Assignment, run: RunContext
    ) -> Floats:
        centres, labels, costs = (
            np.asarray(centres, float),
            assignment.labels,
            np.empty(len(self.X)),
        )

        def fill_block(start: int, stop: int) -> None:
            fill_exact_costs(self.X[start:stop], centres, labels[start:stop], costs[start:stop])

        run.map_blocks(fill_block, len(self.X), get_block_size(self.X))
        return costs

    def propose_splits(
        self, centres: Floats, assignment: Assignment, rng: np.random.Generator, run: RunContext
    ) -> tuple[Floats, Floats]:
        if self.X.shape[1] <= MAX_RANDOM_SPLIT_COLUMNS and not self._has_exchanges(len(centres)):
            return super().propose_splits(centres, assignment, rng, run)
        bisections = bisect_clusters(self, assignment.labels, centres, rng, run)
        return bisections.compute_gains(self.is_spherical), bisections.means

    def relies_on_exchanges(self, k: int) -> bool:
        return k * self.X.shape[1] >= MIN_LARGE_MODEL_SIZE and self._has_exchanges(k)

    def _has_exchanges(self, k: int) -> bool:
        return k >= MIN_EXCHANGE_K and len(self.X) * k > MIN_EXCHANGE_SIZE

    def exchange_clusters(self, centres: Floats, run: RunContext) -> CentreSolution | None:
        if not self._has_exchanges(len(centres)):
            return None
        options = self._get_auto_options(len(centres))._replace(use_exchanges=True)
        return self._run_lloyd_variant(centres, options, run)

    def _run_lloyd_variant(
        self, centres: Floats, options: LloydOptions, run: RunContext
    ) -> CentreSolution:
        self.labels_by_centres.clear()
        solution, labels = run_lloyd(self, self.origin, centres, options, run)
        if labels is not None:
            self.labels_by_centres[solution.centres.tobytes()] = labels
        return solution

    def _get_auto_options(self, k: int) -> LloydOptions:
        n, d = self.X.shape
        return LloydOptions(
            use_momentum=n > max(MIN_MOMENTUM_ROWS, MIN_MOMENTUM_RATIO * k * d),
            # In d dimensions, about 1 / sqrt(d) of a centre's drift is towards a given row.
            bound_multiplier=max(1.5, d**0.5 / 2),
            use_hartigan=not self.is_spherical,
            is_spherical=self.is_spherical,
            stops_early=n >= MIN_EARLY_STOP_ROWS,
        )

    def optimise_centres(self, centres: Floats, run: RunContext) -> CentreSolution:
        centres, k = np.asarray(centres, float), len(centres)
        if self.is_spherical:
            norms = np.linalg.norm(centres, axis=1, keepdims=True)
            centres = np.where(norms > 0, centres, self.X[0]) / np.where(norms > 0, norms, 1)
        match self.algorithm:
            case "lloyd":
                options = LloydOptions(is_spherical=self.is_spherical)
                return self._run_lloyd_variant(centres, options, run)
            case "minibatch":
                return run_minibatch(self, centres, run)
            case "auto":
                return self._run_lloyd_variant(centres, self._get_auto_options(k), run)
        _, assignment = self.relocate_empty_clusters(centres, run)
        solution = run_transfers(
            self._centred_rows, self.weights, assignment, k, self.max_iter, run,
            use_hartigan=self.algorithm != "macqueen",
        )  # fmt: skip
        return replace(solution, centres=solution.centres + self.origin)
