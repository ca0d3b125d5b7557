"""Load curves, and the saved answers of SciPy and tslearn."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from tests.support import ROOT, run_job

ANSWERS = json.loads((Path(__file__).parent / "saved" / "answers.json").read_text())
CURVES = np.array(ANSWERS["curves"])
INCOMPLETE_CURVES = CURVES.copy()
INCOMPLETE_CURVES[*np.transpose(ANSWERS["missing_cells"])] = np.nan

METERS = pl.read_csv(ROOT / "examples" / "load_curves.csv")
HOURS = [f"h{hour:02}" for hour in range(24)]
LOADS = METERS[HOURS].to_numpy(order="c")


def run_method(data, name, prepare=None, spec=None, **options):
    """The `Outcome` of a method, with `prepare` and the rest of the `spec`."""
    return run_job(
        data, {"method": {"name": name, **options}, "prepare": prepare or {}} | (spec or {})
    )


def remove_cells(X, fraction):
    return np.where(np.random.default_rng(0).random(X.shape) < fraction, np.nan, X)
