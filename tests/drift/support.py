"""Publish a job and run a batch prediction in this process."""

from partita.algorithms.run import RunContext
from partita.analysis.batch import run_batch_prediction
from partita.analysis.entry import run_analysis
from partita.analysis.publishing import FittedSample, build_version
from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Analysis
from partita.tables.batch_planning import plan_batch
from partita.tables.plan import make_plan
from partita.tables.sources import read_table


def publish_job(table, spec, previous=None, names=None, *, has_dataset=True):
    """Fit `spec` to `table`, and return the model that publishing it after `previous` gives."""
    dataset, run = read_table(table, ReadOptions()), RunContext()
    outcome = run_analysis(make_plan(Analysis.model_validate(spec), dataset.info), dataset, run)
    job = outcome.spec, outcome.result, outcome.predictor
    sample = (
        FittedSample.from_dataset(dataset, outcome.labels, run)
        if has_dataset
        else FittedSample.from_job(job, run)
    )
    next_label = max(previous[2]["cluster_labels"]) + 1 if previous else 0
    predictor, _ = build_version(job, names or {}, sample, previous, next_label, run)
    return outcome.spec, outcome.result, predictor


def predict_batch(model, table):
    dataset = read_table(table, ReadOptions())
    return run_batch_prediction(model, plan_batch(model[0], dataset.info), dataset, RunContext())
