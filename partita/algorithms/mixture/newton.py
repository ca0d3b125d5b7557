"""A monotone Newton-Raphson step for generalised linear models with canonical links.

Unbounded, it is one step of the iteratively reweighted least squares of Nelder and Wedderburn
(1972).
"""

import numpy as np

from partita.algorithms.mixture.features import FeatureRows, unpack_matrices
from partita.arrays import Floats

# The curvature of a log-linear or logistic model grows by at most e^t when a linear predictor
# changes by t. So a Newton step that changes none by more than 1.79 raises the likelihood.
MAX_PREDICTOR_CHANGE = 1.5


def compute_newton_steps(
    rows: FeatureRows, gradients: Floats, curvatures: Floats, is_bounded: bool = True
) -> Floats:
    """Return the changes (..., 1 + d) in the intercept and slopes, for gradients of that shape.

    curvatures (..., f) are the weighted feature sums of `rows`: the packed negative Hessians.
    If `is_bounded`, no row's linear predictor changes by more than MAX_PREDICTOR_CHANGE.
    """
    size = len(rows.values) + 1
    hessians = unpack_matrices(curvatures, rows.feature_pairs, size)
    hessians[~np.isfinite(hessians).all(axis=(-1, -2))] = 0.0
    # Damping shortens the step along directions that are unidentified; the optimum is unchanged.
    damping = 1e-12 * np.einsum("...ii", hessians) + 1e-100
    hessians += damping[..., None, None] * np.eye(size)
    steps = np.asarray(np.linalg.solve(hessians, gradients[..., None])[..., 0], np.float64)
    if not is_bounded:
        return steps
    flat_steps = steps.reshape(-1, size)
    intercept_steps, max_changes = flat_steps[:, 0], np.zeros(len(flat_steps))
    for start in range(0, rows.n, 1024):
        changes = flat_steps[:, 1:] @ rows.values[:, start : start + 1024]
        max_changes = np.maximum(max_changes, changes.max(axis=1) + intercept_steps)
        max_changes = np.maximum(max_changes, -changes.min(axis=1) - intercept_steps)
    steps /= np.maximum(max_changes / MAX_PREDICTOR_CHANGE, 1).reshape(*steps.shape[:-1], 1)
    return steps
