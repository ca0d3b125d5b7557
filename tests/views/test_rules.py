from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from partita.cluster_names import ClusterNames
from partita.errors import NotApplicable
from partita.views.rules import build_rules
from tests.support import CUSTOMERS


def match_condition(frame, condition):
    """Evaluate a condition as a reader of the reference would."""
    column = frame[condition.column]
    if condition.operator == "in":
        matches = column.cast(pl.String).is_in(condition.value)
    else:
        matches = (
            column <= condition.value if condition.operator == "<=" else column > condition.value
        )
    return matches.fill_null(condition.includes_missing).to_numpy()


def assert_rules_partition_rows(context, rule_set, weights=None):
    frame, labels = context.dataset.frame[context.input_indices], context.labels
    weights = np.ones(len(labels)) if weights is None else weights
    match_counts = np.zeros(len(labels))
    for rule in rule_set.rules:
        matches = np.ones(len(labels), bool)
        for condition in rule.conditions:
            matches &= match_condition(frame, condition)
        match_counts += matches
        correct_weight = weights[matches & (labels == rule.label)].sum()
        assert rule.row_count == matches.sum()
        assert rule.precision == pytest.approx(correct_weight / weights[matches].sum())
        assert rule.recall == pytest.approx(correct_weight / weights[labels == rule.label].sum())
    assert (match_counts == 1).all()


@pytest.fixture
def make_labelled_context(make_context):
    """Build a job on all of `columns` whose labels are replaced by the given ones."""

    def build_context(columns, labels, **roles):
        use = [name for name in columns if name != roles.get("weight")]
        spec = {"columns": {"use": use, **roles}, "prepare": {"missing": "impute"}}
        context = make_context(columns, "kprototypes", spec, k=2, n_starts=1)
        labels = np.asarray(labels, np.int32)
        assert (context.outcome.labels >= 0).all()
        result = context.outcome.result.model_copy(update={"k": int(labels.max()) + 1})
        return replace(context, outcome=replace(context.outcome, labels=labels, result=result))

    return build_context


def get_descriptions(rule_set):
    return [(rule.label, rule.description) for rule in rule_set.rules]


@pytest.mark.parametrize(
    ("data", "method", "options"),
    [
        (CUSTOMERS, "kprototypes", {"k": 4}),
        ("election.csv", "lca", {"k": 3, "n_starts": 2}),
        ("airquality.csv", "gmm", {"k": 3, "models": ["VVI"]}),
        ("faithful.csv", "hdbscan", {"min_cluster_size": 30}),
    ],
)
def test_each_row_meets_exactly_one_rule(make_context, data, method, options):
    context = make_context(data, method, **options)
    rule_set = build_rules(context)
    assert_rules_partition_rows(context, rule_set)
    assert len(rule_set.rules) <= 10
    assert rule_set.accuracy > rule_set.baseline_accuracy + 0.15


def test_planted_rules_are_recovered_with_round_thresholds(make_labelled_context):
    rng = np.random.default_rng(0)
    spend, year = rng.uniform(0, 50_000, 4000), rng.integers(1940, 2005, 4000)
    region = rng.choice(list("abcde"), 4000)
    labels = np.where(
        spend <= 25_000, 0, np.where(np.isin(region, ["b", "d"]), 1, 2 + (year > 1973))
    )
    columns = {"other": rng.normal(size=4000), "spend": spend, "born": year, "region": region}
    rule_set = build_rules(make_labelled_context(columns, labels))
    assert get_descriptions(rule_set) == [
        (0, "spend ≤ 25,000"),
        (1, "spend > 25,000 and region in {b, d}"),
        (2, "spend > 25,000 and region in {a, c, e} and born ≤ 1973"),
        (3, "spend > 25,000 and region in {a, c, e} and born > 1973"),
    ]
    assert rule_set.accuracy == 1


def test_missing_values_can_define_a_rule_or_join_one(make_labelled_context):
    rng = np.random.default_rng(1)
    x, kind = np.arange(900.0) % 60, rng.choice(["p", "q"], 900)
    x[:300] = np.nan
    for labels, expected in [
        (np.isnan(x), ["x ≤ 59", "x is missing"]),
        (x > 29, ["x ≤ 29 (or missing)", "x > 29"]),
        (~(x <= 29), ["x ≤ 29", "x > 29 (or missing)"]),
    ]:
        context = make_labelled_context({"x": x, "kind": kind}, labels)
        rule_set = build_rules(context)
        assert [rule.description for rule in rule_set.rules] == expected
        assert_rules_partition_rows(context, rule_set)


