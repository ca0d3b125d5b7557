"""Rows in a narrow type, and their approximate squared distances, with a bound on the error.

Rows are centred on an origin and divided by a unit of length. Few columns are then rounded to
float32. Many are scaled to a fixed norm and rounded to int16, so that their inner products are
exact in int32.
"""

import platform
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.kernel import compact_kernel, kernel
from partita.algorithms.partition.panels import (
    INTEGER_NORM,
    PANEL_ROWS,
    compute_float_scores,
    compute_integer_scores,
    pack_floats,
    round_to_integers,
)
from partita.arrays import Floats, Ints

type Singles = NDArray[np.float32]

# Other processors multiply int16 no faster than float32.
MIN_INTEGER_COLUMNS = 32 if platform.machine() in ("x86_64", "AMD64") else 2**62
FLOAT32_ROUNDOFF = 2.0**-24
FLOAT32_UNDERFLOW = 1e-30
MIN_UNIT = 1e-150
MAX_RELATIVE_ERROR = 0.05  # Of a result of `fill_squared_distances`.


class PackedRows(NamedTuple):
    """Rows in p panels. The last panel is padded with copies of the last row."""

    words: Singles  # (p, words, PANEL_ROWS)
    scales: Singles  # (p, PANEL_ROWS): the value of the integer 1.
    norms: Singles  # (p, PANEL_ROWS), squared.
    buffer: Singles  # (d + 1, PANEL_ROWS), initially 0: a panel before it is rounded to int16.
    origin: Floats  # (d,)
    unit: float


def allocate_panels(row_count: int, origin: Floats, unit: float = 1.0) -> PackedRows:
    """Return uninitialised panels for `row_count` rows of `len(origin)` columns."""
    d, panel_count = len(origin), -(-row_count // PANEL_ROWS)
    word_count = (d + 1) // 2 if d >= MIN_INTEGER_COLUMNS else d
    return PackedRows(
        np.empty((panel_count, word_count, PANEL_ROWS), np.float32),
        np.empty((panel_count, PANEL_ROWS), np.float32),
        np.empty((panel_count, PANEL_ROWS), np.float32),
        np.zeros((d + 1, PANEL_ROWS), np.float32),
        np.ascontiguousarray(origin, float),
        unit,
    )


def pack_rows(X: Floats, origin: Floats, unit: float | None = None) -> PackedRows:
    """Pack X (n, d). By default, the unit keeps every value in the range of float32."""
    if unit is None:
        unit = max(MIN_UNIT, float(np.maximum(X.max(0) - origin, origin - X.min(0)).max()))
    packed = allocate_panels(len(X), origin, unit)
    pack_panels(X, np.arange(len(X)), len(X), packed, 0)
    return packed


@compact_kernel
def pack_panels(X: Floats, rows: Ints, count: int, packed: PackedRows, first_panel: int) -> None:
    """Write the first `count` of `rows` of X (n, d) to `packed`, from `first_panel`.

    Any further `rows` are prefetched.
    """
    words, scales, norms, buffer, origin, unit = packed
    is_integer = len(origin) >= MIN_INTEGER_COLUMNS
    for start in range(0, count, PANEL_ROWS):
        panel = first_panel + start // PANEL_ROWS
        panel_words, panel_norms = words[panel], norms[panel]
        floats = buffer if is_integer else panel_words
        pack_floats(X, rows[start:], origin, 1 / unit, floats, panel_norms)
        if is_integer:
            round_to_integers(floats, panel_norms, panel_words, scales[panel])


@compact_kernel
def compute_scores(
    rows: PackedRows, panel: int, centres: PackedRows, k: int, scores: Singles
) -> None:
    """Set `scores` (p, PANEL_ROWS, PANEL_ROWS) to |c|² − 2 x·c, by centre and then by row.

    It covers the first `k` `centres`, which have p panels, and one `panel` of `rows`.
    """
    row_words, row_scales = rows.words[panel], rows.scales[panel]
    words, scales, norms, _, origin, _ = centres
    if len(origin) < MIN_INTEGER_COLUMNS:
        compute_float_scores(row_words, row_scales, words, scales, norms, k, scores)
    else:
        compute_integer_scores(row_words, row_scales, words, scales, norms, k, scores)


@compact_kernel
def bound_error(d: int, row_norm: float, max_centre_norm: float, score: float) -> float:
    """Bound the error of a row's scores at all centres that score about `score` or less.

    The norms are squared. The error of float32 grows with (|x| + |c|)² and that of int16 with
    |x| |c|, where |c| is at most |x| plus the distance.
    """
    magnitude = 5 * row_norm + abs(score)
    error = (d + 8) * FLOAT32_ROUNDOFF * magnitude + FLOAT32_UNDERFLOW
    if d >= MIN_INTEGER_COLUMNS:
        norm_product = min(magnitude / 2, np.sqrt(row_norm * max_centre_norm))
        error += 2.02 * np.sqrt(d) / INTEGER_NORM * norm_product
    return error


def fill_squared_distances(
    X: Floats, packed: PackedRows, centres: Floats, distances: Floats
) -> None:
    """Fill `distances` (k, n), squared, from `centres` (k, d) to X (n, d), which is `packed`.

    A distance whose relative error could exceed `MAX_RELATIVE_ERROR` is computed directly.
    """
    packed_centres = pack_rows(centres, packed.origin, packed.unit)
    _fill_squared_distances(X, packed, centres, packed_centres, distances)


@kernel
def _fill_squared_distances(
    X: Floats, packed: PackedRows, centres: Floats, packed_centres: PackedRows, distances: Floats
) -> None:
    (n, d), k, squared_unit = X.shape, len(centres), packed.unit * packed.unit
    scores = np.empty((len(packed_centres.words), PANEL_ROWS, PANEL_ROWS), np.float32)
    thresholds = np.empty(n)
    for panel in range(len(packed.words)):
        compute_scores(packed, panel, packed_centres, k, scores)
        start, norms = panel * PANEL_ROWS, packed.norms[panel]
        size = min(PANEL_ROWS, n - start)
        for lane in range(size):
            error = bound_error(d, np.float64(norms[lane]), np.inf, np.float64(norms[lane]))
            thresholds[np.uint64(start + lane)] = error / MAX_RELATIVE_ERROR * squared_unit
        for cluster in range(k):
            index, centre_lane = cluster // PANEL_ROWS, cluster % PANEL_ROWS
            for lane in range(size):
                distance = (scores[index, centre_lane, lane] + norms[lane]) * squared_unit
                distances[cluster, np.uint64(start + lane)] = distance
    for cluster in range(k):
        for row in range(n):
            if not distances[cluster, row] > thresholds[row]:
                distance = 0.0
                for column in range(d):
                    difference = X[row, column] - centres[cluster, column]
                    distance += difference * difference
                distances[cluster, row] = distance
