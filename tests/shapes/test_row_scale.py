import numpy as np
import polars as pl
import pytest

import partita
from partita.algorithms.row_scaling import scale_rows
from partita.errors import InvalidRequest, UnsuitableData
from tests.distance.support import is_same_partition
from tests.shapes.support import (
    ANSWERS,
    CURVES,
    HOURS,
    INCOMPLETE_CURVES,
    LOADS,
    METERS,
    remove_cells,
    run_method,
)
from tests.support import run_job, run_predict

RULES = ["standard", "range", "l2", "sum"]
STANDARD = {"row_scale": "standard"}
TRUTH = {"columns": {"truth": "kind"}}


def convert_to_matrix(centres):
    return np.array([list(centre.values()) for centre in centres])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("standard", np.array([4, -5, 1]) / np.sqrt(21)),
        ("range", [1, 0, 2 / 3]),
        ("l2", [2 / 3, -1 / 3, 2 / 3 / 2] / np.sqrt(2 / 3)),
        ("sum", [0.5, -0.25, 0.25]),
    ],
)
@pytest.mark.parametrize("amplitude", [1, 1e-200, 1e200])
def test_rule_gives_its_formula_at_any_amplitude(rule, expected, amplitude):
    assert scale_rows(amplitude * np.array([[2.0, -1, 1]]), rule)[0] == pytest.approx(expected)


def test_z_scores_of_incomplete_rows_agree_with_scipy():
    actual, is_missing = scale_rows(INCOMPLETE_CURVES, "standard"), np.isnan(INCOMPLETE_CURVES)
    assert np.array_equal(np.isnan(actual), is_missing)
    assert actual[~is_missing] == pytest.approx(ANSWERS["row_z_scores"])


@pytest.mark.parametrize("rule", ["l2", "sum"])
def test_missing_value_does_not_inflate_the_others(rule):
    complete, incomplete = scale_rows(np.array([[3, 3, 3, 3], [3, 3, np.nan, 3]]), rule)
    assert incomplete[0] == pytest.approx(complete[0])


@pytest.mark.parametrize("rule", RULES)
def test_row_without_a_divisor_becomes_zeros_and_is_reported(rule):
    X = LOADS.copy()
    X[5] = 0 if rule in ("l2", "sum") else [0.3, 0.1 + 0.2] * 12
    assert not scale_rows(X, rule)[5].any()
    outcome = run_method(X, "kmeans", {"row_scale": rule}, k=4)
    (warning,) = outcome.result.warnings
    assert (warning.code, "index 5)" in warning.message) == ("constant_rows", True)
    assert run_predict(outcome, X[5:6])["labels"][0] == outcome.labels[5] >= 0


@pytest.mark.parametrize("rule", RULES)
def test_kmeans_finds_the_shapes_and_predicts_at_another_amplitude(rule):
    outcome = run_method(METERS.to_dict(), "kmeans", {"row_scale": rule}, TRUTH, k=4)
    assert outcome.result.truth.ari > 0.95
    assert (outcome.spec.prepare.scale, outcome.spec.prepare.extreme_values) == ("none", "keep")
    amplified = METERS.with_columns(pl.col(HOURS) * 1000).to_dict()
    assert np.array_equal(run_predict(outcome, amplified)["labels"], outcome.labels)
    assert (
        run_job(METERS.to_dict(), outcome.spec.model_dump(by_alias=True)).result == outcome.result
    )


def test_kmeans_finds_only_amplitudes_without_row_scale():
    assert run_method(METERS.to_dict(), "kmeans", {}, TRUTH, k=4).result.truth.ari < 0.2


@pytest.mark.parametrize("scale", ["none", "standard", "robust"])
@pytest.mark.parametrize("missing", ["auto", "impute"])
def test_job_equals_that_on_rows_scaled_beforehand(scale, missing):
    X, prepare = remove_cells(LOADS, 0.05), {"scale": scale, "missing": missing}
    scaled = scale_rows(np.log(X), "standard")
    actual = run_method(X, "kmeans", prepare | STANDARD | {"transform": "log"}, k=4)
    expected = run_method(scaled, "kmeans", prepare, k=4)
    assert np.array_equal(actual.labels, expected.labels)
    assert actual.result.metrics.within_ss == pytest.approx(expected.result.metrics.within_ss)
    assert actual.result.columns[3].scale == pytest.approx(expected.result.columns[3].scale)
    assert convert_to_matrix(actual.result.scaled_centres) == pytest.approx(
        convert_to_matrix(expected.result.centres)
    )
    assert run_predict(actual, X)["distances"] == pytest.approx(
        run_predict(expected, scaled)["distances"]
    )