def test_accuracy_is_at_chance_for_labels_that_the_columns_do_not_determine(make_labelled_context):
    """On their training rows these rules score over 0.8, and so do columns screened on all rows."""
    rng = np.random.default_rng(2)
    columns = {f"x{j}": rng.normal(size=200) for j in range(300)} | {"kind": ["p", "q"] * 100}
    rule_set = build_rules(make_labelled_context(columns, rng.integers(0, 2, 200)))
    correct_count = sum(rule.precision * rule.row_count for rule in rule_set.rules)
    assert rule_set.accuracy < 0.65 < 0.75 < correct_count / 200


def test_wide_table_keeps_the_column_of_each_cluster(make_labelled_context):
    rng = np.random.default_rng(3)
    labels = np.repeat([0, 1, 2], [150, 120, 30])
    columns = {f"x{j}": rng.normal(size=300) + 9 * (labels == 0) for j in range(150)}
    columns |= {"marker": rng.normal(size=300) + 9 * (labels == 2), "kind": ["p", "q"] * 150}
    assert build_rules(make_labelled_context(columns, labels)).accuracy > 0.97


def test_rare_cluster_gets_a_rule(make_labelled_context):
    x = np.arange(5000) / 10
    labels = np.where(x > 499, 2, x > 300)
    columns = {"x": x, "kind": ["p", "q"] * 2500}
    assert [r.label for r in build_rules(make_labelled_context(columns, labels)).rules] == [0, 1, 2]


@pytest.mark.parametrize("weight_type", ["frequency", "sampling"])
def test_weights_decide_the_rules(make_labelled_context, weight_type):
    """By row count the label follows `a`, and by weight it follows `b`."""
    rng = np.random.default_rng(4)
    a, b = rng.choice(["no", "yes"], (2, 2000))
    weights = np.where(np.arange(2000) < 400, 2000, 1)
    labels = np.where(weights > 1, b, a) == "yes"
    columns = {"a": a, "b": b, "x": rng.normal(size=2000), "w": weights}
    context = make_labelled_context(columns, labels, weight="w", weight_type=weight_type)
    rule_set = build_rules(context)
    assert get_descriptions(rule_set) == [(0, "b = no"), (1, "b = yes")]
    assert rule_set.accuracy > 0.99
    assert_rules_partition_rows(context, rule_set, weights)


def test_table_of_counts_holds_out_observations_and_no_whole_pattern(make_context):
    table = {"x": [1.5, 2.5, 8.5, 20.5], "n": [300, 200, 150, 80]}
    rule_set = build_rules(make_context(table, "kmeans", {"columns": {"weight": "n"}}, k=3))
    assert (rule_set.accuracy, len(rule_set.rules)) == (1, 3)


def test_tiny_table_has_rules_and_no_accuracy(make_context):
    rule_set = build_rules(make_context({"x": [0.1, 0.2, 9.1, 9.2]}, "kmeans", k=2))
    assert [rule.description for rule in rule_set.rules] == ["x ≤ 5", "x > 5"]
    assert (rule_set.accuracy, rule_set.held_out_count) == (None, 0)


def test_rules_carry_published_labels_and_names(make_context):
    context = make_context("faithful.csv", "kmeans", k=2)
    outcome = replace(context.outcome, names=ClusterNames({5: "Short"}, labels=[2, 5]))
    rules = build_rules(replace(context, outcome=outcome)).rules
    assert {(rule.label, rule.name) for rule in rules} == {(2, None), (5, "Short")}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("iris.csv", {"axis": "columns"}, "clustered the columns"),
        ("eurodist.csv", {"metric": "precomputed"}, "a distance matrix"),
        ("faithful.csv", {"k": 101}, "at most 100 clusters"),
    ],
)
def test_job_without_rules_names_the_cause(make_context, data, options, message):
    with pytest.raises(NotApplicable, match=message):
        build_rules(make_context(data, "hierarchical", **{"k": 2} | options))
