"""The clusters that `auto` finds: proposing, ranking and the test for structure."""

import numpy as np
import pytest

from tests.auto.support import (
    cluster_with_truth,
    get_warning_codes,
    make_blobs,
    make_unrelated_categories,
    run_auto,
)
from tests.support import CUSTOMERS


@pytest.mark.parametrize("file", ["survey600.csv", "mixed400.csv"])
def test_mixed_columns_give_the_planted_groups(file):
    result = run_auto(file, columns={"truth": "cl"}).result
    assert (result.model.name, result.k) == ("mixed", len(result.truth.classes))
    assert result.truth.ari > 0.9


@pytest.mark.parametrize(("file", "k"), [("faithful.csv", 2), ("ruspini.csv", 4), (CUSTOMERS, 3)])
def test_well_known_tables_have_distinct_clusters(file, k):
    result = run_auto(file).result
    assert (result.k, result.model.auto.cluster_structure) == (k, "distinct")


def test_categories_give_latent_classes(rng):
    classes = rng.integers(3, size=500)
    is_yes = rng.random((500, 12)) < np.where(np.arange(12) % 3 == classes[:, None], 0.9, 0.15)
    result = cluster_with_truth(np.where(is_yes, "yes", "no"), classes)
    assert (result.model.name, result.k) == ("lca", 3)
    assert result.truth.ari > 0.85


@pytest.mark.parametrize("method", [{"name": "auto"}, {"name": "auto", "k": 2}])
def test_rings_are_followed(rng, method):
    classes, angles = rng.integers(2, size=600), rng.uniform(0, 2 * np.pi, 600)
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 1.5 * classes[:, None])
    result = cluster_with_truth(rng.normal(X, 0.08), classes, method=method)
    assert (result.k, result.noise, result.model.auto.cluster_structure) == (2, 0, "distinct")
    assert result.truth.ari > 0.98


@pytest.mark.parametrize("side", [4, 6, 9])
def test_k_is_as_high_as_the_data_show(rng, side):
    classes = np.arange(side * side).repeat(25)
    centres = 9 * np.column_stack(np.divmod(classes, side))
    result = cluster_with_truth(rng.normal(centres), classes)
    assert result.k == side * side
    assert result.truth.ari > 0.97


def test_parallel_groups_with_a_size_factor_need_covariances(rng):
    classes, size = rng.integers(3, size=450), rng.normal(0, 15, (450, 1))
    X = size + np.array([[0, 0, 0], [4, -4, 0], [2, 2, -4.5]])[classes] + rng.normal(size=(450, 3))
    result = cluster_with_truth(X, classes)
    assert (result.model.name, result.k) == ("gmm", 3)
    assert result.truth.ari > 0.9


def test_a_category_does_not_split_a_class_with_correlated_numbers():
    result = run_auto(CUSTOMERS.with_name("iris.csv")).result
    assert result.sizes == pytest.approx([50, 50, 50], abs=3)


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_normal_groups_get_the_fit_of_the_true_model(seed):
    rng = np.random.default_rng(seed)
    classes = rng.choice(4, 3000, p=[0.1, 0.2, 0.3, 0.4])
    factors = np.eye(6) + 0.15 * rng.normal(size=(4, 6, 6))
    X = np.einsum("ni,nij->nj", rng.normal(size=(3000, 6)), factors[classes])
    X += np.eye(6)[classes] * np.array([2.2, 2.6, 4, 4, 0, 0])
    result = cluster_with_truth(X, classes)
    expected = cluster_with_truth(X, classes, method={"name": "gmm", "k": 4, "models": ["VVV"]})
    assert (result.model.name, result.k, result.model.model) == ("gmm", 4, "VVV")
    assert result.truth.ari > expected.truth.ari - 0.01


def test_overlapping_groups_get_clusters_and_no_warning(rng):
    classes = (np.arange(1200) < 400).astype(int)
    X = rng.normal(1.3 * classes[:, None], 0.8 + 0.6 * classes[:, None], (1200, 6))
    result = cluster_with_truth(X, classes)
    assert (result.k, result.model.auto.cluster_structure) == (2, "overlapping")
    assert result.truth.ari > 0.55
    assert "no_structure" not in get_warning_codes(result)


ONE_POPULATION = {
    "uniform": lambda rng: rng.random((600, 2)),
    "skewed": lambda rng: np.exp(rng.normal(size=(600, 1)) + rng.normal(size=(600, 3)) / 2),
    "heavy tails": lambda rng: rng.normal(size=(600, 4)) / np.sqrt(rng.chisquare(4, (600, 1))),
    "counts": lambda rng: rng.poisson([4, 9, 20], (600, 3)),
    "categories": lambda rng: rng.integers(3, size=(600, 5)),
    "one rating scale": lambda rng: (
        np.rint(rng.normal(rng.normal(3.2, 1, (900, 1)), 0.6, (900, 10))).clip(1, 5).astype(int)
    ),
    "wide": lambda rng: rng.normal(size=(100, 80)),
    "correlated": lambda rng: (
        {"x": (x := rng.normal(size=600)), "y": rng.normal(x, 0.3)}
        | make_unrelated_categories(rng, 600)
    ),
}


@pytest.mark.parametrize("name", ONE_POPULATION)
def test_one_population_is_one_cluster(name, rng):
    result = run_auto(ONE_POPULATION[name](rng)).result
    assert (result.k, result.model.auto.cluster_structure) == (1, "none")
    assert "no_structure" in get_warning_codes(result)
    assert min(each.k for each in result.model.auto.alternatives) > 1


def test_a_given_k_divides_one_population_with_a_warning(rng):
    result = run_auto(rng.random((300, 2)), method={"name": "auto", "k": 14}).result
    assert (result.k, result.model.auto.cluster_structure) == (14, "none")
    assert "no_structure" in get_warning_codes(result)


@pytest.mark.parametrize(("ks", "expected"), [([2, 3, 7], {3}), ([5, 6], {5, 6}), (1, {1})])
def test_k_is_one_of_those_given(rng, ks, expected):
    result = run_auto(make_blobs(rng, 200)[0], method={"name": "auto", "k": ks}).result
    assert result.k in expected
    assert "no_structure" not in get_warning_codes(result)


@pytest.mark.parametrize(
    ("x", "sizes"), [([1.5, 2.5], [2]), ([1.0, 1.1, 1.3, 1.2, 9.0, 9.2, 9.1, 9.4], [4, 4])]
)
def test_tiny_tables(x, sizes):
    assert run_auto({"x": x}).result.sizes == sizes


def test_a_distance_matrix_is_used_as_distances():
    assert run_auto("eurodist.csv").spec.method.metric == "precomputed"
