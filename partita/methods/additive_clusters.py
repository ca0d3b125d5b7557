"""Additive clusters."""

from typing import TypedDict, cast

import numpy as np

from partita.algorithms.additive.clusters import fit_additive_clusters
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import NOISE, Floats, Ints, Mask
from partita.methods import Fit, Search
from partita.methods._metric import build_space, compute_metric_centres
from partita.methods._nearest import build_nearest_row_state, predict
from partita.schemas.methods.additive_clusters import AdditiveClusters, AdditiveClustersModel
from partita.tables.table import Table

__all__ = ["finish", "predict", "search"]


class AdditiveClustersParams(TypedDict):
    members: Mask  # (k, n)
    weights: Floats  # (k,)
    constant: float
    explained: float  # The fraction of the similarities' variance.


def search(spec: AdditiveClusters, table: Table, run: RunContext) -> Search:
    cluster_counts = spec.get_cluster_counts()
    models = fit_additive_clusters(build_space(spec, table), cluster_counts[-1], spec.n_starts, run)

    def build_candidate(k: int) -> Candidate:
        if not models:
            reason = "all pairwise distances are equal, or no two rows are distinct"
            return Candidate(k, reason=reason)
        model = models[k - 1]
        if not model.weights.all():
            reason = f"fewer than {k} distinct clusters have a positive weight"
            return Candidate(k, reason=reason)
        scores = {"r_squared": model.explained, "bic": model.bic}
        params = AdditiveClustersParams(
            members=model.members,
            weights=model.weights,
            constant=model.constant,
            explained=model.explained,
        )
        return Candidate(k, params=dict(params), scores=scores)

    return Search([build_candidate(k) for k in cluster_counts])


def finish(
    spec: AdditiveClusters, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    params = cast(AdditiveClustersParams, candidate.params)
    members, weights = params["members"], params["weights"]
    probabilities = members.T * weights
    has_cluster = probabilities.any(axis=1)
    probabilities[has_cluster] /= probabilities[has_cluster].sum(axis=1, keepdims=True)
    labels = np.where(has_cluster, probabilities.argmax(axis=1), NOISE).astype(np.int32)

    def build_model(order: Ints) -> AdditiveClustersModel:
        return AdditiveClustersModel(
            name="additive_clusters",
            memberships=[table.rows[is_member].tolist() for is_member in members[order]],
            weights=weights[order].tolist(),
            constant=params["constant"],
            variance_explained=params["explained"],
        )

    state = build_nearest_row_state(spec, table, labels)
    centres = compute_metric_centres(spec, table, labels, len(weights))
    return Fit(labels, build_model, state, probabilities, centres)
