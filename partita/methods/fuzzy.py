"""Fuzzy c-means."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist, pdist

from partita.algorithms.partition.fuzzy import FuzzyObjective, estimate_fuzziness
from partita.algorithms.partition.objective import CentreSolution
from partita.algorithms.partition.search import search_centres
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, Ints
from partita.methods import Fit, Prediction, Search
from partita.methods._centres import (
    CentreState,
    fit_candidates,
    get_convergence_warnings,
    load_solution,
    predict_nearest_centres,
)
from partita.schemas.base import Notice
from partita.schemas.methods.fuzzy import Fuzzy, FuzzyModel
from partita.tables.table import Table

# The squared distance at which two centres coincide, over that of a mean row to its nearest centre.
COINCIDENCE_TOLERANCE = 1e-3


def search(spec: Fuzzy, table: Table, run: RunContext) -> Search:
    resolved = {"fuzziness": spec.fuzziness or estimate_fuzziness(table.X, table.weights, run)}
    objective = _build_objective(spec.model_copy(update=resolved), table)

    def fit(k: int, run: RunContext) -> CentreSolution:
        return search_centres(objective, k, spec.n_starts, run, relocate=False)

    return Search(fit_candidates(spec, table, run, fit), resolved=resolved)


def finish(spec: Fuzzy, table: Table, search: Search, candidate: Candidate, run: RunContext) -> Fit:
    solution, objective = load_solution(candidate), _build_objective(spec, table)
    assignment = objective.find_nearest_centres(solution.centres, run)
    memberships = objective.compute_memberships(solution.centres, run)

    def describe_model(_: Ints) -> FuzzyModel:
        squared_norms = np.einsum("ij,ij->i", memberships, memberships)
        return FuzzyModel(
            name="fuzzy",
            cost=solution.cost,
            partition_coefficient=np.average(squared_norms, weights=table.weights),
            iterations=solution.iterations,
            converged=solution.converged,
        )

    return Fit(
        assignment.labels,
        describe_model,
        state=CentreState(centres=solution.centres),
        probabilities=memberships,
        centres=solution.centres,
        warnings=get_convergence_warnings(solution.converged, spec.max_iter)
        + _get_coincidence_warnings(solution.centres, assignment.costs),
    )


def predict(spec: Fuzzy, state: CentreState, table: Table, run: RunContext) -> Prediction:
    objective, centres = _build_objective(spec, table), state["centres"]
    prediction = predict_nearest_centres(objective, centres, run, lambda: cdist(table.X, centres))
    return replace(prediction, probabilities=objective.compute_memberships(centres, run))


def _build_objective(spec: Fuzzy, table: Table) -> FuzzyObjective:
    assert spec.fuzziness is not None  # `search` resolves it.
    return FuzzyObjective(table.X, table.weights, spec.max_iter, fuzziness=spec.fuzziness)


def _get_coincidence_warnings(centres: Floats, row_costs: Floats) -> list[Notice]:
    min_squared_distance = pdist(centres, "sqeuclidean").min(initial=np.inf)
    if min_squared_distance > COINCIDENCE_TOLERANCE * row_costs.mean():
        return []
    message = (
        "Some centres coincide, so the boundary between their clusters is arbitrary. "
        "Lower k or fuzziness."
    )
    return [Notice(code="coincident_centres", message=message)]
