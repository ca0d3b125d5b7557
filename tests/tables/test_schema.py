"""A value keeps one meaning from the file to the fit and to prediction."""

from itertools import product

import numpy as np
import polars as pl
import pytest

import partita
from partita.errors import UnsuitableData
from partita.schemas.datasets import ReadOptions
from partita.tables.levels import pin_presence_levels
from partita.tables.source_text import SourceText
from partita.tables.sources import read_table
from tests.tables.files import WRITERS, read_content, write_statistical_file

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree"]


def make_table(seed, row_count=36):
    rng = np.random.default_rng(seed)
    group = np.arange(row_count) % 3
    return pl.DataFrame(
        {
            "code": [f"{code:04}" for code in rng.permutation(row_count)],
            "spend": pl.Series((rng.normal(size=row_count) + 5 * group).round(seed % 4 + 1)),
            "visits": pl.Series(rng.integers(0, 40, row_count) + 50 * group).scatter(7, None),
            "town": np.array(["Orléans", "New York", "Nîmes, Gard"])[group],
            "opinion": rng.choice(AGREEMENT, row_count),
        }
    )


@pytest.mark.parametrize("seed", range(4))
def test_every_format_gives_one_schema_and_the_same_labels(seed):
    table = make_table(seed)
    expected_columns = read_table(table, ReadOptions()).info.columns
    expected_labels = partita.cluster(table, "kmedoids", k=3).labels.tolist()
    for file_format, write in WRITERS.items():
        content = write(table)
        info = read_content(content).info
        assert (info.read_as.format, info.columns) == (file_format, expected_columns)
        assert partita.cluster(content, "kmedoids", k=3).labels.tolist() == expected_labels


ID_GENERATORS = {
    "sections": lambda rng: f"{rng.integers(1, 4)}.{rng.integers(1, 30)}",
    "telephone": lambda rng: f"+44{rng.integers(10**9, 10**10)}",
    "signed": lambda rng: f"{rng.choice(['', '+'])}{rng.integers(99)}",
    "wells": lambda rng: f"{rng.integers(1, 9)}E{rng.integers(1, 12)}",
    "long": lambda rng: f"{rng.integers(1, 10**18)}{rng.integers(10**6)}",
    "fixed decimals": lambda rng: f"{rng.uniform(0, 999):.4f}",
    "mixed": lambda rng: rng.choice(["1", "1.0", "1.50", "NA", "-", "5%", "(3)", "1 000", "2E2"]),
}


@pytest.mark.parametrize(("file_format", "name"), [("csv", "id"), *product(WRITERS, ["key"])])
@pytest.mark.parametrize("generate", ID_GENERATORS.values(), ids=ID_GENERATORS)
def test_ids_round_trip(generate, file_format, name):
    rng = np.random.default_rng(0)
    ids = [str(generate(rng)) for _ in range(40)]
    dataset = read_content(WRITERS[file_format](pl.DataFrame({name: ids, "x": range(40)})))
    assert dataset.get_source_values(name).to_list() == ids


@pytest.mark.parametrize(("usual", "late"), [("3.1", "3.10"), ("3.25", "3.250"), ("7", "+7")])
def test_source_text_is_kept_beyond_the_first_rows(usual, late):
    values = [usual] * 30_000 + [late]
    dataset = read_content("x,key\n" + "\n".join(f"1,{value}" for value in values))
    source = SourceText.from_bytes(dataset.source_text["key"].to_bytes())
    assert source.restore(dataset.frame["key"]).to_list() == values


def test_ids_that_look_like_decimals_are_not_clustered():
    content = "id,x\n" + "".join(f"1.{row},{row % 7}.5\n" for row in range(1, 21))
    columns = partita.cluster(content.encode(), "kmeans", k=2).spec.columns
    assert (columns.id, columns.use) == ("id", ["x"])


@pytest.mark.parametrize("declared", [{}, {"levels": {"version": ["3.1", "3.10", "3.9"]}}])
def test_versions_are_distinct_levels(declared):
    content = b"version,x\n" + b"3.1,1.5\n3.10,2.5\n3.9,3.5\n" * 4
    columns = {"use": ["version"], "types": {"version": "nominal"}} | declared
    clustering = partita.cluster(content, "kmedoids", k=3, columns=columns)
    assert clustering.result.columns[0].levels == ["3.1", "3.10", "3.9"]
    assert clustering.result.sizes == [4, 4, 4]
    assert clustering.predict([{"version": "3.10"}]).labels[0] == clustering.labels[1]


