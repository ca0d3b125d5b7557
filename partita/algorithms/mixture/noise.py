"""The uniform noise component of a Gaussian mixture: its density and its initial rows.

From Banfield and Raftery (1993), "Model-based Gaussian and non-Gaussian clustering". Starts mark
noise by nearest-neighbour distance, after Byers and Raftery (1998).
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from partita.algorithms.mixture.initialisation import Initialiser
from partita.arrays import Floats, Ints

MAX_REFERENCE_ROWS = 500  # Neighbours are searched among at most this many rows.
INITIAL_NOISE_FRACTIONS = (0.1, 0.03, 0.3)  # Starts cycle through these.


def compute_log_box_extents(values: Floats, scales: Floats) -> Floats:
    """Return the log side lengths (d,) of the noise component's box, for values (d, n).

    Its volume is that of the smaller bounding box, along the columns or along the principal axes
    of the values times scales (d,). Its sides are proportional to the ranges of the columns.
    """
    d, n = values.shape
    log_extents = np.log(np.ptp(values, axis=1))
    if n <= d:
        return np.asarray(log_extents)
    _, axes = np.linalg.eigh(np.atleast_2d(np.cov(values)) * np.outer(scales, scales))
    principal_extents = np.array([np.ptp((axis * scales) @ values) for axis in axes.T])
    if principal_extents.min() < 1e-9 * scales.min():  # Collinear columns give a volume of 0.
        return np.asarray(log_extents)
    log_volume_ratio = np.log(principal_extents).sum() - np.log(scales).sum() - log_extents.sum()
    return np.asarray(log_extents + min(log_volume_ratio, 0) / d)


def add_noise_component(
    initialiser: Initialiser, values: Floats, has_given_start: bool
) -> Initialiser:
    """Wrap `initialiser` to yield responsibilities (k + 1, sample size), the last row for noise.

    The noise component starts with the rows of values (d, n) farthest from their neighbours.
    """

    def generate_starts(k: int, indices: Ints, weights: Floats) -> Iterator[Floats]:
        distances = _compute_neighbour_distances(values[:, indices].T)
        fractions = INITIAL_NOISE_FRACTIONS[:1] if has_given_start else INITIAL_NOISE_FRACTIONS
        for index, fraction in enumerate(fractions):
            is_noise = distances > np.quantile(distances, 1 - fraction)
            inlier_weights = weights[~is_noise]
            starts = list(initialiser(k, indices[~is_noise], inlier_weights))
            for start in starts[index % len(starts) :: len(INITIAL_NOISE_FRACTIONS)]:
                responsibilities = np.zeros((k + 1, len(indices)))
                normaliser = inlier_weights.sum() / (start @ inlier_weights).sum()
                responsibilities[:k, ~is_noise] = start * normaliser
                responsibilities[k] = is_noise + 1e-3
                yield responsibilities

    return generate_starts


def _compute_neighbour_distances(points: Floats) -> Floats:
    """Return the distance (n,) from each of points (n, d) to its sixth nearest reference row."""
    reference = points[:: 1 + len(points) // MAX_REFERENCE_ROWS]
    rank = min(5, len(reference) - 1)
    blocks = (cdist(points[i : i + 2048], reference) for i in range(0, len(points), 2048))
    return np.concatenate([np.partition(block, rank)[:, rank].copy() for block in blocks])
