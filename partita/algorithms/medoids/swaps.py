"""The swap phase of k-medoids.

One pass over the rows evaluates all k swaps of a candidate (Schubert and Rousseeuw, 2021). The
results are kept, and later corrected for only those rows whose two nearest medoids have changed
(Resende and Werneck, 2007). It requires no matrix of the distances between rows, but reads one
in place if the space has it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.distances.space import allocate_aligned
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints

CANDIDATES_PER_BLOCK = 256
MATRIX_COLUMNS_PER_BLOCK = 1024
CHUNK_SIZE = 32  # Candidates that are tested together for being far from a row.
SHORTLIST_DIVISOR = 8  # Between updates for all candidates, the best eighth are optimised alone.
MIN_SHORTLIST_SIZE = 64
DISTANCE_BATCH_SIZE = 32
MIN_RELATIVE_IMPROVEMENT = 1e-12  # A swap must lower the cost by this fraction.
EMPTY = -1


class _NearestMedoids(NamedTuple):
    """Each row's two nearest medoids; all (n,)."""

    clusters: Ints
    distances: Floats
    second_distances: Floats

    def copy(self) -> _NearestMedoids:
        return _NearestMedoids(
            self.clusters.copy(), self.distances.copy(), self.second_distances.copy()
        )


class _SwapState(NamedTuple):
    medoid_rows: Ints  # (k,): each cluster's medoid, or EMPTY, whose removal costs nothing.
    distances: Floats  # (k, n): from each medoid to each row.
    weights: Floats  # (n,)
    nearest: _NearestMedoids


def _get_square_matrix(space: MetricSpace) -> Floats | None:
    """Return the stored distances (n, n) of `space`, if it has them in the order of its rows."""
    if space.formula != "precomputed" or space.parameters.shape != (space.n, space.n):
        return None
    return space.parameters if (space.points[:, 0] == np.arange(space.n)).all() else None


class _SwapTable:
    """The change in cost from each swap of a medoid for one of `candidates` (c,).

    With a `matrix`, the candidates must be range(n).
    """

    def __init__(
        self, space: MetricSpace, matrix: Floats | None, state: _SwapState, candidates: Ints
    ) -> None:
        # Most distances exceed the row's second nearest, and then require no square root.
        self._is_squared = space.formula == "euclidean" and space.lookup is None
        space = replace(space, formula="sqeuclidean") if self._is_squared else space
        self._space, self._matrix, self._state = space, matrix, state
        self._block_size = size = (
            CANDIDATES_PER_BLOCK if matrix is None else MATRIX_COLUMNS_PER_BLOCK
        )
        self._blocks = [
            space.take(candidates[start : start + size])
            for start in range(0, len(candidates), size)
        ]
        # Row k is the change from adding a candidate, and row m that from then removing medoid m.
        self._changes = [
            allocate_aligned(len(state.medoid_rows) + 1, each.n) for each in self._blocks
        ]
        self._counted: _NearestMedoids | None = None  # What `_changes` corresponds to.

    def compute_best_changes(self, run: RunContext) -> Floats:
        """Return each candidate's lowest change in cost (c,), for the current medoids."""
        _, _, weights, nearest = self._state
        rows, terms, is_update = np.arange(len(weights)), [(weights, nearest)], False
        if counted := self._counted:
            is_stale = counted.clusters != nearest.clusters
            is_stale |= counted.distances != nearest.distances
            is_stale |= counted.second_distances != nearest.second_distances
            # With more stale rows, starting again is faster.
            if is_update := 3 * int(np.count_nonzero(is_stale)) < 2 * len(rows):
                rows, terms = rows[is_stale], [(-weights, counted), (weights, nearest)]
        self._counted = nearest.copy()
        space = self._space.take(rows) if self._matrix is None else self._space

        def update_block(index: int) -> Floats:
            changes = self._changes[index]
            if not is_update:
                changes.fill(0)

            def add_tile(
                tile: Floats, tile_rows: Ints, rows: Ints, offset: int, column: int
            ) -> None:
                for term_weights, term_nearest in terms:
                    _add_cost_changes(
                        tile, self._is_squared, tile_rows, rows, offset, column, term_weights,
                        *term_nearest, changes,
                    )  # fmt: skip

            def add_computed_tile(row: int, column: int, tile: Floats) -> None:
                add_tile(tile, np.arange(len(tile)), rows[row:], 0, column)

            if self._matrix is None:
                space.visit_tiles(self._blocks[index], add_computed_tile, run, task_rows=None)
            else:
                add_tile(self._matrix, rows, rows, index * self._block_size, 0)
            return np.asarray(changes[-1] + changes[:-1].min(axis=0))

        return np.concatenate(run.map(update_block, range(len(self._blocks))))


