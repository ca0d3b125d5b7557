"""Density linkage and modal clustering."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from partita.algorithms.density.kernel_density import compute_log_kernel_sums
from partita.algorithms.density.prominence import (
    INSIGNIFICANT,
    SIGNIFICANT,
    classify_merges,
    compute_prominence_reduction,
)
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.errors import UnsuitableData
from tests.density.support import (
    R_BLOBS,
    R_RESULTS,
    count_mismatches,
    make_blobs,
    make_moons,
    run_method,
)
from tests.support import DATA

FAITHFUL = np.genfromtxt(DATA / "faithful.csv", delimiter=",", skip_header=1)


def test_knn_heights_match_manual_calculation():
    # The radii are 1, 1 and 2, and each ball contains two rows.
    outcome = run_method(np.array([[0.0], [1], [3]]), "density_linkage", neighbours=2)
    assert outcome.linkage[:, 2] == pytest.approx([1 / 2, (1 / 2 + 2 / 2) / 2])


def test_wong_height_matches_manual_calculation():
    # Two cells of two rows, each with a sum of squares of 2, and with means 10 apart.
    outcome = run_method(
        np.array([[0.0], [2], [10], [12]]), "density_linkage", density="wong", cells=2
    )
    assert outcome.linkage[:, 2] == pytest.approx([0, 0, (2 + 2 + 4 * 100 / 4) ** 0.5 / 4**1.5])


def label_two_stage_by_brute_force(X, size):
    """Return the modal clusters of the first stage, computed from all pairs of rows."""
    D = cdist(X, X)
    radii = np.sort(D)[:, size - 1]
    inverse_densities = radii ** X.shape[1] / (radii[:, None] >= D).sum(axis=1)
    a, b = np.nonzero(np.triu(np.maximum.outer(radii, radii) >= D, 1))
    labels = np.arange(len(X))
    for edge in np.argsort(inverse_densities[a] + inverse_densities[b]):
        sides = [labels == labels[end[edge]] for end in (a, b)]
        if min(map(np.sum, sides)) < size:
            labels[sides[0]] = labels[b[edge]]
    return labels


def test_two_stage_clusters_match_brute_force():
    X = np.random.default_rng(1).random((250, 2))
    expected = label_two_stage_by_brute_force(X, 7)
    outcome = run_method(X, "density_linkage", neighbours=7, k=len(set(expected)))
    assert outcome.result.model.modes == len(set(expected)) > 5
    assert count_mismatches(outcome.labels, expected) == 0


def test_iris_has_the_three_modes_and_six_errors_of_the_sas_example():
    columns = {"truth": "Species"}
    outcome = run_method("iris.csv", "density_linkage", columns, neighbours=8, prominence=0)
    assert outcome.result.k == 3
    assert outcome.result.truth.misclassification_rate == pytest.approx(6 / 150)


@pytest.mark.parametrize("density", ["knn", "uniform", "wong"])
def test_cut_separates_modes_before_outliers(density):
    X, true_labels = make_moons(2)
    outcome = run_method(np.r_[X, [[9.0, 9], [-7, 3]]], "density_linkage", density=density, k=2)
    assert count_mismatches(outcome.labels[:-2], true_labels) <= 2
    assert is_valid_linkage(outcome.linkage)
    assert is_monotonic(outcome.linkage)


def test_heights_are_finite_in_a_thousand_columns():
    X, true_labels = make_blobs(3, n=90, d=1000)
    outcome = run_method(50 * (X + true_labels[:, None]), "density_linkage")
    assert np.isfinite(outcome.linkage).all()
    assert count_mismatches(outcome.labels, true_labels) == 0


def test_k_above_mode_count_warns_and_above_unique_row_count_fails():
    X = make_blobs(4, n=60)[0]
    warnings = run_method(X, "density_linkage", k=20).result.warnings
    assert "too_few_modes" in [warning.code for warning in warnings]
    with pytest.raises(UnsuitableData, match="distinct"):
        run_method(np.repeat(X[:3], 9, axis=0), "density_linkage", k=4)


def test_kernel_sums_are_accurate_for_near_and_distant_queries():
    rng = np.random.default_rng(5)
    X, weights = 4 * rng.normal(size=(700, 2)), rng.uniform(0.5, 2, 700)
    queries = np.r_[X, [[500.0, 0]]]
    expected = logsumexp(-cdist(queries, X, "sqeuclidean") / 2, b=weights, axis=1)
    assert compute_log_kernel_sums(X, weights, queries, RunContext()) == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize(
    ("X", "result_key", "k"), [(R_BLOBS, "modal_blobs", 3), (FAITHFUL, "modal_faithful", 2)]
)
def test_modal_matches_pdfcluster(X, result_key, k):
    outcome = run_method(X, "modal")
    model, expected = outcome.result.model, R_RESULTS[result_key]
    assert model.bandwidth == pytest.approx(expected["bandwidth"])
    assert np.exp(model.log_densities) == pytest.approx(np.take(expected["density"], model.modes))
    # In the blobs pdfCluster also finds a fourth, spurious mode, with two rows in its core.
    assert outcome.result.k == k
    assert count_mismatches(outcome.labels, np.minimum(expected["labels"], k)) <= 4


def test_cluster_tree_merges_the_nearer_modes_first():
    rng = np.random.default_rng(6)
    X = np.repeat([0.0, 12, 16.5], [500, 400, 300]) + rng.normal(size=1200)
    first, last = run_method(X[:, None], "modal").result.model.tree
    assert (first[:2], last[:2]) == ([1, 2], [0, 3])
    assert 0.5 < first[2] < last[2] == 1


def test_extreme_outlier_does_not_inflate_the_bandwidth():
    X, true_labels = make_blobs(7)
    assert (
        count_mismatches(run_method(np.r_[X, [[1e9, 1e9]]], "modal").labels[:-1], true_labels) == 0
    )


def test_bandwidth_list_requires_one_value_per_column():
    with pytest.raises(UnsuitableData, match="3 columns"):
        run_method(R_BLOBS, "modal", bandwidth=[1, 1])


def test_low_prominence_mode_is_significant_on_a_slope_but_not_on_a_plateau():
    def classify_first_merge(peak, level_weight):
        # A mode of 20 rows, 1 above its saddle at 10; a higher one; and rows at the saddle's level.
        tree = Tree.from_edges(np.array([0, 1]), np.array([1, 2]), np.array([1.0, 2]), 3)
        weights, scores = np.array([20.0, 100, level_weight]), np.array([11, peak, 9.9])
        return classify_merges(
            tree, weights, scores, np.array([10, 9.9]), 5, 1.8, max_reduction=1.3
        )[0]

    assert classify_first_merge(peak=20, level_weight=40) == SIGNIFICANT
    assert (
        classify_first_merge(peak=20, level_weight=400)
        == classify_first_merge(peak=13, level_weight=40)
        == INSIGNIFICANT
    )


@pytest.mark.parametrize(
    ("curvilinearity", "level_weight", "expected"),
    [(0, 120, SIGNIFICANT), (0, 240, INSIGNIFICANT), (1, 120, INSIGNIFICANT)],
)
def test_shallow_mode_on_a_steep_slope_is_significant_except_on_a_curve(
    curvilinearity, level_weight, expected
):
    # A mode of 20 rows is 0.6 above its saddle at 10, and the other peak is 4.5 above it.
    tree = Tree.from_edges(np.array([0, 1]), np.array([1, 2]), np.array([1.0, 2]), 3)
    weights, scores = np.array([20.0, 100, level_weight]), np.array([10.6, 14.5, 9.9])
    reduction = compute_prominence_reduction(1.8, curvilinearity)
    classes = classify_merges(tree, weights, scores, np.array([10, 9.9]), 5, 1.8, reduction)
    assert classes[0] == expected
