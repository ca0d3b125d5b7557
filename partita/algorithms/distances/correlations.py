"""1 - r over the columns that both rows have, as R's `cor(use = "pairwise.complete.obs")`.

The functions fill `out` (a, b) for rows A (a, d) and transposed rows B (d, b), with NaN for a
missing value. Where R gives NA, because a row is constant over the common columns or there are
fewer than two, r is 0. A row with no value at all has distance NaN.
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.spatial.simd import (
    LANES,
    load_lanes,
    make_zero_lanes,
    select_if_less,
    split_into_lanes,
    store_lanes,
)
from partita.arrays import Floats, Ints

MAX_CANCELLATION = 1e3  # One pass may lose this factor of precision.
# A sum of squares below this fraction of the squared mean is the rounding error of a constant.
MIN_RELATIVE_VARIANCE = 1e-26
MIN_DISTANCE = 1e-14  # The rounding error of r at 1.


class SortedRows(NamedTuple):
    """n rows with the order of their values."""

    values: Floats  # (n, d), with infinity for a missing value.
    orders: Ints  # (n, d): each row's columns by increasing value.
    masks: Floats  # (⌈n / LANES⌉, d, LANES): 1 for an observed value.


def fill_pairwise_pearson(A: Floats, B: Floats, parameters: Floats, out: Floats) -> None:
    is_observed = ~np.isnan(B)
    values, masks = split_into_lanes(np.where(is_observed, B, 0)), split_into_lanes(is_observed)
    moments = np.empty((2, len(A), len(values) * LANES))
    _compute_pearson_moments(A, values, masks, moments)
    _convert_to_distances(A, B, moments[:, :, : B.shape[1]], out)


def fill_pairwise_spearman(A: Floats, B: Floats, parameters: Floats, out: Floats) -> None:
    """Each pair is ranked again over its common columns."""
    x_rows, y_rows = _sort_rows(A), _sort_rows(B.T)
    moments = np.empty((2, len(A), len(y_rows.masks) * LANES))
    _compute_spearman_moments(x_rows, y_rows, moments)
    _convert_to_distances(A, B, moments[:, :, : B.shape[1]], out)


def count_spearman_operations(d: int, parameters: Floats) -> int:
    """Return the time of one pair of `fill_pairwise_spearman`, in cells of vectorised warping."""
    return 8 * d


def _sort_rows(X: Floats) -> SortedRows:
    is_observed = ~np.isnan(X)
    values = np.ascontiguousarray(np.where(is_observed, X, np.inf))
    return SortedRows(values, np.argsort(values, axis=1), split_into_lanes(is_observed.T))


def _convert_to_distances(A: Floats, B: Floats, moments: Floats, out: Floats) -> None:
    """`moments` (2, a, b) has each pair's Sxy and Sxx Syy. The second is 0 if r is undefined."""
    products, squares = moments
    np.divide(products, np.sqrt(np.where(squares > 0, squares, np.inf)), out=out)
    np.subtract(1, out, out=out)
    np.minimum(out, 2.0, out=out)
    out[out < MIN_DISTANCE] = 0.0
    out[np.isnan(A).all(axis=1)] = np.nan
    out[:, np.isnan(B).all(axis=0)] = np.nan


