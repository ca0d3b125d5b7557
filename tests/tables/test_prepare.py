import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from partita.algorithms.run import RunContext
from partita.errors import UnsuitableData
from partita.schemas.datasets import InlineRows
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_category
from partita.tables.limits import TableLimits
from partita.tables.plan import make_plan
from partita.tables.prepare import Preparation, fit_preparation
from partita.tables.read import read_inline
from tests.support import read_dataset

SKEWED = np.random.default_rng(0).gamma(2, 3, 200)
NAN = np.nan


def build_dataset(table):
    rows = [
        list(row)
        for row in zip(*(np.array(values, object) for values in table.values()), strict=True)
    ]
    return read_inline(InlineRows(rows=rows, columns=list(table)), TableLimits())


def prepare_table(table, method="kmeans", columns=None, **options):
    method = {"name": method} if isinstance(method, str) else method
    spec = Analysis(method=method, columns=columns or {}, prepare=options)
    dataset = build_dataset(table)
    return fit_preparation(make_plan(spec, dataset.info), dataset.frame)


@pytest.mark.parametrize(
    ("scale", "centre", "spread"),
    [("none", 0, 1), ("standard", 4, 12.5**0.5), ("range", 1, 9), ("robust", 3, 2)],
)
def test_scaling_matches_manual_calculation(scale, centre, spread):
    x = np.array([1, 2, 3, 4, 10])
    table = prepare_table({"x": x}, scale=scale).table
    assert_allclose(table.X[:, 0], (x - centre) / spread)
    assert table.X.flags.c_contiguous
    assert table.X.flags.writeable


@pytest.mark.parametrize("scale", ["standard", "range", "robust"])
def test_scaling_removes_offset_and_unit_and_never_magnifies_rounding(scale):
    x = np.arange(6.0) ** 2
    table = {"x": x, "offset": x + 1.7e12, "huge": x * 1e300, "tiny": x * 1e-300}
    table["constant"] = [0.3, 0.1 + 0.2] * 3
    X = prepare_table(table, columns={"use": list(table)}, scale=scale).table.X
    assert_allclose(X[:, 1:4], X[:, [0, 0, 0]], atol=1e-4)
    assert_allclose(X[:, 4], 0, atol=1e-15)


def test_a_long_column_has_numpys_moments():
    x = np.random.default_rng(1).normal(1e6, 3, 70_000) + np.linspace(0, 50, 70_000)
    (column,) = prepare_table({"x": x}, scale="standard").preparation.describe()
    assert_allclose([column.centre, column.scale], [x.mean(), x.std(ddof=1)], rtol=1e-10)


@pytest.mark.parametrize(
    ("transform", "x", "reference"),
    [("box_cox", SKEWED, stats.boxcox), ("yeo_johnson", SKEWED - 5, stats.yeojohnson)],
)
def test_fitted_powers_agree_with_scipy(transform, x, reference):
    prepared = prepare_table({"x": x}, transform=transform, scale="none")
    expected, power = reference(x)
    assert prepared.preparation.describe()[0].lambda_ == pytest.approx(power, abs=1e-5)
    assert_allclose(prepared.table.X[:, 0], expected, atol=1e-4)
    assert_allclose(prepared.preparation.restore(prepared.table.X)[:, 0], x)


@pytest.mark.parametrize("transform", ["box_cox", "yeo_johnson"])
@pytest.mark.parametrize("offset", [2000, 1e9])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_power_is_bounded_and_keeps_values_distinct(transform, offset, sign):
    x = offset + sign * np.array([0.0, 1, 2, 4, 9, 30])
    prepared = prepare_table({"x": x}, transform=transform, scale="none")
    assert abs(prepared.preparation.describe()[0].lambda_) <= 3
    assert (sign * np.diff(prepared.table.X[:, 0]) > 0).all()
    assert_allclose(prepared.preparation.restore(prepared.table.X)[:, 0], x, rtol=1e-12)


@pytest.mark.parametrize("scale", ["standard", "range", "robust"])
def test_integer_weight_equals_repeated_rows(scale):
    weights = np.random.default_rng(2).integers(0, 4, len(SKEWED))
    x = np.where(np.arange(len(SKEWED)) % 9, SKEWED, NAN)
    options = {"scale": scale, "transform": "box_cox", "missing": "impute"}
    table = {"x": x, "y": SKEWED[::-1]}
    weighted = prepare_table(table | {"w": weights}, columns={"weight": "w"}, **options)
    repeated = prepare_table({name: np.repeat(x, weights) for name, x in table.items()}, **options)
    assert_array_equal(weighted.dropped["no_weight"], np.flatnonzero(weights == 0))
    X = np.repeat(weighted.table.X, weighted.table.weights.astype(int), axis=0)
    assert_allclose(X, repeated.table.X, atol=1e-5)


INCOMPLETE = {"x": [1, None, 99, 5, 3], "y": [2.5, None, 1.5, 0.5, 7]}


@pytest.mark.parametrize(
    ("rule", "x", "dropped"),
    [
        ("keep", [1, NAN, 5, 3], {"all_missing": [1]}),
        ("impute", [1, 3, 5, 3], {"all_missing": [1]}),
        ("drop", [1, 5, 3], {"all_missing": [1], "missing_values": [2]}),
    ],
)
def test_every_row_is_kept_or_has_a_reason(rule, x, dropped):
    method = {"name": "kmedoids", "metric": "gower"}
    prepared = prepare_table(INCOMPLETE, method, {"missing_codes": {"x": [99]}}, missing=rule)
    assert_array_equal(prepared.table.X[:, 0], x)
    assert {reason: rows.tolist() for reason, rows in prepared.dropped.items()} == dropped
    assert prepared.warnings[0].code == "rows_dropped"


