"""Job helpers and saved answers for the tests of inference."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from partita.algorithms.run import RunContext
from partita.analysis.pipeline import get_prepared_table
from partita.methods import get_method
from partita.tables.plan import make_plan
from tests.support import DATA, read_dataset, run_job

SAVED_DIRECTORY = Path(__file__).parent / "saved"
R_ANSWERS = json.loads((SAVED_DIRECTORY / "r.json").read_text())
STEPMIX_ANSWERS = json.loads((SAVED_DIRECTORY / "stepmix.json").read_text())


def read_complete_rows(name):
    return pl.read_csv(DATA / name).drop_nulls().to_dict()


def run_inference(name, data, columns=None, inference=None, prepare=None, threads=1, **options):
    spec = {"method": {"name": name, **options}, "inference": inference or {}}
    return run_job(data, spec | {"columns": columns or {}, "prepare": prepare or {}}, threads)


def describe_mixture(outcome, data):
    """Return the `FittedMixture` of a job with one candidate, in the method's own order."""
    dataset, spec = read_dataset(data), outcome.spec
    table = get_prepared_table(make_plan(spec, dataset.info), dataset.frame)
    method, state = get_method(spec.method), outcome.predictor["state"]
    return method.describe_mixture(spec.method, state, table, RunContext()).mixture


def compute_row_scores(mixture):
    """Return the gradients (P, n) of the rows' log-densities."""
    rows = slice(None)
    scores = mixture.compute_scores(rows) * mixture.probabilities.T[:, None]
    scores[:, : mixture.logits.shape[1]] -= mixture.compute_priors(rows)[1]
    return scores.reshape(mixture.indices.size, -1)


def list_errors(result, kind=None):
    parameters = result.inference.parameters
    return np.array([p.standard_error for p in parameters if kind in (None, p.kind)], float)
