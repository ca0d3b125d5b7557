import numpy as np
import pytest

from partita.errors import PartitaError
from partita.schemas.datasets import InlineRows
from partita.schemas.spec import Analysis
from partita.tables.limits import TableLimits
from partita.tables.plan import make_plan
from partita.tables.read import read_inline

RNG = np.random.default_rng(0)
ROW_COUNT = 120
TABLE = {
    "customer_id": RNG.permutation(9000)[:ROW_COUNT].tolist(),
    "line": list(range(1, ROW_COUNT + 1)),
    "name": [f"person {row}" for row in range(ROW_COUNT)],
    "height": RNG.normal(1.7, 0.1, ROW_COUNT).tolist(),
    "change": RNG.normal(0, 0.2, ROW_COUNT).tolist(),
    "income": RNG.integers(10_000, 90_000, ROW_COUNT).tolist(),
    "rating": [1, 2, 3, 4] * (ROW_COUNT // 4),
    "region": ["north", "south", "west"] * (ROW_COUNT // 3),
    "year": [2024] * ROW_COUNT,
    "joined": ["2024-01-31", "2023-12-01"] * (ROW_COUNT // 2),
}


def build_info(table):
    rows = [list(row) for row in zip(*table.values(), strict=True)]
    return read_inline(InlineRows(rows=rows, columns=list(table)), TableLimits(levels=100)).info


INFO = build_info(TABLE)


def build_plan(method="kmeans", info=INFO, prepare=None, **columns):
    method = {"name": method} if isinstance(method, str) else method
    plan = make_plan(Analysis(method=method, columns=columns, prepare=prepare or {}), info)
    assert make_plan(Analysis.model_validate_json(plan.spec.model_dump_json()), info) == plan
    return plan


def test_identifiers_and_constants_are_left_out_and_named():
    plan = build_plan()
    assert plan.spec.columns.use == plan.needed == ["height", "change", "income"]
    assert plan.spec.columns.id == "customer_id"
    reasons = {each.column: each.reason for each in plan.left_out}
    assert reasons["customer_id"] == reasons["line"] == reasons["name"] == "an identifier"
    assert (reasons["year"], reasons["joined"]) == ("constant", "dates")
    assert "'year' (constant)" in plan.warnings[0].message


def test_a_method_takes_the_columns_that_it_can_model():
    mixed = build_plan("kmedoids").spec
    assert mixed.columns.use == ["height", "change", "income", "rating", "region"]
    assert (mixed.method.metric, mixed.prepare.missing) == ("gower", "keep")
    assert build_plan("condorcet").spec.columns.types == {"rating": "ordinal", "region": "nominal"}


def test_small_integers_in_use_are_numeric_unless_the_method_needs_categories():
    assert build_plan("kmedoids", use=["rating"]).spec.columns.types == {"rating": "numeric"}
    assert build_plan("condorcet", use=["rating"]).shape.columns[0].levels == 4


def test_a_survey_of_scores_is_clustered_as_numbers():
    scores = {f"q{item}": RNG.integers(1, 6, ROW_COUNT).tolist() for item in range(6)}
    assert build_plan(info=build_info(scores | {"age": TABLE["height"]})).shape.d == 7


@pytest.mark.parametrize(
    ("method", "use", "expected"),
    [
        ("kmeans", ["height", "change"], "pooled"),
        ("kmeans", ["height", "income"], "pooled"),
        ("kmeans", ["height", "year"], "none"),
        ("gmm", ["height", "income"], "none"),
        ("block", ["height", "income"], "none"),
        ({"name": "hierarchical", "metric": "correlation"}, ["height", "income"], "none"),
        ({"name": "kmedoids", "metric": "cosine"}, ["height", "income"], "none"),
        ({"name": "dbscan", "eps": 0.1}, ["height", "change"], "none"),
    ],
)
def test_default_scale_depends_on_the_method_and_not_on_the_sds(method, use, expected):
    plan = build_plan(method, use=use)
    assert ("pooled" if plan.spec.prepare.uses_pooled_sd else plan.spec.prepare.scale) == expected
    assert "unequal_spread" not in [warning.code for warning in plan.warnings]


@pytest.mark.parametrize(
    ("method", "prepare"), [("kmeans", {"scale": "none"}), ({"name": "dbscan", "eps": 9}, {})]
)
def test_unscaled_columns_of_unequal_spread_get_a_warning(method, prepare):
    plan = build_plan(method, prepare=prepare, use=["height", "income"])
    assert [warning.code for warning in plan.warnings] == ["unequal_spread"]


def test_auto_method_leaves_scale_and_missing_unresolved():
    prepare = build_plan("auto").spec.prepare
    assert (prepare.scale, prepare.missing) == ("auto", "auto")


@pytest.mark.parametrize("code", [-999, 9999, "refused"])
@pytest.mark.parametrize("values", [TABLE["height"], TABLE["rating"]], ids=["many", "few"])
def test_a_declared_code_is_planned_for_as_a_missing_value(code, values):
    def build_info_with(placeholder):
        return build_info({"x": [placeholder] * 5 + values[5:], "y": TABLE["income"]})

    for prepare in ({}, {"transform": "log"}):
        coded = build_plan("kmedoids", build_info_with(code), prepare, missing_codes={"*": [code]})
        empty = build_plan("kmedoids", build_info_with(None), prepare)
        assert (coded.shape, coded.spec.prepare) == (empty.shape, empty.spec.prepare)


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_extreme_magnitudes_are_standardised_or_rejected(unit):
    info = build_info({"x": [unit, 2.5 * unit, 7 * unit]})
    assert build_plan(info=info).spec.prepare.scale == "standard"
    with pytest.raises(PartitaError, match=r"'x'.*squares overflow"):
        build_plan(info=info, prepare={"scale": "none"})


def test_distance_matrix_requires_the_precomputed_metric():
    line = np.arange(12)
    distances = {f"p{point}": np.abs(line - point).tolist() for point in line}
    info = build_info({"point": list(distances)} | distances)
    with pytest.raises(PartitaError, match="precomputed"):
        build_plan("hierarchical", info)
    assert build_plan({"name": "hierarchical", "metric": "precomputed"}, info).shape.d == 12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"use": ["hieght"]}, "columns.use names 'hieght'.*Did you mean 'height'"),
        ({"types": {"Region": "nominal"}}, "Did you mean 'region'"),
        ({"use": ["height", "height"]}, "twice"),
        ({"use": ["height"], "ignore": ["height"]}, "columns.ignore"),
        ({"use": ["region"]}, "'region' holds categories"),
        ({"use": ["joined"]}, "'joined' holds dates"),
        ({"use": ["year"]}, "constant.*'year'"),
        ({"ignore": ["height", "change", "income", "rating"]}, "No column is left.*'year'"),
        ({"prepare": {"transform": "log"}}, "minimum of column 'change'"),
        ({"prepare": {"lambda": 1}}, "needs prepare.transform"),
        ({"prepare": {"missing": "keep"}}, "needs complete rows"),
        ({"weight": "change"}, "negative"),
        ({"truth": "height"}, "must hold classes"),
        ({"types": {"region": "numeric"}}, "such as 'north'"),
        ({"method": "diana", "weight": "income"}, "no row weights"),
        ({"method": "condorcet", "use": ["income"]}, "limit on a category's levels"),
        ({"method": "kmedoids", "asymmetric": ["region"]}, "3 levels"),
        ({"method": "kmedoids", "levels": {"rating": [1, 2, 3]}}, "holds '4'"),
        ({"info": build_info({"x": [1.5, 2, "tw0", 4]})}, "'tw0' in row 2"),
        ({"info": build_info({"x": [1.5, 2, None]}), "prepare": {"missing": "error"}}, "in 'x'"),
        ({"info": build_info({"x": [1.5]})}, "only one row"),
    ],
)
def test_invalid_spec_is_rejected_with_the_cause(arguments, message):
    with pytest.raises(PartitaError, match=message):
        build_plan(**arguments)
