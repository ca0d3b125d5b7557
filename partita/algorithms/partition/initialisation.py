"""Initial centres (k, d) for k-means other than k-means++.

Random rows are Forgy's (1965) method, and the first rows MacQueen's (1967). If the table has fewer
than k distinct rows, some centres repeat, and the optimisation raises `DegenerateFit`.
"""

from collections.abc import Callable

import numpy as np

from partita.algorithms.partition.cluster_sums import compute_cluster_sums
from partita.algorithms.partition.coreset import CoresetSampler, get_seeding_sample_size
from partita.algorithms.partition.objective import Objective
from partita.algorithms.run import RunContext
from partita.algorithms.unique_rows import find_first_unique_rows
from partita.arrays import Floats, Ints, Labels

WARD_SAMPLE_SIZE = 5000


def compute_partition_means(
    objective: Objective, labels: Ints | Labels, k: int, run: RunContext
) -> Floats:
    """Return the cluster means (k, d) in order of `labels` (n,), which need not be consecutive."""
    X, weights = objective.X, objective.weights
    _, first_rows, codes = np.unique(labels, return_index=True, return_inverse=True)
    sums = compute_cluster_sums(X, weights, codes.astype(np.int32), X[first_rows], run)
    return np.resize(sums.compute_means(), (k, X.shape[1]))


def _select_random_rows(objective: Objective, k: int, run: RunContext) -> Floats:
    keys = run.make_rng("rows").exponential(size=len(objective.X)) / objective.weights
    count = min(len(keys), get_seeding_sample_size(k))
    candidates = np.argpartition(keys, count - 1)[:count]
    return _select_distinct_rows(objective, candidates[np.argsort(keys[candidates])], k)


def _compute_random_partition_means(objective: Objective, k: int, run: RunContext) -> Floats:
    labels = run.make_rng("partition").permutation(len(objective.X)) % k
    return compute_partition_means(objective, labels, k, run)


def _select_first_rows(objective: Objective, k: int, run: RunContext) -> Floats:
    return _select_distinct_rows(objective, None, k)


def _compute_ward_means(objective: Objective, k: int, run: RunContext) -> Floats:
    # Imported here, so that the other initialisers do not load the hierarchy modules.
    from partita.algorithms.hierarchy.geometric import build_geometric_linkage
    from partita.algorithms.tree import Tree

    size = max(WARD_SAMPLE_SIZE, get_seeding_sample_size(k))
    coreset = CoresetSampler(objective, k, run).draw_coreset(size)
    tree = Tree(build_geometric_linkage(coreset.X, coreset.weights, "ward", run))
    return compute_partition_means(coreset, tree.cut(k), k, run)


def _select_distinct_rows(objective: Objective, order: Ints | None, k: int) -> Floats:
    """Return the first k distinct rows (k, d) in `order`, which is by default that of the table."""
    return objective.X[np.resize(find_first_unique_rows(objective.X, max_count=k, order=order), k)]


INITIALISERS: dict[str, Callable[[Objective, int, RunContext], Floats]] = {
    "random": _select_random_rows,
    "random_partition": _compute_random_partition_means,
    "first": _select_first_rows,
    "ward": _compute_ward_means,
}