@pytest.mark.parametrize("seed", range(5))
def test_prediction_for_each_row_alone_equals_that_for_the_batch(seed):
    rng = np.random.default_rng(seed)
    choices = {
        "level": ["1.1", "1.10", "None", "-", "1,2", "2E2", "007", "b", "c", "d"],
        "region": ["NA", "EU", "APAC"],
        "amount": ["$1,234.50", "$20", "(5)", "3.25", "-999", "", "1,234"],
        "rate": ["5%", "12.5%", "0.3", "n/a"],
    }
    table = pl.DataFrame({name: rng.choice(values, 60) for name, values in choices.items()})
    columns = {"use": list(choices), "types": {"level": "nominal"}}
    clustering = partita.cluster(table, "kmedoids", k=4, columns=columns, read={"missing": "-999"})
    assert clustering.predict(table).labels.tolist() == clustering.labels.tolist()

    choices["amount"] += ["oops", "€7", "None", "1,5"]
    rows = pl.DataFrame({name: rng.choice(values, 25) for name, values in choices.items()})
    batch = clustering.predict(rows)
    for index, row in enumerate(rows.to_dicts()):
        csv_row = pl.DataFrame([row]).write_csv().encode()
        for alone in clustering.predict([row]), clustering.predict(csv_row, read={"header": True}):
            np.testing.assert_allclose(alone.distances[0], batch.distances[index])
            assert alone.labels[0] == batch.labels[index]


def get_row_warnings(predicted):
    return [(warning.row, warning.column, warning.code) for warning in predicted.warnings]


def test_upload_missing_option_applies_to_new_rows():
    clustering = partita.cluster(
        b"x,y\n1.5,1\n-999,2\n9.5,8\n8.5,9\n",
        "kmeans",
        k=2,
        read={"missing": "-999"},
        columns={"use": ["x", "y"]},
    )
    predicted = clustering.predict([{"x": -999, "y": 8}, {"x": None, "y": 8}])
    assert get_row_warnings(predicted) == [(0, "x", "missing_value"), (1, "x", "missing_value")]


def test_new_rows_follow_the_fitted_decimal_comma():
    clustering = partita.cluster(b"x\n1,25\n1,5\n900,5\n950,75\n", "kmeans", k=2)
    assert clustering.predict([{"x": "1,234"}]).labels[0] == clustering.labels[0]


def test_model_without_an_input_schema_reads_percentages_as_before():
    clustering = partita.cluster([[1.5], [2.5], [80.5], [90.5]], "kmeans", k=2)
    assert clustering.predict([["85%"]]).labels[0] == clustering.labels[0]
    del clustering._predictor["preparation"]["input_schema"], clustering._loaded_predictor
    assert clustering.predict([["85%"]]).labels[0] == clustering.labels[3]


@pytest.mark.parametrize(
    "arguments", [{"columns": {"missing_codes": {"*": [-999.9]}}}, {"read": {"missing": "-999.9"}}]
)
def test_missing_code_matches_float32(arguments):
    values = np.r_[np.linspace(0.1, 9.1, 99), -999.9].astype(np.float32)
    clustering = partita.cluster(values, "kmeans", k=2, **arguments)
    assert (clustering.labels[-1], clustering.result.n) == (-2, 99)


def test_reader_warnings_reach_the_job_and_the_prediction():
    content = "shop,x\nCafé,1.5\n,\nb,2.5\nc,8.5\nd,9.5\n".encode("cp1252")
    clustering = partita.cluster(content, "kmeans", k=2)
    expected = ["encoding_assumed", "empty_rows_skipped"]
    assert [warning.code for warning in clustering.result.warnings] == expected
    assert [warning.code for warning in clustering.predict(content).warnings] == expected


@pytest.mark.parametrize(
    "levels",
    [
        ("not detected", "detected"),
        ("Unchecked", "Checked"),
        ("-", "+"),
        ("none", "any"),
        ("no", "YES"),
    ],
)
@pytest.mark.parametrize("role", ["jaccard", "asymmetric"])
def test_absence_is_the_first_level(levels, role):
    is_present = np.random.default_rng(0).random((30, 3)) < 0.4
    arguments = {"metric": "jaccard"} if role == "jaccard" else {"columns": {role: list("abc")}}
    words, numbers = (
        partita.cluster(pl.DataFrame(values, schema=list("abc")), "hierarchical", **arguments)
        for values in (np.array(levels)[is_present.astype(int)], is_present)
    )
    assert words.result.columns[0].levels == list(levels)
    np.testing.assert_allclose(words.linkage[:, 2], numbers.linkage[:, 2])


def test_unclear_presence_requires_levels():
    table = pl.DataFrame({"a": ["red", "blue"] * 4})
    with pytest.raises(UnsuitableData, match=r"which means absence.*columns\.levels"):
        partita.cluster(table, "hierarchical", metric="jaccard")
    columns = {"levels": {"a": ["red", "blue"]}}
    assert (
        partita.cluster(table, "hierarchical", metric="jaccard", k=2, columns=columns).result.k == 2
    )


def test_jaccard_without_zeros_names_the_cause():
    with pytest.raises(UnsuitableData, match="no zeros"):
        partita.cluster(
            np.random.default_rng(0).uniform(1, 2, (60, 3)), "kmedoids", k=2, metric="jaccard"
        )


