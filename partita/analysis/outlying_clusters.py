"""Select k so that a few outlying rows do not decide it.

Separating one distant row from all the others gives a nearly perfect silhouette, whatever
structure the other rows have. Such rows are excluded from every candidate's score.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from partita.algorithms.agreement import build_contingency_table, compute_adjusted_rand_index
from partita.algorithms.sweep import Candidate
from partita.analysis.choice import SelectionCriterion
from partita.analysis.measures import PartitionScorer
from partita.arrays import NOISE, Floats, Labels, Mask

# A cluster is outlying if its weight is at most this fraction of the largest cluster's.
MAX_WEIGHT_FRACTION = 0.02
MAX_SINGLE_ROW_WEIGHT_FRACTION = 0.25
MIN_EQUIVALENT_ARI = 0.95


@dataclass(frozen=True)
class InlierSelection:
    """The best candidate when the rows in `is_outlier` are excluded."""

    is_outlier: Mask  # (n,)
    candidates: list[Candidate]  # In their original order, scored on the inliers.
    winner_index: int
    inlier_cluster_count: int
    has_outlying_group: bool  # Whether some outlying cluster has more than one row.


def select_on_inliers(
    criterion: SelectionCriterion,
    candidates: list[Candidate],
    winner: Candidate,
    scorer: PartitionScorer,
    get_labels: Callable[[Candidate], Labels],
) -> InlierSelection | None:
    """Exclude the winner's outlying clusters and select again, until the winner has none.

    Returns None if `winner` has no outlying cluster, or no candidate has a score without them.
    """
    selection, is_outlier, has_outlying_group = None, np.zeros(scorer.table.n, bool), False
    labels = get_labels(winner)
    while (is_new_outlier := _find_outlying_rows(labels, scorer.table.weights)).any():
        is_outlier = is_outlier | is_new_outlier
        has_outlying_group |= bool(np.bincount(labels[is_new_outlier]).max() > 1)
        rescored = [
            candidate
            if candidate.reason
            else _rescore_candidate(candidate, get_labels(candidate), is_outlier, scorer)
            for candidate in candidates
        ]
        if not criterion.filter_scored(rescored):
            break
        winner = criterion.select_best(rescored)
        index = next(index for index, candidate in enumerate(rescored) if candidate is winner)
        labels = np.where(is_outlier, np.int32(NOISE), get_labels(candidates[index]))
        cluster_count = len(np.unique(labels[labels >= 0]))
        # Of the candidates that divide the inliers alike, prefer one that gives an outlying group
        # its own cluster, or else one that has no single-row cluster.
        absorbed_counts = {
            other_index: _count_absorbed_outliers(other_labels, is_outlier)
            for other_index, candidate in enumerate(candidates)
            if not candidate.reason
            and _is_equivalent(labels, other_labels := get_labels(candidate), cluster_count)
        }
        select = min if has_outlying_group else max
        index = select([index, *absorbed_counts], key=lambda other: absorbed_counts.get(other, 0))
        for other_index in absorbed_counts.keys() - {index}:  # They are not runners-up.
            rescored[other_index] = replace(rescored[other_index], scores={})
        selection = InlierSelection(is_outlier, rescored, index, cluster_count, has_outlying_group)
    return selection


def _rescore_candidate(
    candidate: Candidate, labels: Labels, is_outlier: Mask, scorer: PartitionScorer
) -> Candidate:
    inlier_labels = np.where(is_outlier, np.int32(NOISE), labels)
    return replace(candidate, scores=scorer.compute_scores(inlier_labels, int(labels.max()) + 1))


def _is_equivalent(inlier_labels: Labels, labels: Labels, cluster_count: int) -> bool:
    """Return whether `labels` (n,) divides the inliers into nearly the same clusters."""
    is_compared = (inlier_labels >= 0) & (labels >= 0)
    a, b = (
        np.unique(side[is_compared], return_inverse=True)[1] for side in (inlier_labels, labels)
    )
    if b.max(initial=-1) + 1 != cluster_count:
        return False
    table = build_contingency_table(a, b, (cluster_count, cluster_count))
    return compute_adjusted_rand_index(table) >= MIN_EQUIVALENT_ARI


def _count_absorbed_outliers(labels: Labels, is_outlier: Mask) -> int:
    return int(np.isin(labels[is_outlier], labels[~is_outlier]).sum())


def _find_outlying_rows(labels: Labels, weights: Floats) -> Mask:
    bins = labels + np.int64(1)  # Bin 0 holds the noise, which is never a cluster.
    row_counts, cluster_weights = np.bincount(bins), np.bincount(bins, weights)
    fractions = np.where(row_counts == 1, MAX_SINGLE_ROW_WEIGHT_FRACTION, MAX_WEIGHT_FRACTION)
    is_outlying: Mask = cluster_weights <= fractions * cluster_weights[1:].max(initial=0)
    is_outlying[0] = False
    return is_outlying.take(bins)
