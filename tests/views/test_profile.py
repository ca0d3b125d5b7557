from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from partita.views import column_statistics
from partita.views.formatting import format_number, format_percent
from partita.views.profile import build_profile, build_profile_table
from tests.support import CUSTOMERS, DATA

SHOPS = {
    "shop": list("abcdefg"),
    "spend": [1.0, 2.0, 3.0, 4.5, 20.5, 21.0, 25.0],
    "area": ["rural", "rural", "rural", "urban", "urban", "urban", None],
}
SPEND_SPEC = {"columns": {"use": ["spend"], "id": "shop"}}


def get_summary(cluster, name):
    return next(each for each in cluster.columns if each.column == name)


def test_statistics_match_exact_values(make_context):
    profile = build_profile(make_context(SHOPS, "kmeans", SPEND_SPEC, k=2))
    low, high = profile.clusters
    assert (low.size, low.share, low.description) == (4, pytest.approx(4 / 7), "low spend")
    spend = get_summary(low, "spend")
    assert (spend.mean, spend.min, spend.q1, spend.median, spend.max) == (2.625, 1, 1.75, 2.5, 4.5)
    assert [(each.level, each.share, each.overall) for each in get_summary(low, "area").levels] == [
        ("rural", 0.75, 0.5),
        ("urban", 0.25, 0.5),
    ]
    assert (get_summary(high, "area").missing, get_summary(high, "area").mode) == (1, "urban")
    assert [(each.name, each.used) for each in profile.columns] == [
        ("spend", True),
        ("area", False),
    ]
    assert profile.columns[1].separation == pytest.approx(0.5)  # Gini falls from 3 to 1.5.
    assert [(each.row, each.id) for each in low.typical[:2]] == [(2, "c"), (1, "b")]


def test_statistics_match_polars_in_input_units(make_context):
    context = make_context(CUSTOMERS, "kmeans", {"prepare": {"transform": "yeo_johnson"}}, k=3)
    frame = pl.read_csv(CUSTOMERS).with_columns(label=context.outcome.labels)
    for cluster in build_profile(context).clusters:
        spend, profile = frame.filter(label=cluster.label)["spend"], get_summary(cluster, "spend")
        expected = spend.mean(), spend.std(), spend.median(), spend.quantile(0.75, "linear")
        assert (profile.mean, profile.sd, profile.median, profile.q3) == pytest.approx(expected)
        assert profile.z == pytest.approx(
            (spend.mean() - frame["spend"].mean()) / frame["spend"].std()
        )


def test_axes_of_the_iris_species_are_those_of_mass_lda(make_context):
    context = make_context("iris.csv", "kmeans", k=3)
    species = replace(context.outcome, labels=np.repeat(np.arange(3, dtype=np.int32), 50))
    first, second = build_profile(replace(context, outcome=species)).axes
    assert (first.share, second.share) == pytest.approx((0.9912126, 0.0087874), abs=1e-6)
    names = pl.read_csv(DATA / "iris.csv").columns[:4]
    assert [first.coefficients[name] for name in names] == pytest.approx(
        [-0.8293776, -1.5344731, 2.2012117, 2.8104603], abs=1e-6
    )


def test_weights_equal_duplicate_rows(make_context):
    counts = [2, 1, 3, 1, 1, 2, 1]
    weighted = {"columns": SPEND_SPEC["columns"] | {"weight": "count"}}
    actual = build_profile(make_context(SHOPS | {"count": counts}, "kmeans", weighted, k=2))
    duplicated = {
        name: np.repeat(np.array(values, object), counts).tolist() for name, values in SHOPS.items()
    }
    expected = build_profile(make_context(duplicated, "kmeans", SPEND_SPEC, k=2))
    for a, b in zip(actual.clusters, expected.clusters, strict=True):
        assert a.share == pytest.approx(b.share)
        assert get_summary(a, "spend").model_dump() == pytest.approx(
            get_summary(b, "spend").model_dump()
        )
        assert get_summary(a, "area").levels == get_summary(b, "area").levels


def test_outlier_is_listed_and_does_not_affect_description(make_context):
    X = np.random.default_rng(0).normal(size=(200, 2))
    X[100:, 0] += 100
    X[7, 1] = 40
    profile = build_profile(make_context(X, "kmeans", {"prepare": {"scale": "none"}}, k=2))
    assert [each.description for each in profile.clusters] == ["low x0", "high x0"]
    assert profile.clusters[0].outliers[0].row == 7


def test_a_description_names_levels(make_context):
    profile = build_profile(
        make_context(CUSTOMERS, "kmedoids", {"columns": {"use": ["spend", "region"]}}, k=3)
    )
    assert any("high spend" in c.description and "urban" in c.description for c in profile.clusters)


def test_large_offset_does_not_affect_sd(make_context):
    profile = build_profile(
        make_context({"t": 1.7e12 + np.array([0.5, 1.5, 2.5, 100.5, 101.5])}, "kmeans", k=2)
    )
    assert profile.clusters[0].columns[0].sd == 1


def test_only_quartiles_come_from_the_sample(make_context, monkeypatch):
    X = np.random.default_rng(1).normal(size=(3000, 1)) + np.repeat([0, 20], [2990, 10])[:, None]
    context = make_context(X, "kmeans", k=2)
    monkeypatch.setattr(column_statistics, "SAMPLE_ROWS", 1000)
    profile = build_profile(context)
    large, small = (each.columns[0] for each in profile.clusters)
    assert (large.mean, large.max) == pytest.approx((X[:2990].mean(), X[:2990].max()))
    assert small.median == pytest.approx(np.median(X[2990:]))
    assert "sample" in profile.notes[0]


def test_noise_is_profiled_separately(make_context):
    profile = build_profile(
        make_context({"x": [0.1, 0.2, 0.3, 0.4, 50.5]}, "dbscan", eps=1, min_points=3)
    )
    assert (profile.noise.label, profile.noise.size, profile.noise.columns[0].mean) == (-1, 1, 50.5)


def test_clusters_of_columns_list_their_members(make_context):
    profile = build_profile(
        make_context("iris.csv", "hierarchical", axis="columns", metric="correlation", k=2)
    )
    assert profile.clusters[1].members == ["Sepal.Width"]
    assert build_profile_table(profile)["cluster"].to_list() == [0, 0, 0, 1]


def test_the_table_has_a_row_for_each_number_and_each_level(make_context):
    table = build_profile_table(
        build_profile(make_context(SHOPS, "kmeans", SPEND_SPEC, k=2))
    ).filter(cluster=0)
    assert table.select("column", "mean", "level", "level_share").rows() == [
        ("spend", 2.625, None, None),
        ("area", None, "rural", 0.75),
        ("area", None, "urban", 0.25),
    ]


def test_numbers_show_the_digits_that_differ():
    assert [format_number(x) for x in (1972.6, 12345.6, 0.012345, 1e-12, None)] == [
        "1973",
        "12,346",
        "0.0123",
        "1.00e-12",
        "–",
    ]
    assert format_number(1_700_000_000_000.25, spread=0.5) == "1,700,000,000,000.25"
    assert [format_percent(x) for x in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]


def test_description_counts_the_differences_that_it_omits(make_context):
    X = np.random.default_rng(2).normal(size=(100, 10)) + np.repeat([0, 9], [60, 40])[:, None]
    cluster = build_profile(make_context(X, "kmeans", k=2)).clusters[1]
    assert sorted(cluster.differences) == [f"high x{j}" for j in range(10)]
    assert cluster.description == ", ".join(cluster.differences[:3]) + ", and 7 more differences"
