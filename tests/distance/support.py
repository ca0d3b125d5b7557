"""Generated tables, and saved results from R."""

from pathlib import Path

import numpy as np

from partita.tables.table import Column, Table


def load_saved(name):
    return np.loadtxt(Path(__file__).parent / "saved" / f"{name}.txt")


def make_table(X, columns=None, weights=None):
    X = np.array(X, float)
    columns = columns or [Column(f"x{j}", "numeric") for j in range(X.shape[1])]
    weights = np.ones(len(X)) if weights is None else np.array(weights, float)
    return Table(tuple(columns), X, weights, np.arange(len(X)))


def make_blobs(seed, n, k=3, d=3):
    """Return k well-separated Gaussian groups (n, d), and each row's group."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=n)
    return rng.normal(size=(n, d)) + 15 * np.eye(k, d)[groups], groups


def is_same_partition(a, b):
    return len(set(a)) == len(set(b)) == len(set(zip(a, b, strict=True)))
