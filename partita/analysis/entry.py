"""The single entry point of the worker, `partita run` and the library."""

from dataclasses import replace

from partita.algorithms.run import RunContext
from partita.analysis.auto import run_auto
from partita.analysis.outcome import Outcome
from partita.analysis.pipeline import fit_plan
from partita.schemas.datasets import TableInfo
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.distance_matrix import uses_whole_matrix
from partita.tables.plan import Plan


def run_analysis(plan: Plan[Analysis], dataset: Dataset, run: RunContext) -> Outcome:
    dataset = dataset.apply_roles(plan.spec.columns)
    if plan.spec.method.name == "auto":
        return add_skipped_rows(run_auto(plan.spec, dataset, run), dataset.info)
    distances = dataset.distances if uses_whole_matrix(plan.spec, dataset.info) else None
    return add_skipped_rows(fit_plan(plan, dataset.frame, run, distances), dataset.info)


def add_skipped_rows(outcome: Outcome, info: TableInfo) -> Outcome:
    """Record the rows that the reader skipped, so that exports can be joined to the file."""
    if not info.skipped_rows or outcome.spec.method.clusters_columns():
        return outcome
    result = outcome.result.model_copy(update={"skipped_rows": info.skipped_rows})
    return replace(outcome, result=result)
