"""k-medians."""

from partita.algorithms.partition.kmedians import KMediansObjective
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
from partita.schemas.methods.kmedians import KMedians, KMediansModel
from partita.tables.table import Table


def search(spec: KMedians, table: Table, run: RunContext) -> Search:
    objective = _build_objective(spec, table)

    def fit(k: int, run: RunContext) -> CentreSolution:
        return search_centres(objective, k, spec.n_starts, run)

    return Search(fit_candidates(spec, table, run, fit))


def finish(
    spec: KMedians, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    solution = load_solution(candidate)
    return Fit(
        _build_objective(spec, table).find_nearest_centres(solution.centres, run).labels,
        lambda _: KMediansModel(
            name="kmedians",
            cost=solution.cost,
            iterations=solution.iterations,
            converged=solution.converged,
        ),
        state=CentreState(centres=solution.centres),
        centres=solution.centres,
        warnings=get_convergence_warnings(solution.converged, spec.max_iter),
    )


def predict(spec: KMedians, state: CentreState, table: Table, run: RunContext) -> Prediction:
    objective, centres = _build_objective(spec, table), state["centres"]
    return predict_nearest_centres(
        objective, centres, run, lambda: objective.compute_costs(centres).T
    )


def _build_objective(spec: KMedians, table: Table) -> KMediansObjective:
    return KMediansObjective(table.X, table.weights, spec.max_iter)