def test_dropping_every_row_is_an_error():
    with pytest.raises(UnsuitableData, match="No row is left"):
        prepare_table({"x": [1, 2, None, None], "y": [None, None, 1, 2]}, missing="drop")


def test_unobserved_levels_are_kept_only_if_declared_and_ordinal():
    table = {
        "size": ["low", "top", "low", "mid"],
        "kind": ["a", "b", "a", "c"],
        "n": [10, 9, 9, None],
    }
    columns = {"levels": {"size": ["low", "mid", "high", "top"]}, "types": {"n": "ordinal"}}
    prepared = prepare_table(table, "kmedoids", columns, missing="drop").table
    levels = [column.levels for column in prepared.columns]
    assert levels == [("low", "mid", "high", "top"), ("a", "b"), ("9", "10")]
    assert prepared.X.tolist() == [[0, 0, 1], [3, 1, 0], [0, 0, 0]]


def test_a_binary_that_is_always_present_is_not_read_as_absent():
    table = {"a": [1, 1, 1], "b": ["yes", "no", "yes"]}
    columns = {"use": ["a", "b"], "asymmetric": ["a", "b"], "gower_weights": {"b": 2}}
    prepared = prepare_table(table, "kmedoids", columns).table
    assert prepared.X.tolist() == [[1, 1], [1, 0], [1, 1]]
    assert [(each.asymmetric, each.weight) for each in prepared.columns] == [(True, 1), (True, 2)]


def test_new_rows_get_the_stored_preparation():
    table = {"x": SKEWED, "y": SKEWED[::-1]}
    fitted = prepare_table(table, transform="yeo_johnson", scale="robust")
    stored = Preparation.from_dict(json.loads(json.dumps(fitted.preparation.to_dict())))
    new = build_dataset({"other": ["a"], "y": SKEWED[-1:], "x": SKEWED[:1]}).frame
    assert_array_equal(stored.apply(new).table.X, fitted.table.X[:1])
    assert_array_equal(fitted.table.prepare_points([[SKEWED[0], SKEWED[-1]]]), fitted.table.X[:1])
    with pytest.raises(UnsuitableData, match="lack 'y'"):
        stored.apply(new.drop("y"))


@pytest.mark.parametrize(("metric", "expected"), [("gower", [NAN, NAN]), ("hennig_liao", [0, 1])])
def test_invalid_values_in_new_rows_are_treated_as_missing(metric, expected):
    table = {"x": [1.0, 3, 2, 2], "grade": [1, 2, 2, 3]}
    method = {"name": "kmedoids", "metric": metric}
    fitted = prepare_table(
        table, method, {"types": {"grade": "nominal"}}, scale="range"
    ).preparation
    new = {"x": [3, "oops", 1, None], "grade": ["3.0", 1.0, "new", None]}
    prepared = fitted.apply(build_dataset(new).frame)
    x_missing = expected[0] + 0.5
    assert_array_equal(prepared.table.X, [[1, 2], [x_missing, 0], [0, expected[1]]])
    assert prepared.row_warnings[:2] == [(1, "unreadable_value", "x"), (2, "unseen_level", "grade")]
    assert prepared.dropped["all_missing"].tolist() == [3]


def test_a_response_is_unscaled_needed_to_fit_and_optional_to_predict():
    table = {"x": [1, 2, 3, 9], "y": [10, 30, 20, None]}
    prepared = prepare_table(table, {"name": "regression", "response": "y", "k": 1}, scale="range")
    assert prepared.table.X.tolist() == [[0], [0.5], [1]]
    assert prepared.table.others.X.tolist() == [[10], [30], [20]]
    assert prepared.dropped["missing_response_or_covariate"].tolist() == [3]
    for new in ({"x": [2]}, {"x": [2], "y": [None]}):
        assert prepared.preparation.apply(build_dataset(new).frame).table.others is None


def test_a_column_as_a_category_follows_the_declared_order_and_codes():
    spec = Analysis(columns={"levels": {"a": ["low", "high"]}, "missing_codes": {"a": [9]}})
    frame = build_dataset({"a": ["high", 9, "low", None]}).frame
    indices, levels = convert_to_category(frame, "a", spec)
    assert (indices.tolist(), levels) == ([1, -1, 0, -1], ["low", "high"])


def test_a_long_table_is_prepared_identically_on_several_threads():
    X = np.random.default_rng(0).normal(size=(140_000, 5)) * [1, 10, 100, 1, 1]
    X[::7, 3] = X[::9, 1] = np.nan
    dataset = read_dataset(X)
    spec = Analysis.model_validate({"method": {"name": "kmeans"}, "prepare": {"scale": "standard"}})
    plan = make_plan(spec, dataset.info)
    serial, threaded = (
        fit_preparation(plan, dataset.frame, RunContext(threads=n).map) for n in (1, 2)
    )
    assert np.array_equal(serial.table.X, threaded.table.X)
    assert (serial.preparation, serial.warnings) == (threaded.preparation, threaded.warnings)
    assert np.allclose(threaded.table.X[:, 2], (X[:, 2] - X[:, 2].mean()) / X[:, 2].std(ddof=1))
