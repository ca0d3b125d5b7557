"""k-means."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from partita.algorithms.graph.neighbours import normalise_rows
from partita.algorithms.partition.coreset import CoresetSampler, get_seeding_sample_size
from partita.algorithms.partition.initialisation import INITIALISERS, compute_partition_means
from partita.algorithms.partition.kmeans import KMeansObjective
from partita.algorithms.partition.objective import CentreSolution, Objective
from partita.algorithms.partition.search import (
    draw_kmeans_plusplus_starts,
    optimise_each_start,
    search_centres,
)
from partita.algorithms.run import RunContext
from partita.algorithms.size_limits.kmeans import (
    SizeLimitedObjective,
    assign_at_prices,
    search_within_limits,
)
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.arrays import Floats
from partita.methods import Fit, Prediction, Search
from partita.methods._centres import (
    CentreState,
    fit_candidates,
    get_convergence_warnings,
    load_solution,
    predict_nearest_centres,
)
from partita.methods._cosine import exclude_zero_rows, require_directions
from partita.methods._size_limits import assign_with_prices, get_size_limits
from partita.schemas.init import GivenCentres, GivenLabels
from partita.schemas.methods.kmeans import KMeans, KMeansModel
from partita.tables.table import Table

MINIBATCH_CORESET_FACTOR = 8  # The coreset that compares its starts, over the seeding sample size.


def search(spec: KMeans, table: Table, run: RunContext) -> Search:
    objective = _build_objective(spec, table)
    require_directions(spec, table)

    def fit(k: int, run: RunContext) -> CentreSolution:
        limits = get_size_limits(spec, table, k)
        starts = _build_initial_centres(spec, table, objective, k, run)

        def fit_objective(objective: KMeansObjective) -> CentreSolution:
            return _run_starts(spec, objective, k, starts, run)

        if limits is None:
            return fit_objective(objective)
        if spec.algorithm == "auto" and spec.has_random_init():
            return search_within_limits(objective, limits, fit_objective, run)
        return fit_objective(SizeLimitedObjective.from_objective(objective, limits))

    candidates = fit_candidates(spec, table, run, fit)
    table.label_cache.update(objective.labels_by_centres)
    return Search(candidates)


def finish(
    spec: KMeans, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    solution, objective = load_solution(candidate), _build_objective(spec, table)
    centres, limits = solution.centres, get_size_limits(spec, table, candidate.k)
    labels = table.label_cache.pop(centres.tobytes(), None)
    if labels is None and limits is None:
        centres, (labels, *_) = objective.relocate_empty_clusters(centres, run)
    elif labels is None:
        labels = objective.find_nearest_centres(centres, run).labels
    state = CentreState(centres=centres)
    if limits and not limits.are_met_by(labels, candidate.k):
        limited = SizeLimitedObjective.from_objective(objective, limits)
        costs = limited.compute_weighted_costs(centres, run)
        labels, state["prices"] = assign_with_prices(costs, table.weights, limits, run)
    return Fit(
        labels,
        lambda _: KMeansModel(
            name="kmeans", iterations=solution.iterations, converged=solution.converged
        ),
        state=state,
        centres=centres if objective.is_spherical else None,
        warnings=get_convergence_warnings(solution.converged, spec.max_iter),
    )


def predict(spec: KMeans, state: CentreState, table: Table, run: RunContext) -> Prediction:
    objective, centres = _build_objective(spec, table), state["centres"]
    prediction = predict_nearest_centres(
        objective, centres, run, lambda: cdist(table.X, centres, spec.metric)
    )
    if "prices" in state:
        labels = assign_at_prices(objective.X, centres, state["prices"], run)
        prediction = replace(prediction, labels=labels)
    return exclude_zero_rows(spec, table, prediction)


def _run_starts(
    spec: KMeans, objective: KMeansObjective, k: int, starts: list[Floats] | None, run: RunContext
) -> CentreSolution:
    """Return the best solution from `starts` or, if that is None, from k-means++."""
    start_count = spec.get_start_count()
    if spec.algorithm == "auto" and spec.has_random_init():
        return search_centres(objective, k, start_count, run, starts)
    if spec.algorithm == "minibatch" and spec.has_random_init():
        starts = _select_minibatch_starts(objective, k, start_count, run, starts)
    if starts is None:
        sampler = CoresetSampler[Objective](objective, k, run)
        starts = draw_kmeans_plusplus_starts(sampler, k, start_count, run)
    return optimise_each_start(objective, starts, run)[0]


def _build_objective(spec: KMeans, table: Table) -> KMeansObjective:
    is_spherical = spec.metric == "cosine"
    X = normalise_rows(table.X) if is_spherical else table.X
    return KMeansObjective(
        X, table.weights, spec.max_iter, algorithm=spec.algorithm, is_spherical=is_spherical
    )


def _select_minibatch_starts(
    objective: KMeansObjective, k: int, n_starts: int, run: RunContext, starts: list[Floats] | None
) -> list[Floats]:
    """Return all starts for a small table; for a large one, the best solution on a coreset."""
    sampler = CoresetSampler[Objective](objective, k, run)
    starts = starts or draw_kmeans_plusplus_starts(sampler, k, n_starts, run)
    coreset = sampler.draw_coreset(MINIBATCH_CORESET_FACTOR * get_seeding_sample_size(k))
    if coreset is objective:
        return starts
    full_batch = KMeansObjective(coreset.X, coreset.weights, coreset.max_iter, is_approximate=True)
    try:
        return [optimise_each_start(full_batch, starts, run)[0].centres]
    except DegenerateFit:  # The whole table may have more distinct rows.
        return starts


def _build_initial_centres(
    spec: KMeans, table: Table, objective: KMeansObjective, k: int, run: RunContext
) -> list[Floats] | None:
    """Return each start's centres (k, d), or None for k-means++, which needs a coreset."""
    match spec.init:
        case "kmeans++":
            return None
        case GivenCentres(centres=centres):
            return [np.array(table.prepare_points(np.array(centres, float)), order="C")]
        case GivenLabels(labels=labels):
            return [compute_partition_means(objective, np.array(labels)[table.rows], k, run)]
        case name:
            initialise, starts = INITIALISERS[name], range(spec.get_start_count())
            return [initialise(objective, k, run.branch(start)) for start in starts]
