"""The exact nearest point in many dimensions, where a k-d tree prunes little.

A single-precision matrix product gives a lower bound on every squared distance. Only the points
that it cannot exclude are compared in double precision, so no result depends on the other queries.
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.run import RunContext
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints

MAX_BLOCK_ENTRIES = 1 << 22
BLOCK_SIZE_RANGE = (64, 1024)
ROUNDOFF = float(np.finfo(np.float32).eps) / 2
UNDERFLOW = 1e-30  # Bounds the error of products that underflow in single precision.
MAX_SQUARED_NORM = 1e30  # After scaling. It keeps a product finite in single precision.


class NearestPoints(NamedTuple):
    indices: Ints  # (m,). Of equally near points, the first.
    costs: Floats  # (m,): the squared distances to them.
    second_costs: Floats  # (m,): where the cost is 0, that of the next point, if any; otherwise 0.


class ScreenedIndex:
    """Brute-force search among finite `points` (n, d). Threads may share it."""

    def __init__(self, points: Floats) -> None:
        unique = find_unique_rows(points)
        self._rows, self._is_repeated = unique.rows, np.bincount(unique.inverse) > 1
        self._points = points if len(unique.rows) == len(points) else points[unique.rows]
        self._origin = np.median(self._points[:: len(self._points) // 64 + 1], axis=0)
        centred = self._points - self._origin
        self._scale = 1 / (float(np.abs(centred).max()) or 1)
        centred *= self._scale
        # The rounding error of |p|² - 2 q·p is at most this fraction of |p|² + |q|².
        self._error = 2 * (points.shape[1] + 8) * ROUNDOFF
        self._augmented = np.empty((len(centred), points.shape[1] + 1), np.float32)
        np.multiply(centred, -2, out=self._augmented[:, :-1])
        self._augmented[:, -1] = (1 - self._error) * np.einsum("ij,ij->i", centred, centred)

    def find_nearest(self, queries: Floats, rows: Ints, run: RunContext) -> NearestPoints:
        """Search for each of `rows` (m,) of `queries`, which must be finite."""
        nearest = NearestPoints(np.empty(len(rows), np.int64), *np.zeros((2, len(rows))))

        def search_block(start: int, stop: int) -> None:
            block = NearestPoints._make(array[start:stop] for array in nearest)
            with np.errstate(over="ignore", invalid="ignore"):
                self._search_block(queries[rows[start:stop]], block)

        block_size = int(np.clip(MAX_BLOCK_ENTRIES // len(self._points), *BLOCK_SIZE_RANGE))
        run.map_blocks(search_block, len(rows), block_size)
        return nearest._replace(indices=self._rows[nearest.indices])

    def _search_block(self, queries: Floats, nearest: NearestPoints) -> None:
        scaled = np.ones((len(queries), queries.shape[1] + 1), np.float32)
        centred = (queries - self._origin) * self._scale
        norms = np.einsum("ij,ij->i", centred, centred)
        scaled[:, :-1] = centred
        scores = scaled @ self._augmented.T
        scores[~(norms < MAX_SQUARED_NORM)] = -np.inf
        offsets = (1 - self._error) * np.minimum(norms, MAX_SQUARED_NORM) - UNDERFLOW

        def find_max_scores(costs: Floats | float, rows: Ints | int) -> Floats:
            """A point whose score exceeds this is farther than `costs`."""
            return np.asarray(costs * self._scale * self._scale - offsets[rows])

        rows, (indices, costs, second_costs) = np.arange(len(queries)), nearest
        indices[:] = scores.argmin(axis=1)
        costs[:] = self._compute_costs(queries, indices)
        scores[rows, indices] = np.inf
        is_certain = (scores.min(axis=1) > find_max_scores(costs, rows)) & (costs > 0)
        for row in np.flatnonzero(~is_certain).tolist():
            pair = np.array([indices[row], scores[row].argmin()])
            max_score = find_max_scores(self._compute_costs(queries[row], pair).max(), row)
            candidates = np.union1d(pair, np.flatnonzero(scores[row] <= max_score))
            candidate_costs = self._compute_costs(queries[row], candidates)
            order = np.argsort(candidate_costs, kind="stable")
            indices[row], costs[row] = candidates[order[0]], candidate_costs[order[0]]
            if costs[row] == 0 and len(order) > 1 and not self._is_repeated[indices[row]]:
                second_costs[row] = candidate_costs[order[1]]

    def _compute_costs(self, queries: Floats, indices: Ints) -> Floats:
        differences = self._points[indices]
        differences -= queries
        return np.asarray(np.square(differences, out=differences).sum(axis=1))
