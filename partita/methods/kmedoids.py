"""k-medoids."""

from typing import NotRequired, TypedDict, cast

import numpy as np

from partita.algorithms.medoids.search import assign_to_medoids, fit_kmedoids
from partita.algorithms.run import RunContext
from partita.algorithms.size_limits.medoids import SizeLimitedSpace, fit_size_limited_medoids
from partita.algorithms.sweep import Candidate, sweep_cluster_counts
from partita.arrays import UNCLUSTERED, Floats, Ints
from partita.methods import Fit, Prediction, Search
from partita.methods._metric import build_space, fit_metric
from partita.methods._nearest import PointsState, build_query_spaces
from partita.methods._size_limits import assign_with_prices, get_size_limits
from partita.schemas.methods.kmedoids import KMedoids, KMedoidsModel
from partita.tables.table import Table


class KMedoidsParams(TypedDict):
    medoids: Ints  # (k,): row indices in the prepared table.
    cost: float


class KMedoidsState(PointsState):
    prices: NotRequired[Floats]  # (k,), if size limits moved any row.


def search(spec: KMedoids, table: Table, run: RunContext) -> Search:
    space = build_space(spec, table)

    def fit_candidate(k: int) -> Candidate:
        options = {"n_starts": spec.n_starts, "sample_size": spec.get_sample_size(table.n, k)}
        if limits := get_size_limits(spec, table, k):
            problem = SizeLimitedSpace(space, table.weights, limits)
            solution = fit_size_limited_medoids(problem, k, run, **options)
        else:
            solution = fit_kmedoids(space, table.weights, k, run, **options)
        params = KMedoidsParams(medoids=solution.medoids, cost=solution.cost)
        return Candidate(k, params=dict(params))

    return Search(sweep_cluster_counts(run, spec.get_cluster_counts(), fit_candidate))


def finish(
    spec: KMedoids, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    space, params = build_space(spec, table), cast(KMedoidsParams, candidate.params)
    medoids, limits = params["medoids"], get_size_limits(spec, table, candidate.k)
    labels = assign_to_medoids(space, medoids, run)
    state = KMedoidsState(metric=fit_metric(spec, table), points=space.take(medoids).points)
    if limits and not limits.are_met_by(labels, candidate.k):
        costs = SizeLimitedSpace(space, table.weights, limits).compute_weighted_costs(medoids, run)
        labels, state["prices"] = assign_with_prices(costs, table.weights, limits, run)
    sample_size = spec.get_sample_size(table.n, candidate.k)

    def build_model(order: Ints) -> KMedoidsModel:
        return KMedoidsModel(
            name="kmedoids",
            medoids=table.rows[medoids[order]].tolist(),
            cost=params["cost"],
            sampled_rows=sample_size if sample_size < table.n else None,
        )

    return Fit(labels, build_model, state, centres=table.X[medoids])


def predict(spec: KMedoids, state: KMedoidsState, table: Table, run: RunContext) -> Prediction:
    queries, medoids = build_query_spaces(state, table)
    distances = queries.compute_distances(medoids, run)
    is_defined = ~np.isnan(distances).any(axis=1)
    distances[~is_defined] = 0.0
    costs = distances + state["prices"] if "prices" in state else distances
    labels = np.where(is_defined, costs.argmin(axis=1), UNCLUSTERED).astype(np.int32)
    return Prediction(labels, distances.min(axis=1), distances=distances)
