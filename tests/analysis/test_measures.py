import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from partita.algorithms.agreement import (
    compute_adjusted_rand_index,
    compute_max_jaccard,
    compute_normalised_mutual_information,
)
from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.validity import compute_euclidean_scatter, compute_pairwise_measures
from tests.support import run_job


def compute_indices(X, labels, weights=None):
    X, labels = np.reshape(X, (len(X), -1)).astype(float), np.array(labels, np.int32)
    weights = np.ones(len(X)) if weights is None else weights.astype(float)
    k = labels.max() + 1
    scatter, davies_bouldin = compute_euclidean_scatter(X, weights, labels, k, RunContext())
    pairs = compute_pairwise_measures(MetricSpace(X), weights, labels, RunContext())
    return {
        "within": scatter.within,
        "total": scatter.total,
        "within from distances": pairs.compute_scatter()[0].within,
        "total from distances": pairs.compute_scatter()[0].total,
        "calinski_harabasz": scatter.calinski_harabasz,
        "davies_bouldin": davies_bouldin,
        "silhouette": pairs.silhouette,
        "gamma": pairs.pearson_gamma,
    }


def test_indices_of_four_points_match_exact_values():
    assert compute_indices([0, 2, 10, 12], [0, 0, 1, 1]) == pytest.approx(
        {
            "within": 4,
            "total": 104,
            "within from distances": 4,
            "total from distances": 104,
            "calinski_harabasz": 50,
            "davies_bouldin": 0.2,
            "silhouette": (9 / 11 + 7 / 9) / 2,
            "gamma": np.corrcoef([2, 10, 12, 8, 10, 2], [0, 1, 1, 1, 1, 0])[0, 1],
        }
    )


def test_noise_is_excluded():
    assert compute_indices([99, 0, 2, 10, 12], [-1, 0, 0, 1, 1]) == pytest.approx(
        compute_indices([0, 2, 10, 12], [0, 0, 1, 1])
    )


def test_weights_equal_duplicate_rows():
    rng = np.random.default_rng(0)
    X, labels, counts = rng.normal(size=(30, 3)), rng.integers(4, size=30), rng.integers(1, 5, 30)
    repeated = compute_indices(X.repeat(counts, axis=0), labels.repeat(counts))
    assert compute_indices(X, labels, counts) == pytest.approx(repeated)


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2]])
def test_the_silhouette_is_undefined_for_one_cluster_and_for_n(labels):
    assert np.isnan(compute_indices([0, 1, 5], labels)["silhouette"])


def test_agreement_indices_match_exact_values():
    table = np.array([[2.0, 1, 0], [0, 1, 2]])
    assert compute_adjusted_rand_index(table) == pytest.approx(8 / 33)
    assert compute_normalised_mutual_information(table) == pytest.approx(
        4 / 3 * np.log(2) / np.log(6)
    )
    labels, other_labels = np.array([[0, 0, 0, 1, 1, 1], [0, 0, 1, 1, -1, -1]], np.int32)
    indices = compute_max_jaccard(labels, other_labels, np.ones(6), 3)
    assert indices.tolist() == pytest.approx([2 / 3, 1 / 4, np.nan], nan_ok=True)


def test_memory_does_not_grow_with_squared_cluster_count():
    k = 6000
    X = np.repeat(10.0 * np.arange(k), 2)[:, None] + np.tile([-1.0, 1.0], k)[:, None]
    labels, weights = np.repeat(np.arange(k, dtype=np.int32), 2), np.ones(2 * k)
    compute_indices([0, 1], [0, 1])  # Loads the kernels before memory is traced.
    tracemalloc.start()
    davies_bouldin = compute_euclidean_scatter(X, weights, labels, k, RunContext())[1]
    jaccard = compute_max_jaccard(labels, labels, weights, k)
    pairwise = compute_pairwise_measures(
        MetricSpace(X[-800:]), weights[:800], labels[-800:], RunContext()
    )
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (davies_bouldin, jaccard.min()) == pytest.approx((0.2, 1))
    assert pairwise.silhouette == pytest.approx(7 / 9, abs=0.001)
    assert peak_bytes < 8 * k**2 / 6


def test_sampled_dispersion_approximates_exact_dispersion():
    rng = np.random.default_rng(0)
    rows = {name: rng.choice(list("xyz"), 200) for name in "abc"}
    rows["d"] = rows["e"] = rng.choice(list("xy"), 200)
    spec = {"method": {"name": "lca", "k": 2}}
    exact = run_job(
        rows | {"w": np.full(200, 30)},
        spec | {"columns": {"weight": "w", "weight_type": "frequency"}},
    )
    sampled = run_job({name: values.repeat(30) for name, values in rows.items()}, spec)
    assert sampled.result.metrics.sampled_rows
    for name in ("dispersion", "calinski_harabasz"):
        expected = getattr(exact.result.metrics, name)
        assert getattr(sampled.result.metrics, name) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(("column_count", "k"), [(2, 2), (2, 9), (300, 5), (3, 400)])
def test_silhouettes_over_several_tiles_equal_those_from_the_matrix(column_count, k):
    rng = np.random.default_rng(k)
    X, weights = rng.normal(size=(701, column_count)), rng.uniform(1, 3, 701)
    labels = rng.integers(-1, k, 701, np.int32)
    with RunContext(threads=3) as run:
        actual = compute_pairwise_measures(MetricSpace(X), weights, labels, run).silhouettes
    renumbered = np.where(labels < 0, labels, k - 1 - labels)
    serial = compute_pairwise_measures(MetricSpace(X), weights, renumbered, RunContext())
    np.testing.assert_array_equal(actual, serial.silhouettes)

    members = labels[:, None] == np.unique(labels[labels >= 0])
    means = (cdist(X, X) * weights) @ members / (weights @ members - members)
    a, b = (means * members).sum(axis=1), np.where(members, np.inf, means).min(axis=1)
    expected = np.where(labels >= 0, (b - a) / np.maximum(a, b), np.nan)
    np.testing.assert_allclose(actual, expected, atol=1e-12)
