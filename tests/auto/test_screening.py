"""The columns, preparations and rows that `auto` uses."""

import numpy as np
import pytest

from partita.analysis.auto import row_selection
from tests.auto.support import (
    cluster_with_truth,
    make_blobs,
    make_unrelated_categories,
    name_columns,
    run_auto,
)


def get_used_columns(result):
    return [column.name for column in result.columns]


def test_unrelated_columns_are_excluded(rng):
    X, classes = make_blobs(rng, 300)
    noise = {f"noise{index}": rng.random(300) for index in range(6)}
    table = name_columns(X) | noise | make_unrelated_categories(rng, 300)
    result = cluster_with_truth(table, classes)
    assert get_used_columns(result) == ["x0", "x1", "x2"]
    assert "unrelated to every other column" in result.model.auto.reason
    assert result.truth.ari > 0.98


def test_a_bimodal_column_is_kept_though_unrelated(rng):
    X, classes = rng.normal(size=(300, 8)), rng.integers(2, size=300)
    X[:, 5] += 7 * classes
    result = cluster_with_truth(X, classes)
    assert get_used_columns(result) == ["x5"]
    assert result.truth.ari > 0.98


def test_columns_named_in_use_are_kept_unless_constant(rng):
    table = name_columns(make_blobs(rng, 200)[0]) | make_unrelated_categories(rng, 200)
    result = run_auto(table | {"same": np.ones(200)}, columns={"use": [*table, "same"]}).result
    assert (result.k, get_used_columns(result)) == (3, list(table))
    assert "'same'" in result.model.auto.reason


def test_a_customer_table_with_typical_defects(rng):
    classes, city = rng.choice(3, 900, p=[0.5, 0.3, 0.2]), rng.integers(12, size=900)
    spend = np.exp(rng.normal(np.array([4, 5.8, 7.6])[classes], 0.4))
    spend[:2] = 3e6, 8e7
    table = {
        "customer": [f"C{n}" for n in range(900)],
        "joined": [f"2020-{month:02}-11" for month in rng.integers(1, 13, 900)],
        "spend": spend.round(2),
        "orders": rng.poisson(np.array([2, 10, 28])[classes]),
        "age": np.where(rng.random(900) < 0.1, np.nan, rng.integers(18, 80, 900)),
        "city": [f"city {n}" for n in city],
        "country": [f"country {n // 4}" for n in city],
    }
    result = cluster_with_truth(table | make_unrelated_categories(rng, 900), classes)
    assert (result.k, result.n) == (3, 900)
    assert result.truth.ari > 0.9


def test_skewed_columns_are_transformed_unless_the_caller_sets_none(rng):
    classes = rng.integers(3, size=400)
    X = rng.normal(3 * (np.arange(6) % 3 == classes[:, None]))
    table = name_columns(np.exp(1.5 * X + 5)) | {"truth": classes}
    default = run_auto(table, columns={"truth": "truth"})
    assert default.spec.prepare.transform == "yeo_johnson"
    assert default.result.truth.ari > 0.95
    prepare = {"transform": "none", "scale": "range"}
    explicit = run_auto(table, columns={"truth": "truth"}, prepare=prepare)
    specs = [each.spec for each in explicit.result.model.auto.alternatives]
    for spec in [explicit.spec.model_dump(), *specs]:
        assert spec["prepare"].items() >= prepare.items()


def test_extreme_values_do_not_hide_the_groups(rng):
    X, classes = make_blobs(rng, 400)
    X[:5] *= 1e4 * np.arange(1, 6)[:, None]
    result = cluster_with_truth(X, classes)
    assert result.truth.ari > 0.95


@pytest.mark.parametrize("d", [1, 4])
def test_duplicate_rows_make_no_clusters(rng, d):
    X = rng.normal(size=(40, d))
    assert run_auto(X.repeat(rng.integers(2, 7, 40), axis=0)).result.k == 1


def test_a_few_repeated_rows_add_no_cluster(rng):
    X, _ = make_blobs(rng, 300)
    assert run_auto(np.vstack([X, X[:4].repeat(40, axis=0)])).result.k == 3


def test_frequency_weights_equal_repeated_rows(rng):
    x, weights = rng.normal(size=(2, 60)), rng.integers(1, 5, 60)
    x[0, :20] += 8
    weighted = run_auto({"a": x[0], "b": x[1], "w": weights}, columns={"weight": "w"})
    repeated = run_auto({"a": x[0].repeat(weights), "b": x[1].repeat(weights)})
    assert weighted.result.k == 2
    assert (weighted.labels.repeat(weights) == repeated.labels).all()


def test_ties_on_a_coarse_grid_are_evidence(rng):
    classes = rng.integers(2, size=600)
    assert run_auto({"x": rng.poisson(np.array([4, 18])[classes])}).result.k == 2


def test_a_row_that_many_share_is_a_cluster(rng):
    classes = (np.arange(300) < 200).astype(int)
    X = rng.normal(5, 1, (300, 2)) * classes[:, None]
    assert cluster_with_truth(X, classes).truth.ari > 0.95


def test_a_large_table_is_sampled_with_its_rare_group_and_fitted_whole(rng, monkeypatch):
    monkeypatch.setattr(row_selection, "MAX_SAMPLE_ROWS", 500)
    monkeypatch.setattr(row_selection, "MAX_PREPARED_ROWS", 1500)
    X, classes = make_blobs(rng, 9000)
    X[:10], classes[:10] = rng.normal(60, 1, (10, 3)), 3
    result = cluster_with_truth(X, classes)
    assert (result.k, result.n, result.sizes[-1]) == (4, 9000, 10)
    assert result.truth.ari > 0.99
    assert "sample" in result.model.auto.reason
    for alternative in result.model.auto.alternatives:
        assert alternative.sizes_are_estimates
        assert sum(alternative.sizes) == pytest.approx(9000, abs=10)
