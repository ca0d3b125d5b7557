"""Leiden clustering of the nearest-neighbour graph."""

from typing import TypedDict, cast

import numpy as np

from partita.algorithms.graph.adaptation import adapt_graph
from partita.algorithms.graph.communities import (
    NeighbourGraph,
    build_neighbour_graph,
    find_k_communities,
    find_voters,
    vote_for_labels,
)
from partita.algorithms.graph.leiden import compute_modularity, find_communities
from partita.algorithms.graph.neighbours import VectorIndex, transform_rows
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate, sweep_cluster_counts
from partita.arrays import Ints, Labels
from partita.methods import Fit, Prediction, Search
from partita.methods._cosine import exclude_zero_rows, require_directions
from partita.schemas.methods.leiden import MAX_DEFAULT_NEIGHBOURS, Leiden, LeidenModel
from partita.tables.table import Table


class LeidenParams(TypedDict):
    """A candidate's stored `params`."""

    labels: Labels  # (n,)
    modularity: float


class LeidenShared(TypedDict):
    """The stored `shared`."""

    index: VectorIndex  # Without its points, which `finish` takes from the table again.
    nodes: Ints  # (nodes,): each node's row index.


class LeidenState(TypedDict):
    """The stored `state` that labels new rows."""

    index: VectorIndex
    labels: Labels  # (nodes,)


def search(spec: Leiden, table: Table, run: RunContext) -> Search:
    graph = build_graph(spec, table, run)

    def fit_candidate(k: int | None) -> Candidate:
        labels = partition_graph(spec, graph, k, run)
        return Candidate(int(labels.max()) + 1, params={"labels": labels})

    if cluster_counts := spec.get_cluster_counts():
        return label_rows(
            graph, sweep_cluster_counts(run, cluster_counts, fit_candidate), table, run
        )
    return label_rows(graph, [fit_candidate(None)], table, run)


def partition_graph(spec: Leiden, graph: NeighbourGraph, k: int | None, run: RunContext) -> Labels:
    """Return the labels of the graph's nodes: `k` communities, or those of `spec.resolution`."""

    def find_labels(graph: NeighbourGraph) -> Labels:
        if k is None:
            return find_communities(graph.edges, spec.resolution, run)
        return find_k_communities(graph, k, spec.resolution, run)

    labels = find_labels(graph)
    if not spec.adapt_metric or not labels.any():
        return labels
    return find_labels(adapt_graph(graph, labels, spec.neighbours or MAX_DEFAULT_NEIGHBOURS, run))


def build_graph(spec: Leiden, table: Table, run: RunContext) -> NeighbourGraph:
    """Return the graph that `spec` partitions."""
    require_directions(spec, table)
    neighbour_count, is_cosine = spec.neighbours or MAX_DEFAULT_NEIGHBOURS, spec.metric == "cosine"
    return build_neighbour_graph(
        table.X, neighbour_count, spec.graph_rows, run, is_cosine=is_cosine
    )


def label_rows(
    graph: NeighbourGraph, candidates: list[Candidate], table: Table, run: RunContext
) -> Search:
    """Extend `candidates`, whose `labels` are those of the graph's nodes, to all rows."""
    needs_votes = len(graph.rows) < table.n and any(each.k > 1 for each in candidates)
    voters = find_voters(graph.index, table.X, run) if needs_votes else None

    def extend_candidate(candidate: Candidate) -> Candidate:
        if candidate.reason:
            return candidate
        node_labels = candidate.params["labels"]
        labels = (
            vote_for_labels(voters, node_labels, run) if voters else np.zeros(table.n, np.int32)
        )
        labels[graph.rows] = node_labels
        params = LeidenParams(
            labels=labels, modularity=compute_modularity(graph.edges, node_labels)
        )
        return Candidate(candidate.k, params=dict(params))

    shared = LeidenShared(
        index={**graph.index, "points": graph.index["points"][:0].copy()}, nodes=graph.rows
    )
    return Search([extend_candidate(each) for each in candidates], dict(shared))


def finish(
    spec: Leiden, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    shared, params = cast(LeidenShared, search.shared), cast(LeidenParams, candidate.params)
    nodes, labels = shared["nodes"], np.array(params["labels"], np.int32)
    points = transform_rows(shared["index"], table.X[nodes])
    model = LeidenModel(name="leiden", modularity=params["modularity"], graph_rows=len(nodes))
    state = LeidenState(index={**shared["index"], "points": points}, labels=labels[nodes])
    return Fit(labels, lambda _: model, state=state)


def predict(spec: Leiden, state: LeidenState, table: Table, run: RunContext) -> Prediction:
    """The raw outlier score is the distance to the nearest node that differs from the row."""
    voters = find_voters(state["index"], table.X, run)
    nearest = voters.distances[:, :2].astype(float)
    scores = np.where(nearest[:, 0] > 0, nearest[:, 0], nearest[:, -1])
    labels = vote_for_labels(voters, np.array(state["labels"], np.int32), run)
    return exclude_zero_rows(spec, table, Prediction(labels, scores))