def test_centres_stay_in_the_units_of_the_input():
    outcome = run_method(LOADS, "kmeans", STANDARD, k=4)
    expected = [LOADS[outcome.labels == label].mean(axis=0) for label in range(4)]
    assert convert_to_matrix(outcome.result.centres) == pytest.approx(np.array(expected))
    result = run_method(LOADS, "kmedoids", STANDARD, k=4).result
    assert np.array_equal(convert_to_matrix(result.centres), LOADS[result.model.medoids])


def test_initial_centres_are_given_in_the_units_of_the_input():
    first_rows = [METERS["kind"].to_list().index(kind) for kind in set(METERS["kind"])]
    init = {"centres": (50 * LOADS[first_rows]).tolist()}
    outcome = run_method(LOADS, "kmeans", STANDARD, k=4, init=init)
    assert np.array_equal(outcome.labels, run_method(LOADS, "kmeans", STANDARD, k=4).labels)


def test_categories_are_not_part_of_the_row():
    result = run_method(METERS.to_dict(), "kprototypes", {"row_scale": "sum"}, k=4).result
    assert {centre["kind"] for centre in result.scaled_centres} == set(METERS["kind"])
    totals = [sum(centre[hour] for hour in HOURS) for centre in result.scaled_centres]
    assert totals == pytest.approx([1] * 4)


@pytest.mark.parametrize("prepare", [STANDARD, STANDARD | {"reduction": {"method": "pca"}}])
def test_vector_column_is_scaled_and_survives_a_model_file(prepare, tmp_path):
    table = pl.DataFrame({"load": pl.Series(LOADS)})
    clustering = partita.cluster(table, "kmeans", k=4, prepare=prepare)
    assert is_same_partition(clustering.labels, run_method(LOADS, "kmeans", STANDARD, k=4).labels)
    clustering.save(tmp_path / "loads.partita")
    model = partita.load_model(tmp_path / "loads.partita")
    actual = model.predict(pl.DataFrame({"load": pl.Series(7 * LOADS)}))
    assert np.array_equal(actual.labels, clustering.labels)


def test_auto_keeps_every_column_of_a_scaled_row():
    outcome = run_job(METERS.to_dict(), {"prepare": STANDARD} | TRUTH)
    assert outcome.spec.columns.use == HOURS
    assert (outcome.spec.prepare.scale, outcome.spec.prepare.transform) == ("none", "none")
    assert outcome.result.truth.ari > 0.8


@pytest.mark.parametrize(
    ("prepare", "options"), [(STANDARD, {}), ({}, {"metric": "dtw"}), ({}, {"metric": "spearman"})]
)
def test_default_columns_are_the_whole_series_and_no_other_unit(prepare, options):
    table = METERS.drop("kind").with_columns(
        h00=pl.lit(0), h03=pl.col("h02"), year=pl.lit(2024), area=pl.int_range(240) % 90 + 200.5
    )
    outcome = run_method(table.to_dict(), "kmedoids", prepare, k=4, **options)
    assert outcome.spec.columns.use == HOURS
    assert "'area' (not on the scale of the series" in outcome.result.warnings[0].message


def test_row_scale_is_rejected_where_a_row_has_no_shape():
    with pytest.raises(UnsuitableData, match="at least two used numeric columns"):
        run_method(LOADS[:, :1], "kmeans", STANDARD, k=2)
    with pytest.raises(InvalidRequest, match="row_scale"):
        run_method(LOADS[:, :2], "kmedoids", STANDARD, k=2, metric="haversine")


def test_values_of_a_signed_series_are_not_missing_codes():
    X = CURVES.copy()
    X[:4, 2] = -999
    outcome = run_method(X, "kmedoids", metric="dtw", k=3)
    assert outcome.spec.columns.missing_codes == {"x2": [-999]}


@pytest.mark.parametrize(
    ("name", "metric", "rule"),
    [
        ("hierarchical", "correlation", "standard"),
        ("kmedoids", "spearman", "sum"),
        ("kmeans", "cosine", "range"),
    ],
)
def test_constant_rows_get_no_label_if_the_metric_is_undefined_for_them(name, metric, rule):
    X, options = LOADS.copy(), {"metric": metric, "k": 4}
    X[3], X[7] = 0, 1.5
    outcome = run_method(X, name, {"row_scale": rule}, **options)
    expected = run_method(np.delete(X, [3, 7], axis=0), name, {"row_scale": rule}, **options)
    assert [(each.reason, each.rows) for each in outcome.result.unclustered] == [
        ("constant", [3, 7])
    ]
    assert np.array_equal(np.delete(outcome.labels, [3, 7]), expected.labels)
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)
