"""Columns and values that a default job must not cluster on, and similar ones that it must keep."""

import numpy as np
import pytest

from partita.schemas.spec import Analysis
from partita.tables.plan import make_plan
from tests.support import read_dataset, run_job

ROW_COUNT = 240
GROUPS = np.arange(ROW_COUNT) % 3


def make_groups(rng):
    """Return three numeric columns in different units, with three groups 6 sd apart."""
    X = 6 * np.array([[0, 0, 2], [1, 2, 0], [2, 1, 1]])[GROUPS] + rng.normal(size=(ROW_COUNT, 3))
    return {"a": 40 + X[:, 0], "b": 900 + 70 * X[:, 1], "c": 5 + X[:, 2] / 3}


def build_plan(table, method="kmeans", **spec):
    info = read_dataset(table).info
    method = {"name": method} if isinstance(method, str) else method
    plan = make_plan(Analysis.model_validate({"method": method, **spec}), info)
    assert make_plan(Analysis.model_validate_json(plan.spec.model_dump_json()), info) == plan
    return plan


def get_reasons(plan):
    return {each.column: each.reason for each in plan.left_out}


def make_one_hot(rng, names, level_count):
    levels = rng.integers(level_count, size=ROW_COUNT)
    return {name: (levels == index).astype(int) for index, name in enumerate(names)}


def make_invoice_numbers(rng):
    numbers = rng.integers(536_000, 536_090, ROW_COUNT)
    return [f"{'C' * (row % 40 == 7)}{number}" for row, number in enumerate(numbers)]


def draw_integers(low, high):
    return lambda rng: rng.integers(low, high, ROW_COUNT)


def make_zero_inflated(rng):
    return rng.exponential(30, ROW_COUNT) * (rng.random(ROW_COUNT) < 0.2)


def make_weakly_related_zeros(rng):
    is_nonzero = np.where(GROUPS == 0, np.arange(ROW_COUNT) % 5 < 2, np.arange(ROW_COUNT) % 10 == 0)
    return rng.exponential(30, ROW_COUNT) * is_nonzero


def make_compact_dates(rng):
    return sum(
        rng.integers(low, high, ROW_COUNT) * unit
        for low, high, unit in [(2015, 2025, 10_000), (1, 13, 100), (1, 29, 1)]
    )