class SwapOptimiser:
    """Optimises k medoids of `space`. If fewer are given, swaps add the missing ones."""

    def __init__(
        self, space: MetricSpace, weights: Floats, k: int, medoids: Ints, run: RunContext
    ) -> None:
        self.space, self.run, n = space, run, space.n
        self._matrix = _get_square_matrix(space)
        nearest = _NearestMedoids(np.zeros(n, np.int64), np.full(n, np.inf), np.full(n, np.inf))
        self._state = _SwapState(np.full(k, EMPTY), np.full((k, n), np.inf), weights, nearest)
        medoid_count = 0
        for start in range(0, len(medoids), DISTANCE_BATCH_SIZE):
            rows = medoids[start : start + DISTANCE_BATCH_SIZE]
            for row, distances in zip(rows, self._compute_distances(rows), strict=True):
                if nearest.distances[row] > 0:  # Skip a duplicate of another medoid.
                    _set_medoid(self._state, medoid_count, row, distances)
                    medoid_count += 1

    @property
    def medoids(self) -> Ints:
        """The current medoids, as rows of `space`."""
        return np.compress(self._state.medoid_rows != EMPTY, self._state.medoid_rows)

    @property
    def cost(self) -> float:
        """The weighted sum of the distances to the nearest medoids."""
        return float(self._state.weights @ self._state.nearest.distances)

    def make_best_swaps(self) -> None:
        """Make the best of all swaps, until none lowers the cost. A tie takes the first row."""
        table = _SwapTable(self.space, self._matrix, self._state, np.arange(self.space.n))
        while True:
            changes = table.compute_best_changes(self.run)
            is_best = changes <= changes.min() + MIN_RELATIVE_IMPROVEMENT / 10 * self.cost
            if not self._try_swaps(np.flatnonzero(is_best)[:1]):
                return

    def swap_until_converged(self, candidates: Ints) -> bool:
        """Swap in `candidates` until none lowers the cost. Return whether any did.

        It is fastest if they are ordered by cluster.
        """
        matrix = self._matrix if len(candidates) == self.space.n else None
        shortlist_size = len(candidates) // SHORTLIST_DIVISOR
        if matrix is not None:  # It is read in order, and faster than a shortlist is gathered.
            candidates, shortlist_size = np.arange(len(matrix)), 0
        table, has_swapped = _SwapTable(self.space, matrix, self._state, candidates), False
        while True:
            changes = table.compute_best_changes(self.run)
            indices = np.flatnonzero(changes < -MIN_RELATIVE_IMPROVEMENT * self.cost)
            improving = candidates[indices[changes[indices].argsort()]]
            if not len(improving):
                return has_swapped
            # After a swap, other candidates of that cluster seldom help, so only one is tried.
            first_indices = np.unique(self._state.nearest.clusters[improving], return_index=True)[1]
            if not self._try_swaps(improving[np.sort(first_indices)]):
                return has_swapped
            has_swapped = True
            if shortlist_size >= max(MIN_SHORTLIST_SIZE, 2 * len(self._state.medoid_rows)):
                self.swap_until_converged(
                    candidates[np.sort(np.argpartition(changes, shortlist_size)[:shortlist_size])]
                )

    def find_central_rows(self, count: int) -> Ints:
        """Return the `count` rows of each cluster that are nearest to its medoid, by cluster."""
        clusters, distances, _ = self._state.nearest
        order = np.lexsort((distances, clusters))
        labels = clusters[order]
        return order[np.arange(len(order)) - np.searchsorted(labels, labels) < count]

    def _try_swaps(self, candidates: Ints) -> bool:
        """Evaluate `candidates` in turn, and swap in each that helps. Return whether any did."""
        max_change, has_swapped = -MIN_RELATIVE_IMPROVEMENT * self.cost, False
        for start in range(0, len(candidates), DISTANCE_BATCH_SIZE):
            rows = candidates[start : start + DISTANCE_BATCH_SIZE]
            has_swapped |= _apply_swaps(
                self._state, rows, self._compute_distances(rows), max_change
            )
        return has_swapped

    def _compute_distances(self, rows: Ints) -> Floats:
        if self._matrix is not None:
            return self._matrix.take(rows, axis=0)
        return self.space.take(rows).compute_distances(self.space, self.run)


