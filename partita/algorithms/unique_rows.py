"""Find the unique rows of an array with an open-addressing hash table, in linear time.

Two rows are duplicates if they are equal in every column, where -0 equals 0 and NaN equals NaN.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.kernel import compact_kernel
from partita.arrays import Floats, Ints

_EMPTY_BUCKET = -1
_MAGNITUDE_MASK = (1 << 63) - 1
_INFINITY_BITS = 0x7FF << 52


class UniqueRows(NamedTuple):
    """The m unique rows of an array of n rows, in order of first occurrence."""

    rows: Ints  # (m,): the index of each unique row's first occurrence.
    weights: Floats  # (m,): the total weight of its occurrences.
    inverse: Ints  # (n,): the index in `rows` of each input row.


def find_unique_rows(X: NDArray[Any], weights: Floats | None = None) -> UniqueRows:
    """Group the duplicate rows of X (n, d), which is numeric or boolean. `weights` default to 1."""
    values = np.packbits(X, axis=1) if X.dtype == bool else X
    bits = np.require(values, np.float64, ["C", "W"]).view(np.int64)
    buckets = np.full(2 << len(X).bit_length(), _EMPTY_BUCKET, np.int32)
    rows, inverse = np.empty((2, len(X)), np.int64)
    unique_count = _insert_rows(bits, buckets, rows, inverse)
    return UniqueRows(rows[:unique_count], np.bincount(inverse, weights).astype(float), inverse)


def find_first_unique_rows(*arrays: Floats, max_count: int, order: Ints | None = None) -> Ints:
    """Return the indices of the first `max_count` unique rows, or of all if there are fewer.

    `arrays` (n, d_i) are read side by side, in `order` if it is given. Only a prefix is read, so
    the time does not depend on n unless nearly all rows are duplicates.
    """
    row_count = len(arrays[0] if order is None else order)
    prefix_length = max(max_count, 1)
    while True:
        prefix_length = min(prefix_length, row_count)
        prefix = np.arange(prefix_length) if order is None else order[:prefix_length]
        rows = find_unique_rows(np.hstack([array[prefix] for array in arrays])).rows
        if len(rows) >= max_count or prefix_length == row_count:
            return prefix[rows[:max_count]]
        prefix_length *= 8


@compact_kernel
def _canonicalise_bits(bits: int) -> int:
    """Map the bit pattern of a float64 -0 to that of 0, and those of all NaNs to one."""
    magnitude = bits & _MAGNITUDE_MASK
    return _MAGNITUDE_MASK if magnitude > _INFINITY_BITS else (bits if magnitude else 0)


@compact_kernel
def _insert_rows(bits: Ints, buckets: NDArray[np.int32], rows: Ints, inverse: Ints) -> int:
    """Insert each row of `bits` (n, d) by linear probing, and return the unique row count m.

    `buckets` has a power-of-two length above n. Fills `rows[:m]` and `inverse` (n,).
    """
    unique_count, mask = 0, len(buckets) - 1
    for row in range(len(bits)):
        digest = 0
        for j in range(bits.shape[1]):
            digest ^= _canonicalise_bits(bits[row, j])
            digest = (digest ^ digest >> 32) * 0x2545F4914F6CDD1D
        inverse[row] = (digest >> 31) & mask
    for row in range(len(bits)):  # In a loop of their own, the cache misses overlap.
        bucket = inverse[row]
        while buckets[bucket] != _EMPTY_BUCKET:
            other, is_equal = rows[buckets[bucket]], True
            for j in range(bits.shape[1]):
                is_equal &= _canonicalise_bits(bits[row, j]) == _canonicalise_bits(bits[other, j])
            if is_equal:
                break
            bucket = (bucket + 1) & mask
        if buckets[bucket] == _EMPTY_BUCKET:
            buckets[bucket], rows[unique_count] = unique_count, row
            unique_count += 1
        inverse[row] = buckets[bucket]
    return unique_count