@pytest.mark.parametrize("method", ["kmeans", "gmm", "kmedoids", "auto"])
@pytest.mark.parametrize(
    ("name", "make_values", "reason"),
    [
        ("returns", make_zero_inflated, "mostly zeros"),
        ("returns", make_weakly_related_zeros, "mostly zeros"),
        ("x", make_compact_dates, "dates"),
        ("x", lambda rng: make_compact_dates(rng) // 100, "dates"),
        ("OrderDate", draw_integers(43_000, 45_000), "dates"),
        ("created_at", draw_integers(1_500_000_000, 1_700_000_000), "dates"),
        ("Billing ZIP", lambda rng: rng.choice([10001, 30301, 94110], ROW_COUNT), "postal"),
        ("mobile_no", lambda rng: rng.choice(10**9, 99)[rng.integers(99, size=ROW_COUNT)], "phone"),
        ("x", draw_integers(2 * 10**9, 9 * 10**9), "long integers"),
        ("Bill", make_invoice_numbers, "identifier"),
        ("account_number", draw_integers(4000, 4090), "identifier"),
        ("survey_wt", lambda rng: rng.uniform(1, 3, ROW_COUNT), "columns.weight"),
        ("weight", lambda rng: rng.dirichlet([4] * ROW_COUNT) * ROW_COUNT, "columns.weight"),
        ("wt", lambda rng: rng.uniform(900, 5000, ROW_COUNT), "columns.weight"),
    ],
)
def test_nuisance_column_is_left_out_and_named(name, make_values, reason, method):
    rng = np.random.default_rng(1)
    table = make_groups(rng) | {name: make_values(rng)}
    plan = build_plan(table, method)
    assert plan.spec.columns.use == ["a", "b", "c"]
    assert reason in get_reasons(plan)[name]
    (warning,) = (each for each in plan.warnings if each.code == "columns_left_out")
    assert repr(name) in warning.message


@pytest.mark.parametrize(
    ("name", "make_values"),
    [
        ("returns", lambda rng: rng.gamma(3, 9, ROW_COUNT) * (GROUPS == 1)),
        ("weight", lambda rng: rng.normal(75, 12, ROW_COUNT)),
        ("wt", lambda rng: rng.normal(2000 + 900 * GROUPS, 200)),
        ("phone_calls", draw_integers(100, 900)),
        ("zip_population", draw_integers(10_000, 90_000)),
        ("sales_to_date", draw_integers(10_000, 90_000)),
        ("revenue", draw_integers(19_000_000, 21_000_000)),
        ("revenue", lambda rng: rng.integers(10**9, 2 * 10**9, ROW_COUNT) + 10**9 * GROUPS),
    ],
)
def test_measurement_that_resembles_a_nuisance_column_is_used(name, make_values):
    rng = np.random.default_rng(2)
    assert name in build_plan(make_groups(rng) | {name: make_values(rng)}).spec.columns.use


def test_mostly_zero_column_is_used_if_it_is_the_only_structure():
    rng = np.random.default_rng(3)
    height, is_buyer = rng.normal(170, 9, ROW_COUNT), GROUPS == 0
    table = {
        "height": height,
        "span": height + rng.normal(0, 4, ROW_COUNT),
        "spend": is_buyer * rng.normal(80, 8, ROW_COUNT),
    }
    assert "spend" in build_plan(table).spec.columns.use


def test_sparse_table_keeps_every_column():
    rng = np.random.default_rng(4)
    table = make_groups(rng) | {f"item{index}": make_zero_inflated(rng) for index in range(6)}
    assert build_plan(table).spec.columns.use == list(table)


@pytest.mark.parametrize("level_count", [4, 5], ids=["all levels", "without the reference level"])
def test_one_hot_columns_are_left_out_but_independent_flags_are_not(level_count):
    rng = np.random.default_rng(5)
    one_hot = make_one_hot(rng, ["shop_a", "shop_b", "shop_c", "shop_d"], level_count)
    flags = {f"flag{index}": rng.integers(2, size=ROW_COUNT) for index in range(3)}
    reasons = get_reasons(build_plan(make_groups(rng) | one_hot | flags, "mixed"))
    assert list(reasons) == list(one_hot)
    assert all("one-hot" in reason for reason in reasons.values())


@pytest.mark.parametrize(
    ("compute_column", "reason"),
    [
        (lambda a, b, c: (a + b).round(1), "a total of 'a', 'b'"),
        (lambda a, b, c: a + b + c, "a total of 'a', 'b', 'c'"),
        (lambda a, b, c: (a + c) / 2, "a total of 'a', 'c'"),
    ],
)
@pytest.mark.parametrize("is_first", [False, True])
def test_total_is_left_out_unless_a_part_is(compute_column, reason, is_first):
    parts = make_groups(np.random.default_rng(6))
    parts["c"] *= 20
    total = {"z": compute_column(**parts)}
    table = total | parts if is_first else parts | total
    assert get_reasons(build_plan(table, "gmm")) == {"z": reason}
    assert "z" in build_plan(table, "gmm", columns={"ignore": ["a"]}).spec.columns.use


def test_copy_in_other_units_is_left_out_but_parts_of_a_constant_sum_are_not():
    rng = np.random.default_rng(7)
    table = make_groups(rng)
    table["f"] = 32 + 1.8 * table["a"]
    table |= dict(zip("pqr", rng.dirichlet([2, 3, 4], ROW_COUNT).T, strict=True))
    assert get_reasons(build_plan(table)) == {"f": "a copy of 'a'"}


def test_column_in_use_or_types_is_never_screened():
    rng = np.random.default_rng(8)
    table = make_groups(rng) | {"zip": rng.integers(10_000, 99_000, ROW_COUNT)}
    for columns in ({"use": list(table)}, {"types": {"zip": "numeric"}}):
        assert build_plan(table, columns=columns).spec.columns.use == list(table)


@pytest.mark.parametrize("method", ["block", "kmeans"])
def test_low_counts_in_a_series_are_not_category_codes(method):
    rng = np.random.default_rng(9)
    means = [4, 4, 4, 4, 0.8, 0.8]
    table = {f"taxon_{j}": rng.poisson(mean, ROW_COUNT) for j, mean in enumerate(means)}
    assert build_plan(table, method).spec.columns.use == list(table)


def make_coded_table(values, codes):
    values = np.array(values, float)
    values[: 9 * len(codes)] = np.repeat(codes, 9)
    return {"x": values, "y": np.random.default_rng(0).normal(size=len(values))}


@pytest.mark.parametrize(
    ("make_values", "codes"),
    [
        (draw_integers(1, 6), [-1]),
        (draw_integers(1, 6), [8, 9]),
        (draw_integers(0, 11), [-9, -8]),
        (draw_integers(0, 11), [98, 99]),
        (draw_integers(18, 86), [99]),
        (draw_integers(18, 86), [-999, 999]),
        (lambda rng: rng.gamma(2, 3, ROW_COUNT), [-1]),
        (lambda rng: rng.lognormal(10, 1, ROW_COUNT), [-999]),
        (lambda rng: rng.normal(0, 9, ROW_COUNT), [-9999]),
        (lambda rng: rng.normal(0, 9, ROW_COUNT), [2**31 - 1]),
        (lambda rng: rng.normal(0, 9, ROW_COUNT), [-3.4028234663852886e38]),
        (lambda rng: rng.normal(0, 9, ROW_COUNT), [1.7976931348623157e308]),
    ],
)
def test_code_apart_from_the_scale_is_read_as_missing(make_values, codes):
    table = make_coded_table(make_values(np.random.default_rng(10)), codes)
    plan = build_plan(table, "gmm", columns={"use": ["x", "y"]})
    assert plan.spec.columns.missing_codes == {"x": codes}
    assert plan.shape.columns[0].missing == 9 * len(codes)
    assert plan.spec.prepare.scale == "none"
    assert [warning.code for warning in plan.warnings] == ["missing_codes"]


@pytest.mark.parametrize(
    "make_values",
    [
        draw_integers(18, 100),
        draw_integers(1, 10),
        draw_integers(-1, 2),
        draw_integers(-1, 12),
        lambda rng: rng.choice([-2, -1, 1, 2], ROW_COUNT),
        lambda rng: rng.choice([3, 4, 5, 6, 8], ROW_COUNT),
        lambda rng: rng.choice([9, 19, 29, 99], ROW_COUNT),
        lambda rng: rng.normal(85, 15, ROW_COUNT).clip(0, 99).round(),
        lambda rng: rng.normal(0, 0.7, ROW_COUNT).clip(-1),
    ],
)
def test_value_that_is_part_of_the_scale_is_not_a_code(make_values):
    table = make_coded_table(make_values(np.random.default_rng(11)), [])
    assert build_plan(table, "kmedoids").spec.columns.missing_codes == {}


def test_cluster_of_negative_integers_is_not_a_run_of_codes():
    rng = np.random.default_rng(14)
    values = np.concatenate([rng.integers(-6, -1, 100), rng.integers(3, 8, 100)])
    assert build_plan(make_coded_table(values, []), "kmeans").spec.columns.missing_codes == {}
    ages = make_coded_table(rng.integers(18, 80, 200), [-5, -4])
    assert build_plan(ages, "kmeans").spec.columns.missing_codes == {"x": [-5, -4]}


def test_code_next_to_a_scale_is_recognised_from_other_columns():
    rng = np.random.default_rng(12)
    table = {name: rng.integers(low, 6, ROW_COUNT) for name, low in [("p", 1), ("q", 1), ("r", 0)]}
    for values in table.values():
        values[rng.choice(ROW_COUNT, 8)] = -1
    assert build_plan(table, "lca").spec.columns.missing_codes == {name: [-1] for name in table}


@pytest.mark.parametrize(
    "columns",
    [{"missing_codes": {"x": []}}, {"missing_codes": {"*": []}}, {"types": {"x": "nominal"}}],
)
def test_caller_can_keep_a_code_as_a_value(columns):
    table = make_coded_table(np.arange(ROW_COUNT) % 5, [99])
    assert not build_plan(table, "kmedoids", columns=columns).shape.has_missing_values


@pytest.mark.parametrize(("fraction", "level_count"), [(0.05, 2), (1 / 3, 3)])
def test_frequent_code_is_a_level_in_columns_named_as_categories(fraction, level_count):
    probabilities = [(1 - fraction) / 2, (1 - fraction) / 2, fraction]
    answers = np.random.default_rng(16).choice([1, 2, 999], (3, ROW_COUNT), p=probabilities)
    plan = build_plan(dict(zip("pqr", answers, strict=True)), "lca", columns={"use": list("pqr")})
    assert [column.levels for column in plan.shape.columns] == [level_count] * 3


def test_spec_resolved_by_release_0_1_is_taken_literally():
    rng = np.random.default_rng(13)
    table = {
        "lon": np.append(rng.normal(20, 1, 59), 99),
        "lat": np.append(rng.normal(50, 1, 59), 5),
        "wt": rng.uniform(900, 5000, 60),
    }
    columns = {"use": ["lon", "lat"], "weight": "wt", "types": dict.fromkeys(table, "numeric")}
    prepare = {"scale": "none", "transform": "none", "missing": "drop"}
    for method in ("kmeans", {"name": "dbscan", "metric": "haversine"}):
        spec = build_plan(table, method, columns=columns, prepare=prepare).spec
        assert (spec.columns.use, spec.columns.missing_codes) == (["lon", "lat"], {})
        assert (spec.columns.weight_type, spec.prepare.extreme_values) == ("frequency", "keep")


@pytest.mark.parametrize(
    ("names", "use", "expected"),
    [
        (["Longitude", "Latitude"], None, ["Latitude", "Longitude"]),
        (["pickup_lng", "fare", "pickup_lat"], None, ["pickup_lat", "pickup_lng"]),
        (["lon", "y"], ["lon", "y"], ["y", "lon"]),
        (["u", "v"], ["v", "u"], ["v", "u"]),
    ],
)
def test_haversine_takes_coordinates_by_name(names, use, expected):
    table = {name: np.random.default_rng(14).uniform(0, 60, 20) for name in names}
    plan = build_plan(table, {"name": "dbscan", "metric": "haversine"}, columns={"use": use})
    assert plan.spec.columns.use == expected


def test_weighted_survey_with_nonresponse_gives_its_two_classes():
    rng = np.random.default_rng(15)
    classes = rng.integers(2, size=500)
    answers = (rng.normal(2 + 2 * classes, 0.6, (8, 500))).round().clip(1, 5).astype(int)
    answers[:, rng.random(500) < 0.1] *= rng.random((8, 1)) < 0.7
    answers[answers == 0] = -1
    table = {f"q{index}": values for index, values in enumerate(answers)}
    outcome = run_job(table | {"weight": rng.lognormal(7, 0.5, 500)}, {"method": {"name": "lca"}})
    assert outcome.spec.columns.use == list(table)
    assert outcome.result.k == 2
    assert len(set(zip(outcome.labels, classes, strict=True))) == 2
