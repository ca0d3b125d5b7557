"""The local search of `condorcet`, as a state machine that can stop after any block of rows.

An iteration renumbers the clusters and makes one full transfer pass. Quick passes follow if that
gained, and otherwise merges. The arrays are those of `condorcet_kernels`.
"""

from typing import Any

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.partition.condorcet_kernels import UNASSIGNED, Clusters, run_transfer_pass
from partita.algorithms.spatial.simd import LANES, get_lane, load_lanes, make_zero_lanes
from partita.arrays import Floats, Labels

ROWS_PER_CALL = 2**14  # Between cancellation checks.
TOLERANCE = 1e-4  # The relative gain in the criterion at convergence.
MAX_QUICK_PASSES = 8  # After each full pass.
MERGE_PENALTY = 1 + 1e-12  # On the comparisons, so that a rounding error causes no merge.

PROGRESS_DTYPE = np.dtype(
    [
        ("iterations", np.int64),
        ("quick_pass", np.int64),  # 0 is the full pass.
        ("next_row", np.int64),
        ("cluster_count", np.int64),  # At the last renumbering.
        ("gain", np.float64),  # Of the current pass.
        ("criterion", np.float64),  # After the last full pass, and at the end.
        ("converged", np.bool_),
        ("reached_max_clusters", np.bool_),  # In the last full pass.
    ],
    align=True,
)


@compact_kernel
def advance_search(
    codes: Labels,
    weights: Floats,
    labels: Labels,
    second_labels: Labels,
    clusters: Clusters,
    label_maps: Labels,
    self_matches: float,
    max_iter: int,
    progress: Any,
) -> bool:
    """Visit about `ROWS_PER_CALL` rows, and return whether the search has ended.

    `progress` is of `PROGRESS_DTYPE`, and starts at 0. `label_maps` (2, max_clusters) is a buffer.
    `self_matches` is the weighted number of values that are not missing.
    """
    n, visit_count = len(codes), 0
    while visit_count < ROWS_PER_CALL:
        start, is_quick = progress.next_row, progress.quick_pass > 0
        if not (start or is_quick):
            progress.cluster_count = _recount_clusters(codes, weights, labels, clusters, label_maps)
            if progress.converged or progress.iterations == max_iter:
                progress.criterion = _compute_criterion(clusters, self_matches)
                return True
            progress.iterations += 1
            progress.reached_max_clusters = False
        stop = min(start + ROWS_PER_CALL, n)
        gain, reached_limit = run_transfer_pass(
            codes, weights, labels, second_labels, start, stop, clusters, is_quick
        )
        progress.reached_max_clusters |= reached_limit
        visit_count, gain = visit_count + stop - start, gain + progress.gain
        if stop < n:
            progress.next_row, progress.gain = stop, gain
            continue
        progress.next_row, progress.gain = 0, 0.0
        if not is_quick:
            progress.criterion = _compute_criterion(clusters, self_matches)
        min_gain = TOLERANCE * abs(progress.criterion)
        if is_quick:
            has_gained = gain > min_gain / MAX_QUICK_PASSES
            progress.quick_pass = (progress.quick_pass + 1) % (MAX_QUICK_PASSES + 1) * has_gained
        elif gain > min_gain:
            progress.quick_pass = 1
        else:
            progress.converged = _merge_clusters(labels, clusters, label_maps[0]) <= min_gain
    return False


@compact_kernel
def _recount_clusters(
    codes: Labels, weights: Floats, labels: Labels, clusters: Clusters, label_maps: Labels
) -> int:
    """Renumber `labels` by descending size, and recompute `clusters`. Return their number."""
    _, counts, masses, _, row_counts, _ = clusters
    order, new_labels, k = label_maps[0], label_maps[1], 0
    for cluster in range(len(row_counts)):
        row_counts[cluster] = 0
    for label in labels:
        if label != UNASSIGNED:
            row_counts[label] += 1
    for cluster in range(len(row_counts)):  # An insertion sort, since the order changes little.
        if row_counts[cluster]:
            rank, k = k, k + 1
            while rank and row_counts[order[rank - 1]] < row_counts[cluster]:
                order[rank], rank = order[rank - 1], rank - 1
            order[rank] = cluster
    for rank in range(k):
        new_labels[order[rank]], row_counts[order[rank]] = rank, 0
    for cluster in range(len(masses)):
        masses[cluster] = 0
    for code in range(len(counts)):
        for cluster in range(len(masses)):
            counts[code, cluster] = 0
    for row in range(len(codes)):
        if labels[row] != UNASSIGNED:
            labels[row] = label = new_labels[labels[row]]
            row_counts[label] += 1
            masses[label] += weights[row]
            for column in range(codes.shape[1]):
                counts[codes[row, column], label] += weights[row]
    return k


@compact_kernel
def _score_cluster_pairs(clusters: Clusters, cluster: int, first: int, penalty: float) -> Any:
    """Return the matches minus mismatches of `cluster` with the `LANES` clusters from `first`."""
    missing_codes, counts, masses, _, _, _ = clusters
    scores, first_code = make_zero_lanes(), 0
    for missing_code in missing_codes:
        for code in range(first_code, missing_code):
            if counts[code, cluster]:
                scores = scores + 2 * counts[code, cluster] * load_lanes(counts, (code, first))
        observed = load_lanes(masses, (first,)) - load_lanes(counts, (missing_code, first))
        scores = scores - penalty * (masses[cluster] - counts[missing_code, cluster]) * observed
        first_code = missing_code + 1
    return scores


@compact_kernel
def _compute_criterion(clusters: Clusters, self_matches: float) -> float:
    total = 0.0
    for cluster in range(len(clusters.row_counts)):
        if clusters.row_counts[cluster]:
            lane = cluster % LANES
            total += get_lane(_score_cluster_pairs(clusters, cluster, cluster - lane, 1.0), lane)
    return (total - self_matches) / 2


@compact_kernel
def _merge_clusters(labels: Labels, clusters: Clusters, parents: Labels) -> float:
    """Merge each cluster, smallest first, with its best partner if that gains. Return the gain."""
    _, counts, masses, _, row_counts, _ = clusters
    k, total_gain = 0, 0.0
    for cluster in range(len(row_counts)):
        parents[cluster], k = cluster, cluster + 1 if row_counts[cluster] else k
    for cluster in range(k - 1, -1, -1):
        partner, best_gain = cluster, 0.0
        for first in range(0, k if row_counts[cluster] else 0, LANES):
            gains = _score_cluster_pairs(clusters, cluster, first, MERGE_PENALTY)
            for other in range(first, min(first + LANES, k)):
                if get_lane(gains, other - first) > best_gain and other != cluster:
                    partner, best_gain = other, get_lane(gains, other - first)
        if partner != cluster:
            parents[cluster], total_gain = partner, total_gain + best_gain
            masses[partner], masses[cluster] = masses[partner] + masses[cluster], 0.0
            for code in range(len(counts)):
                counts[code, partner] += counts[code, cluster]
                counts[code, cluster] = 0
    for row in range(len(labels)):
        while parents[labels[row]] != labels[row]:
            labels[row] = parents[labels[row]]
    return total_gain
