"""Points with a distance formula. All pairwise distances are computed here, one tile at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import get_ident
from typing import NamedTuple, Self

import numpy as np

from partita.algorithms.distances.bit_planes import count_bit_planes, pack_bit_planes
from partita.algorithms.distances.formulas import COLUMNWISE_CODES, FORMULAS
from partita.algorithms.kernel import kernel
from partita.algorithms.partition.packing import fill_squared_distances, pack_rows
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.simd import LANES
from partita.arrays import Floats, Ints
from partita.errors import UnsuitableData

TILE_SIZE = 1 << 16  # Distances per tile, so that a tile fits in the L2 cache.
MAX_TILE_WIDTH = 2048
PANEL_SIZE = 1 << 15  # Values of `other.points` that one tile reads, which also fit in L2.
MIN_TASK_ROWS, TASK_ROWS = 128, 512  # Rows per parallel task.
MAX_CHEAP_COLUMNS = 16
MIN_MIRROR_COLUMNS = 32  # From this d, copying a distance is faster than recomputing it.
# Bounds the time of a slow formula's tile, and so the delay of a cancellation.
MAX_TILE_OPERATIONS = 1 << 26
SLOW_TILE_WIDTH = 64
MIN_PACKED_ROWS = 8  # With fewer in either space, packing the other takes longer than it saves.

# Called with (first row, first column, tile). The tile's buffer is reused after the call.
TileVisitor = Callable[[int, int, Floats], None]


class NearestRows(NamedTuple):
    """For each of n rows, the nearest row of another space."""

    distances: Floats  # (n,)
    rows: Ints  # (n,): indices in the other space.
    second_distances: Floats  # (n,): the distance to the second nearest.


@dataclass(frozen=True)
class MetricSpace:
    """n points and a key of `FORMULAS`. `MetricSpace(X)` is the rows of X (n, d), Euclidean."""

    points: Floats
    formula: str = "euclidean"
    parameters: Floats = field(default_factory=lambda: np.empty((0, 0)))
    # (n,): each row's index in the dataset. If set, an undefined distance raises `UnsuitableData`.
    source_rows: Ints | None = None
    lookup: MetricSpace | None = None  # The same points in a precomputed matrix.

    @classmethod
    def from_matrix(cls, distances: Floats) -> Self:
        """Wrap precomputed `distances` (n, m). The points of `other` then index its columns."""
        indices = np.arange(len(distances), dtype=float)[:, None]
        return cls(indices, "precomputed", np.ascontiguousarray(distances))

    @property
    def n(self) -> int:
        """The number of points."""
        return len(self.points)

    @property
    def euclidean_points(self) -> Floats | None:
        """`points` if the formula is Euclidean distance, else None."""
        return self.points if self.formula == "euclidean" else None

    @property
    def is_slow(self) -> bool:
        """Whether a distance takes so long that it is worth storing."""
        return FORMULAS[self.formula].count_operations is not None

    @property
    def is_cheap(self) -> bool:
        """Whether computing a distance is no slower than reading it from a stored matrix."""
        return self.formula in COLUMNWISE_CODES and self.points.shape[1] <= MAX_CHEAP_COLUMNS

    @property
    def can_estimate_distances(self) -> bool:
        """Whether `estimate_square_matrix` applies: to sums of squares over many columns."""
        sums_squares = FORMULAS[self.formula].convert_squares is not None
        return sums_squares and self.points.shape[1] >= MIN_MIRROR_COLUMNS

    def take(self, rows: Ints) -> Self:
        """Return the subspace of `rows`, with the same formula and parameters."""
        source_rows = None if self.source_rows is None else self.source_rows[rows]
        points, lookup = self.points.take(rows, axis=0), self.lookup and self.lookup.take(rows)
        return replace(self, points=points, source_rows=source_rows, lookup=lookup)

    def compute_distances(self, other: MetricSpace, run: RunContext) -> Floats:
        """Return the distances (n, m) to `other`. It is fastest if `other` is the larger space."""
        distances = np.empty((self.n, other.n))

        def store_tile(row: int, column: int, tile: Floats) -> None:
            distances[row : row + tile.shape[0], column : column + tile.shape[1]] = tile

        self.visit_tiles(other, store_tile, run)
        return distances

    def compute_square_matrix(self, run: RunContext) -> Floats:
        """Return all pairwise distances (n, n)."""
        if self.lookup or not (self.is_slow or self.points.shape[1] >= MIN_MIRROR_COLUMNS):
            return self.compute_distances(self, run)
        distances = np.empty((self.n, self.n))

        def store_tile(row: int, column: int, tile: Floats) -> None:
            rows, columns = slice(row, row + len(tile)), slice(column, column + tile.shape[1])
            distances[rows, columns], distances[columns, rows] = tile, tile.T

        self.visit_tiles(self, store_tile, run, upper=True)
        return distances

    def estimate_square_matrix(self, run: RunContext) -> Floats:
        """As `compute_square_matrix`, but faster, with a typical relative error of 1e-5."""
        convert_squares = FORMULAS[self.formula].convert_squares
        assert convert_squares is not None
        points = np.ascontiguousarray(self.points)
        distances, packed = np.empty((self.n, self.n)), pack_rows(points, points.mean(axis=0))

        def fill_block(start: int, stop: int) -> None:
            fill_squared_distances(points, packed, points[start:stop], distances[start:stop])
            convert_squares(distances[start:stop])

        run.map_blocks(fill_block, self.n, TILE_SIZE // 1024)
        return distances

    def compute_condensed_matrix(self, run: RunContext) -> Floats:
        """Return the distances of all pairs i < j in row-major order, as SciPy's `pdist`."""
        distances = allocate_aligned(1, self.n * (self.n - 1) // 2).ravel()
        offsets = compute_condensed_offsets(self.n)

        def store_tile(row: int, column: int, tile: Floats) -> None:
            _store_upper_triangle(tile, row, column, offsets, distances)

        self.visit_tiles(self, store_tile, run, upper=True)
        return distances

    def precompute_distances(self, run: RunContext) -> MetricSpace:
        """Return an equivalent space that looks its distances up in a stored (n, n) matrix."""
        if self.formula == "precomputed":
            return self
        return self.lookup or MetricSpace.from_matrix(self.compute_square_matrix(run))

    def find_nearest(self, other: MetricSpace, run: RunContext) -> NearestRows:
        """Find the nearest row of `other` for each row. A tie keeps the lower index.

        An undefined distance counts as infinite, unless both spaces have `source_rows`.
        """
        nearest = NearestRows(
            np.full(self.n, np.inf), np.zeros(self.n, np.int64), np.full(self.n, np.inf)
        )

        def scan_tile(row: int, column: int, tile: Floats) -> None:
            distances, rows, second_distances = nearest
            _update_two_nearest(tile, column, distances[row:], rows[row:], second_distances[row:])

        self.visit_tiles(other, scan_tile, run)
        return nearest

    def visit_tiles(
        self,
        other: MetricSpace,
        visitor: TileVisitor,
        run: RunContext,
        *,
        upper: bool = False,
        task_rows: int | None = TASK_ROWS,
    ) -> None:
        """Call `visitor` on each tile of the distances (n, m) to `other`.

        `upper` skips tiles below the diagonal. All tiles of a row go to one thread, left to right.
        If `task_rows` is None, all tiles go to the calling thread. By default, unless `is_slow`,
        so do those of each aligned group of `MIN_TASK_ROWS` rows.
        """
        if self.lookup and other.lookup and self.lookup.parameters is other.lookup.parameters:
            self.lookup.visit_tiles(other.lookup, visitor, run, upper=upper, task_rows=task_rows)
            return
        spaces = [self] if other is self else [self, other]
        if min(self.n, other.n) >= MIN_PACKED_ROWS and (packed := pack_codes(*spaces)):
            packed[0].visit_tiles(packed[-1], visitor, run, upper=upper, task_rows=task_rows)
            return
        if upper and task_rows:  # A task also computes the lower triangle of its own rows.
            task_rows = min(task_rows, MIN_TASK_ROWS * max(self.n // 2048, 1))
        formula, d = FORMULAS[self.formula], self.points.shape[1]
        # With an odd multiple of LANES, the rows of a panel or a tile map to different cache sets.
        width = (min(MAX_TILE_WIDTH, max(128, PANEL_SIZE // max(1, d))) // LANES - 1 | 1) * LANES
        width = max(1, min(other.n, width))
        pair_count = TILE_SIZE
        if formula.count_operations:
            pair_count = MAX_TILE_OPERATIONS // formula.count_operations(d, self.parameters)
            width = min(width, SLOW_TILE_WIDTH)
            pair_count = width * max(1, min(pair_count // width, task_rows or TILE_SIZE // width))
            task_rows = task_rows and pair_count // width
        elif task_rows:
            task_rows = max(task_rows, TILE_SIZE >> (width - 1).bit_length())
        points = np.ascontiguousarray(self.points, float)
        block_rows = task_rows or max(self.n, 1)
        tile_size = min(pair_count, min(block_rows, self.n) * width)
        panel_size = -(-d * width // LANES) * LANES + LANES
        buffers: dict[int, Floats] = {}  # By thread.

        def visit_row_block(start: int, stop: int) -> None:
            if (buffer := buffers.pop(get_ident(), None)) is None:
                buffer = allocate_aligned(1, panel_size + tile_size).ravel()
            for column in range(start if upper else 0, other.n, width):
                run.raise_if_cancelled()
                b = min(width, other.n - column)
                panel, height = buffer[: d * b].reshape(d, b), tile_size // b
                panel[:], buffer[d * b : d * b + LANES] = other.points[column : column + b].T, 0.0
                for row in range(start, stop, height):
                    a = min(height, stop - row)
                    tile = buffer[panel_size : panel_size + a * b].reshape(a, b)
                    formula.fill_tile(points[row : row + a], panel, self.parameters, tile)
                    formula.transform_tile(tile)
                    self._check_tile_defined(other, row, column, tile)
                    visitor(row, column, tile)
            buffers[get_ident()] = buffer

        run.map_blocks(visit_row_block, self.n, block_rows)

    def _check_tile_defined(self, other: MetricSpace, row: int, column: int, tile: Floats) -> None:
        """Raise `UnsuitableData` for a NaN in `tile`, if both spaces have `source_rows`."""
        if self.source_rows is None or other.source_rows is None or not np.isnan(tile.max()):
            return
        i, j = np.argwhere(np.isnan(tile))[0]
        raise UnsuitableData(
            f"Rows {self.source_rows[row + i]} and {other.source_rows[column + j]} (0-based) have "
            "no column in common that is not missing, so their gower distance is undefined. Set "
            "prepare.missing to 'impute' or 'drop', or use more columns."
        )


def allocate_aligned(height: int, width: int) -> Floats:
    """Return an uninitialised matrix for SIMD loops.

    It starts on a cache line, and is followed by `LANES` values that a vector may overflow into.
    """
    size = height * width
    buffer = np.empty(size + LANES + 7)
    start = -buffer.ctypes.data % 64 // 8
    buffer[start + size :] = 0.0  # Arithmetic on arbitrary bits, such as subnormals, can be slow.
    return buffer[start : start + size].reshape(height, width)


def pack_codes(*spaces: MetricSpace) -> list[MetricSpace]:
    """Return equivalent spaces of bit planes, or none unless all match small integer codes."""
    if spaces[0].formula != "matching":
        return []
    plane_counts = [count_bit_planes(space.points) for space in spaces]
    if not all(plane_counts):
        return []
    plane_count, d = max(plane_counts), spaces[0].points.shape[1]
    parameters = np.array([[plane_count, d, spaces[0].parameters[2, 0]]])
    packed = [pack_bit_planes(space.points, plane_count) for space in spaces]
    return [MetricSpace(points, "packed_matching", parameters) for points in packed]


def compute_condensed_offsets(n: int) -> Ints:
    """Return `offsets` (n,) such that a condensed matrix has pair i < j at `offsets[i] + j`."""
    rows = np.arange(n)
    return rows * (2 * n - rows - 3) // 2 - 1


@kernel
def _store_upper_triangle(
    tile: Floats, row: int, column: int, offsets: Ints, condensed: Floats
) -> None:
    """Copy the entries above the diagonal of `tile` (a, b), at (row, column), to `condensed`."""
    for i in range(len(tile)):
        skipped = max(0, row + i + 1 - column)
        source, target = tile[i, skipped:], condensed[offsets[row + i] + column + skipped :]
        for j in range(len(source)):
            target[j] = source[j]


@kernel
def _update_two_nearest(
    tile: Floats, column: int, distances: Floats, rows: Ints, second_distances: Floats
) -> None:
    """Update each row's two smallest distances (a,) from `tile` (a, b) at offset `column`."""
    for i in range(len(tile)):
        best, second_best, nearest = distances[i], second_distances[i], rows[i]
        for j in range(tile.shape[1]):
            distance = tile[i, j]
            if distance < second_best:
                second_best = max(distance, best)
                nearest = column + j if distance < best else nearest
                best = min(distance, best)
        distances[i], second_distances[i], rows[i] = best, second_best, nearest
