"""Agglomerative clustering."""

from dataclasses import replace

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.hierarchy.cophenetic import compute_cophenetic_correlation
from partita.algorithms.hierarchy.geometric import build_geometric_linkage
from partita.algorithms.hierarchy.leaf_order import order_leaves_optimally
from partita.algorithms.hierarchy.matrix import build_matrix_linkage
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_uniform_rows
from partita.algorithms.sweep import Candidate
from partita.algorithms.tree import Tree
from partita.algorithms.validity import compute_pairwise_measures
from partita.arrays import Floats
from partita.errors import UnsuitableData
from partita.methods import Fit, Search
from partita.methods._cut import build_cut_search, finish_cut
from partita.methods._metric import build_space
from partita.methods._nearest import predict
from partita.schemas.base import Notice
from partita.schemas.methods.hierarchical import (
    CENTROID_LINKAGES,
    COPHENETIC_SAMPLE_SIZE,
    Hierarchical,
    HierarchicalModel,
)
from partita.tables.table import Table
from partita.tables.transpose import transpose_table

__all__ = ["finish", "predict", "search"]


MAX_DEFAULT_COLUMN_K = 8
MAX_SILHOUETTE_COLUMNS = 2000


def search(spec: Hierarchical, table: Table, run: RunContext) -> Search:
    if spec.axis != "both":
        return build_cut_search(spec, _build_linkage(spec, build_space(spec, table), table, run))
    column_spec, columns = spec.build_column_spec(), transpose_table(table)
    space = build_space(column_spec, columns)
    tree = Tree(_build_linkage(column_spec, space, columns, run))
    unique_count = 1 + np.count_nonzero(tree.heights)
    if (spec.column_k or 1) > unique_count:
        raise UnsuitableData(
            f"column_k is {spec.column_k}, but the number of distinct columns is {unique_count}. "
            "Lower column_k."
        )
    column_k = spec.column_k or _select_column_k(tree, space, int(unique_count), run)
    del columns, space
    linkage = _build_linkage(spec, build_space(spec, table), table, run)
    row_search = build_cut_search(spec, linkage, {"column_linkage": tree.linkage})
    return replace(row_search, resolved={"column_k": column_k})


def _build_linkage(spec: Hierarchical, space: MetricSpace, table: Table, run: RunContext) -> Floats:
    assert spec.linkage is not None
    if spec.is_geometric():
        linkage = build_geometric_linkage(space.points, table.weights, spec.linkage, run)
    else:
        linkage = build_matrix_linkage(space, table.weights, spec.linkage, run)
    return order_leaves_optimally(linkage, space, run) if spec.optimal_ordering else linkage


def _select_column_k(tree: Tree, space: MetricSpace, unique_count: int, run: RunContext) -> int:
    """Return the cluster count whose cut of the column tree has the highest silhouette."""
    sample = sample_uniform_rows(tree.n, MAX_SILHOUETTE_COLUMNS, run.make_rng("column_k"))
    space, weights = space.take(sample).precompute_distances(run), np.ones(len(sample))

    def compute_silhouette(k: int) -> float:
        measures = compute_pairwise_measures(space, weights, tree.cut(k)[sample], run)
        return float(np.nan_to_num(measures.silhouette, nan=-1))

    candidates = range(2, min(MAX_DEFAULT_COLUMN_K, unique_count, tree.n - 1) + 1)
    return max(candidates, key=compute_silhouette, default=unique_count)


def _cut_columns(spec: Hierarchical, search: Search) -> list[int] | None:
    """Return the column labels of `axis: both`, numbered by descending size."""
    if spec.axis != "both":
        return None
    assert spec.column_k is not None
    labels = Tree(search.shared["column_linkage"]).cut(spec.column_k)
    _, first_columns, sizes = np.unique(labels, return_index=True, return_counts=True)
    return list(map(int, np.argsort(np.lexsort((first_columns, -sizes)))[labels]))


def finish(
    spec: Hierarchical, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    def build_model(tree: Tree) -> HierarchicalModel:
        leaves = sample_uniform_rows(table.n, COPHENETIC_SAMPLE_SIZE, run.make_rng("cophenetic"))
        space = build_space(spec, table)
        return HierarchicalModel(
            name="hierarchical",
            coefficient=tree.compute_coefficient(),
            cophenetic_correlation=compute_cophenetic_correlation(tree, space, leaves, run),
            cophenetic_sample=len(leaves) if len(leaves) < table.n else None,
            column_labels=_cut_columns(spec, search),
        )

    fit = finish_cut(spec, table, search, candidate, build_model)
    warnings = _get_metric_warnings(spec)
    if spec.axis == "both" and not warnings:
        warnings = _get_metric_warnings(spec.build_column_spec())
    return replace(fit, warnings=warnings)


def _get_metric_warnings(spec: Hierarchical) -> list[Notice]:
    if spec.linkage not in CENTROID_LINKAGES or spec.is_euclidean():
        return []
    message = (
        f"Linkage {spec.linkage!r} treats the {spec.metric} distances as Euclidean, as R's hclust "
        "does. Unless they are, its heights are not distances between means. Linkage 'average' "
        "is valid for any metric."
    )
    return [Notice(code="not_euclidean", message=message)]
