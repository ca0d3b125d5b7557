"""Condorcet's similarity aggregation."""

from typing import TypedDict, cast

from partita.algorithms.partition.condorcet import EncodedRows, find_best_clusters, fit_condorcet
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, Labels
from partita.methods import Fit, Prediction, Search
from partita.methods._centres import get_convergence_warnings
from partita.schemas.base import Notice
from partita.schemas.methods.condorcet import Condorcet, CondorcetModel
from partita.tables.table import Table


class CondorcetState(TypedDict):
    """The stored `state` that labels new rows."""

    counts: Floats  # (codes, k): the total weight of each level in each cluster.


class CondorcetParams(CondorcetState):
    """The candidate's stored `params`."""

    labels: Labels  # (n,)
    criterion: float
    iterations: int
    converged: bool
    crowded: bool  # `CondorcetSolution.reached_max_clusters`.


def search(spec: Condorcet, table: Table, run: RunContext) -> Search:
    solution = fit_condorcet(
        table.X, table.n_levels, table.weights, spec.n_starts, spec.max_iter, spec.max_clusters, run
    )
    params = CondorcetParams(
        counts=solution.counts,
        labels=solution.labels,
        criterion=solution.criterion,
        iterations=solution.iterations,
        converged=solution.converged,
        crowded=solution.reached_max_clusters,
    )
    return Search([Candidate(solution.counts.shape[1], params=dict(params))])


def finish(
    spec: Condorcet, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    params = cast(CondorcetParams, candidate.params)
    warnings = get_convergence_warnings(params["converged"], spec.max_iter)
    if params["crowded"]:
        message = (
            f"Some rows have more mismatches than matches in all {spec.max_clusters} clusters. "
            "Raise max_clusters, or add the columns with many levels to columns.ignore."
        )
        warnings.append(Notice(code="cluster_limit", message=message))
    model = CondorcetModel(
        name="condorcet",
        criterion=params["criterion"],
        iterations=params["iterations"],
        converged=params["converged"],
    )
    state = CondorcetState(counts=params["counts"])
    return Fit(params["labels"], lambda _: model, state=state, warnings=warnings)


def predict(spec: Condorcet, state: CondorcetState, table: Table, run: RunContext) -> Prediction:
    rows = EncodedRows.from_levels(table.X, table.n_levels)
    labels, scores = find_best_clusters(rows, state["counts"], run)
    return Prediction(labels, -scores)
