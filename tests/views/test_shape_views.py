from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import partita
from partita.cluster_names import ClusterNames
from partita.errors import NotApplicable
from partita.tables.series import are_series_names
from partita.views.plots import draw_plot
from partita.views.plots.curves import draw_curves
from partita.views.plots.profile_plot import draw_profile
from partita.views.profile import build_profile
from partita.views.report import render_report
from tests.shapes.support import HOURS, LOADS, METERS, remove_cells
from tests.views.test_plots import EDGE_CASES, extract_texts

TABLE = METERS.drop("kind").to_dict()
STANDARD = {"prepare": {"row_scale": "standard"}}
Z_SCORES = stats.zscore(LOADS, axis=1, ddof=1)


def get_mean_lines(canvas):
    """The second line of each panel: the first is the mean of all rows."""
    return np.array([axes.lines[1].get_ydata() for axes in canvas.figure.axes])


@pytest.mark.parametrize(
    ("spec", "metric", "expected"),
    [
        ({}, "correlation", Z_SCORES),
        (STANDARD, "euclidean", Z_SCORES),
        ({}, "spearman", stats.zscore(stats.rankdata(LOADS, axis=1), axis=1, ddof=1)),
        ({}, "dtw", LOADS),
        ({"prepare": {"scale": "standard"}}, "euclidean", LOADS),
    ],
)
def test_curves_draw_the_means_and_bands_of_the_compared_values(
    make_context, spec, metric, expected
):
    context = make_context(TABLE, "kmedoids", spec, metric=metric, k=4)
    canvas, clusters = draw_curves(context), [expected[context.labels == j] for j in range(4)]
    assert get_mean_lines(canvas) == pytest.approx(np.array([X.mean(axis=0) for X in clusters]))
    for axes, X in zip(canvas.figure.axes, clusters, strict=True):
        assert [label.get_text() for label in axes.get_xticklabels()] == HOURS
        x, y = axes.collections[1].get_paths()[0].vertices.T
        quartiles = np.quantile(X[:, 7], [0.25, 0.75], method="inverted_cdf")
        assert [y[x == 7].min(), y[x == 7].max()] == pytest.approx(quartiles)


def test_curves_count_weights_and_skip_missing_values(make_context):
    X, weights = remove_cells(LOADS, 0.1), 1 + np.arange(240) % 5
    table = dict(zip(HOURS, X.T, strict=True)) | {"w": weights}
    context = make_context(
        table, "kmedoids", {"columns": {"weight": "w"}}, metric="correlation", k=1
    )
    scores = np.ma.masked_invalid(stats.zscore(X, axis=1, ddof=1, nan_policy="omit"))
    expected = np.ma.average(scores, axis=0, weights=weights).filled()
    assert get_mean_lines(draw_curves(context))[0] == pytest.approx(expected)


def test_curves_show_cluster_names_and_say_what_they_omit(make_context):
    context = make_context(METERS.to_dict(), "kmedoids", k=30)
    outcome = replace(context.outcome, names=ClusterNames({1: "Offices"}))
    text = " ".join(extract_texts(draw_plot(replace(context, outcome=outcome), "curves", "svg")))
    for expected in ("Cluster 1: Off", "first 24 of 30", "1 categorical column", "One name in"):
        assert expected in text


@pytest.mark.parametrize("case", EDGE_CASES)
def test_edge_case_has_curves_or_a_reason(make_context, case):
    data, name, spec, options = EDGE_CASES[case]
    context = make_context(data, name, spec, **options)
    if case in ("one column", "categories", "precomputed"):
        with pytest.raises(NotApplicable, match="curve"):
            draw_curves(context)
    else:
        assert np.isfinite(get_mean_lines(draw_curves(context))).all()


def test_profile_plot_keeps_every_hour_in_order(make_context):
    canvas = draw_profile(make_context(TABLE, "kmeans", k=3))
    assert [label.get_text() for label in canvas.figure.axes[0].get_yticklabels()] == HOURS


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([f"{a}{b}" for a in "abcdef" for b in "uvwxyzmnop"], "Not shown: 48 more numeric columns"),
        ([f"t{index}" for index in range(60)], "48 of its 60 columns"),
    ],
)
def test_profile_plot_says_what_it_omits(make_context, names, expected):
    table = dict(zip(names, np.random.default_rng(0).normal(size=(60, 100)), strict=True))
    assert expected in draw_profile(make_context(table, "kmeans", k=2)).subtitle


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (HOURS, True),
        (HOURS[6:] + HOURS[:6], True),
        ([f"{hour}:{minute:02}" for hour in range(8, 12) for minute in (0, 30)], True),
        ([str(year) for year in range(2020, 2010, -1)], True),
        (["October", "November", "December", "January", "February", "March"], True),
        ([f"s{number}" for number in (4, 9, 1, 7, 2, 8)], False),
        ([*HOURS, "total"], False),
        (HOURS[:3], False),
    ],
)
def test_series_is_recognised_by_its_names(names, expected):
    assert are_series_names(names) is expected


@pytest.mark.parametrize(
    ("spec", "metric"),
    [({}, "correlation"), ({}, "cosine"), (STANDARD, "euclidean"), (STANDARD, "dtw")],
)
def test_description_names_the_hours_of_the_peak(make_context, spec, metric):
    options = {"dtw_window": 1} if metric == "dtw" else {}
    context = make_context(TABLE, "kmedoids", spec, metric=metric, k=4, **options)
    peaks = {"home": "h19", "office": "h12", "night storage": "h02", "bakery": "h06"}
    for cluster in build_profile(context).clusters:
        direction, _, first, _, last = cluster.differences[0].split()
        assert direction == "high"
        assert first <= peaks[METERS["kind"][cluster.typical[0].row]] <= last


def test_dtw_describes_and_ranks_rows_regardless_of_timing(make_context):
    rng = np.random.default_rng(0)
    X = rng.normal(0, 0.01, (60, 40))
    X[np.arange(60), rng.integers(5, 35, 60)] = np.repeat([3, -3], [35, 25])
    X[7] *= 1.3
    first, second = build_profile(make_context(X, "kmedoids", metric="dtw", k=2)).clusters
    assert "higher peak" in first.description
    assert "deeper trough" in second.description
    assert [outlier.row for outlier in first.outliers] == [7]


def test_constant_rows_are_described_as_flat(make_context):
    X = np.vstack([LOADS, np.arange(1, 21).repeat(24).reshape(20, 24)])
    context = make_context(X, "kmeans", STANDARD, k=5)
    assert build_profile(context).clusters[-1].description == "flat"


def test_report_of_a_correlation_explains_the_shapes(make_context):
    page = render_report(make_context(TABLE, "kmedoids", metric="correlation", k=4))
    assert "84% of the variation in shape" in page
    assert 'id="plot-curves"' in page


def test_vector_of_readings_has_curves_and_a_description():
    table = pl.DataFrame({"load": pl.Series(LOADS)})
    clustering = partita.cluster(table, "kmedoids", k=4, metric="dtw", dtw_window=1, **STANDARD)
    assert clustering.get_profile().clusters[0].differences[0] == "high from 18 to 21"
    assert "23" in extract_texts(clustering.draw_plot("curves"))
