"""Two-stage density linkage."""

import math
from dataclasses import replace
from typing import Any, TypedDict, cast

from partita.algorithms.density import linkage
from partita.algorithms.density.duplicates import estimate_effective_weights
from partita.algorithms.density.prominence import (
    compute_default_prominence,
    estimate_curvilinearity,
)
from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.algorithms.tree import Tree
from partita.errors import OverLimit
from partita.methods import Fit, Search
from partita.methods._cut import make_cut_candidates
from partita.methods._density import (
    check_neighbour_limit,
    compute_default_neighbour_count,
    count_weighted_rows,
    require_row_count,
)
from partita.methods._nearest import build_nearest_row_state, predict
from partita.schemas.base import Notice
from partita.schemas.methods.density_linkage import DensityLinkage, DensityLinkageModel
from partita.tables.table import Table

__all__ = ["finish", "predict", "search"]

MAX_SQUARED_NEIGHBOUR_SUM = 2e11  # Over all balls. This many operations take a few minutes.


class DensityLinkageShared(TypedDict):
    modes: int
    clear_modes: int  # The significant modes.
    sites: int  # The number of unique rows, or of cells for Wong's density.


def search(spec: DensityLinkage, table: Table, run: RunContext) -> Search:
    unique = UniqueRowIndex.build(MetricSpace(table.X), table.weights, run)
    effective = estimate_effective_weights(unique, run)
    unique = replace(unique, weights=effective.weights)
    n, unit = min(effective.count_observations(), count_weighted_rows(table)), effective.unit
    curvilinearity = estimate_curvilinearity(unique, run, subsample=spec.density == "wong")
    neighbours = spec.neighbours or unit * compute_default_neighbour_count(n)
    if curvilinearity > 0.5 and spec.density == "knn" and not spec.neighbours:
        # A larger ball would connect adjacent curves.
        neighbours = min(neighbours, unit * round(math.log2(n) + 0.6))
    # A fixed radius splits the tails of a large table into components of up to this size.
    fragment_size = unit * round(math.sqrt(n) / 2) if spec.density == "uniform" else 0
    min_size = spec.min_cluster_size or max(neighbours, fragment_size)
    if spec.prominence is not None:
        prominence = spec.prominence
    elif spec.density == "wong":  # Cells are noisier than balls, but less sensitive on curves.
        prominence = round(2.2 + 0.6 * curvilinearity, 2)
    else:
        prominence = compute_default_prominence(n, curvilinearity)
    resolved: dict[str, Any] = {"min_cluster_size": min_size, "prominence": prominence}
    if spec.density == "knn":
        require_row_count(table, "neighbours", neighbours)
        check_neighbour_limit(unique, "neighbours", neighbours)
        resolved["neighbours"] = neighbours
        spanning_tree = linkage.build_knn_tree(unique, neighbours, unit, run)
    elif spec.density == "uniform":
        resolved["radius"] = spec.radius or linkage.estimate_radius(unique, neighbours, run)
        _check_radius_limit(unique, resolved["radius"], run)
        spanning_tree = linkage.build_uniform_tree(unique, resolved["radius"], unit, run)
    else:
        cell_count = spec.cells or math.ceil(min(n / 5, 4 * math.sqrt(n), 300))
        resolved["cells"] = min(cell_count, unique.n)
        spanning_tree, unique = linkage.build_wong_tree(unique, resolved["cells"], unit, run)
    stages = linkage.order_merges_in_stages(spanning_tree, min_size, prominence)
    cluster_counts = spec.get_cluster_counts() or [stages.significant_mode_count]
    shared = DensityLinkageShared(
        modes=stages.mode_count, clear_modes=stages.significant_mode_count, sites=unique.n
    )
    return Search(
        make_cut_candidates(cluster_counts, spec.height),
        dict(shared),
        unique.expand_edges(stages.merges).to_tree().linkage,
        resolved,
    )


def _check_radius_limit(unique: UniqueRowIndex, radius: float, run: RunContext) -> None:
    """Raise `OverLimit` if the balls are too large. Their sizes are unknown at submission."""
    counts = linkage.sample_neighbour_counts(unique, radius, run)
    if unique.n * (counts**2).mean() > MAX_SQUARED_NEIGHBOUR_SUM:
        raise OverLimit(
            f"A ball of radius {radius:g} contains up to {counts.max():,} rows, which exceeds the "
            "time limit of density 'uniform'. Lower radius, or set density to 'knn' or 'wong'."
        )


def finish(
    spec: DensityLinkage, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    assert search.linkage is not None
    tree, shared = Tree(search.linkage), cast(DensityLinkageShared, search.shared)
    if candidate.k > shared["sites"]:
        items = "cells" if spec.density == "wong" else "rows"
        raise DegenerateFit(f"there are only {shared['sites']} distinct {items}")
    height, mode_count = candidate.params.get("height"), shared["modes"]
    labels = tree.cut(candidate.k) if height is None else tree.cut_at_height(height)
    model = DensityLinkageModel(
        name="density_linkage", modes=mode_count, clear_modes=shared["clear_modes"]
    )
    message = (
        f"The density has only {mode_count} mode{'s' * (mode_count > 1)}, so the other clusters "
        "are smaller than min_cluster_size. Lower k, or lower neighbours or radius."
    )
    warnings = [Notice(code="too_few_modes", message=message)] if labels.max() >= mode_count else []
    state = build_nearest_row_state(spec, table, labels)
    return Fit(labels, lambda order: model, state, warnings=warnings)
