import numpy as np

from partita.schemas.datasets import ColumnInfo
from partita.views.labels import DisplayLabels
from partita.views.profile import build_profile, build_profile_table
from partita.views.rules import build_rules


def build_labels(labels, **fields):
    return DisplayLabels(
        ColumnInfo(name=name, type="nominal", missing=0, label=label, **fields)
        for name, label in labels.items()
    )


def test_column_without_a_label_keeps_its_name():
    labels = build_labels({"q1": "Age", "q2": None})
    assert [labels.format_column(name) for name in ("q1", "q2", "q3")] == ["Age", "q2", "q3"]


def test_long_labels_keep_the_text_after_their_shared_stem():
    stem = "How satisfied are you with each of the following? -"
    labels = build_labels({"q1": f"{stem} Price", "q2": f"{stem} Speed of delivery"})
    assert labels.format_column("q1", 30) == "…Price"
    assert labels.format_column("q2", 30) == "…Speed of delivery"
    assert labels.format_column("q1", 80) == f"{stem} Price"


def test_equal_labels_gain_their_column_names():
    labels = build_labels({"q1": "Rating", "q2": "Rating"})
    assert [labels.format_column(name) for name in ("q1", "q2")] == ["q1: Rating", "q2: Rating"]


def test_long_names_that_differ_only_at_the_end_stay_distinct():
    names = [f"{'satisfaction_' * 4}{suffix}" for suffix in ("price", "speed")]
    labels = build_labels(dict.fromkeys(names))
    assert [labels.format_column(name, 16) for name in names] == [
        "satisfa…on_price",
        "satisfa…on_speed",
    ]


def test_value_labels_match_by_level_key_and_stay_distinct():
    labels = build_labels({"q": None}, value_labels={"1": "Yes", "8": "Other", "9": "Other"})
    actual = [labels.format_level("q", level) for level in ("1.0", "2", "8", "9")]
    assert actual == ["Yes", "2", "Other (8)", "Other (9)"]


def test_profile_has_labels_beside_names_and_codes(election_context):
    profile = build_profile(election_context)
    vote = next(column for column in profile.columns if column.name == "VOTE3")
    assert vote.label == "Vote"
    assert [(each.level, each.label) for each in vote.overall.levels] == [
        ("1", "Gore"),
        ("2", "Bush"),
        ("3", "Other"),
    ]
    row = build_profile_table(profile).filter(column="VOTE3", level="2").row(0, named=True)
    assert (row["column_label"], row["level_label"]) == ("Vote", "Bush")
    differences = [text for cluster in profile.clusters for text in cluster.differences]
    assert "Gore is intelligent: mostly “Extremely well”" in differences


def test_labelled_scale_is_described_by_its_end_rather_than_as_high(make_context, election):
    spec = {"columns": {"use": ["PARTY", "VOTE3"]}, "prepare": {"missing": "drop"}}
    profile = build_profile(make_context(election, "kmedoids", spec, k=2))
    differences = [text for cluster in profile.clusters for text in cluster.differences]
    assert "Party identification: towards “Strong Republican”" in differences


def test_rules_use_labels_in_words_and_adjacent_codes_in_conditions(election_context):
    rules = build_rules(election_context).rules
    assert all("Gore" in rule.description and " well" in rule.description for rule in rules)
    assert all("".join(each.value) in "1234" for rule in rules for each in rule.conditions)


def test_labelled_codes_without_an_order_stay_categories(make_context, election):
    spec = {"columns": {"use": ["VOTE3", "GENDER", "AGE"]}}
    types = make_context(election, "kprototypes", spec, k=2).outcome.spec.columns.types
    assert types == {"VOTE3": "nominal", "GENDER": "binary", "AGE": "numeric"}


def test_an_illustrative_rating_keeps_the_order_of_its_scale(make_context):
    scale = ["Poor", "Fair", "Good", "Very good", "Excellent"]
    table = {"x": np.r_[0:1:60j, 9:10:40j], "health": scale[:3] * 20 + scale[3:] * 20}
    profile = build_profile(make_context(table, "kmeans", {"columns": {"use": ["x"]}}, k=2))
    health = next(column for column in profile.columns if column.name == "health")
    assert [each.level for each in health.overall.levels] == scale
