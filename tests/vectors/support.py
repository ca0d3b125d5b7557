import io

import numpy as np
import polars as pl


def generate_embeddings(row_count=90, length=64, group_count=3, seed=0):
    """Return float32 unit vectors with one dead dimension, and each row's group."""
    rng = np.random.default_rng(seed)
    groups = np.arange(row_count) % group_count
    X = rng.normal(size=(group_count, length))[groups] + 0.4 * rng.normal(size=(row_count, length))
    X[:, 1] = 1e-33 * rng.normal(size=row_count)
    return (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32), groups


def is_same_partition(labels, groups):
    pair_count = len(set(zip(labels.tolist(), groups.tolist(), strict=True)))
    return pair_count == len(set(labels.tolist())) == len(set(groups.tolist()))


def encode_frame(frame, method):
    file = io.BytesIO()
    getattr(pl.DataFrame(frame), method)(file)
    return file.getvalue()


def encode_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
