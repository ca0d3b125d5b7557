"""HDBSCAN."""

import math
from typing import NotRequired, TypedDict, cast

import numpy as np

from partita.algorithms.density import hdbscan
from partita.algorithms.density.duplicates import estimate_effective_weights
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints, Labels
from partita.methods import Fit, Search
from partita.methods._cut import make_cut_candidates
from partita.methods._density import (
    RadiusState,
    check_neighbour_limit,
    count_weighted_rows,
    predict_within_radius,
    require_row_count,
)
from partita.methods._metric import build_space, compute_metric_centres
from partita.methods._nearest import build_nearest_row_state
from partita.schemas.base import Notice
from partita.schemas.methods.hdbscan import Hdbscan, HdbscanModel
from partita.tables.table import Table

MAX_PROBABILITY_COLUMNS = 20  # With more clusters the matrix is omitted: it is nearly all zeros.

predict = predict_within_radius


class HdbscanShared(TypedDict):
    cores: Floats  # (n,): core distances.
    size: int  # The resolved `min_cluster_size`.
    weights: NotRequired[Floats]  # (n,): effective row weights, if any was capped.


def search(spec: Hdbscan, table: Table, run: RunContext) -> Search:
    unique = UniqueRowIndex.build(build_space(spec, table), table.weights, run)
    effective = estimate_effective_weights(unique, run)
    n, unit = effective.count_observations(), effective.unit
    default_size = min(count_weighted_rows(table), unit * max(5, round(math.sqrt(n))))
    min_size = spec.min_cluster_size or default_size
    max_min_points = 1000 if spec.min_cluster_size else min(max(5, round(math.log2(n)) - 1), 10)
    min_points = spec.min_points or min(min_size, unit * max_min_points)
    require_row_count(table, "min_cluster_size", min_size)
    require_row_count(table, "min_points", min_points)
    check_neighbour_limit(unique, "min_points", min_points)
    edges, core_distances = hdbscan.build_reachability_edges(unique, min_points, run)
    shared = HdbscanShared(cores=core_distances[unique.inverse], size=min_size)
    if not np.array_equal(effective.weights, unique.weights):
        shared["weights"] = effective.distribute_to_rows(unique, table.weights)
    return Search(
        make_cut_candidates([spec.k or 0], spec.height),  # k = 0 leaves k to the selection.
        dict(shared),
        unique.expand_edges(edges, core_distances).sort_by_length().to_tree().linkage,
        resolved={"min_cluster_size": min_size, "min_points": min_points},
    )


def finish(
    spec: Hdbscan, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    assert search.linkage is not None
    tree, shared = Tree(search.linkage), cast(HdbscanShared, search.shared)
    core_distances, min_size = shared["cores"], shared["size"]
    weights = shared.get("weights", table.weights)
    condensed = hdbscan.condense_tree(tree, core_distances, weights, min_size)
    selected = condensed.select_clusters(leaves_only=spec.selection == "leaf")
    height = candidate.params.get("height")
    is_cut = height is not None or candidate.k not in (0, len(selected))
    if height is not None:
        core_weights = table.weights * (core_distances <= height)
        labels = hdbscan.drop_small_clusters(tree.cut_at_height(height), core_weights, min_size)
    elif is_cut:
        labels = _cut_into_large_clusters(tree, weights, min_size, candidate.k)
    else:
        labels = condensed.label_rows(selected)
    radii = hdbscan.compute_cluster_radii(tree, core_distances, labels)

    def build_model(order: Ints) -> HdbscanModel:
        stabilities = None if is_cut else condensed.stabilities[selected[order]].tolist()
        return HdbscanModel(name="hdbscan", radii=radii[order].tolist(), stabilities=stabilities)

    has_probabilities = 0 < len(radii) <= MAX_PROBABILITY_COLUMNS
    return Fit(
        labels,
        build_model,
        RadiusState(**build_nearest_row_state(spec, table, labels), reach=radii),
        condensed.compute_membership_strengths(labels) if has_probabilities else None,
        compute_metric_centres(spec, table, labels),
        warnings=[] if is_cut else _get_structure_warnings(condensed, min_size),
    )


def _get_structure_warnings(condensed: hdbscan.CondensedTree, min_size: int) -> list[Notice]:
    if len(condensed.parents) == 1:
        message = (
            f"No radius separates two groups of min_cluster_size ({min_size}) rows, so there is "
            "one cluster. Lower min_cluster_size to find smaller groups."
        )
    elif condensed.stabilities[1:].sum() < 0.1 * condensed.stabilities[0]:
        message = (
            "These clusters are only slightly denser than the surrounding rows, which sampling "
            "noise can cause. Increase min_points or min_cluster_size to check for one cluster."
        )
    else:
        return []
    return [Notice(code="no_structure", message=message)]


def _cut_into_large_clusters(tree: Tree, weights: Floats, min_size: int, k: int) -> Labels:
    """Cut at the largest radius that gives k clusters of `min_size`. Other rows are noise."""
    counts = hdbscan.count_large_clusters(tree, weights, min_size)[0]
    merges = np.flatnonzero(counts == k)
    if not len(merges):
        raise DegenerateFit(
            f"no radius gives {k} distinct clusters of {min_size} rows or more; the maximum is "
            f"{counts.max(initial=1)}. Lower k or min_cluster_size"
        )
    return hdbscan.drop_small_clusters(tree.cut(tree.n - 1 - merges[-1]), weights, min_size)