@pytest.mark.parametrize(
    "levels",
    [
        [*AGREEMENT, "Strongly agree"],
        ["Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Satisfied", "Very satisfied"],
        ["never", "rarely", "sometimes", "often", "always"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["Not at all useful", "Slightly useful", "Very useful", "Extremely useful"],
    ],
)
def test_rating_scale_is_put_in_order(levels):
    clustering = partita.cluster(pl.DataFrame({"q": sorted(levels) * 3}), "kmedoids", k=2)
    assert (clustering.result.columns[0].type, clustering.spec.columns.levels["q"]) == (
        "ordinal",
        levels,
    )


def test_scale_with_a_non_answer_is_ordered_once_that_is_declared_missing():
    table = pl.DataFrame({"q": [*AGREEMENT, "Don't know"] * 3})
    assert partita.cluster(table, "kmedoids", k=2).result.columns[0].type == "nominal"
    columns = {"missing_codes": {"q": ["Don't know"]}}
    column = partita.cluster(table, "kmedoids", k=2, columns=columns).result.columns[0]
    assert (column.type, column.levels) == ("ordinal", AGREEMENT)


@pytest.mark.parametrize("import_ids", ['"{""ImportId"":""a""}",b,c,d,e\n', ""])
def test_qualtrics_export(import_ids):
    content = (
        "StartDate,Duration (in seconds),IPAddress,ResponseId,Q1\n"
        f"Start Date,Duration (in seconds),IP Address,Response ID,How old are you?\n{import_ids}"
    ) + "".join(
        f"2026-03-01,{row * 37 % 100},a:{row},R_{row},{20 + 3 * row}\n" for row in range(12)
    )
    info = read_content(content).info
    assert (info.rows, info.columns[-1].label) == (12, "How old are you?")
    columns = partita.cluster(content.encode(), "kmeans", k=2).spec.columns
    assert (columns.id, columns.use) == ("ResponseId", ["Q1"])


def test_surveymonkey_export():
    content = (
        "Respondent ID,Collector ID,Your age,Rate the shop,\n,,Open-Ended Response,Price,Staff\n"
    ) + "".join(f"{9000 + 7 * row},{row % 2},{20 + 3 * row},Good,Poor\n" for row in range(12))
    columns = read_content(content).info.columns
    assert [each.name for each in columns[2:]] == [
        "Your age",
        "Rate the shop - Price",
        "Rate the shop - Staff",
    ]
    assert [each.survey_metadata for each in columns] == [False, True, False, False, False]


SURVEY = pl.DataFrame({"age": [20.5, 31, 42, 99] * 3, "party": [1, 2, 3, 3] * 3})
PARTIES = {1: "Red", 2: "Green", 3: "Blue"}


@pytest.mark.parametrize("file_format", ["sav", "dta"])
def test_variable_and_value_labels_are_kept(file_format):
    content = write_statistical_file(
        SURVEY,
        file_format,
        column_labels=["Age in years", None],
        variable_value_labels={"party": PARTIES},
    )
    age, party = read_content(content).info.columns
    assert (age.label, party.type) == ("Age in years", "nominal")
    assert party.value_labels == {"1": "Red", "2": "Green", "3": "Blue"}
    clustering = partita.cluster(content, "kmedoids", k=3)
    by_code, by_label = (clustering.predict([{"age": 30, "party": each}]) for each in (2, "Green"))
    np.testing.assert_array_equal(by_label.distances, by_code.distances)


def test_spss_missing_values_apply_to_the_fit_and_to_new_rows():
    content = write_statistical_file(SURVEY, "sav", missing_ranges={"age": [{"lo": 97, "hi": 99}]})
    clustering = partita.cluster(content, "kmedoids", k=2, columns={"use": ["age", "party"]})
    assert read_content(content).frame["age"].null_count() == 3
    assert get_row_warnings(clustering.predict([{"age": 98, "party": 1}])) == [
        (0, "age", "missing_value")
    ]


def test_rare_spelling_of_a_word_is_merged_for_the_fit_and_for_new_rows():
    towns = ["North", "South"] * 10 + ["NORTH", "South.", "AA", "aa", "AaBb", "aabb"]
    table = pl.DataFrame({"town": towns * 2})
    clustering = partita.cluster(table, "kmedoids", k=2)
    assert clustering.result.columns[0].levels == ["AA", "aa", "AaBb", "aabb", "North", "South"]
    assert "levels_merged" in [warning.code for warning in clustering.result.warnings]
    predicted = clustering.predict([{"town": "north"}, {"town": "SOUTH"}])
    assert (predicted.labels.tolist(), predicted.warnings) == (clustering.labels[:2].tolist(), [])


def test_finished_job_keeps_the_presence_order_that_it_was_fitted_with():
    table = pl.DataFrame({"a": ["detected", "not detected"] * 4})
    order = {"a": ["detected", "not detected"]}  # The default of release 0.1.
    job = partita.cluster(table, "hierarchical", metric="jaccard", k=2, columns={"levels": order})
    columns = job.spec.columns.model_copy(update={"levels": {}})
    stored_spec = job.spec.model_copy(update={"columns": columns})
    assert pin_presence_levels(stored_spec, job.result).columns.levels == order
