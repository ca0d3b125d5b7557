import io
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from partita.cluster_names import ClusterNames
from partita.errors import NotApplicable
from partita.views import workbook
from partita.views.profile import build_profile
from partita.views.workbook import render_workbook
from tests.support import CUSTOMERS


def read_sheets(context):
    return pl.read_excel(render_workbook(context), sheet_id=0, infer_schema_length=None)


def list_cells(content):
    """Return each cell's type attribute, its text and whether it has a formula, from the XML."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        sheets = [ElementTree.fromstring(archive.read(name)) for name in names]
    assert not any(sheet.find("{*}hyperlinks") is not None for sheet in sheets)
    return [
        (cell.get("t", "n"), "".join(cell.itertext()), cell.find("{*}f") is not None)
        for sheet in sheets
        for cell in sheet.iterfind(".//{*}c")
    ]


@pytest.fixture(scope="module")
def sheets(inference_context):
    return read_sheets(inference_context)


def test_every_table_has_a_sheet(sheets):
    assert list(sheets) == [
        *("Clusters", "Fit", "Profiles", "Model", "Intervals", "Classification", "Residuals"),
        *("Outcomes", "Measures", "Rules", "Labels", "Notes"),
    ]


def test_fit_sheet_has_the_unrounded_scores(sheets, inference_context):
    candidates = inference_context.outcome.result.path.candidates
    for title, field in [("Log L", "log_likelihood"), ("SABIC", "sabic"), ("df", "df")]:
        expected = [getattr(each, field) for each in candidates]
        assert sheets["Fit"][title].to_list() == pytest.approx(expected, rel=1e-14)
    assert sheets["Fit"]["Status"].to_list() == [None, "selected"]


def test_model_sheet_has_estimates_beside_their_errors(sheets, inference_context):
    result = inference_context.outcome.result
    row = sheets["Model"].filter(Column="LEADG", Level="3").row(0, named=True)
    assert (row["Column label"], row["Level label"]) == ("Gore is a good leader", "Not too well")
    errors = result.inference.standard_errors.probabilities["LEADG"]["3"]
    assert [row["Cluster 0"], row["Cluster 1"], row["Cluster 0 SE"], row["Cluster 1 SE"]] == (
        pytest.approx([*result.model.probabilities["LEADG"]["3"], *errors], rel=1e-14)
    )


def test_intervals_sheet_names_the_level_of_a_covariate(sheets, inference_context):
    parameters = inference_context.outcome.result.inference.parameters
    expected = next(each for each in parameters if each.column == "GENDER=2")
    row = sheets["Intervals"].filter(Column="GENDER").row(0, named=True)
    assert (row["Level label"], row["Cluster"], row["Status"]) == ("Female", 1, "ok")
    assert (row["Odds ratio"], row["Odds ratio 95% upper"], row["p"]) == pytest.approx(
        (expected.odds_ratio.estimate, expected.odds_ratio.upper, expected.p_value)
    )


def test_profile_and_outcome_sheets_match_the_json(sheets, inference_context):
    cluster = build_profile(inference_context).clusters[1]
    age = next(each for each in cluster.columns if each.column == "AGE")
    means = sheets["Profiles"].filter(Column="AGE", Statistic="mean")
    assert means["Cluster 1"].to_list() == pytest.approx([age.mean])
    outcomes = inference_context.outcome.result.inference.distal_outcomes
    assert sheets["Outcomes"]["Level label"].to_list() == ["Gore", "Bush", "Other"]
    assert sheets["Outcomes"]["Cluster 1"].to_list() == pytest.approx(
        [o.means[1] for o in outcomes]
    )


def test_labels_sheet_has_every_input_row(sheets, inference_context):
    outcome, labels = inference_context.outcome, sheets["Labels"]
    assert labels["label"].fill_null(-2).to_list() == outcome.labels.tolist()
    assert labels["reason"].count() == (outcome.labels == -2).sum() > 0
    assert labels["probability_1"].drop_nulls().to_numpy() == pytest.approx(
        outcome.probabilities[:, 1]
    )


def test_users_text_stays_text(make_context):
    texts = ["=1+1", "+SUM(A1)", "@x", "https://example.com", "007", "{=A1}", "<r>&</r>", "1E5"]
    table = {"id": texts, "=A1": [0.1, 0.2, 0.3, 0.4, 9.1, 9.2, 9.3, 9.4], "kind": texts[:2] * 4}
    context = make_context(table, "kmeans", k=2)
    outcome = replace(context.outcome, names=ClusterNames({0: "=B2"}), title="=C3")
    cells = list_cells(render_workbook(replace(context, outcome=outcome)))
    assert not any(has_formula for _, _, has_formula in cells)
    strings = {text for kind, text, _ in cells if kind == "inlineStr"}
    assert strings >= {*texts, "=A1", "=B2", "=C3"}


def test_long_integer_ids_keep_every_digit(make_context):
    table = {"id": [10**17 + n for n in range(4)], "x": [0.1, 0.2, 9.1, 9.2]}
    sheet = read_sheets(make_context(table, "kmeans", k=2))["Labels"]
    assert sheet["id"].to_list() == list(map(str, table["id"]))


def test_dates_are_dates(make_context):
    table = {"x": [0.1, 0.2, 9.1, 9.2], "day": [f"2024-03-0{day}" for day in (1, 3, 5, 7)]}
    cells = list_cells(render_workbook(make_context(table, "kmeans", k=2)))
    assert ("n", "45353", False) in cells  # The serial number of 2 March 2024.


def test_published_labels_and_names_replace_indices(make_context):
    context = make_context("faithful.csv", "gmm", k=2, models=["VVV"])
    outcome = replace(context.outcome, names=ClusterNames({5: "Short"}, labels=[2, 5]))
    sheets = read_sheets(replace(context, outcome=outcome))
    assert sheets["Clusters"].select("Cluster", "Cluster name").rows() == [(2, None), (5, "Short")]
    assert sheets["Labels"]["label"].to_list() == np.array([2, 5])[outcome.labels].tolist()
    assert sheets["Model"].columns[-2:] == ["Cluster 2", "Cluster 5: Short"]


def test_omissions_are_noted(make_context, monkeypatch):
    def raise_deleted():
        raise NotApplicable("The dataset was deleted.")

    monkeypatch.setattr(workbook, "MAX_ROWS", 100)
    context = make_context(CUSTOMERS, "kmeans", k=3)
    sheets = read_sheets(replace(context, load_dataset=raise_deleted))
    assert list(sheets) == ["Clusters", "Fit", "Model", "Measures", "Notes"]
    notes = " ".join(sheets["Notes"]["Note"])
    assert "was deleted" in notes
    assert "only in labels.csv" in notes


def test_same_job_gives_the_same_bytes(election_context):
    assert render_workbook(election_context) == render_workbook(election_context)
