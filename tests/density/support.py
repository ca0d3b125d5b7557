"""Generated tables, saved results from R, and a comparison of clusterings."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support import run_job

SAVED_DIRECTORY = Path(__file__).parent / "saved"
R_RESULTS = json.loads((SAVED_DIRECTORY / "answers.json").read_text())
R_BLOBS = np.loadtxt(SAVED_DIRECTORY / "blobs.csv", delimiter=",", skiprows=1)
FREQUENCY_COLUMNS = {"use": ["x0", "x1"], "weight": "x2", "weight_type": "frequency"}
METHODS = [
    {"name": "dbscan"},
    {"name": "hdbscan"},
    {"name": "density_linkage"},
    {"name": "density_linkage", "density": "uniform"},
    {"name": "density_linkage", "density": "wong"},
    {"name": "modal"},
]
parametrize_methods = pytest.mark.parametrize(
    "method", METHODS, ids=lambda item: "-".join(item.values())
)


def make_moons(seed, n=800):
    rng = np.random.default_rng(seed)
    true_labels, angle = rng.integers(2, size=n), rng.uniform(0, np.pi, n)
    arc = np.c_[np.cos(angle), np.sin(angle)]
    return np.where(true_labels[:, None], [1, 0.5] - arc, arc) + rng.normal(
        0, 0.06, (n, 2)
    ), true_labels


def make_rings(seed, n=1000):
    rng = np.random.default_rng(seed)
    true_labels, angle = rng.integers(2, size=n), rng.uniform(0, 2 * np.pi, n)
    circle = np.c_[np.cos(angle), np.sin(angle)]
    return circle * np.where(true_labels, 0.5, 1)[:, None] + rng.normal(
        0, 0.04, (n, 2)
    ), true_labels


def make_blobs(seed, n=300, d=2):
    rng = np.random.default_rng(seed)
    true_labels = rng.integers(3, size=n)
    return 9 * np.eye(3, d)[true_labels] + rng.normal(size=(n, d)), true_labels


def run_method(data, name, columns=None, threads=1, **options):
    """Run method `name` on the unscaled columns of `data`, and return the outcome."""
    columns = columns or {"use": [f"x{j}" for j in range(data.shape[1])]}
    spec = {"columns": columns, "prepare": {"scale": "none"}, "method": {"name": name, **options}}
    return run_job(data, spec, threads)


def count_mismatches(a, b):
    """Count the rows outside their cluster's best match, in the direction that gives more."""
    a, b = (np.unique(labels, return_inverse=True)[1] for labels in (a, b))
    table = np.zeros((a.max() + 1, b.max() + 1), int)
    np.add.at(table, (a, b), 1)
    return len(a) - min(table.max(axis=0).sum(), table.max(axis=1).sum())
