"""The first merges of average, weighted and complete linkage, without a distance matrix.

These linkages are reducible, so two clusters that are each other's only nearest merge in every
valid tree (Murtagh, 1983). A cluster's candidates are those that contain a nearest neighbour of
one of its points. No other cluster is nearer than the mean, or for complete linkage the maximum,
of those neighbourhoods' radii. A candidate within that bound is therefore the nearest of all.
The matrix is then only needed for the clusters that remain.
"""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from partita.algorithms.distances.formulas import (
    CANBERRA,
    CHEBYSHEV,
    COLUMNWISE_CODES,
    EUCLIDEAN,
    NEGLIGIBLE,
)
from partita.algorithms.distances.space import (
    MetricSpace,
    allocate_aligned,
    compute_condensed_offsets,
)
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import build_index, sums_squares
from partita.algorithms.spatial.simd import add_square
from partita.algorithms.spatial.spanning import Edges, concatenate_edges
from partita.arrays import Floats, Ints

MAX_NEIGHBOUR_COUNT = 32
MAX_COLUMNS, MAX_BRUTE_FORCE_COLUMNS = 16, 10  # With more, finding neighbours takes too long.
TIE_FACTOR = 1 + 1e-9  # Distances within this ratio may differ only by rounding error.
MIN_DISTANCE = 1e-24  # The formula `angle` rounds smaller values to 0.
MIN_MERGED_FRACTION = 0.003  # Of the clusters, for another round.
UNKNOWN = -1  # A nearest cluster that is tied, or is not within the bound.
PROBE_COUNT = 32
TASK_ROWS = 256


@dataclass(frozen=True)
class SmallClusters:
    """A partition of n rows into m clusters, each of which is represented by one of its rows."""

    representatives: Ints  # (n,): that of each row's cluster.
    shares: Floats  # (n,): each row's weight in its cluster's mean distance. They sum to 1 in each.
    merges: Edges  # (n - m,): between rows, each after those that formed its two clusters.


def can_merge_small_clusters(space: MetricSpace, linkage: str, run: RunContext) -> bool:
    """Return whether the algorithm applies, and most rows have only one nearest row."""
    is_supported = (
        linkage in ("average", "weighted", "complete") and space.formula in COLUMNWISE_CODES
    )
    max_columns = MAX_COLUMNS if sums_squares(space) else MAX_BRUTE_FORCE_COLUMNS
    if not is_supported or space.points.shape[1] > max_columns:
        return False
    probes = space.take(np.linspace(0, space.n - 1, PROBE_COUNT).astype(np.int64))
    distances = np.partition(probes.compute_distances(space, run), 2, axis=1)
    _, nearest, second = np.sort(distances[:, :3], axis=1).T
    return bool(np.mean((nearest > MIN_DISTANCE) & (nearest * TIE_FACTOR < second)) > 0.75)


