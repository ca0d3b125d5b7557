"""Artefacts of a table must not decide k, and real groups must be found."""

from functools import partial

import numpy as np
import pytest

from tests.mixture.tables import (
    fit_method,
    get_warning_codes,
    is_same_partition,
    make_blobs,
    make_overlapping_groups,
    make_survey,
)
from tests.support import run_predict

fit_gmm = partial(fit_method, "gmm")
KS = [1, 2, 3, 4, 5]


def make_spheres(n, d, seed, separation=8):
    groups = np.arange(n) % 3
    noise = np.random.default_rng(seed).normal(size=(n, d))
    return noise + separation * np.eye(3, d)[groups], groups


def use_all(X):
    return {"use": [f"x{j}" for j in range(X.shape[1])]}


@pytest.mark.parametrize("name", ["gmm", "mixed"])
@pytest.mark.parametrize(("n", "d"), [(6, 1), (6, 2), (8, 2), (8, 4), (12, 3)])
def test_a_few_rows_in_two_tight_groups_give_two_clusters(name, n, d):
    groups = np.arange(n) % 2
    X = np.random.default_rng([n, d]).normal(size=(n, d)) + 30 * groups[:, None]
    assert is_same_partition(fit_method(name, X, use_all(X)).labels, groups)


@pytest.mark.parametrize("name", ["gmm", "mixed"])
@pytest.mark.parametrize("value", [-9, -20])
def test_one_outlying_row_does_not_get_a_cluster(name, value):
    X, groups = make_spheres(150, 2, seed=100)
    X[2, 1] = value
    outcome = fit_method(name, X, k=KS)
    without_outlier = fit_method(name, np.delete(X, 2, axis=0), k=KS).result
    assert is_same_partition(outcome.labels, groups)
    assert "isolated_rows" in get_warning_codes(outcome.result)
    assert outcome.result.model.bic == pytest.approx(without_outlier.model.bic)
    assert (run_predict(outcome, X)["labels"] == outcome.labels).all()


def test_a_single_k_is_fitted_to_all_rows():
    X, _ = make_spheres(150, 2, seed=100)
    X[2, 1] = -20
    assert np.bincount(fit_gmm(X, k=4, models=["EII"]).labels).min() == 1


@pytest.mark.parametrize(
    "options", [{"k": [3, 4, 5]}, {"k": 4, "models": ["VVV"]}, {"k": 4, "models": ["EEE"]}]
)
def test_a_small_distant_group_is_found_although_the_sample_missed_it(options):
    X, _ = make_spheres(60_000, 3, seed=101)
    X[500:515] = np.random.default_rng(0).normal(size=(15, 3)) - 12
    sizes = np.bincount(fit_gmm(X, **options).labels)
    assert (len(sizes), sizes.min()) == (4, 15)


def test_two_small_distant_groups_are_found_with_missing_values():
    X, _ = make_spheres(40_000, 3, seed=102)
    rng = np.random.default_rng(0)
    X[:12], X[12:22] = rng.normal(size=(12, 3)) - 14, rng.normal(size=(10, 3)) + 18
    X[100::50, 2] = np.nan
    assert sorted(np.bincount(fit_gmm(X, k=5, models=["VVV"]).labels))[:2] == [10, 12]


def test_a_few_repeated_rows_do_not_inflate_k():
    X, _ = make_spheres(240, 2, seed=104, separation=7)
    result = fit_gmm(np.vstack([X, X[:4].repeat(25, axis=0)]), k=KS).result
    assert result.k == 3
    assert "inflated_criterion" in get_warning_codes(result)


def test_a_repeated_row_apart_from_the_others_is_a_cluster():
    X, _ = make_spheres(240, 2, seed=105)
    outcome = fit_gmm(np.vstack([X, np.full((40, 2), -8.0)]), k=KS)
    assert sorted(np.bincount(outcome.labels)) == [40, 80, 80, 80]


@pytest.mark.parametrize("name", ["gmm", "lca"])
def test_unequal_sampling_weights_do_not_inflate_k(name):
    X, _ = make_spheres(600, 2, seed=106, separation=5)
    data = {"a": X[:, 0], "b": X[:, 1]} if name == "gmm" else make_survey(600, 8)[0]
    data["w"] = np.random.default_rng(1).lognormal(6, 1.4, 600)
    result = fit_method(name, data, {"weight": "w", "weight_type": "sampling"}, k=KS).result
    assert result.k == 3
    assert "inflated_criterion" in get_warning_codes(result)
    model = result.model
    assert model.bic == pytest.approx(2 * model.log_likelihood - model.df * np.log(600))


def assert_log_likelihood_never_decreases(result):
    fitted = [each for each in result.path.candidates if each.status == "ok"]
    assert len(fitted) > 0.8 * len(result.path.candidates)
    for model in {candidate.model for candidate in fitted}:
        values = [candidate.log_likelihood for candidate in fitted if candidate.model == model]
        assert np.diff(values).min() >= 1e-10 * min(values)


@pytest.mark.parametrize("seed", range(3))
def test_binomial_log_likelihood_never_decreases_with_k(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=300)
    y = rng.random(300) < 1 / (1 + np.exp(-x * rng.choice([3, -1], 300)))
    options = {"response": "y", "family": "binomial", "n_starts": 1, "max_iter": 60}
    outcome = fit_method("regression", {"x": x, "y": y * 1}, {"use": ["x"]}, **options)
    assert_log_likelihood_never_decreases(outcome.result)


@pytest.mark.parametrize("name", ["gmm", "mixed"])
def test_gaussian_log_likelihood_never_decreases_with_k(name):
    X = make_overlapping_groups(20_000, 3, 3, seed=1)
    assert_log_likelihood_never_decreases(fit_method(name, X, k=[2, 3, 5, 6, 7]).result)


@pytest.mark.parametrize("has_missing_values", [False, True])
def test_a_collinear_column_does_not_disable_full_covariances(has_missing_values):
    X = make_blobs(d=2)[0] @ [[1, 0.8], [0, 0.6]]
    with_total = np.column_stack([X, 3 + X[:, 0] - 2 * X[:, 1]])
    if has_missing_values:
        with_total[::9, 2] = np.nan
    outcome = fit_gmm(with_total, use_all(with_total), k=KS)
    actual, expected = outcome.result.model, fit_gmm(X, k=KS).result.model
    assert (actual.model, actual.bic) == ("EEE", pytest.approx(expected.bic))
    means, covariances = np.array(actual.means), np.array(actual.covariances)
    np.testing.assert_allclose(means[:, :2], expected.means)
    np.testing.assert_allclose(means @ [1, -2, -1], -3)
    np.testing.assert_allclose(covariances @ [1, -2, -1], 0, atol=1e-9)
    assert "'x2'" in {w.code: w.message for w in outcome.result.warnings}["collinear_columns"]
    assert (run_predict(outcome, with_total)["labels"] == outcome.labels).all()


def test_a_relation_that_fails_outside_the_sample_is_not_collinearity():
    X, _ = make_blobs(5000, 2)
    X = np.column_stack([X, X.sum(axis=1) + np.arange(5000) % 2])
    result = fit_gmm(X, use_all(X), k=1, models=["VVV"]).result
    assert "collinear_columns" not in get_warning_codes(result)
