"""The kernel of each distance formula. Each fills one tile of distances.

All take rows A (a, d), transposed rows B (d, b), the formula's `parameters`, and `out` (a, b).
The inner loop runs along a row of B, so it vectorises for any d. They use differences instead of
expanded squares, so large offsets lose no precision. B and `out` must come from
`allocate_aligned`, since a kernel may access up to `LANES` values past their ends.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from partita.algorithms.distances.bit_planes import fill_packed_matching
from partita.algorithms.distances.correlations import (
    count_spearman_operations,
    fill_pairwise_pearson,
    fill_pairwise_spearman,
)
from partita.algorithms.distances.warping import count_warping_cells, fill_warping_costs
from partita.algorithms.kernel import compact_kernel, kernel
from partita.algorithms.spatial.simd import (
    LANES,
    abs_lanes,
    load_lanes,
    make_zero_lanes,
    select_if_less,
    sqrt_lanes,
    store_lanes,
)
from partita.arrays import Floats

EARTH_RADIUS_KM = 6371.0

# Below this, the squared distance of two unit vectors is only rounding error, and becomes 0.
MIN_ANGLE_DISTANCE = 1e-28

SQUARED, ANGLE, EUCLIDEAN, MANHATTAN, CHEBYSHEV, CANBERRA = range(6)
# The formulas that take a few operations per column, with their codes in `_fill_columnwise`.
COLUMNWISE_CODES = {
    "sqeuclidean": SQUARED,
    "angle": ANGLE,
    "euclidean": EUCLIDEAN,
    "manhattan": MANHATTAN,
    "chebyshev": CHEBYSHEV,
    "canberra": CANBERRA,
}

# Too small to change a sum, but turns 0/0 into 0. As the weight of a joint absence in Gower's
# mean, it gives distance 0 to two rows that have only joint absences.
NEGLIGIBLE = 1e-300


@compact_kernel
def _fill_columnwise(code: int, A: Floats, B: Floats, parameters: Floats, out: Floats) -> None:
    """Fill `out` (a, b) with the formula `code`, whose terms are accumulated in registers.

    Canberra's is Σ |x - y| / (|x| + |y|), where 0/0 is 0 (Lance and Williams, 1966). The last
    vector of a row of `out` overflows into the next row, whose start is written later.
    """
    d, b = B.shape
    for j in range((b - 1) // LANES * LANES, -1, -LANES):
        for i in range(len(A)):
            totals = make_zero_lanes()
            if code <= EUCLIDEAN:
                for c in range(d):
                    differences = load_lanes(B, (c, j)) - A[i, c]
                    totals = totals + differences * differences
            elif code == MANHATTAN:
                for c in range(d):
                    totals = totals + abs_lanes(load_lanes(B, (c, j)) - A[i, c])
            elif code == CHEBYSHEV:
                for c in range(d):
                    totals = max(abs_lanes(load_lanes(B, (c, j)) - A[i, c]), totals)
            else:
                for c in range(d):
                    values = load_lanes(B, (c, j))
                    divisors = max(abs_lanes(values) + abs(A[i, c]), NEGLIGIBLE)
                    totals = totals + abs_lanes(values - A[i, c]) / divisors
            if code == EUCLIDEAN:
                totals = sqrt_lanes(totals)
            elif code == ANGLE:
                totals = select_if_less(totals, MIN_ANGLE_DISTANCE, 0.0, totals)
            store_lanes(out, (i, j), totals)


@kernel
def _fill_minkowski(A: Floats, B: Floats, parameters: Floats, out: Floats) -> None:
    """Fill `out` (a, b) with (Σ |x - y|^p)^(1/p), where `parameters` is [[p]].

    Differences are divided by the pair's largest, so no power overflows.
    """
    p, b = parameters[0, 0], B.shape[1]
    is_integer = p == int(p)
    total, ratio, power = np.empty(b), np.empty(b), np.empty(b)
    _fill_columnwise(CHEBYSHEV, A, B, parameters, out)
    for i in range(len(A)):
        for j in range(b):
            total[j] = 0.0
        for c in range(len(B)):
            x = A[i, c]
            for j in range(b):
                ratio[j] = power[j] = abs(x - B[c, j]) / max(out[i, j], NEGLIGIBLE)
            if is_integer:  # Products vectorise; `pow` does not.
                for _ in range(int(p) - 1):
                    for j in range(b):
                        power[j] *= ratio[j]
            else:
                for j in range(b):
                    power[j] = ratio[j] ** p
            for j in range(b):
                total[j] += power[j]
        for j in range(b):  # Faster than `pow`, and as precise for a total from 1 to d.
            total[j] = np.log(total[j]) / p
        for j in range(b):
            out[i, j] *= np.exp(total[j])


@kernel
def _fill_gower(A: Floats, B: Floats, parameters: Floats, out: Floats) -> None:
    """Fill `out` (a, b) with Gower's (1971) distance; NaN if no column is observed in both rows.

    The rows of `parameters` (3, d) are each column's weight, its 1/range (0 to score any mismatch
    as 1), and the weight of a pair of zeros.
    """
    b = B.shape[1]
    weight_sums = np.empty(b)
    for i in range(len(A)):
        for j in range(b):
            out[i, j] = weight_sums[j] = 0.0
        for c in range(len(B)):
            x, weight, scale = A[i, c], parameters[0, c], parameters[1, c]
            if x != x:
                continue
            slope, mismatch_cost = weight * scale, 0.0 if scale else weight
            weight_if_equal = parameters[2, c] if x == 0 else weight
            for j in range(b):
                difference = abs(x - B[c, j])  # NaN fails both tests below.
                out[i, j] += difference * slope + mismatch_cost if difference > 0 else 0.0
                weight_sums[j] += (
                    weight if difference > 0 else (weight_if_equal if difference == 0 else 0.0)
                )
        for j in range(b):
            out[i, j] /= weight_sums[j]


@kernel
def _fill_precomputed(A: Floats, B: Floats, parameters: Floats, out: Floats) -> None:
    """Fill `out` (a, b) from the matrix `parameters`, at rows A (a, 1) and columns B (1, b)."""
    columns = np.empty(B.shape[1], np.uint32)
    for j in range(len(columns)):
        columns[j] = B[0, j]
    for i in range(len(A)):
        row = parameters[int(A[i, 0])]
        for j in range(len(columns)):
            out[i, j] = row[columns[j]]


def _apply_sqrt(tile: Floats) -> None:
    np.sqrt(tile, out=tile)


def _flush_rounding_error(tile: Floats) -> None:
    tile[tile < MIN_ANGLE_DISTANCE] = 0.0


def _convert_chords_to_arcs(tile: Floats) -> None:
    """Convert squared chords of a sphere of diameter 1 to great-circle kilometres, in place."""
    np.arcsin(np.sqrt(np.minimum(tile, 1.0, out=tile), out=tile), out=tile)
    tile *= 2 * EARTH_RADIUS_KM


@dataclass(frozen=True)
class DistanceFormula:
    """A kernel, and the monotonic in-place transform from its output to distances."""

    fill_tile: Callable[[Floats, Floats, Floats, Floats], None]
    transform_tile: Callable[[Floats], None] = lambda tile: None
    # Set if the formula is slow: the operations for one pair, given d and the `parameters`.
    count_operations: Callable[[int, Floats], int] | None = None
    # Set if the distance is a function of the squared Euclidean one: that function, in place.
    convert_squares: Callable[[Floats], None] | None = None


def _make_squares_formula(transform: Callable[[Floats], None]) -> DistanceFormula:
    return DistanceFormula(partial(_fill_columnwise, SQUARED), transform, convert_squares=transform)


FORMULAS = {
    "euclidean": DistanceFormula(partial(_fill_columnwise, EUCLIDEAN), convert_squares=_apply_sqrt),
    "sqeuclidean": _make_squares_formula(lambda tile: None),
    "angle": DistanceFormula(
        partial(_fill_columnwise, ANGLE), convert_squares=_flush_rounding_error
    ),
    "arc": _make_squares_formula(_convert_chords_to_arcs),
    "manhattan": DistanceFormula(partial(_fill_columnwise, MANHATTAN)),
    "chebyshev": DistanceFormula(partial(_fill_columnwise, CHEBYSHEV)),
    "minkowski": DistanceFormula(_fill_minkowski),
    "canberra": DistanceFormula(partial(_fill_columnwise, CANBERRA)),
    "gower": DistanceFormula(_fill_gower),
    "matching": DistanceFormula(_fill_gower),  # Every column is nominal, with the same terms.
    "packed_matching": DistanceFormula(fill_packed_matching),
    "dtw": DistanceFormula(fill_warping_costs, _apply_sqrt, count_warping_cells),
    "pairwise_pearson": DistanceFormula(fill_pairwise_pearson),
    "pairwise_spearman": DistanceFormula(
        fill_pairwise_spearman, count_operations=count_spearman_operations
    ),
    "precomputed": DistanceFormula(_fill_precomputed),
}
