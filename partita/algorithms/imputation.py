"""Impute missing values from the nearest donor rows (Troyanskaya and others, 2001).

Donors may be incomplete too, so they are ranked by the expected squared distance over the
recipient's observed columns (Eirola and others, 2013). The imputed value is the neighbours' median
or mode: a mean could lie between two clusters and join them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.kernel import kernel
from partita.arrays import Floats, Ints, Mask

_MAX_NEIGHBOUR_COUNT = 7
_MIN_GROUP_SIZE = 3
# Standardised values are capped so that sums of their squares are finite in float32.
_MAX_DEVIATION = 1e15


def aggregate_rows(rows: Floats, is_categorical: Mask) -> Floats:
    """Return the means and modes of small groups of similar `rows` (m, d), which have no NaN.

    They serve as donors without disclosing a row (microaggregation: Defays and Nanopoulos, 1993).
    A group is split at the mean of its most variable column, until it is too small to split.
    """
    sds = rows.std(axis=0)
    standardised = rows / np.where(sds > 0, sds, 1)
    pending, means = [np.arange(len(rows))], []
    while pending:
        group = pending.pop()
        if len(group) < 2 * _MIN_GROUP_SIZE:
            mean = rows[group].mean(axis=0)
            for column in np.flatnonzero(is_categorical):
                mean[column] = np.bincount(rows[group, column].astype(np.int64)).argmax()
            means.append(mean)
            continue
        values = standardised[group, standardised[group].var(axis=0).argmax()]
        lower_count = int((values < values.mean()).sum())
        lower_count = min(max(lower_count, _MIN_GROUP_SIZE), len(group) - _MIN_GROUP_SIZE)
        ordered = group[values.argsort(kind="stable")]
        pending += [ordered[:lower_count], ordered[lower_count:]]
    return np.array(means)


class NeighbourImputer:
    """Imputes from `donors` (m, d), which have NaN for missing values.

    `fallback` (d,) is each column's mean or mode, for a column that no donor has.
    """

    def __init__(self, donors: Floats, is_categorical: Mask, fallback: Floats) -> None:
        self._is_categorical, self._fallback = is_categorical, fallback
        self._values = np.ascontiguousarray(donors.T)
        is_observed = ~np.isnan(self._values)
        counts = np.maximum(is_observed.sum(axis=1), 1)
        self._centres = np.where(is_categorical, 0, np.nansum(self._values, axis=1) / counts)
        deviations = self._values - self._centres[:, None]
        sds = np.sqrt(np.nansum(deviations**2, axis=1) / counts)
        self._scales = np.where(is_categorical | (sds == 0), 1, sds)
        self._points = (deviations / self._scales[:, None]).astype(np.float32)
        # Odd, and small enough that the donors of a small cluster are a majority.
        self._neighbour_count = min(math.isqrt(len(donors)) // 3 | 1, _MAX_NEIGHBOUR_COUNT)

    def impute_rows(self, X: Floats, rows: Ints) -> None:
        """Replace each NaN in X[rows], in place."""
        _impute_rows(
            X,
            rows,
            self._values,
            self._points,
            self._centres,
            self._scales,
            self._is_categorical,
            self._fallback,
            self._neighbour_count,
        )


@kernel
def _impute_rows(
    X: Floats,
    rows: Ints,
    values: Floats,
    points: NDArray[np.float32],
    centres: Floats,
    scales: Floats,
    is_categorical: Mask,
    fallback: Floats,
    neighbour_count: int,
) -> None:
    """Impute X (n, d) at `rows`. `values` (d, m) are the donors; `points` are standardised."""
    d, m = values.shape
    distances = np.empty(m, np.float32)
    nearest_distances = np.empty(neighbour_count, np.float32)
    nearest_values = np.empty(neighbour_count)
    for row in rows:
        distances[:] = 0
        for column in range(d):
            if not np.isnan(X[row, column]):
                value = (X[row, column] - centres[column]) / scales[column]
                value = np.float32(min(max(value, -_MAX_DEVIATION), _MAX_DEVIATION))
                _add_squared_differences(distances, points[column], value, is_categorical[column])
        for column in range(d):
            if np.isnan(X[row, column]):
                count = _select_nearest(
                    distances, values[column], nearest_distances, nearest_values
                )
                if count == 0:
                    X[row, column] = fallback[column]
                else:
                    X[row, column] = _find_medoid(nearest_values[:count], is_categorical[column])


@kernel
def _add_squared_differences(
    distances: NDArray[np.float32],
    points: NDArray[np.float32],
    value: np.float32,
    is_categorical: bool,
) -> None:
    """Add the expected squared difference between `value` and `points` (m,) to `distances` (m,)."""
    one, two = np.float32(1), np.float32(2)
    if is_categorical:  # A mismatch costs as much as two random standardised values differ.
        for donor in range(len(points)):
            mismatch = two * np.float32(points[donor] != value)
            distances[donor] += one if np.isnan(points[donor]) else mismatch
    else:
        expected = value * value + one
        for donor in range(len(points)):
            difference = points[donor] - value
            distances[donor] += expected if np.isnan(difference) else difference * difference


@kernel
def _select_nearest(
    distances: NDArray[np.float32],
    values: Floats,
    nearest_distances: NDArray[np.float32],
    nearest_values: Floats,
) -> int:
    """Write the observed `values` (m,) of the nearest donors, nearest first; return their count."""
    capacity, count, bound = len(nearest_values), 0, np.float32(np.inf)
    for donor in range(len(values)):
        if distances[donor] < bound and not np.isnan(values[donor]):  # A tie keeps the earlier one.
            count = min(count + 1, capacity)
            index = count - 1
            while index > 0 and nearest_distances[index - 1] > distances[donor]:
                nearest_distances[index] = nearest_distances[index - 1]
                nearest_values[index] = nearest_values[index - 1]
                index -= 1
            nearest_distances[index], nearest_values[index] = distances[donor], values[donor]
            if count == capacity:
                bound = nearest_distances[-1]
    return count


@kernel
def _find_medoid(values: Floats, is_categorical: bool) -> float:
    """Return the mode or the median of `values` (k,). A tie keeps the earlier value."""
    medoid, min_cost = values[0], np.inf
    for candidate in values:
        cost = 0.0
        for value in values:
            cost += 1.0 * (value != candidate) if is_categorical else abs(value - candidate)
        if cost < min_cost:
            medoid, min_cost = candidate, cost
    return float(medoid)
