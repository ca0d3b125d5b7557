"""The Hamming and Jaccard distances of small integer codes, 64 columns at a time.

Plane p of a row holds bit p of each of its codes. Two codes differ if they do in any plane.
"""

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.spatial.simd import count_bits
from partita.arrays import Floats

MAX_CODE = 255


def count_bit_planes(X: Floats) -> int:
    """Return the bits per value of X (n, d), or 0 unless all are integers from 0 to 255."""
    max_code = X.max(initial=1)
    if X.min(initial=0) >= 0 and max_code <= MAX_CODE and np.array_equal(X.astype(np.uint8), X):
        return int(max_code).bit_length()
    return 0


def pack_bit_planes(X: Floats, plane_count: int) -> Floats:
    """Return the codes X (n, d) as (n, ⌈d / 64⌉ `plane_count`) words. The plane varies fastest.

    The words are viewed as float64, the type of all points, and must only be copied.
    """
    n, d = X.shape
    codes = np.zeros((n, -(-d // 64) * 64), np.uint8)
    codes[:, :d] = X
    planes = [
        np.packbits(codes & 1 << plane, axis=1).view(np.float64) for plane in range(plane_count)
    ]
    return np.stack(planes, axis=2).reshape(n, -1)


@kernel
def fill_packed_matching(
    packed_rows: Floats, packed_panel: Floats, parameters: Floats, out: Floats
) -> None:
    """Fill `out` (a, b) with the fraction of mismatches between rows (a, w) and a panel (w, b).

    `parameters` is [[the plane count, d, the weight of a pair of zeros]]. That weight is 1 unless
    there is one plane.
    """
    plane_count, d, zero_weight = int(parameters[0, 0]), parameters[0, 1], parameters[0, 2]
    A, B, b = packed_rows.view(np.int64), packed_panel.view(np.int64), out.shape[1]
    mismatches, presences = np.empty(b, np.int32), np.empty(b, np.int32)
    differences = np.empty(b, np.int64)
    for i in range(len(A)):
        for j in range(b):
            mismatches[j] = presences[j] = 0
        for word in range(0, len(B), plane_count):
            x = A[i, word]
            for j in range(b):
                differences[j] = x ^ B[word, j]
            for j in range(b if zero_weight != 1 else 0):
                presences[j] += count_bits(x | B[word, j])
            for plane in range(word + 1, word + plane_count):
                x = A[i, plane]
                for j in range(b):
                    differences[j] |= x ^ B[plane, j]
            for j in range(b):
                mismatches[j] += count_bits(differences[j])
        for j in range(b):
            out[i, j] = mismatches[j] / max(float(presences[j]), zero_weight * d)
