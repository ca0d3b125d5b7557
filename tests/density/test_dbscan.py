"""DBSCAN and HDBSCAN."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from partita.errors import UnsuitableData
from tests.density.support import R_BLOBS, R_RESULTS, count_mismatches, make_blobs, run_method
from tests.support import run_predict


def make_column(*values):
    return np.array(values, float)[:, None]


def test_eps_is_inclusive_and_min_points_counts_the_row_itself():
    outcome = run_method(make_column(0, 1, 2, 10), "dbscan", eps=1, min_points=3)
    assert outcome.labels.tolist() == [0, 0, 0, -1]
    assert outcome.result.model.core_rows == [1]
    assert run_predict(outcome, make_column(1, 2, 2.5))["labels"].tolist() == [0, 0, -1]


def test_border_row_joins_its_nearest_core_row():
    X = make_column(-2, -1, -0.5, 0, 2.9, 5, 6, 6.5, 7)
    assert run_method(X, "dbscan", eps=3, min_points=4).labels.tolist() == [1] * 4 + [0] * 5


def test_all_noise_result_has_a_warning():
    outcome = run_method(make_column(0, 5, 9), "dbscan", eps=1, min_points=2)
    assert (outcome.result.k, outcome.result.noise) == (0, 3)
    assert "all_noise" in [warning.code for warning in outcome.result.warnings]
    assert run_predict(outcome, make_column(5))["labels"].tolist() == [-1]


@pytest.mark.parametrize(
    ("result_key", "options"),
    [("dbscan", {"eps": 0.8}), ("dbscan_manhattan", {"eps": 1.2, "metric": "manhattan"})],
)
def test_dbscan_matches_r(result_key, options):
    labels = run_method(R_BLOBS, "dbscan", min_points=6, **options).labels
    D = cdist(R_BLOBS, R_BLOBS, "cityblock" if "metric" in options else "euclidean")
    is_core = (options["eps"] >= D).sum(axis=1) >= 6
    assert np.array_equal(labels == -1, np.equal(R_RESULTS[result_key], 0))
    assert count_mismatches(labels[is_core], np.array(R_RESULTS[result_key])[is_core]) == 0


@pytest.mark.parametrize(
    ("d", "eps", "min_points"), [(2, 0.12, 5), (2, 0.25, 14), (20, 3.6, 4), (40, 6.2, 12)]
)
def test_dbscan_matches_its_definition(d, eps, min_points):
    rng = np.random.default_rng(d)
    X = rng.normal(size=(1500, d)) + 1.6 * rng.normal(size=(4, d))[rng.integers(4, size=1500)]
    D = cdist(X, X)
    is_core = (eps >= D).sum(axis=1) >= min_points
    cluster_count, components = connected_components(eps >= D[np.ix_(is_core, is_core)])
    to_cores = D[:, is_core]
    expected = np.where(to_cores.min(axis=1) <= eps, components[to_cores.argmin(axis=1)], -1)
    assert cluster_count > 1
    assert is_core.sum() < (expected >= 0).sum() < len(X)
    labels = run_method(X, "dbscan", eps=eps, min_points=min_points).labels
    assert np.array_equal(labels == -1, expected == -1)
    assert np.array_equal(labels[:, None] == labels, expected[:, None] == expected)


def test_hdbscan_matches_r():
    outcome = run_method(R_BLOBS, "hdbscan", min_cluster_size=10)
    assert outcome.linkage[:, 2] == pytest.approx(R_RESULTS["hdbscan"]["heights"])
    assert count_mismatches(outcome.labels, R_RESULTS["hdbscan"]["labels"]) <= 2
    # R processes tied merges one at a time, which moves a few rows between clusters of the tree.
    scores = sorted(R_RESULTS["hdbscan"]["scores"])
    assert sorted(outcome.result.model.stabilities) == pytest.approx(scores, rel=0.06)


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "cosine"])
def test_metric_and_its_precomputed_matrix_give_equal_labels(name, metric):
    X = make_blobs(1, n=150, d=3)[0]
    D = cdist(X, X, metric).round(12)
    outcome = run_method(X, name, metric=metric)
    assert outcome.result.k == 3
    assert np.array_equal(outcome.labels, run_method(D, name, metric="precomputed").labels)
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


def test_haversine_neighbourhood_crosses_the_date_line():
    coordinates = np.array([[0, 179.99], [0, -179.99], [0.01, 180], [0, 179.9]])
    outcome = run_method(coordinates, "dbscan", metric="haversine", eps=3, min_points=2)
    assert outcome.labels.tolist() == [0, 0, 0, -1]


def test_stabilities_match_manual_calculation():
    # Each group is born at radius 8. Its rows leave at radius 1.
    X = make_column(0, 1, 2, 10, 11, 12, 40)
    outcome = run_method(X, "hdbscan", min_cluster_size=3, min_points=1, selection="leaf")
    assert outcome.labels.tolist() == [0, 0, 0, 1, 1, 1, -1]
    assert outcome.result.model.stabilities == pytest.approx([3 * (1 - 1 / 8)] * 2)
    assert outcome.result.model.radii == [1, 1]


def test_hdbscan_is_invariant_to_row_order_with_ties():
    rng = np.random.default_rng(2)
    X, order = rng.integers(60, size=(900, 2)) * 1.0, rng.permutation(900)
    first, second = (run_method(item, "hdbscan", min_cluster_size=6) for item in (X, X[order]))
    assert first.result.k > 3
    assert count_mismatches(first.labels[order], second.labels) == 0


def test_hdbscan_cut_at_height_equals_dbscan_core_rows():
    cut = run_method(R_BLOBS, "hdbscan", min_cluster_size=1, min_points=6, height=0.8).labels
    is_core = np.array(R_RESULTS["dbscan_core"])
    assert np.array_equal(cut >= 0, is_core)
    assert count_mismatches(cut[is_core], np.array(R_RESULTS["dbscan"])[is_core]) == 0


def test_cut_by_k_counts_only_clusters_of_min_size():
    X = np.r_[make_blobs(3)[0], [[99.0, 99]]]
    result = run_method(X, "hdbscan", k=2).result
    assert result.k == 2
    assert min(result.sizes) > 50
    with pytest.raises(UnsuitableData, match="No radius gives 40"):
        run_method(X, "hdbscan", k=40)


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
def test_few_unique_rows_with_many_duplicates_are_each_a_cluster(name):
    assert run_method(np.repeat(make_column(0, 1, 10), 20, axis=0), name).result.sizes == [20] * 3


@pytest.mark.parametrize("d", [1, 2, 30])
def test_outlier_is_noise_when_hdbscan_finds_one_cluster(d):
    X = np.random.default_rng(d).normal(size=(200, d))
    X[7, 0] = 100
    outcome = run_method(X, "hdbscan", min_cluster_size=110, min_points=10)
    assert (outcome.result.k, outcome.labels[7]) == (1, -1)
    assert outcome.result.noise <= 10
    assert run_predict(outcome, X[7:8] / 2)["labels"].tolist() == [-1]
