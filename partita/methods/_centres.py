"""Shared by the methods that label a row by its nearest centre."""

from collections.abc import Callable
from typing import NotRequired, TypedDict, cast

from partita.algorithms.partition.objective import (
    CentreSolution,
    Objective,
    build_too_few_rows_error,
)
from partita.algorithms.partition.search import should_parallelise_starts
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate, sweep_cluster_counts
from partita.arrays import Floats
from partita.methods import Prediction
from partita.schemas.base import Notice
from partita.schemas.partition import PartitionSpec
from partita.tables.table import Table


class CentreParams(TypedDict):
    """A candidate's stored `params`: the fields of its `CentreSolution`."""

    centres: Floats  # (k, d)
    cost: float
    iterations: int
    converged: bool


class CentreState(TypedDict):
    """The stored `state` that labels new rows."""

    centres: Floats  # (k, d)
    prices: NotRequired[Floats]  # (k,), if size limits moved any row.


def fit_candidates(
    spec: PartitionSpec,
    table: Table,
    run: RunContext,
    fit: Callable[[int, RunContext], CentreSolution],
) -> list[Candidate]:
    """Return one candidate for each k of `spec`. `fit` receives k and a context seeded by k."""

    def fit_candidate(k: int) -> Candidate:
        if k > table.n:
            raise build_too_few_rows_error(k)
        return Candidate(k, params=vars(fit(k, run.branch(k))))

    cluster_counts = spec.get_cluster_counts()
    if should_parallelise_starts(table.X, cluster_counts[-1]):
        return sweep_cluster_counts(run, cluster_counts, fit_candidate)
    candidates: list[Candidate] = []
    for k in cluster_counts:
        run.report_progress("fitting", len(candidates), len(cluster_counts))
        candidates += sweep_cluster_counts(run, [k], fit_candidate)
    return candidates


def load_solution(candidate: Candidate) -> CentreSolution:
    """Return the solution that `fit_candidates` stored in `candidate`."""
    return CentreSolution(**cast(CentreParams, candidate.params))


def get_convergence_warnings(converged: bool, max_iter: int) -> list[Notice]:
    """Return the `not_converged` warning, if it applies."""
    message = f"The fit did not converge in {max_iter} iterations. Raise max_iter."
    return [] if converged else [Notice(code="not_converged", message=message)]


def predict_nearest_centres(
    objective: Objective, centres: Floats, run: RunContext, compute_distances: Callable[[], Floats]
) -> Prediction:
    """Label the m rows of `objective` by `centres` (k, d). `compute_distances` returns (m, k)."""
    assignment = objective.find_nearest_centres(centres, run)
    costs = objective.compute_exact_costs(centres, assignment, run)
    return Prediction(assignment.labels, costs, distances=compute_distances)
