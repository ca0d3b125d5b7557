import struct
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from matplotlib.path import Path

from partita.cluster_names import ClusterNames
from partita.errors import InvalidRequest
from partita.schemas.plots import PlotOptions
from partita.views.plots import PLOTS, draw_plot
from partita.views.plots.contours import draw_contours
from partita.views.plots.projection import project_by_mds
from tests.analysis.test_branch_support import list_branches
from tests.support import DATA, ROOT
from tests.views.test_plots import extract_texts


@pytest.fixture(scope="module")
def iris(make_context):
    return make_context("iris.csv", "hierarchical")


@pytest.mark.parametrize(
    "kind", ["path", "dendrogram", "scatter", "silhouette", "density", "profile", "heatmap"]
)
@pytest.mark.parametrize(("width", "height"), [(333, 217), (1601, 1403)])
def test_png_has_the_requested_size(iris, kind, width, height):
    png = draw_plot(iris, kind, "png", width=width, height=height)
    assert struct.unpack(">II", png[16:24]) == (width, height)


def test_svg_with_only_a_width_keeps_its_aspect_ratio(iris):
    svg = ElementTree.fromstring(draw_plot(iris, "silhouette", "svg", width=600))
    assert (svg.get("width"), svg.get("height")) == ("600", "360")


@pytest.mark.parametrize(
    ("kind", "parameters", "cause"),
    [
        ("path", {"x": "a"}, "x applies to scatter, not to path"),
        ("path", {"width": 9000, "height": 9000}, "limit is 50,000,000"),
        ("scatter", {"y": "Species"}, "y requires x"),
        ("scatter", {"x": "Petal.Lenght"}, "x: there is no column .* 'Petal.Length'"),
        ("scatter", {"marker_column": "class"}, "marker_column: there is no column 'class'"),
    ],
)
def test_invalid_parameter_error_names_the_cause(iris, kind, parameters, cause):
    with pytest.raises(InvalidRequest, match=cause):
        draw_plot(iris, kind, "svg", **parameters)


def draw_scatter(context, **parameters):
    return PLOTS["scatter"](replace(context, plot_options=PlotOptions(**parameters)))


def test_scatter_has_input_values_and_one_marker_per_class(iris):
    canvas = draw_scatter(iris, x="Petal.Width", y="Sepal.Length", marker_column="Species")
    marker_classes = {"o": "setosa", "^": "versicolor", "s": "virginica"}
    actual = [
        (x, y, marker_classes[line.get_marker()])
        for line in canvas.figure.axes[0].lines
        for x, y in line.get_xydata()
    ]
    expected = pl.read_csv(DATA / "iris.csv").select("Petal.Width", "Sepal.Length", "Species")
    assert sorted(actual) == sorted(expected.rows())


def test_scatter_of_a_category_counts_its_missing_values(make_context):
    context = make_context(ROOT / "examples" / "penguins.csv", "kmeans", k=3)
    canvas = draw_scatter(context, x="sex", y="body_mass_g")
    assert "Omitted for a missing value: 9 rows." in canvas.subtitle
    assert [t.get_text() for t in canvas.figure.axes[0].get_xticklabels()] == ["female", "male"]


@pytest.mark.parametrize("kind", ["dendrogram", "scatter", "silhouette", "density", "heatmap"])
def test_plot_shows_cluster_names_and_labels(iris, kind):
    outcome = replace(iris.outcome, names=ClusterNames({77: "Loyal"}, labels=range(76, 90)))
    texts = extract_texts(draw_plot(replace(iris, outcome=outcome), kind, "svg"))
    assert any(text.startswith("77: Loyal") for text in texts)


def test_contours_enclose_their_branches_and_nest(make_context):
    context = make_context("eurodist.csv", "hierarchical", k=3, metric="precomputed")
    points = project_by_mds(context).points
    branches = list_branches(context.outcome.linkage, range(len(points)))[-2::-1]
    paths = draw_contours(context).figure.axes[0].collections[0].get_paths()
    outlines = dict(zip(branches, paths, strict=True))
    for branch, outline in outlines.items():
        inner = [path.vertices for each, path in outlines.items() if each < branch]
        assert Path(outline.vertices).contains_points(np.vstack([points[[*branch]], *inner])).all()


def test_dendrogram_shows_the_support_of_each_column_branch(make_context):
    stability = {"stability": {"draws": 20, "branch_support": True}}
    context = make_context("iris.csv", "hierarchical", stability, axis="both", metric="cosine", k=3)
    canvas = PLOTS["dendrogram"](replace(context, plot_options=PlotOptions(axis="columns")))
    expected = 100 * context.outcome.search.shared["column_branch_support"][-2::-1]
    numbers = [text.get_text() for text in canvas.figure.texts if text.get_text().isdigit()]
    assert list(map(int, numbers)) == pytest.approx(expected)
    assert canvas.title == "The tree of 4 columns"