@kernel
def _compute_pearson_moments(A: Floats, values: Floats, masks: Floats, moments: Floats) -> None:
    """Fill `moments` (2, a, m * LANES) for A (a, d) and the blocks `values` (m, d, LANES).

    `masks` (m, d, LANES) is 1 for an observed value. It and `values` are 0 for a missing one. Rows
    are centred, so one pass is accurate unless the common columns' mean is far from the row's.
    Such a pair gets a second pass, around its own means.
    """
    for block in range(len(values)):
        Y, M = values[block], masks[block]
        for row in range(len(A)):
            x_shift = y_shift = xx = yy = xy = make_zero_lanes()
            for _ in range(2):
                count = x_sum = y_sum = xx = yy = xy = make_zero_lanes()
                for c in range(A.shape[1]):
                    x = A[row, c]
                    if x == x:
                        mask = load_lanes(M, (c, 0))
                        u, v = (x - x_shift) * mask, (load_lanes(Y, (c, 0)) - y_shift) * mask
                        count, x_sum, y_sum = count + mask, x_sum + u, y_sum + v
                        xx, yy, xy = xx + u * u, yy + v * v, xy + u * v
                count = max(count, 1.0)
                x_excess, y_excess = x_sum * x_sum / count, y_sum * y_sum / count
                xx, yy, xy = xx - x_excess, yy - y_excess, xy - x_sum * y_sum / count
                margin = min(xx * MAX_CANCELLATION - x_excess, yy * MAX_CANCELLATION - y_excess)
                if not margin < 0.0:
                    break
                x_shift = select_if_less(margin, 0.0, x_shift + x_sum / count, x_shift)
                y_shift = select_if_less(margin, 0.0, y_shift + y_sum / count, y_shift)
            xx = select_if_less(MIN_RELATIVE_VARIANCE * x_shift * x_shift, xx, xx, 0.0)
            yy = select_if_less(MIN_RELATIVE_VARIANCE * y_shift * y_shift, yy, yy, 0.0)
            store_lanes(moments, (0, row, block * LANES), xy)
            store_lanes(moments, (1, row, block * LANES), xx * yy)


@kernel
def _compute_spearman_moments(A: SortedRows, B: SortedRows, moments: Floats) -> None:
    """Fill `moments` (2, a, m * LANES), for LANES rows of A and LANES rows of B at a time.

    A row is ranked against LANES others at once. B's ranks therefore have A's rows in their lanes,
    and are transposed to match A's ranks.
    """
    (a, d), b = A.values.shape, len(B.values)
    # For each column, and last for the sum of squares.
    x_ranks, y_ranks = np.empty((d + 1, 1, LANES)), np.zeros((d + 1, LANES, LANES))
    for x_start in range(0, a, LANES):
        for y_start in range(0, b, LANES):
            for j in range(min(LANES, b - y_start)):
                _rank_common_columns(B, y_start + j, A.masks[x_start // LANES], y_ranks, j)
            for c in range(d + 1):
                for i in range(LANES):
                    for j in range(i):
                        y_ranks[c, i, j], y_ranks[c, j, i] = y_ranks[c, j, i], y_ranks[c, i, j]
            for i in range(min(LANES, a - x_start)):
                _rank_common_columns(A, x_start + i, B.masks[y_start // LANES], x_ranks, 0)
                xy = make_zero_lanes()
                for c in range(d):
                    xy = xy + load_lanes(x_ranks, (c, 0, 0)) * load_lanes(y_ranks, (c, i, 0))
                squares = load_lanes(x_ranks, (d, 0, 0)) * load_lanes(y_ranks, (d, i, 0))
                store_lanes(moments, (0, x_start + i, y_start), xy)
                store_lanes(moments, (1, x_start + i, y_start), squares)


@kernel
def _rank_common_columns(
    rows: SortedRows, row: int, masks: Floats, ranks: Floats, slot: int
) -> None:
    """Rank `row` over the columns that it shares with each of the rows in `masks` (d, LANES).

    `ranks[c, slot]` gets the centred ranks of column c, or 0 if `row` has no value there.
    `ranks[d, slot]` gets their sums of squares over the common columns.
    """
    values, order, d = rows.values[row], rows.orders[row], len(masks)
    count = squares = make_zero_lanes()
    observed_count = d
    while observed_count > 0 and values[order[observed_count - 1]] == np.inf:
        observed_count -= 1
        store_lanes(ranks, (order[observed_count], slot, 0), make_zero_lanes())
    for index in range(observed_count):
        count = count + load_lanes(masks, (order[index], 0))
    start, count_below = 0, count * -0.5  # So that the ranks have a mean of 0.
    while start < observed_count:
        stop, tie_count = start + 1, load_lanes(masks, (order[start], 0))
        while stop < observed_count and values[order[stop]] == values[order[start]]:
            tie_count = tie_count + load_lanes(masks, (order[stop], 0))
            stop += 1
        rank = count_below + tie_count * 0.5
        for index in range(start, stop):
            store_lanes(ranks, (order[index], slot, 0), rank)
        squares = squares + tie_count * rank * rank
        start, count_below = stop, count_below + tie_count
    store_lanes(ranks, (d, slot, 0), squares)
