"""A batch prediction's outcome and views, in this process."""

import numpy as np
import polars as pl
import pytest

from partita.algorithms.run import RunContext
from partita.analysis.batch import run_batch_prediction
from partita.analysis.predict import predict_rows
from partita.errors import NotApplicable, UnsuitableData
from partita.schemas.datasets import ReadOptions
from partita.schemas.methods import SPECS
from partita.tables.batch_planning import plan_batch
from partita.tables.sources import read_table
from partita.views.context import ViewContext
from partita.views.plots import PLOTS
from partita.views.profile import build_profile
from partita.views.report import render_report
from tests.drift.support import predict_batch, publish_job
from tests.models.support import COLUMNS, make_groups
from tests.support import CUSTOMERS

CUSTOMER_ROWS = pl.read_csv(CUSTOMERS)
NUMERIC = {"columns": {"use": ["age", "income", "spend", "visits"]}}
KMEANS = {"method": {"name": "kmeans", "k": 3}}
SPECS_BY_NAME = {
    name: spec.example for name, spec in SPECS.items() if spec.assignment_rule and name != "auto"
} | {
    "pca": NUMERIC | KMEANS | {"prepare": {"reduction": {"method": "pca", "n_components": 2}}},
    "row_scale": NUMERIC | {"method": {"name": "kmedoids", "k": 3}, "prepare": {"row_scale": "l2"}},
}


def build_context(outcome, table):
    return ViewContext(outcome, lambda: read_table(table, ReadOptions()), None, RunContext())


def draw_every_plot(context):
    """Return the canvas of each kind that applies."""
    canvases = {}
    for kind, plot in PLOTS.items():
        try:
            canvases[kind] = plot(context)
        except NotApplicable:
            continue
    return canvases


@pytest.mark.parametrize("name", SPECS_BY_NAME)
def test_batch_has_the_labels_of_predict_and_no_drift(name):
    model = publish_job(CUSTOMER_ROWS[::2], SPECS_BY_NAME[name])
    rows = CUSTOMER_ROWS[1::2]
    outcome = predict_batch(model, rows)
    expected = predict_rows(
        model[0].method, model[2], read_table(rows, ReadOptions()), RunContext()
    )
    np.testing.assert_array_equal(outcome.labels, expected["labels"])
    assert not outcome.result.drift.drifted
    profile = build_profile(build_context(outcome, rows))
    assert [cluster.size for cluster in profile.clusters] == outcome.result.sizes


@pytest.mark.parametrize("name", ["gmm", "hdbscan", "pca", "row_scale"])
@pytest.mark.parametrize("row_count", [1, 40])
def test_few_rows_have_a_report(name, row_count):
    rows = CUSTOMER_ROWS[-row_count:]
    outcome = predict_batch(publish_job(CUSTOMER_ROWS[:-40], SPECS_BY_NAME[name]), rows)
    assert "Drift since the fit" in render_report(build_context(outcome, rows))


def test_centres_and_views_describe_the_new_rows_with_the_preparation_of_the_model():
    model = publish_job(make_groups({"a": 60, "b": 40, "c": 20}), KMEANS | {"columns": COLUMNS})
    rows = make_groups({"c": 30}, seed=1)
    outcome = predict_batch(model, rows)
    assert outcome.result.sizes == [0, 0, 30]
    expected = pytest.approx({"x": rows["x"].mean(), "y": rows["y"].mean()})
    assert outcome.result.centres == [{"x": None, "y": None}, {"x": None, "y": None}, expected]
    context = build_context(outcome, rows)
    assert context.prepared.preparation.describe() == model[1].columns
    assert {"scatter", "heatmap", "density", "profile"} <= draw_every_plot(context).keys()


def test_unusable_values_are_summarised_and_an_empty_row_has_no_label():
    model = publish_job(make_groups({"a": 60, "b": 40, "c": 20}), KMEANS | {"columns": COLUMNS})
    rows = pl.DataFrame({"x": ["20", None, "twenty", None], "y": [0, None, 0, 20]})
    result = predict_batch(model, rows).result
    assert [(each.reason, each.rows) for each in result.unclustered] == [("all_missing", [1])]
    messages = {notice.code: notice.message for notice in result.warnings}
    assert "2 in 'x' (first in row 1), 1 in 'y'" in messages["missing_value"]
    assert "1 in 'x' (first in row 2)" in messages["unreadable_value"]
    with pytest.raises(UnsuitableData, match="No row has a value"):
        predict_batch(model, pl.DataFrame({"x": ["a"], "y": ["b"]}))


def test_vectors_may_come_as_text_or_as_an_array():
    X = np.random.default_rng(0).normal(size=(90, 16)) + 5 * (np.arange(90) % 3)[:, None]
    model = publish_job(pl.DataFrame({"embedding": X}), KMEANS)
    expected = predict_batch(model, pl.DataFrame({"embedding": X})).labels
    for rows in (X, pl.DataFrame({"embedding": [str(row) for row in X.tolist()]})):
        outcome = predict_batch(model, rows)
        np.testing.assert_array_equal(outcome.labels, expected)
        assert [each.name for each in build_profile(build_context(outcome, rows)).columns] == [
            "embedding"
        ]


@pytest.mark.parametrize("method", [KMEANS["method"], {"name": "hdbscan"}, {"name": "gmm", "k": 3}])
def test_blocks_of_a_large_batch_give_the_results_of_single_requests(method):
    X = np.random.default_rng(0).normal(size=(9000, 130)) + 3 * (np.arange(9000) % 3)[:, None]
    table = pl.DataFrame({"embedding": X.astype(np.float32)})
    model = publish_job(table[:600], {"method": method})
    outcome, rows = predict_batch(model, table), read_table(table[-1500:], ReadOptions())
    expected = predict_rows(model[0].method, model[2], rows, RunContext())
    np.testing.assert_array_equal(outcome.labels[-1500:], expected["labels"])
    np.testing.assert_allclose(outcome.outlier_scores[-1500:], expected["outlier_scores"], 1e-6)


def test_threads_do_not_change_the_labels_or_warnings_of_incomplete_rows():
    model, rng = publish_job(CUSTOMER_ROWS, NUMERIC | KMEANS), np.random.default_rng(0)
    names = NUMERIC["columns"]["use"]
    X = CUSTOMER_ROWS[names].to_numpy()[rng.integers(CUSTOMER_ROWS.height, size=50_000)]
    X = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    dataset = read_table(pl.DataFrame(X, names, orient="row"), ReadOptions())
    spec = plan_batch(model[0], dataset.info)
    expected = run_batch_prediction(model, spec, dataset, RunContext())
    with RunContext(threads=3) as run:
        actual = run_batch_prediction(model, spec, dataset, run)
    np.testing.assert_array_equal(actual.labels, expected.labels)
    assert actual.result == expected.result
