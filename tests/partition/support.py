"""Data generators, saved reference answers and helpers for the partition tests."""

import json
from pathlib import Path

import numpy as np

SAVED_DIRECTORY = Path(__file__).parent / "saved"
R_ANSWERS = json.loads((SAVED_DIRECTORY / "answers.json").read_text())
PYTHON_ANSWERS = json.loads((SAVED_DIRECTORY / "python.json").read_text())
OVERLAPPING = np.loadtxt(SAVED_DIRECTORY / "overlapping.csv", delimiter=",", skiprows=1)
IRIS = np.loadtxt(
    SAVED_DIRECTORY.parents[1] / "data/iris.csv", delimiter=",", skiprows=1, usecols=range(4)
)


def make_blobs(n, d, k, spread, seed=0):
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=n)
    return spread * rng.normal(size=(k, d))[groups] + rng.normal(size=(n, d)), groups


def is_same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def compute_within_ss(X, labels):
    return sum(
        np.square(X[labels == cluster] - X[labels == cluster].mean(axis=0)).sum()
        for cluster in set(labels)
    )


def make_spec(name, **options):
    return {"prepare": {"scale": "none"}, "method": {"name": name, **options}}