@kernel
def _add_cost_changes(
    tile: Floats,
    is_squared: bool,
    tile_rows: Ints,
    rows: Ints,
    offset: int,
    column: int,
    weights: Floats,
    clusters: Ints,
    distances: Floats,
    second_distances: Floats,
    changes: Floats,
) -> None:
    """Add the terms of some rows to the `changes` (k + 1, c) of `_SwapTable`.

    `tile[tile_rows, offset:]` has the distances from `rows` to the candidates, starting at
    `column`. A row that is nearer to a candidate than to its medoid moves to it. Any other row, if
    its medoid is removed, moves to the candidate or to its second nearest medoid.
    """
    additions, width = changes[-1, column:], min(tile.shape[1] - offset, changes.shape[1] - column)
    for i in range(len(tile_rows)):
        row, values = rows[i], tile[tile_rows[i], offset:]
        weight, distance, second = weights[row], distances[row], second_distances[row]
        removals = changes[clusters[row], column:]
        if not is_squared:
            for j in range(width):
                addition, removal = _split_change(values[j], distance, second)
                additions[j] += weight * addition
                removals[j] += weight * removal
            continue
        for start in range(0, width, CHUNK_SIZE):
            first, stop = np.uint64(start), np.uint64(min(start + CHUNK_SIZE, width))
            near_count = 0
            for j in range(first, stop):
                near_count += values[j] < second * second
            if not near_count:
                for j in range(first, stop):
                    removals[j] += weight * (second - distance)
                continue
            for j in range(first, stop):
                addition, removal = _split_change(np.sqrt(values[j]), distance, second)
                additions[j] += weight * addition
                removals[j] += weight * removal


@kernel
def _split_change(to_candidate: float, distance: float, second: float) -> tuple[float, float]:
    """Return a row's change in distance from adding a candidate, and then removing its medoid."""
    change = (to_candidate if to_candidate < second else second) - distance
    return change if change < 0 else 0.0, change if change > 0 else 0.0


@kernel
def _apply_swaps(state: _SwapState, rows: Ints, distances: Floats, max_change: float) -> bool:
    """Make the best swap of each candidate in `rows` (c,) if its cost change is below `max_change`.

    `distances` (c, n) are from the candidates to all rows. Returns whether any swap was made.
    """
    medoid_rows, _, weights, (clusters, nearest_distances, second_distances) = state
    swapped, k, losses = False, len(medoid_rows), np.empty(len(weights))
    for i in range(len(rows)):
        addition_change, removal_changes = 0.0, np.zeros(k)
        for j in range(len(losses)):  # Separate from the scatter below, so that it vectorises.
            change = weights[j] * (min(distances[i, j], second_distances[j]) - nearest_distances[j])
            addition_change += min(change, 0.0)
            losses[j] = max(change, 0.0)
        for j in range(len(losses)):
            removal_changes[np.uint64(clusters[j])] += losses[j]
        cluster = 0
        for other in range(k):
            if medoid_rows[other] == EMPTY or removal_changes[other] < removal_changes[cluster]:
                cluster = other
        if addition_change + removal_changes[cluster] < max_change:
            _set_medoid(state, cluster, rows[i], distances[i])
            swapped = True
    return swapped


@kernel
def _set_medoid(state: _SwapState, cluster: int, row: int, new_distances: Floats) -> None:
    """Make `row`, whose distances to all rows are `new_distances` (n,), the medoid of `cluster`."""
    medoid_rows, distances, _, (clusters, nearest_distances, second_distances) = state
    is_replacement = medoid_rows[cluster] != EMPTY
    medoid_rows[cluster] = row
    for j in range(len(new_distances)):
        previous_distance, distances[cluster, j] = distances[cluster, j], new_distances[j]
        start, stop = cluster, cluster + 1
        if is_replacement and previous_distance <= second_distances[j]:
            # Row j loses one of its two nearest medoids, so all are scanned again.
            start, stop = 0, len(medoid_rows)
            nearest_distances[j] = second_distances[j] = np.inf
        elif new_distances[j] >= second_distances[j]:
            continue
        for other in range(start, stop):
            distance = distances[other, j]
            if distance < second_distances[j]:
                second_distances[j] = max(distance, nearest_distances[j])
                if distance < nearest_distances[j]:
                    nearest_distances[j], clusters[j] = distance, other
