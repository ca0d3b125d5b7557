"""Generated tables and job helpers for the mixture tests."""

from pathlib import Path

import numpy as np

from tests.support import run_job

SAVED_DIRECTORY = Path(__file__).parent / "saved"


def fit_method(name, data, columns=None, threads=1, **options):
    return run_job(data, {"columns": columns or {}, "method": {"name": name, **options}}, threads)


def make_blobs(n=300, d=3, seed=0):
    """Return X and the labels of three well-separated Gaussians with one covariance."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=n)
    mixing = np.eye(d) + rng.uniform(0, 0.4, (d, d))
    return rng.normal(size=(n, d)) @ mixing + 12 * np.eye(3, d)[groups], groups


def make_survey(n, d, seed=0, levels="abc"):
    """Return d categorical columns and the labels of three latent classes."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=n)
    modes = (groups[:, None] + rng.integers(3, size=d)) % 3
    answers = np.where(rng.random((n, d)) < 0.7, modes, rng.integers(3, size=(n, d)))
    return {f"q{j}": np.array(list(levels))[answers[:, j]] for j in range(d)}, groups


def is_same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def get_warning_codes(result):
    return [warning.code for warning in result.warnings]


def make_overlapping_groups(n, d, k, seed):
    """Return X from k overlapping Gaussians with unequal weights and covariances."""
    rng = np.random.default_rng(seed)
    groups = rng.choice(k, n, p=rng.dirichlet(np.full(k, 2.0)))
    means = rng.normal(size=(k, d)) * 5 * k ** (1 / d) / np.sqrt(d)
    factors = np.eye(d) + rng.normal(size=(k, d, d)) * 0.6 / np.sqrt(d)
    noise = rng.normal(size=(n, d))
    for group in range(k):
        noise[groups == group] @= factors[group]
    return means[groups] + noise
