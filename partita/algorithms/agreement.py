"""Agreement between two labellings, from their contingency table.

Hubert and Arabie (1985) for the adjusted Rand index; Kuhn (1955) for the optimal matching.
"""

import numpy as np
import scipy  # `scipy.optimize` is slow to import, and loads on first use.
from scipy.special import entr

from partita.arrays import Floats, Ints, Labels


def build_contingency_table(
    a: Ints, b: Ints, shape: tuple[int, int], weights: Floats | None = None
) -> Floats:
    """Count each pair of codes in a (n,) and b (n,), both from 0, in a table of `shape`."""
    counts = np.bincount(a * shape[1] + b, weights, shape[0] * shape[1])
    return counts.reshape(shape).astype(np.float64)


def compute_adjusted_rand_index(table: Floats) -> float:
    def count_pairs(counts: Floats) -> float:
        return float((counts * (counts - 1)).sum() / 2)

    row_pairs, column_pairs = count_pairs(table.sum(axis=1)), count_pairs(table.sum(axis=0))
    expected = row_pairs * column_pairs / max(count_pairs(np.atleast_1d(table.sum())), 1)
    maximum = (row_pairs + column_pairs) / 2
    return 1.0 if maximum == expected else (count_pairs(table) - expected) / (maximum - expected)


def compute_normalised_mutual_information(table: Floats) -> float:
    """Return the mutual information over the arithmetic mean of the marginal entropies."""

    def compute_entropy(counts: Floats) -> float:
        return float(entr(counts / counts.sum()).sum())

    entropy_sum = compute_entropy(table.sum(axis=1)) + compute_entropy(table.sum(axis=0))
    mutual_information = entropy_sum - compute_entropy(table)
    return min(max(2 * mutual_information / entropy_sum, 0.0), 1.0) if entropy_sum > 0 else 1.0


def find_optimal_matching(table: Floats) -> tuple[Ints, Ints]:
    """Return the one-to-one row and column indices with the largest sum, omitting zero cells."""
    rows, columns = scipy.optimize.linear_sum_assignment(table, maximize=True)
    is_nonzero = table[rows, columns] > 0
    return rows[is_nonzero], columns[is_nonzero]


def compute_max_jaccard(labels: Labels, other_labels: Labels, weights: Floats, k: int) -> Floats:
    """Return each cluster's (k,) largest Jaccard index with a cluster of `other_labels` (n,).

    A negative label matches nothing, and an empty cluster gives NaN. Only the pairs that occur
    are counted, so memory does not grow with k squared.
    """
    first, second = np.maximum(labels, -1) + np.int64(1), np.maximum(other_labels, -1) + np.int64(1)
    sizes, other_sizes = np.bincount(first, weights, k + 1), np.bincount(second, weights)
    pairs, pair_indices = np.unique(first * len(other_sizes) + second, return_inverse=True)
    overlaps = np.bincount(pair_indices, weights)
    first, second = np.divmod(pairs, len(other_sizes))
    indices = np.where(second > 0, overlaps / (sizes[first] + other_sizes[second] - overlaps), 0)
    max_indices = np.full(k + 1, np.nan)
    np.fmax.at(max_indices, first, indices)
    return max_indices[1:]
