"""Match the clusters of a new fit with those of the previous version of a model.

The previous rule labels a sample of the new fit's rows, so both labellings cover the same rows
whatever the methods and the cluster sizes are. Two clusters are the same if their Jaccard index is
at least one half, below which Hennig (2007) calls a cluster dissolved.

Most rules label every row, so a new group far from all previous clusters would take the number of
the nearest. The previous outlier scores identify such a group.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from partita.arrays import Floats, Ints, Labels, Mask
from partita.schemas.published import ClusterChange, ClusterChangeKind

MIN_JACCARD_INDEX = 0.5
OUTLIER_SCORE = 0.99  # A cluster is remote if most of its rows score at least this.
MAX_NOISE_FRACTION = 0.9  # With more noise in the other labelling, a cluster has no counterpart.
# A previous cluster with less of its expected size is not merged: only stray rows fall in it.
MIN_SIZE_RATIO = 0.2


@dataclass(frozen=True)
class PreviousClusters:
    """The previous version's view of m rows of the new fit. Clusters are given by index."""

    labels: Labels  # (m,); negative for noise and unassigned rows.
    outlier_scores: Floats  # (m,)
    fractions: Floats  # (k,): each cluster's fraction of the rows that the version was fitted on.
    means: Floats  # (k, d): each cluster's mean, in the version's prepared units.
    new_means: Floats  # (new k, d): each new cluster's mean, in the same units.


@dataclass(frozen=True)
class ClusterMatching:
    """Pairs (previous index, new index). The pairs of a split share their first index."""

    same: list[tuple[int, int]]
    splits: list[tuple[int, int]]
    merges: list[tuple[int, int]]

    def describe_changes(self, old_labels: list[int], new_labels: list[int]) -> list[ClusterChange]:
        """Return changes that mention every cluster. The labels are given by index."""
        groups: list[tuple[ClusterChangeKind, list[int], list[int]]] = [
            ("split", [old], [new for each, new in self.splits if each == old])
            for old in sorted({old for old, _ in self.splits})
        ]
        groups += [
            ("merged", [old for old, each in self.merges if each == new], [new])
            for new in sorted({new for _, new in self.merges})
        ]
        changed = {*self.splits, *self.merges}
        groups[:0] = [("stayed", [old], [new]) for old, new in sorted({*self.same} - changed)]
        pairs = [*self.same, *changed]
        old_indices, new_indices = {old for old, _ in pairs}, {new for _, new in pairs}
        groups += [("appeared", [], [j]) for j in range(len(new_labels)) if j not in new_indices]
        groups += [("disappeared", [i], []) for i in range(len(old_labels)) if i not in old_indices]
        return [
            ClusterChange(
                change=kind,
                from_labels=sorted(old_labels[index] for index in old),
                to_labels=sorted(new_labels[index] for index in new),
            )
            for kind, old, new in groups
        ]


def match_clusters(previous: PreviousClusters, labels: Labels, weights: Floats) -> ClusterMatching:
    """Match the new fit's `labels` (m,), whose rows have `weights` (m,), with `previous`."""
    old_k, new_k = len(previous.means), len(previous.new_means)
    old_labels = previous.labels

    def sum_weights(indices: Labels, k: int, is_counted: Mask | bool = True) -> Floats:
        rows = (indices >= 0) & is_counted
        return np.bincount(indices[rows], weights[rows], k).astype(float)

    new_sizes, old_sizes = sum_weights(labels, new_k), sum_weights(old_labels, old_k)
    is_outlying = previous.outlier_scores >= OUTLIER_SCORE
    is_remote = 2 * sum_weights(labels, new_k, is_outlying) > new_sizes
    is_remote |= sum_weights(labels, new_k, old_labels < 0) > MAX_NOISE_FRACTION * new_sizes
    is_dissolved = sum_weights(old_labels, old_k, labels < 0) > MAX_NOISE_FRACTION * old_sizes
    is_shared = (labels >= 0) & (old_labels >= 0)
    is_shared[is_shared] = ~is_remote[labels[is_shared]] & ~is_dissolved[old_labels[is_shared]]

    # Only the pairs that occur are counted, so memory does not grow with k squared.
    codes = old_labels[is_shared].astype(np.int64) * new_k + labels[is_shared]
    pair_codes, pair_indices = np.unique(codes, return_inverse=True)
    old, new = np.divmod(pair_codes, max(new_k, 1))
    overlaps = np.bincount(pair_indices, weights[is_shared])
    old_totals = sum_weights(old_labels, old_k, is_shared)
    new_totals = sum_weights(labels, new_k, is_shared)
    is_populated = old_totals >= MIN_SIZE_RATIO * previous.fractions * old_totals.sum()

    jaccard_indices = overlaps / (old_totals[old] + new_totals[new] - overlaps)
    ranking = np.argsort(-jaccard_indices, kind="stable")[
        : np.count_nonzero(jaccard_indices >= MIN_JACCARD_INDEX)
    ]
    same = _select_disjoint_pairs(_zip_indices(old[ranking], new[ranking]))
    splits = _select_groups(old, 2 * overlaps > new_totals[new])
    merges = _select_groups(new, (2 * overlaps > old_totals[old]) & is_populated[old])
    has_successor = np.zeros(old_k, bool)
    has_successor[old[splits | merges]] = True
    moved = [
        pair for pair in _find_moved_clusters(previous, is_remote) if not has_successor[pair[0]]
    ]
    return ClusterMatching(
        _select_disjoint_pairs(same + moved),
        _zip_indices(old[splits], new[splits]),
        _zip_indices(old[merges], new[merges]),
    )


def _find_moved_clusters(previous: PreviousClusters, is_remote: Mask) -> list[tuple[int, int]]:
    """Pair each remote cluster with a previous one whose mean it nearly has, nearest first.

    The means must be closer than half the distance from the previous one to its nearest neighbour.
    """
    means, new_means = previous.means, previous.new_means
    if len(means) < 2 or not (means.size and new_means.size):
        return []

    def compute_distances(point: Floats) -> Floats:
        distances = cdist(point[None], means).ravel()
        return np.where(np.isnan(distances), np.inf, distances)

    candidates = []
    for new in np.flatnonzero(is_remote).tolist():
        distances = compute_distances(new_means[new])
        old = int(distances.argmin())
        if 2 * distances[old] < np.delete(compute_distances(means[old]), old).min():
            candidates.append((distances[old], old, new))
    return [(old, new) for _, old, new in sorted(candidates)]


def _select_groups(indices: Ints, is_linked: Mask) -> Mask:
    """Return the linked pairs whose entry in `indices` occurs in another linked pair."""
    counts = np.bincount(indices[is_linked], minlength=indices.max(initial=0) + 1)
    return is_linked & (counts[indices] > 1)


def _select_disjoint_pairs(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Keep each pair that shares no cluster with an earlier one that was kept."""
    selected: dict[int, int] = {}
    new_indices = set()
    for old, new in pairs:
        if old not in selected and new not in new_indices:
            selected[old] = new
            new_indices.add(new)
    return list(selected.items())


def _zip_indices(old: Ints, new: Ints) -> list[tuple[int, int]]:
    return list(zip(old.tolist(), new.tolist(), strict=True))
