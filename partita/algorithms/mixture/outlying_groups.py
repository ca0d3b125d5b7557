"""Find small groups of rows that a fitted Gaussian mixture does not explain.

The search fits its starts to a sample, which can miss a rare group. Its rows then have a density
far below the tail bound of Laurent and Massart (2000) for a chi-squared variable.
"""

import numpy as np
from scipy.spatial.distance import cdist

from partita.algorithms.mixture.encoding import get_sample_slice
from partita.algorithms.mixture.spurious import MIN_GROUP_SIZE
from partita.arrays import Floats, Ints

# A component of lower weight has too few rows in the first sample to be fitted reliably there.
RARE_COMPONENT_WEIGHT = 0.005
MAX_OUTLIER_COUNT = 256  # Only this many rows, those of lowest density, are grouped.


def find_outlying_groups(
    values: Floats, log_densities: Floats, means: Floats, variances: Floats, dimension: int
) -> list[Ints]:
    """Return the row indices of each group, by descending total deficit in log-density.

    values (d, n) and log_densities (n,) describe the rows, means (k, d) the components, and
    variances (d,) their pooled spread. `dimension` counts the variables in the density. A group is
    the outliers whose distance to one of them is under half of its distance to the nearest mean.
    """
    median = np.median(log_densities[get_sample_slice(len(log_densities))])
    log_odds = np.log(20 * len(log_densities))  # One Gaussian table in 20 has a row beyond this.
    indices = np.flatnonzero(log_densities < median - log_odds - np.sqrt(dimension * log_odds))
    indices = indices[np.argsort(log_densities[indices])[:MAX_OUTLIER_COUNT]]
    if len(indices) < MIN_GROUP_SIZE:
        return []
    sd, deficits = np.sqrt(variances), median - log_densities[indices]
    points = values[:, indices].T / sd
    is_neighbour = cdist(points, points) < cdist(points, means / sd).min(axis=1, keepdims=True) / 2
    groups = []
    while (is_centre := is_neighbour.sum(axis=1) >= MIN_GROUP_SIZE).any():
        is_member = is_neighbour[np.argmax(is_centre * (is_neighbour @ deficits))].copy()
        groups.append(indices[is_member])
        is_neighbour[:, is_member] = False
    return groups
