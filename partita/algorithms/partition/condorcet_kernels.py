"""The kernels of `condorcet`. A row's score for a cluster is its matches minus its mismatches.

Clusters are scored in SIMD groups of `LANES`, so k is padded to a multiple of it. The rows are
`codes` (m, d), as in `EncodedRows`, with `weights` and `labels` (m,).
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.spatial.simd import (
    LANES,
    find_first_set_bit,
    get_lane,
    load_lanes,
    make_zero_lanes,
)
from partita.arrays import Floats, Ints, Labels

UNASSIGNED = -1
MIN_SECOND_SCORE_RATIO = 0.7  # Of a cluster that quick passes try, to the row's own cluster.


class Clusters(NamedTuple):
    """The sufficient statistics of a partition."""

    missing_codes: Ints  # (d,), as in `EncodedRows`.
    counts: Floats  # (codes, k): the total weight of each code in each cluster.
    masses: Floats  # (k,): the total weight of each cluster.
    max_masses: Floats  # (k / LANES,): an upper bound on those in each SIMD group.
    row_counts: Ints  # (max_clusters,)
    has_missing_values: bool  # Whether `counts` may be positive at `missing_codes`.


@compact_kernel
def assign_rows(codes: Labels, clusters: Clusters, labels: Labels, scores: Floats) -> None:
    """Write each row's best cluster to `labels`, and its score to `scores` (m,)."""
    for row in range(len(codes)):
        labels[row], scores[row] = _find_best_cluster(codes, row, clusters, UNASSIGNED, -np.inf)


@compact_kernel
def run_transfer_pass(
    codes: Labels,
    weights: Floats,
    labels: Labels,
    second_labels: Labels,
    start: int,
    stop: int,
    clusters: Clusters,
    is_quick: bool,
) -> tuple[float, bool]:
    """Move each row in range(start, stop) to its best cluster, or a new one if that scores more.

    A full pass records each row's second best cluster in `second_labels` (m,), and a quick pass
    tries only that cluster. Returns the gain in the criterion, which is infinite if a row was
    unassigned, and whether a row needed a new cluster when none was free.
    """
    missing_codes, counts, masses, max_masses, row_counts, _ = clusters
    max_clusters, gain, reached_limit = len(row_counts), 0.0, False
    for cluster in range(len(masses)):
        group_max = max_masses[cluster // LANES] if cluster % LANES else 0.0
        max_masses[cluster // LANES] = max(group_max, masses[cluster])
    for row in range(start, stop):
        source, target, weight = labels[row], second_labels[row], weights[row]
        if is_quick and (target == UNASSIGNED or not row_counts[target]):
            continue
        own_score = -np.inf
        if source != UNASSIGNED and row_counts[source] == 1:
            own_score = -1e-300  # A singleton joins a cluster at score 0, which may enable moves.
        elif source != UNASSIGNED:  # The extra weight cancels the row's matches with itself.
            mass = masses[source] + weight
            own_score = _compute_score(codes, row, missing_codes, counts, mass, source)
        if is_quick:
            score = _compute_score(codes, row, missing_codes, counts, masses[target], target)
        else:
            min_score = min(own_score, MIN_SECOND_SCORE_RATIO * own_score)
            target, score = _find_best_cluster(codes, row, clusters, source, min_score)
            second_labels[row] = target
            if max(score, own_score) < 0 and (source == UNASSIGNED or row_counts[source] > 1):
                empty_cluster = 0
                while empty_cluster < max_clusters and row_counts[empty_cluster]:
                    empty_cluster += 1
                if empty_cluster < max_clusters:
                    target, score = empty_cluster, 0.0
                else:
                    reached_limit = True
        if score <= own_score:
            continue
        gain += weight * (score - own_score)
        second_labels[row] = source
        if source != UNASSIGNED:
            row_counts[source] -= 1
            has_rows = row_counts[source] > 0  # An empty cluster must keep no rounding error.
            masses[source] = (masses[source] - weight) * has_rows
            for code in codes[row]:
                counts[code, source] = (counts[code, source] - weight) * has_rows
        labels[row] = target
        row_counts[target] += 1
        masses[target] += weight
        max_masses[target // LANES] = max(max_masses[target // LANES], masses[target])
        for code in codes[row]:
            counts[code, target] += weight
    return gain, reached_limit


@compact_kernel
def _compute_score(
    codes: Labels, row: int, missing_codes: Ints, counts: Floats, mass: float, cluster: int
) -> float:
    """Return the score of `row` for `cluster`, whose total weight is `mass`."""
    score = 0.0
    for column in range(len(missing_codes)):
        code, missing_code = np.uint64(codes[row, column]), np.uint64(missing_codes[column])
        if code != missing_code:
            score += 2 * counts[code, cluster] + counts[missing_code, cluster] - mass
    return score


@compact_kernel
def _find_best_cluster(
    codes: Labels, row: int, clusters: Clusters, excluded: int, min_score: float
) -> tuple[int, float]:
    """Return the best cluster but `excluded`, and its score; UNASSIGNED if none beats `min_score`.

    A score is at most the mass times the observed column count, which prunes most small clusters.
    """
    missing_codes, counts, masses, max_masses, _, has_missing_values = clusters
    best_cluster, best_score, observed_count = UNASSIGNED, min_score, 0.0
    for column in range(len(missing_codes)):
        observed_count += codes[row, column] != missing_codes[column]
    for group in range(len(max_masses)):
        if not max_masses[group] or observed_count * max_masses[group] <= best_score:
            continue
        first, matches, missing = group * LANES, make_zero_lanes(), make_zero_lanes()
        for column in range(len(missing_codes)):
            matches = matches + load_lanes(counts, (np.int64(np.uint32(codes[row, column])), first))
        for column in range(len(missing_codes) if has_missing_values else 0):
            # A missing value has been added to the matches, so it is subtracted here.
            sign = -2.0 if codes[row, column] == missing_codes[column] else 1.0
            missing = missing + sign * load_lanes(counts, (missing_codes[column], first))
        group_masses = load_lanes(masses, (first,))
        scores = 2.0 * matches + missing - observed_count * group_masses
        candidate_bits = make_zero_lanes() < group_masses
        if group == excluded // LANES:
            candidate_bits &= ~(1 << excluded - first)
        while candidate_bits := candidate_bits & (best_score < scores):
            lane = find_first_set_bit(candidate_bits)
            best_cluster, best_score = first + lane, get_lane(scores, lane)
    return best_cluster, best_score
