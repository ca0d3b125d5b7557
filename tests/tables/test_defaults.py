"""The default scaling, clipping, imputation and weights, on tables with planted groups."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import linkage

from partita.schemas.methods import SPECS
from partita.tables.extremes import find_inlier_range
from partita.tables.scaling import compute_pooling_factor, share_comparable_divisors
from tests.support import run_job, run_predict

GROUPS = np.repeat([0, 1, 2], [60, 50, 40])
KMEANS = {"method": {"name": "kmeans", "k": 3}}


def make_groups(seed, column_count=4):
    """Return rows whose groups are 8 sd apart in every column."""
    rng = np.random.default_rng(seed)
    centres = 8.0 * rng.permuted(np.tile([0, 1, 2], (column_count, 1)), axis=1).T
    return centres[GROUPS] + rng.normal(size=(len(GROUPS), column_count))


def get_warnings(outcome):
    return {warning.code: warning.message for warning in outcome.result.warnings}


@pytest.mark.parametrize("unit", [1e-3, 0.3, 1, 3, 9, 11, 1e5])
def test_unit_of_an_unrelated_column_does_not_hide_the_groups(unit):
    noise = np.random.default_rng(0).normal(size=(len(GROUPS), 2))
    X = np.column_stack([make_groups(1, 1), noise * [unit, 1]])
    assert_array_equal(run_job(X, KMEANS).labels, GROUPS)


def test_pooling_factor_is_one_without_groups_and_falls_gradually_with_separation():
    rng = np.random.default_rng(2)
    noise, sides = rng.normal(size=2000), rng.integers(2, size=2000)
    for values in (noise, np.exp(noise), sides, np.abs(noise) * sides, noise.round()):
        assert compute_pooling_factor(values.astype(float)) == 1
    factors = [compute_pooling_factor(noise + gap * sides) for gap in np.arange(0, 12, 0.1)]
    assert np.abs(np.diff(factors)).max() < 0.05
    assert factors[-1] * np.std(noise + 11.9 * sides) == pytest.approx(1, rel=0.05)


def test_relative_divisors_are_continuous_in_the_sd_ratio():
    ratios = np.geomspace(1, 30, 500)
    divisors = [share_comparable_divisors(np.array([1, 1, ratio])) for ratio in ratios]
    relative = np.array([1 if each is None else each[2] / each[0] for each in divisors])
    assert np.abs(np.diff(np.log(relative))).max() < 0.02
    assert_allclose(relative[[0, -1]], [1, 30])


@pytest.mark.parametrize(
    ("metric", "unit"), [("euclidean", 1.2), ("correlation", 50), ("cosine", 50)]
)
def test_tree_equals_scipys_for_comparable_columns_and_for_profile_metrics(metric, unit):
    X = np.random.default_rng(3).normal(size=(200, 4)) * [1, 1, 1, unit]
    method = {"name": "hierarchical", "metric": metric, "linkage": "average", "k": 2}
    outcome = run_job(X, {"method": method})
    assert_allclose(outcome.linkage[:, 2], linkage(X, "average", metric)[:, 2], atol=1e-7)
    assert not get_warnings(outcome)


@pytest.mark.parametrize("name", ["kmeans", "gmm", "hierarchical", "kmedoids"])
@pytest.mark.parametrize("value", [900, -4e7, 1e15])
def test_one_extreme_value_decides_neither_k_nor_the_scaling(name, value):
    X = make_groups(4, 2)
    X[5, 0] = value
    outcome = run_job(X, {"method": {"name": name}})
    assert outcome.result.k == 3
    assert_array_equal(np.delete(outcome.labels, 5), np.delete(GROUPS, 5))
    assert "'x0' (row 5)" in get_warnings(outcome)["extreme_values_clipped"]
    prediction = run_predict(outcome, X)
    assert_array_equal(prediction["labels"], outcome.labels)
    assert prediction["warnings"] == [{"row": 5, "column": "x0", "code": "extreme_value"}]


def test_density_method_labels_an_extreme_value_as_noise_without_flattening_its_column():
    X = np.column_stack([make_groups(5, 1), np.random.default_rng(5).normal(size=len(GROUPS))])
    X[5, 0] = 1e9
    outcome = run_job(X, {"method": {"name": "hdbscan"}})
    assert (outcome.result.k, outcome.labels[5]) == (3, -1)


@pytest.mark.parametrize("prepare", [{"scale": "standard"}, {"extreme_values": "keep"}])
def test_extreme_value_is_kept_if_the_caller_sets_the_preparation(prepare):
    X = make_groups(6, 2)
    X[5, 0] = 1e6
    assert run_job(X, KMEANS | {"prepare": prepare}).result.sizes[-1] == 1


@pytest.mark.parametrize(
    ("outer", "expected"),
    [
        ([50], (0, 1)),
        ([-70, 9, 400], (0, 1)),
        ([2.5], (0, 2.5)),
        ([50, 50.2, 50.5], (0, 50.5)),
        ([50, 50.2, 50.5, 9000], (0, 50.5)),
    ],
)
def test_only_isolated_values_are_outside_the_inlier_range(outer, expected):
    values = np.concatenate([np.linspace(0, 1, 5000), outer])
    assert find_inlier_range(values, None, values.min(), values.max()) == expected


def remove_values(X, fraction, seed):
    """Return a copy with NaN in about `fraction` of the cells, and in none of the first column."""
    is_missing = np.random.default_rng(seed).random(X.shape) < fraction
    is_missing[:, 0] = False
    return np.where(is_missing, np.nan, X)


@pytest.mark.parametrize(
    "name",
    ["kmeans", "kmedians", "kmedoids", "fuzzy", "spectral", "hierarchical", "diana", "hdbscan"],
)
def test_incomplete_rows_get_the_label_of_their_group(name):
    X = remove_values(make_groups(7, 6), 0.3, seed=7)
    method = {"name": name} | ({"k": 3} if "k" in SPECS[name].model_fields else {})
    outcome = run_job(X, {"method": method})
    assert_array_equal(outcome.labels, GROUPS)
    assert_array_equal(run_predict(outcome, X)["labels"], GROUPS)
    assert_array_equal(run_job(X, outcome.spec.model_dump(by_alias=True)).labels, GROUPS)


def test_segment_that_always_lacks_a_column_is_found():
    X = make_groups(8)
    X[GROUPS == 2, 1] = np.nan
    assert_array_equal(run_job(X, KMEANS).labels, GROUPS)


def test_columns_are_clustered_when_no_row_is_complete():
    X = remove_values(make_groups(9, 30), 0.15, seed=9).T
    assert np.isnan(X[1:]).any(axis=1).all()
    outcome = run_job(X, {"method": {"name": "hierarchical", "axis": "columns", "k": 3}})
    assert_array_equal(outcome.labels, GROUPS)


def test_new_row_is_assigned_by_its_observed_values():
    X = make_groups(10, 5)
    outcome = run_job(X, KMEANS)
    new_rows = np.full((3, 5), np.nan)
    new_rows[:, 2] = [X[group == GROUPS, 2].mean() for group in range(3)]
    assert run_predict(outcome, new_rows)["labels"].tolist() == [0, 1, 2]


def test_missing_category_takes_the_level_of_similar_rows():
    levels = np.array(["a", "b", "c"], object)[GROUPS]
    levels[::7] = None
    table = {"x": make_groups(11, 1)[:, 0], "level": levels.tolist()}
    outcome = run_job(table, {"method": {"name": "kprototypes", "k": 3}})
    assert_array_equal(outcome.labels, GROUPS)


@pytest.mark.parametrize("name", ["gmm", "hdbscan"])
@pytest.mark.parametrize("total", [1, 3e8])
def test_sampling_weights_do_not_change_n(name, total):
    weights = np.random.default_rng(12).uniform(1, 3, len(GROUPS))
    weights *= total / weights.sum()
    table = dict(zip("abcd", make_groups(12).T, strict=True)) | {"w": weights}
    outcome = run_job(table, {"method": {"name": name}, "columns": {"weight": "w"}})
    assert outcome.spec.columns.weight_type == "sampling"
    assert outcome.result.k == 3
    assert_allclose(outcome.result.weighted_sizes, np.bincount(GROUPS, weights))
    assert "sampling_weights" in get_warnings(outcome)


@pytest.mark.parametrize(
    ("row_count", "name", "low", "high", "expected"),
    [
        (16, "w", 40, 900, "frequency"),  # One row for each pattern.
        (200, "w", 1, 5, "frequency"),
        (200, "count", 40, 900, "frequency"),
        (200, "w", 40, 900, "sampling"),
    ],
)
def test_weight_type_of_integer_weights(row_count, name, low, high, expected):
    table = {f"q{bit}": np.arange(row_count) >> bit & 1 for bit in range(4)}
    table[name] = np.random.default_rng(13).integers(low, high, row_count)
    spec = {"method": {"name": "lca", "k": 1}, "columns": {"weight": name}}
    outcome = run_job(table, spec)
    model = outcome.result.model
    n = table[name].sum() if expected == "frequency" else row_count
    assert outcome.spec.columns.weight_type == expected
    assert model.bic == pytest.approx(2 * model.log_likelihood - model.df * np.log(n))
