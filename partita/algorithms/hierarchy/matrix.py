"""Agglomerative clustering on a distance matrix, for any linkage and any metric.

Distances to a merged cluster follow the recurrence of Lance and Williams (1967). Each row keeps a
lower bound on its distance to later rows, and is searched again only when that bound is the
smallest (the generic algorithm of Müllner, 2011). Searches are sequential in memory, and
inversions need no special case.

A merge also changes one entry in each earlier row, and these strided writes would dominate the
time. So merges are logged, and applied lazily when a row is next read.

A large table first merges what it can without the matrix: see `small_clusters`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.distances.space import MetricSpace, compute_condensed_offsets, pack_codes
from partita.algorithms.hierarchy.geometric import build_single_linkage
from partita.algorithms.hierarchy.small_clusters import (
    can_merge_small_clusters,
    compute_cluster_distances,
    merge_small_clusters,
)
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import sums_squares
from partita.algorithms.spatial.simd import (
    LANES,
    find_first_set_bit,
    find_min_lane,
    load_lanes,
    make_zero_lanes,
    select_if_less,
)
from partita.algorithms.spatial.spanning import Edges, concatenate_edges
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints

LINKAGES = ("single", "complete", "average", "weighted", "centroid", "median", "ward")
SINGLE, COMPLETE, AVERAGE, WEIGHTED, CENTROID, MEDIAN, WARD = range(7)

MERGES_PER_CALL = 1280
MIN_LARGE_ROWS = 2561  # From this many, the matrix is avoided, reduced or ordered by locality.
LANDMARK_COUNT = 400
MIN_TASK_ENTRIES = 1 << 20
PREFETCH_RATIO = 40  # Prefetch a whole row if it has at most this many entries per update.


type _MergeIndices = NDArray[np.uint64]  # Unsigned, to avoid numba's negative-index check.


class _MatrixState(NamedTuple):
    """The state of the algorithm. A cluster is stored in the row of its last leaf."""

    distances: Floats  # (n (n - 1) / 2,), condensed; squared for centroid, median and Ward.
    offsets: Ints  # (n,): the distance of rows i < j is `distances[offsets[i] + j]`.
    sizes: Floats  # (n + LANES,): each cluster's weight; 0 for a removed row, and past the end.
    nearest: Ints  # (n,): the later row that was nearest when the bound was set.
    bounds: (
        Floats  # (n + LANES,): a lower bound on the distance to later rows; infinite if removed.
    )
    tournament: Ints  # (2n,): a tournament tree on `bounds`, with row i at leaf n + i.
    merge_pairs: Ints  # (n - 1, 2): the merge log: the removed row and the later, kept row.
    merge_terms: Floats  # (n - 1, 3): the pair's distance, and the two terms of `_merge_pair`.
    applied_counts: Ints  # (n,): how many logged merges have been applied to each row.


def build_matrix_linkage(
    space: MetricSpace, weights: Floats, linkage: str, run: RunContext
) -> Floats:
    """Return SciPy's linkage matrix (n - 1, 4). A row of weight w counts as w rows."""
    if space.n < MIN_LARGE_ROWS:
        return (
            _merge_rows(space.compute_condensed_matrix(run), weights, linkage, run)
            .to_tree()
            .linkage
        )
    if linkage == "single" and (sums_squares(space) or pack_codes(space)):
        return build_single_linkage(space, weights, run)
    order = _order_rows_by_locality(space, run)
    space, weights = space.take(order), weights[order]
    if can_merge_small_clusters(space, linkage, run):
        clusters = merge_small_clusters(space, weights, linkage, run)
        rows, labels = np.unique(clusters.representatives, return_inverse=True)
        distances = compute_cluster_distances(space, clusters, linkage, run)
        a, b, heights = _merge_rows(distances, np.bincount(labels, weights), linkage, run)
        merges = concatenate_edges(
            clusters.merges, Edges(rows[a], rows[b], heights)
        ).sort_by_length()
    else:
        merges = _merge_rows(space.compute_condensed_matrix(run), weights, linkage, run)
    return Edges(order[merges.a], order[merges.b], merges.lengths).to_tree().linkage


