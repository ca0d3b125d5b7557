"""k-prototypes."""

from partita.algorithms.partition.kprototypes import KPrototypesObjective, estimate_mismatch_cost
from partita.algorithms.partition.objective import CentreSolution
from partita.algorithms.partition.search import search_centres
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.methods import Fit, Prediction, Search
from partita.methods._centres import (
    CentreState,
    fit_candidates,
    get_convergence_warnings,
    load_solution,
    predict_nearest_centres,
)
from partita.schemas.methods.kprototypes import KPrototypes, KPrototypesModel
from partita.tables.table import Table


class KPrototypesState(CentreState):
    """The stored `state` that labels new rows."""

    mismatch: float  # The cost of one differing category.


def search(spec: KPrototypes, table: Table, run: RunContext) -> Search:
    mismatch_cost = spec.category_weight or estimate_mismatch_cost(
        table.X, table.weights, table.n_levels
    )
    objective = _build_objective(spec, table, mismatch_cost)

    def fit(k: int, run: RunContext) -> CentreSolution:
        return search_centres(objective, k, spec.n_starts, run)

    return Search(
        fit_candidates(spec, table, run, fit),
        shared={"mismatch": mismatch_cost},
        resolved={"category_weight": mismatch_cost},
    )


def finish(
    spec: KPrototypes, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    solution, mismatch_cost = load_solution(candidate), search.shared["mismatch"]
    objective = _build_objective(spec, table, mismatch_cost)
    return Fit(
        objective.find_nearest_centres(solution.centres, run).labels,
        lambda _: KPrototypesModel(
            name="kprototypes",
            cost=solution.cost,
            category_weight=mismatch_cost,
            iterations=solution.iterations,
            converged=solution.converged,
        ),
        state=KPrototypesState(centres=solution.centres, mismatch=mismatch_cost),
        centres=solution.centres,
        warnings=get_convergence_warnings(solution.converged, spec.max_iter),
    )


def predict(
    spec: KPrototypes, state: KPrototypesState, table: Table, run: RunContext
) -> Prediction:
    objective, centres = _build_objective(spec, table, state["mismatch"]), state["centres"]
    return predict_nearest_centres(
        objective, centres, run, lambda: objective.compute_costs(centres).T
    )


def _build_objective(spec: KPrototypes, table: Table, mismatch_cost: float) -> KPrototypesObjective:
    return KPrototypesObjective(
        table.X,
        table.weights,
        spec.max_iter,
        level_counts=table.n_levels,
        mismatch_cost=mismatch_cost,
    )