def merge_small_clusters(
    space: MetricSpace, weights: Floats, linkage: str, run: RunContext
) -> SmallClusters:
    """Merge reciprocal nearest clusters in rounds. A cluster's last row represents it."""
    index, n = build_index(space, run), space.n
    rows, points = index.rows, np.arange(n)
    # More neighbours leave a smaller matrix, which repays their search only as n grows.
    count = min(math.isqrt(n) // 5, MAX_NEIGHBOUR_COUNT)
    costs, neighbours = index.find_neighbours(points, count, run)
    radii = index.convert_to_distances(costs[:, 0])
    del costs
    labels, shares, sizes = points.copy(), np.ones(n), weights[rows]
    # Indexed by a cluster's label. The last entry is that of UNKNOWN.
    nearest, distances = np.full(n + 1, UNKNOWN), np.zeros(n)
    options = linkage == "complete", COLUMNWISE_CODES[space.formula]
    clusters, stale, merges = points, points, [Edges.allocate(0)]
    while len(stale):
        run.report_progress("merging", n - len(clusters), n - 1)
        members = np.sort(labels << 32 | points) & 0xFFFFFFFF
        starts = np.append(0, np.bincount(labels, minlength=n).cumsum())
        inputs = index.space.points, neighbours, radii, labels, members, starts, shares, *options
        search = partial(_find_nearest_clusters, *inputs, nearest, distances)
        run.map(search, np.array_split(stale, len(stale) // 1024 + 1))
        a = clusters[nearest[nearest[clusters]] == clusters]
        a = a[rows[a] < rows[nearest[a]]]
        b = nearest[a]
        merges.append(Edges(rows[a], rows[b], distances[a]))
        factors, new_labels, is_merged = np.ones(n), points.copy(), np.zeros(n + 1, bool)
        totals = sizes[a] + sizes[b]
        factors[a], factors[b] = (
            (0.5, 0.5) if linkage == "weighted" else (sizes[a] / totals, sizes[b] / totals)
        )
        sizes[b], new_labels[a], is_merged[a], is_merged[b] = totals, b, True, True
        shares *= factors[labels]
        labels, clusters = new_labels[labels], clusters[new_labels[clusters] == clusters]
        stale = clusters[is_merged[nearest[clusters]]]
        if len(a) < MIN_MERGED_FRACTION * len(clusters):
            break
    by_row = np.argsort(rows)
    return SmallClusters(rows[labels][by_row], shares[by_row], concatenate_edges(*merges))


def compute_cluster_distances(
    space: MetricSpace, clusters: SmallClusters, linkage: str, run: RunContext
) -> Floats:
    """Return the condensed matrix of the clusters, in ascending order of their representatives."""
    order = np.argsort(clusters.representatives, kind="stable")
    _, starts, labels = np.unique(
        clusters.representatives[order], return_index=True, return_inverse=True
    )
    m, shares, space = len(starts), clusters.shares[order], space.take(order)
    offsets, distances = compute_condensed_offsets(m), allocate_aligned(1, m * (m - 1) // 2).ravel()

    def fill_rows(bounds: tuple[int, int]) -> None:
        start, stop = bounds
        first, last = labels[start], labels[stop - 1]
        distances[offsets[first] + first + 1 : offsets[last] + m] = 0.0
        inputs = labels[start:], shares[start:], linkage == "complete", offsets, distances

        def add_tile(row: int, column: int, tile: Floats) -> None:
            _accumulate_tile(tile, row, column, *inputs)

        later = space.take(np.arange(start, space.n))
        later.take(np.arange(stop - start)).visit_tiles(later, add_tile, run, task_rows=None)

    # A task has whole clusters, so no two tasks write to one entry.
    boundaries = np.unique(starts[labels[::TASK_ROWS]]).tolist()
    run.map(fill_rows, list(pairwise([*boundaries, space.n])))
    return distances


@kernel
def _find_nearest_clusters(
    points: Floats,
    neighbours: Ints,
    radii: Floats,
    labels: Ints,
    members: Ints,
    starts: Ints,
    shares: Floats,
    is_complete: bool,
    formula_code: int,
    nearest: Ints,
    distances: Floats,
    queries: Ints,
) -> None:
    """Set `nearest` and `distances` (n,) of the clusters `queries`.

    Cluster c is the rows `members[starts[c] : starts[c + 1]]` of `points` (n, d). `neighbours`
    (n, count) has all points that are nearer than `radii` (n,), the nearest last.
    """

    def compute_distance(p: np.uint64, q: np.uint64) -> float:
        """As `FORMULAS`, whose kernels are slow for a single pair. numba inlines a closure."""
        value = 0.0
        if formula_code <= EUCLIDEAN:
            for c in range(points.shape[1]):
                value = add_square(value, points[p, c] - points[q, c])
            return np.sqrt(value) if formula_code == EUCLIDEAN else value
        for c in range(points.shape[1]):
            term = abs(points[p, c] - points[q, c])
            if formula_code == CANBERRA:
                term /= max(abs(points[p, c]) + abs(points[q, c]), NEGLIGIBLE)
            value = max(value, term) if formula_code == CHEBYSHEV else value + term
        return value

    last_query = np.full(len(points), UNKNOWN, np.int32)
    for query in queries:
        start, stop, bound = starts[query], starts[query + 1], 0.0
        for i in range(start, stop):
            radius = radii[members[i]]
            bound = max(bound, radius) if is_complete else bound + shares[members[i]] * radius
        best, second_best, best_cluster, last_query[query] = bound, bound, UNKNOWN, query
        for rank in range(neighbours.shape[1] - 1, -1, -1):
            for member in range(start, stop):
                other = labels[neighbours[members[member], rank]]
                if last_query[other] == query:
                    continue
                last_query[other], total = query, 0.0
                for j in range(starts[other], starts[other + 1]):
                    q = np.uint64(members[np.uint64(j)])
                    for i in range(start, stop):
                        p = np.uint64(members[np.uint64(i)])
                        value = compute_distance(p, q)
                        weighted = total + shares[p] * shares[q] * value
                        total = max(total, value) if is_complete else weighted
                    if total > second_best:
                        break
                second_best = min(second_best, max(total, best))
                best_cluster = other if total < best else best_cluster
                best = min(best, total)
        is_certain = best > MIN_DISTANCE and best * TIE_FACTOR < second_best
        nearest[query], distances[query] = best_cluster if is_certain else UNKNOWN, best


@kernel
def _accumulate_tile(
    tile: Floats,
    row: int,
    column: int,
    labels: Ints,
    shares: Floats,
    is_complete: bool,
    offsets: Ints,
    distances: Floats,
) -> None:
    """Add `tile` (a, b), at (row, column), to the condensed `distances` of its points' clusters.

    `labels` is ascending. The rows of one cluster are first combined in place, which vectorises.
    """
    column_labels, column_shares, b = labels[column:], shares[column:], tile.shape[1]
    i = 0
    while i < len(tile):
        cluster, combined, share = labels[row + i], tile[i], shares[row + i]
        i += 1
        while i < len(tile) and labels[row + i] == cluster:
            values, other_share = tile[i], shares[row + i]
            for j in range(b):
                weighted = share * combined[j] + other_share * values[j]
                combined[j] = max(combined[j], values[j]) if is_complete else weighted
            i, share = i + 1, 1.0
        first = 0
        while first < b and column_labels[first] <= cluster:
            first += 1
        for j in range(first, b):
            position = np.uint64(j)
            entry, value = np.uint64(offsets[cluster] + column_labels[position]), combined[position]
            if is_complete:
                distances[entry] = max(distances[entry], value)
            else:
                distances[entry] += share * column_shares[position] * value
