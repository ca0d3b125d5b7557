"""`axis: both` and optimal leaf ordering."""

from itertools import product

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import partita
from partita.algorithms.distances import MetricSpace
from partita.algorithms.hierarchy.leaf_order import order_leaves_optimally
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from tests.support import run_job, run_predict

RNG = np.random.default_rng(0)
COLUMN_GROUPS = np.array([1, 0, 2, 0, 1, 0, 2, 0, 1])
MATRIX = 8 * np.eye(4, 3)[np.arange(80) % 4][:, COLUMN_GROUPS] + RNG.normal(size=(80, 9))


def run_both(data=MATRIX, **options):
    return run_job(data, {"method": {"name": "hierarchical", "axis": "both", "k": 4} | options})


def compute_path_length(linkage, distances):
    order = hierarchy.leaves_list(linkage)
    return distances[order[:-1], order[1:]].sum()


@pytest.mark.parametrize(
    ("options", "linkage", "row_metric", "column_metric"),
    [
        ({}, "ward", "euclidean", "euclidean"),
        ({"metric": "correlation"}, "average", "correlation", "correlation"),
        (
            {"column_metric": "manhattan", "linkage": "complete"},
            "complete",
            "euclidean",
            "cityblock",
        ),
    ],
)
def test_both_trees_match_scipy(options, linkage, row_metric, column_metric):
    outcome = run_both(**options)
    assert outcome.linkage == pytest.approx(hierarchy.linkage(MATRIX, linkage, row_metric))
    expected = hierarchy.linkage(MATRIX.T, linkage, column_metric)
    assert outcome.search.shared["column_linkage"] == pytest.approx(expected)


def test_default_column_k_is_resolved_and_labels_descend_by_size():
    outcome = run_both()
    assert outcome.spec.method.column_k == 3
    assert outcome.result.model.column_labels == COLUMN_GROUPS.tolist()
    assert run_job(MATRIX, outcome.spec.model_dump()).result == outcome.result
    assert run_predict(outcome, MATRIX)["labels"].tolist() == outcome.labels.tolist()


@pytest.mark.parametrize(("column_metric", "missing"), [(None, "keep"), ("euclidean", "impute")])
def test_missing_values_are_kept_only_if_both_metrics_allow(column_metric, missing):
    incomplete = np.where(np.eye(*MATRIX.shape), np.nan, MATRIX)
    outcome = run_both(incomplete, metric="spearman", column_metric=column_metric, column_k=3)
    assert outcome.spec.prepare.missing == missing
    assert outcome.result.model.column_labels == COLUMN_GROUPS.tolist()


def test_duplicate_columns_are_leaves_of_one_cluster():
    duplicated = np.column_stack([MATRIX[:, :2], MATRIX[:, 0]])
    assert run_both(duplicated).result.model.column_labels == [0, 1, 0]
    with pytest.raises(partita.PartitaError, match="number of distinct columns is 2"):
        run_both(duplicated, column_k=3)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"column_k": 2}, "require axis 'both'"),
        ({"axis": "both", "column_k": 10}, "9 columns are used"),
        ({"axis": "both", "prepare": {"reduction": {"method": "pca"}}}, "columns themselves"),
        ({"axis": "both", "columns": {"use": ["column_1"]}}, "two or more numeric columns"),
    ],
)
def test_invalid_two_way_spec_error_names_the_cause(fields, cause):
    with pytest.raises(partita.PartitaError, match=cause):
        partita.cluster(MATRIX, "hierarchical", **fields)


@pytest.mark.parametrize("linkage", ["single", "average", "centroid"])
@pytest.mark.parametrize("n", [2, 3, 7, 10])
def test_leaf_order_is_the_shortest_of_all_that_the_tree_allows(linkage, n):
    points = np.random.default_rng(n).normal(size=(n, 3))
    merges, distances = hierarchy.linkage(points, linkage), squareform(pdist(points))
    expected = min(
        compute_path_length(np.where(np.c_[[*flags]], merges[:, [1, 0, 2, 3]], merges), distances)
        for flags in product([False, True], repeat=n - 1)
    )
    ordered = order_leaves_optimally(merges, MetricSpace(points), RunContext())
    assert compute_path_length(ordered, distances) == pytest.approx(expected)


def test_optimal_ordering_keeps_clusters_and_is_no_longer_than_scipy():
    plain, ordered = run_both(), run_both(optimal_ordering=True)
    assert ordered.result.sizes == plain.result.sizes
    assert ordered.labels.tolist() == plain.labels.tolist()
    assert ordered.result.model.column_labels == plain.result.model.column_labels
    for X, before, after in [
        (MATRIX, plain.linkage, ordered.linkage),
        (MATRIX.T, *(each.search.shared["column_linkage"] for each in (plain, ordered))),
    ]:
        distances = squareform(pdist(X))
        scipy_length = compute_path_length(hierarchy.optimal_leaf_ordering(before, X), distances)
        assert compute_path_length(after, distances) <= scipy_length + 1e-9
        assert hierarchy.cophenet(after) == pytest.approx(hierarchy.cophenet(before))
        assert Tree(after).get_leaf_order().tolist() == hierarchy.leaves_list(after).tolist()
