"""Weighted principal component analysis, in blocks of rows so that X is never copied whole."""

from typing import TypedDict

import numpy as np
from scipy.linalg import eigh

from partita.algorithms.run import RunContext
from partita.arrays import Floats

_BLOCK_ROWS = 4096
_MAX_BLOCK_COUNT = 8  # Each block of the covariance's sum holds a (d, d) matrix.


class PcaModel(TypedDict):
    mean: Floats  # (d,)
    axes: Floats  # (d, c): orthonormal, by decreasing variance; zero beyond the rank of X.


def fit_pca(X: Floats, weights: Floats, component_count: int, run: RunContext) -> PcaModel:
    """Fit the leading axes of X (n, d), float32 or float64. Largest entries are positive."""
    n, d = X.shape
    mean = sum(run.map_blocks(lambda i, j: weights[i:j] @ X[i:j], n, _BLOCK_ROWS), np.zeros(d))
    mean /= weights.sum()

    def centre_rows(start: int, stop: int) -> Floats:
        return np.asarray((X[start:stop] - mean) * np.sqrt(weights[start:stop, None]))

    def compute_scatter(start: int, stop: int) -> Floats:
        scatter = np.zeros((d, d))
        for first in range(start, stop, _BLOCK_ROWS):
            run.raise_if_cancelled()
            block = centre_rows(first, min(first + _BLOCK_ROWS, stop))
            scatter += block.T @ block
        return scatter

    if n >= d:
        size = max(-(-n // _MAX_BLOCK_COUNT), _BLOCK_ROWS, 2 * d)
        variances, vectors = eigh(sum(run.map_blocks(compute_scatter, n, size), np.zeros((d, d))))
        vectors = vectors[:, ::-1][:, :component_count]
    else:  # The (n, n) Gram matrix has the same non-zero eigenvalues.
        centred = centre_rows(0, n)
        variances, scores = eigh(centred @ centred.T)
        vectors = centred.T @ scores[:, ::-1][:, :component_count]
    rank = int((variances[::-1][:component_count] > 1e-13 * variances[-1]).sum())
    vectors = vectors[:, :rank] / np.linalg.norm(vectors[:, :rank], axis=0)
    axes = np.zeros((d, component_count))
    axes[:, :rank] = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(rank)])
    return {"mean": mean, "axes": axes}


def transform_pca(model: PcaModel, X: Floats, run: RunContext) -> Floats:
    """Return the scores (m, c) of X (m, d)."""
    scores = np.empty((len(X), model["axes"].shape[1]))

    def project_block(start: int, stop: int) -> None:
        scores[start:stop] = (X[start:stop] - model["mean"]) @ model["axes"]

    run.map_blocks(project_block, len(X), _BLOCK_ROWS)
    return scores
