"""Detect spurious local maximisers: small components fitted to a chance alignment of rows.

See McLachlan and Peel (2000), "Finite Mixture Models". A small or thin component is accepted if
it is well separated from all the others, since real clusters can be small and tight.
"""

import numpy as np

from partita.arrays import Floats

MIN_GROUP_SIZE = 3  # Fewer rows that lie apart are outliers, not a cluster.
SMALL_SIZE_FACTOR = 5  # A component is small below this multiple of the minimum reliable size.
THIN_VARIANCE_RATIO = 0.01  # It is thin below this fraction of a larger component's variance.
# Two means are well separated above this squared Mahalanobis distance in the summed covariances.
MIN_SQUARED_SEPARATION = 16.0


def get_min_reliable_size(d: int, has_full_covariance: bool) -> int:
    """Return the row count below which a component's covariance estimate is unreliable."""
    return max(8, 2 * d + 2) if has_full_covariance else 8


def has_spurious_component(relative_sizes: Floats, means: Floats, covariances: Floats) -> bool:
    """Return whether a component is unreliable, or small and thin, and is not well separated.

    relative_sizes (k,) are multiples of the minimum reliable size, means are (k, d), and
    covariances are (k, d, d), or (k, d) if diagonal.
    """
    is_full = covariances.ndim == 3
    for c in np.flatnonzero(relative_sizes < SMALL_SIZE_FACTOR):
        is_other = np.arange(len(means)) != c
        if relative_sizes[c] >= 1:
            reference = covariances[np.argmax(relative_sizes * is_other)]
            if is_full:
                variance_ratios = np.linalg.eigvals(np.linalg.solve(reference, covariances[c])).real
            else:
                variance_ratios = covariances[c] / reference
            if variance_ratios.min() >= THIN_VARIANCE_RATIO:
                continue
        offsets, summed = means[is_other] - means[c], covariances[is_other] + covariances[c]
        scaled_offsets = [offsets / (np.einsum("kii->ki", summed) if is_full else summed)]
        if is_full:  # Few rows overstate correlations, so test both with and without them.
            scaled_offsets.append(np.linalg.solve(summed, offsets[..., None])[..., 0])
        if (offsets * scaled_offsets).sum(axis=2).min() < MIN_SQUARED_SEPARATION:
            return True
    return False