def _merge_rows(distances: Floats, weights: Floats, linkage: str, run: RunContext) -> Edges:
    """Return the merges of n rows with `weights` (n,), in order.

    `distances` is overwritten, and must come from `allocate_aligned`.
    """
    n, linkage_code = len(weights), LINKAGES.index(linkage)
    rows = np.arange(n)
    state = _MatrixState(
        distances=distances,
        offsets=compute_condensed_offsets(n),
        sizes=np.append(weights, np.zeros(LANES)),
        nearest=rows.copy(),
        bounds=np.full(n + LANES, np.inf),
        tournament=np.tile(rows, 2),
        merge_pairs=np.empty((n - 1, 2), np.int64),
        merge_terms=np.empty((n - 1, 3)),
        applied_counts=np.zeros(n, np.int64),
    )
    pending = np.empty(MERGES_PER_CALL + 1, np.uint64)

    def refresh_block(start: int, stop: int) -> None:
        _refresh_rows(state, linkage_code, merge_count, start, stop, np.empty_like(pending))

    for merge_count in range(0, n - 1, MERGES_PER_CALL):
        run.report_progress("merging", merge_count, n - 1)
        # Applying the log in row order and in parallel is faster than on demand.
        run.map_blocks(refresh_block, n - 1, max(256, MIN_TASK_ENTRIES // n))
        stop_merge = min(merge_count + MERGES_PER_CALL, n - 1)
        _perform_merges(state, linkage_code, merge_count, stop_merge, pending)
    heights = state.merge_terms[:, 0]
    if linkage_code >= CENTROID:
        heights = np.sqrt(heights)
    if linkage_code not in (CENTROID, MEDIAN):
        heights = np.maximum.accumulate(heights)  # Removes decreases due to rounding error.
    return Edges(state.merge_pairs[:, 0], state.merge_pairs[:, 1], heights)


def _order_rows_by_locality(space: MetricSpace, run: RunContext) -> Ints:
    """Return a row order (n,) in which rows that merge tend to be adjacent in memory."""
    landmarks = space.take(np.linspace(0, space.n - 1, LANDMARK_COUNT).astype(np.int64))
    tree = Tree(build_matrix_linkage(landmarks, np.ones(LANDMARK_COUNT), "complete", run))
    return np.argsort(tree.leaf_offsets[space.find_nearest(landmarks, run).rows], kind="stable")


@kernel
def _refresh_rows(
    state: _MatrixState,
    linkage_code: int,
    merge_count: int,
    start: int,
    stop: int,
    pending: _MergeIndices,
) -> None:
    """Apply the merge log to the rows in range(start, stop), and make their bounds exact.

    Before the first merge, square the distances if the linkage requires it.
    """
    distances, offsets, sizes, nearest, bounds = state[:5]
    for row in range(start, stop):
        if merge_count == 0 and linkage_code >= CENTROID:
            size = sizes[row]
            for j in range(row + 1, len(offsets)):
                entry, other_size = np.uint64(offsets[row] + j), sizes[np.uint64(j)]
                factor = (
                    2 * size * other_size / (size + other_size) if linkage_code == WARD else 1.0
                )
                distances[entry] *= distances[entry] * factor
        if sizes[row]:
            _apply_logged_merges(state, linkage_code, merge_count, row, pending)
            if merge_count == 0 or _is_stale(
                distances, offsets[row], sizes, nearest[row], bounds[row]
            ):
                bounds[row], nearest[row] = _find_nearest_later_row(
                    distances, offsets[row], sizes, row
                )


@kernel
def _perform_merges(
    state: _MatrixState,
    linkage_code: int,
    start_merge: int,
    stop_merge: int,
    pending: _MergeIndices,
) -> None:
    """Perform the merges with indices in range(start_merge, stop_merge)."""
    distances, offsets, sizes, nearest, bounds, tournament = state[:6]
    for row in range(len(offsets)):
        _update_tournament(bounds, tournament, row)
    merge_count = start_merge
    while merge_count < stop_merge:
        a = tournament[1]
        bound = bounds[a]
        _apply_logged_merges(state, linkage_code, merge_count, a, pending)
        if _is_stale(distances, offsets[a], sizes, nearest[a], bound):
            bounds[a], nearest[a] = _find_nearest_later_row(distances, offsets[a], sizes, a)
        if bounds[a] <= bound:
            b = nearest[a]
            _apply_logged_merges(state, linkage_code, merge_count, b, pending)
            _merge_pair(state, linkage_code, merge_count, a, b)
            bounds[b], nearest[b] = _find_nearest_later_row(distances, offsets[b], sizes, b)
            _update_tournament(bounds, tournament, b)
            merge_count += 1
        _update_tournament(bounds, tournament, a)


@kernel
def _merge_pair(state: _MatrixState, linkage_code: int, merge_count: int, a: int, b: int) -> None:
    """Merge row a into the later row b. The log must have been applied to both.

    A row between the two gains a later cluster, so its bound is lowered to the smallest possible
    distance.
    """
    distances, offsets, sizes, nearest, bounds, tournament = state[:6]
    merge_pairs, merge_terms, applied_counts = state[6:]
    offset_a, offset_b = offsets[a], offsets[b]
    a_to_b, size_a, size_b = distances[offset_a + b], sizes[a], sizes[b]
    fraction = size_a / (size_a + size_b) if linkage_code in (AVERAGE, CENTROID) else 0.5
    correction = fraction * (1 - fraction) * a_to_b if linkage_code >= CENTROID else 0.0
    u, v = (size_a, size_b) if linkage_code == WARD else (fraction, correction)
    merge_pairs[merge_count, 0], merge_pairs[merge_count, 1] = a, b
    merge_terms[merge_count, 0] = a_to_b
    merge_terms[merge_count, 1], merge_terms[merge_count, 2] = u, v
    sizes[a], sizes[b], bounds[a] = 0.0, size_a + size_b, np.inf

    # With these linkages a union can be nearer than both its parts, so update all rows now.
    is_eager = linkage_code in (CENTROID, MEDIAN)
    for start in range(0 if is_eager else a + 1, b, LANES):
        candidates = (load_lanes(sizes, (start,)) != 0.0) & ((1 << min(b - start, LANES)) - 1)
        if not is_eager:
            candidates &= load_lanes(distances, (offset_a + start,)) < load_lanes(bounds, (start,))
        while candidates:
            c = start + find_first_set_bit(candidates)
            candidates &= candidates - 1
            to_a = distances[offsets[min(a, c)] + max(a, c)]
            to_b = distances[offsets[c] + b] if is_eager else bounds[c]
            merged = _compute_lance_williams(linkage_code, to_a, to_b, a_to_b, u, v, sizes[c])
            if is_eager:
                distances[offsets[c] + b], applied_counts[c] = merged, merge_count + 1
            if merged < bounds[c]:
                nearest[c], bounds[c] = b, merged
                _update_tournament(bounds, tournament, c)
    for c in range(b + 1, len(offsets)):  # Removed rows too, so that the loop vectorises.
        to_a, to_b = distances[np.uint64(offset_a + c)], distances[np.uint64(offset_b + c)]
        merged = _compute_lance_williams(
            linkage_code, to_a, to_b, a_to_b, u, v, sizes[np.uint64(c)]
        )
        distances[np.uint64(offset_b + c)] = merged


@kernel
def _apply_logged_merges(
    state: _MatrixState, linkage_code: int, merge_count: int, c: int, pending: _MergeIndices
) -> None:
    """Apply to row c the first `merge_count` merges, skipping those already applied.

    A removed row keeps the distances that it had when it was merged. `pending` is scratch space.
    """
    distances, offsets, sizes, _, _, _, merge_pairs, merge_terms, applied_counts = state
    count, offset, size = 0, offsets[c], sizes[c]
    for logged in range(applied_counts[c], merge_count):  # Branch-free filter.
        pending[np.uint64(count)] = logged
        count += merge_pairs[np.uint64(logged), 1] > c
    if count * PREFETCH_RATIO > len(offsets) - c:  # A sequential read prefetches the row.
        checksum = 0.0
        for index in range(offset + c + 1, offset + len(offsets), 8):
            checksum += distances[np.uint64(index)]
        pending[count] = checksum > 0  # Never read; prevents dead-code elimination.
    for index in range(count):
        merge = pending[index]
        a, entry = merge_pairs[merge, 0], np.uint64(offset + merge_pairs[merge, 1])
        to_a = distances[np.uint64(offsets[np.uint64(min(a, c))] + max(a, c))]
        a_to_b, u, v = merge_terms[merge, 0], merge_terms[merge, 1], merge_terms[merge, 2]
        distances[entry] = _compute_lance_williams(
            linkage_code, to_a, distances[entry], a_to_b, u, v, size
        )
    applied_counts[c] = merge_count


@kernel
def _compute_lance_williams(
    linkage_code: int, to_a: float, to_b: float, a_to_b: float, u: float, v: float, size_c: float
) -> float:
    """Return the distance from cluster c to the union of a and b, from its distances to both.

    For Ward, u and v are the sizes of a and b. Otherwise u is the fraction of a in the mean, and v
    is subtracted from it.
    """
    if linkage_code == SINGLE:
        return min(to_a, to_b)
    if linkage_code == COMPLETE:
        return max(to_a, to_b)
    if linkage_code == WARD:
        return ((u + size_c) * to_a + (v + size_c) * to_b - size_c * a_to_b) / (u + v + size_c)
    return to_b + u * (to_a - to_b) - v  # This form preserves ties exactly.


@kernel
def _is_stale(distances: Floats, offset: int, sizes: Floats, nearest: int, bound: float) -> bool:
    """Return whether the row at `offset` is no longer within `bound` of its `nearest` row."""
    return bool(sizes[nearest] == 0 or distances[offset + nearest] > bound)


@kernel
def _find_nearest_later_row(
    distances: Floats, offset: int, sizes: Floats, row: int
) -> tuple[float, int]:
    """Return the smallest distance from `row`, at `offset`, to a later row, and the first such."""
    minima = make_zero_lanes() + np.inf
    for start in range(row + 1, len(sizes) - LANES, LANES):
        values = load_lanes(distances, (offset + start,))
        minima = min(select_if_less(0.0, load_lanes(sizes, (start,)), values, np.inf), minima)
    minimum = find_min_lane(minima)
    for start in range(row + 1, len(sizes) - LANES, LANES):
        values = load_lanes(distances, (offset + start,))
        hits = (load_lanes(sizes, (start,)) != 0.0) & ~(minimum < values)
        if hits:
            return minimum, start + find_first_set_bit(hits)
    return np.inf, row


@kernel
def _update_tournament(bounds: Floats, tournament: Ints, row: int) -> None:
    """Update the path from `row` to the root of `tournament` (2n,). A tie keeps the lower row."""
    node, winner, bound = len(tournament) // 2 + row, row, bounds[row]
    while node > 1:
        other = tournament[np.uint64(node ^ 1)]
        other_bound = bounds[np.uint64(other)]
        prefers_other = (other_bound < bound) | ((other_bound == bound) & (other < winner))
        winner, bound = other if prefers_other else winner, min(bound, other_bound)
        node >>= 1
        tournament[np.uint64(node)] = winner
