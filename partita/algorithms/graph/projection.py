"""Approximate principal components, by subspace iteration (Halko, Martinsson and Tropp, 2011)."""

import numpy as np

from partita.algorithms.graph.neighbours import Singles
from partita.algorithms.run import RunContext

ITERATION_COUNT = 3
MAX_FITTED_POINTS = 4000


def project_on_principal_axes(points: Singles, count: int, run: RunContext) -> Singles:
    """Return `points` (m, d) on at most `count` leading axes, centred and in arbitrary units."""
    sample = points[:: len(points) // MAX_FITTED_POINTS + 1]
    mean = sample.mean(axis=0)
    scale = np.abs(sample - mean).max() or np.float32(1)
    sample = (sample - mean) / scale
    basis = run.make_rng("axes").standard_normal((points.shape[1], count + 4), np.float32)
    for _ in range(ITERATION_COUNT):
        basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    projected = sample @ basis
    axes = (
        basis @ np.linalg.eigh(projected.T @ projected).eigenvectors[:, : -count - 1 : -1] / scale
    )
    return np.asarray(points @ axes - mean @ axes, np.float32)
