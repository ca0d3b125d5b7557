"""Run a whole job in this process, for tests of what a method answers."""

from pathlib import Path

import numpy as np
import polars as pl

from partita.algorithms.run import RunContext
from partita.analysis.entry import run_analysis
from partita.analysis.predict import predict_rows
from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Analysis
from partita.tables.limits import TableLimits
from partita.tables.plan import make_plan
from partita.tables.read import read_file

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
CUSTOMERS = ROOT / "examples" / "customers.csv"


def encode_as_csv(data):
    """A file in tests/data by name, a path, a dict of columns, or a matrix (columns x0, x1...)."""
    if isinstance(data, str | Path):
        return (DATA / data).read_bytes()
    if isinstance(data, np.ndarray):
        data = {f"x{j}": column for j, column in enumerate(data.reshape(len(data), -1).T)}
    return pl.DataFrame(data).fill_nan(None).write_csv().encode()


def read_dataset(data):
    return read_file(encode_as_csv(data), ReadOptions(header=True), TableLimits())


def run_job(data, spec, threads=1):
    """The `Outcome` of a spec without `dataset`."""
    analysis = Analysis.model_validate(spec)
    dataset = read_dataset(data)
    with RunContext(analysis.seed, threads) as run:
        return run_analysis(make_plan(analysis, dataset.info), dataset, run)


def run_predict(outcome, data):
    return predict_rows(outcome.spec.method, outcome.predictor, read_dataset(data), RunContext())
