"""Similarity aggregation by Condorcet's criterion (Marcotorchino and Michaud, 1982).

The criterion is the sum, over the pairs of rows in the same cluster, of matching columns minus
differing columns. It follows from each cluster's level counts, so no pair is ever enumerated.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from partita.algorithms.multistart import run_multistart, select_best
from partita.algorithms.partition.condorcet_kernels import UNASSIGNED, Clusters, assign_rows
from partita.algorithms.partition.condorcet_search import (
    PROGRESS_DTYPE,
    ROWS_PER_CALL,
    advance_search,
)
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_weighted_rows
from partita.algorithms.spatial.simd import LANES
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import UNCLUSTERED, Floats, Ints, Labels

SAMPLE_SIZE = 2000  # Unique rows on which the starts are compared.
PERTURBATION_COUNT = 5  # Per start.
MIN_PARALLEL_CELLS = 2000  # On a smaller sample, threads cost more than they save.


@dataclass(frozen=True)
class EncodedRows:
    """Categorical rows as indices into the concatenated levels of all columns.

    Each column's levels are followed by a code for a missing value, which neither matches nor
    differs from any value.
    """

    codes: Labels  # (n, d)
    missing_codes: Ints  # (d,)

    @classmethod
    def from_levels(cls, X: Floats, level_counts: Ints) -> Self:
        """Encode level indices X (n, d), with NaN where missing. `level_counts` is (d,)."""
        missing_codes = np.cumsum(level_counts + 1) - 1
        codes = np.where(np.isnan(X), level_counts, X).astype(np.int32)
        codes += (missing_codes - level_counts).astype(np.int32)
        return cls(codes, missing_codes)

    def take_rows(self, indices: Ints) -> Self:
        """Return the rows at `indices`."""
        return replace(self, codes=self.codes[indices])


@dataclass(frozen=True)
class CondorcetSolution:
    """A local maximum of the criterion."""

    counts: Floats  # (codes, k): the total weight of each code in each cluster.
    labels: Labels  # (n,)
    criterion: float
    iterations: int
    converged: bool
    reached_max_clusters: bool  # Whether `max_clusters` denied a row a cluster of its own.

    @property
    def cost(self) -> float:
        """The quantity that the multi-start driver minimises."""
        return -self.criterion


def fit_condorcet(
    X: Floats,
    level_counts: Ints,
    weights: Floats,
    n_starts: int,
    max_iter: int,
    max_clusters: int,
    run: RunContext,
) -> CondorcetSolution:
    """Run an iterated local search from each start on a sample, and extend the best to all rows."""
    unique = find_unique_rows(X, weights)  # An optimal partition keeps duplicate rows together.
    rows = EncodedRows.from_levels(X[unique.rows], level_counts)
    # The rows keep their own weights: the sample's unbiased weights gave no higher criterion.
    sample = sample_weighted_rows(unique.weights, SAMPLE_SIZE, run.make_rng("sample")).indices

    sample_rows, sample_weights = rows.take_rows(sample), unique.weights[sample]

    def optimise_start(start: int) -> CondorcetSolution:
        rng = run.make_rng("start", start)
        search = _LocalSearch(sample_rows, sample_weights, max_clusters, rng, run)
        best = search.optimise_labels(np.full(len(sample), UNASSIGNED, np.int32), max_iter)
        for _ in range(PERTURBATION_COUNT):
            solution = search.optimise_labels(_perturb_labels(best.labels, rng), max_iter)
            best = solution if solution.criterion > best.criterion else best
        return best

    labels = np.full(len(unique.rows), UNASSIGNED, np.int32)
    if sample_rows.codes.size >= MIN_PARALLEL_CELLS:
        labels[sample] = run_multistart(run, n_starts, optimise_start, CondorcetSolution).labels
    else:
        labels[sample] = select_best(map(optimise_start, range(n_starts)), 1)[0].labels
    search = _LocalSearch(rows, unique.weights, max_clusters, run.make_rng("all"), run)
    solution = search.optimise_labels(labels, max_iter)
    return replace(solution, labels=solution.labels[unique.inverse])


def find_best_clusters(rows: EncodedRows, counts: Floats, run: RunContext) -> tuple[Labels, Floats]:
    """Return each new row's cluster of highest score (m,), and that score per unit mass (m,)."""
    counts = np.ascontiguousarray(np.pad(counts, ((0, 0), (0, -counts.shape[1] % LANES))))
    codes, missing_codes = rows.codes, rows.missing_codes
    masses = counts[: missing_codes[0] + 1].sum(axis=0)
    max_masses, has_missing_values = (
        masses.reshape(-1, LANES).max(axis=1),
        counts[missing_codes].any(),
    )
    clusters = Clusters(
        missing_codes, counts, masses, max_masses, np.empty(0, np.int64), bool(has_missing_values)
    )
    labels, scores = np.empty(len(codes), np.int32), np.empty(len(codes))

    def assign_block(start: int, stop: int) -> None:
        block = slice(start, stop)
        assign_rows(codes[block], clusters, labels[block], scores[block])

    run.map_blocks(assign_block, len(codes), ROWS_PER_CALL)
    scores /= masses[labels]
    labels[(codes == missing_codes).all(axis=1)] = UNCLUSTERED
    return labels, scores


def _perturb_labels(labels: Labels, rng: np.random.Generator) -> Labels:
    """Unassign every row in the clusters of two random rows."""
    first, second = (labels[int(uniform * len(labels))] for uniform in rng.random(2).tolist())
    return np.where((labels == first) | (labels == second), np.int32(UNASSIGNED), labels)


class _LocalSearch:
    """Transfers single rows, and merges clusters when no transfer improves the criterion."""

    def __init__(
        self,
        rows: EncodedRows,
        weights: Floats,
        max_clusters: int,
        rng: np.random.Generator,
        run: RunContext,
    ) -> None:
        self.rows, self.weights, self.rng, self.run = rows, weights, rng, run
        max_clusters, is_observed = (
            min(max_clusters, len(weights)),
            rows.codes != rows.missing_codes,
        )
        self.self_matches = float(weights @ is_observed.sum(axis=1))
        k = max_clusters + -max_clusters % LANES
        self.clusters = Clusters(
            rows.missing_codes,
            np.empty((rows.missing_codes[-1] + 1, k)),
            np.empty(k),
            np.empty(k // LANES),
            np.empty(max_clusters, np.int64),
            has_missing_values=not is_observed.all(),
        )
        self.label_maps = np.empty((2, max_clusters), np.int32)

    def optimise_labels(self, labels: Labels, max_iter: int) -> CondorcetSolution:
        """Optimise `labels` (n,), visiting the rows in random order with the unassigned first."""
        order = (self.rng.random(len(labels)) + (labels != UNASSIGNED)).argsort()
        codes, weights = self.rows.codes.take(order, axis=0), self.weights[order]
        ordered_labels, labels = labels[order], np.empty_like(labels)
        second_labels, progress = np.empty_like(labels), np.zeros(1, PROGRESS_DTYPE)[0]
        is_finished = False
        while not is_finished:
            self.run.raise_if_cancelled()
            is_finished = advance_search(
                codes, weights, ordered_labels, second_labels, self.clusters, self.label_maps,
                self.self_matches, max_iter, progress,
            )  # fmt: skip
        labels[order] = ordered_labels
        iterations, _, _, k, _, criterion, converged, reached_limit = progress.item()
        counts = self.clusters.counts[:, :k].copy()
        return CondorcetSolution(counts, labels, criterion, iterations, converged, reached_limit)
