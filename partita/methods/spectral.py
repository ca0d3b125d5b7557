"""Spectral clustering."""

from typing import TypedDict, cast

from partita.algorithms.graph.neighbours import normalise_rows
from partita.algorithms.partition.affinity import build_affinity_graph
from partita.algorithms.partition.spectral import compute_spectrum
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate, sweep_cluster_counts
from partita.arrays import Floats, Ints, Labels
from partita.methods import Fit, Search
from partita.methods._cosine import require_directions
from partita.methods._nearest import build_nearest_row_state, predict
from partita.schemas.base import Notice
from partita.schemas.methods.spectral import Spectral, SpectralModel
from partita.tables.table import Table

__all__ = ["finish", "predict", "search"]


class SpectralParams(TypedDict):
    """A candidate's stored `params`."""

    labels: Labels  # (nodes,)


class SpectralShared(TypedDict):
    """The stored `shared`: the graph that all candidates partition."""

    nodes: Ints  # (nodes,): each node's row index.
    node_of: Labels  # (n,): each row's nearest node.
    eigenvalues: Floats
    parts: int  # The number of connected components.


def search(spec: Spectral, table: Table, run: RunContext) -> Search:
    cluster_counts = spec.get_cluster_counts()
    require_directions(spec, table)
    X = normalise_rows(table.X) if spec.metric == "cosine" else table.X
    node_rows, row_nodes, graph = build_affinity_graph(X, spec.neighbours, spec.graph_rows, run)
    max_k = max(cluster_counts, default=None)
    spectrum = compute_spectrum(X[node_rows], graph, max_k, run)

    def fit_candidate(k: int) -> Candidate:
        params = SpectralParams(labels=spectrum.compute_labels(k, spec.n_starts, run))
        return Candidate(k, params=dict(params))

    shared = SpectralShared(
        nodes=node_rows,
        node_of=row_nodes,
        eigenvalues=spectrum.eigenvalues,
        parts=spectrum.component_count,
    )
    candidates = sweep_cluster_counts(run, cluster_counts or [spectrum.estimate_k()], fit_candidate)
    return Search(candidates, dict(shared))


def finish(
    spec: Spectral, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    shared = cast(SpectralShared, search.shared)
    node_labels = cast(SpectralParams, candidate.params)["labels"]
    model = SpectralModel(
        name="spectral",
        eigenvalues=shared["eigenvalues"].tolist(),
        components=shared["parts"],
        graph_rows=len(node_labels),
    )
    warnings = []
    if model.components > candidate.k > 1:
        message = (
            f"The neighbour graph has {model.components} connected components, and the closest "
            f"were merged to make {candidate.k} clusters. Raise k or neighbours."
        )
        warnings.append(Notice(code="disconnected_graph", message=message))
    return Fit(
        node_labels[shared["node_of"]],
        lambda _: model,
        state=build_nearest_row_state(spec, table.take(shared["nodes"]), node_labels),
        warnings=warnings,
    )
