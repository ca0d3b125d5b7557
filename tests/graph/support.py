"""Generated embeddings."""

import numpy as np

from partita.algorithms.agreement import build_contingency_table, compute_adjusted_rand_index


def make_embeddings(n, k, d=32, noise=0.5, seed=0):
    """Return float32 rows (n, d) around k random directions, and each row's group."""
    rng = np.random.default_rng(seed)
    groups = np.arange(n) % k
    X = rng.normal(size=(k, d))[groups] + noise * rng.normal(size=(n, d))
    return X.astype(np.float32), groups


def compute_ari(first, second):
    first, second = np.asarray(first, np.int64), np.asarray(second, np.int64)
    shape = first.max() + 1, second.max() + 1
    return compute_adjusted_rand_index(build_contingency_table(first, second, shape))
