"""Lumbermark."""

import math

from partita.algorithms.density.hdbscan import build_reachability_edges
from partita.algorithms.run import RunContext
from partita.algorithms.spanning_cuts.lumbermark import RootedTree, find_cuts, label_nodes
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.sweep import Candidate
from partita.methods import Fit, Search
from partita.methods._density import check_neighbour_limit
from partita.methods._metric import build_space
from partita.methods._nearest import build_nearest_row_state, predict
from partita.schemas.methods.lumbermark import Lumbermark, LumbermarkModel
from partita.tables.table import Table

__all__ = ["finish", "predict", "search"]


def search(spec: Lumbermark, table: Table, run: RunContext) -> Search:
    points = UniqueRowIndex.build(build_space(spec, table), table.weights, run)
    # In a small table, a core distance would otherwise reach into another cluster.
    min_points = min(spec.min_points, float(points.weights.sum()) / 4)
    check_neighbour_limit(points, "min_points", math.ceil(min_points))
    tree = RootedTree.from_edges(build_reachability_edges(points, min_points, run)[0])
    ks = spec.get_cluster_counts()
    cuts = find_cuts(
        tree, points.weights, ks[-1], spec.min_cluster_size, spec.min_cluster_factor, run
    )
    shared = {
        "row_nodes": tree.nodes[points.inverse],
        "parents": tree.parents,
        "cuts": cuts,
        "cut_lengths": tree.lengths[cuts],
    }
    reason = f"k exceeds the number of distinct rows, which is {points.n}"
    return Search([Candidate(k, reason=reason if k > points.n else None) for k in ks], shared)


def finish(
    spec: Lumbermark, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    shared, cut_count = search.shared, candidate.k - 1
    node_labels = label_nodes(shared["parents"].copy(), shared["cuts"][:cut_count].copy())
    labels = node_labels[shared["row_nodes"]]
    lengths = shared["cut_lengths"][:cut_count].tolist()
    model = LumbermarkModel(name="lumbermark", cut_lengths=lengths)
    return Fit(labels, lambda _: model, build_nearest_row_state(spec, table, labels))
