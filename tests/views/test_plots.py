from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from partita.errors import NotApplicable
from partita.schemas.methods import SPECS
from partita.views.palette import get_colour
from partita.views.plots import PLOTS, draw_plot
from partita.views.plots.projection import project_items
from partita.views.profile import build_profile
from partita.views.report import render_report
from partita_workers.errors import NotFound
from tests.support import CUSTOMERS

NORMAL = np.random.default_rng(0).normal(size=(300, 3))
INCOMPLETE = np.where(np.random.default_rng(1).random((300, 3)) < [0, 0.2, 0.2], np.nan, NORMAL)
WEIGHTED = {"x": NORMAL[:, 0], "y": NORMAL[:, 1], "w": np.exp(NORMAL[:, 2])}

# The data, the method, the rest of the spec and the method's options.
EDGE_CASES = {
    "all noise": (NORMAL, "dbscan", {}, {"eps": 1e-6}),
    "one cluster": (NORMAL, "hierarchical", {}, {"k": 1}),
    "200 clusters": (NORMAL, "hierarchical", {}, {"k": 200}),
    "two rows": (NORMAL[:2], "hierarchical", {}, {"k": 2}),
    "one column": (NORMAL[:, :1], "kmeans", {}, {"k": 3}),
    "categories": ("farms.csv", "kmedoids", {}, {"k": 3}),
    "missing values": (INCOMPLETE, "kmedoids", {}, {"k": 2, "metric": "gower"}),
    "dropped rows": (INCOMPLETE, "hierarchical", {}, {"k": 2}),
    "precomputed": ("eurodist.csv", "hierarchical", {}, {"k": 3, "metric": "precomputed"}),
    "columns": ("mtcars.csv", "hierarchical", {}, {"k": 2, "axis": "columns"}),
    "weights": (WEIGHTED, "kmeans", {"columns": {"weight": "w"}}, {"k": 2}),
    "mixture with missing values": (INCOMPLETE[:, 1:], "gmm", {}, {"k": 2, "models": ["VVV"]}),
    "far noise": (np.vstack([NORMAL, [1e9] * 3]), "dbscan", {}, {}),
    "huge": (NORMAL[:, :2] * 1e300, "kmeans", {}, {"k": 2}),
    "logarithms": (np.exp(NORMAL[:, :2]), "kmeans", {"prepare": {"transform": "log"}}, {"k": 2}),
}


def extract_texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def raise_not_found():
    raise NotFound("The dataset was deleted.")


@pytest.mark.parametrize("case", EDGE_CASES)
def test_edge_case_has_profile_and_report(make_context, case):
    data, name, spec, options = EDGE_CASES[case]
    context = make_context(data, name, spec, **options)
    profile = build_profile(context)
    assert [each.size for each in profile.clusters] == context.outcome.result.sizes
    page = render_report(context, profile)
    assert 'id="plot-scatter"' in page
    assert 'id="plot-heatmap"' in page


@pytest.mark.parametrize("name", SPECS)
def test_every_method_has_a_report(make_context, name):
    example = SPECS[name].example
    context = make_context(CUSTOMERS, name, example)
    page = render_report(context)
    assert 'id="plot-scatter"' in page
    assert ('id="plot-dendrogram"' in page) == (
        context.outcome.linkage is not None or name == "modal"
    )


@pytest.mark.parametrize("kind", sorted(PLOTS.keys() - {"uncertainty", "items"}))
def test_plot_escapes_user_text_and_is_deterministic(make_context, table_with_markup, kind):
    context = make_context(table_with_markup, "hierarchical")
    svg = draw_plot(context, kind, "svg")
    assert svg == draw_plot(replace(context), kind, "svg")
    assert not ElementTree.fromstring(svg).findall(".//{*}script")
    if kind in ("density", "profile", "heatmap"):
        assert "$\\frac{$ 価格 " in extract_texts(svg)
    assert draw_plot(context, kind, "png").startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("kind", "name", "options", "cause"),
    [
        ("dendrogram", "kmeans", {"k": 2}, "built no tree"),
        ("uncertainty", "kmeans", {"k": 2}, "no probabilities"),
        ("silhouette", "kmeans", {"k": 1}, "at least two"),
        ("path", "dbscan", {}, "finds k itself"),
    ],
)
def test_inapplicable_plot_error_names_the_cause(make_context, kind, name, options, cause):
    with pytest.raises(NotApplicable, match=cause) as raised:
        draw_plot(make_context(NORMAL, name, **options), kind, "svg")
    assert raised.value.code == "not_applicable"


def test_report_renders_after_dataset_is_deleted(make_context):
    context = replace(make_context("iris.csv", "hierarchical"), load_dataset=raise_not_found)
    with pytest.raises(NotFound):
        draw_plot(context, "scatter", "svg")
    page = render_report(context)
    assert 'id="plot-path"' in page
    assert 'id="plot-dendrogram"' in page
    assert "The dataset was deleted." in page


def test_a_large_dendrogram_stays_small_and_shows_every_cluster(make_context):
    X = np.random.default_rng(2).normal(size=(20_000, 2))
    svg = draw_plot(
        make_context(X, "hierarchical", linkage="single", k=5), "dendrogram", "svg"
    ).decode()
    assert len(svg) < 100_000
    assert all(f"stroke: {get_colour(label)}" in svg for label in range(5))


def test_silhouette_plot_matches_sampled_metric(make_context):
    context = make_context(
        np.random.default_rng(3).normal(size=(5000, 2)), "kmeans", {"seed": 9}, k=3
    )
    pairs = context.pipeline.scorer.compute_pairwise(context.labels)
    assert pairs.silhouette == context.outcome.result.metrics.silhouette
    assert f"Silhouettes: {pairs.silhouette:.2f} on average" in extract_texts(
        draw_plot(context, "silhouette", "svg")
    )


def test_mds_recovers_planar_distances(make_context):
    def compute_distances(points):
        return np.linalg.norm(points[:, None] - points, axis=2)

    distances = compute_distances(NORMAL[:20, :2])
    view = project_items(make_context(distances, "kmedoids", k=2, metric="precomputed"))
    assert compute_distances(view.points) == pytest.approx(distances)


def test_merged_components_are_the_leaves_of_their_tree(make_context):
    context = make_context("faithful.csv", "gmm", k=4, models=["EEE"], combine=True)
    assert "The tree of 4 components" in extract_texts(draw_plot(context, "dendrogram", "svg"))


def test_block_heatmap_groups_columns_by_label(make_context):
    board = 5.0 * (np.arange(40)[:, None] % 2 == np.arange(6) % 2)
    context = make_context(
        board + np.random.default_rng(4).normal(size=(40, 6)), "block", k=2, column_k=2
    )
    names = [
        text for text in extract_texts(draw_plot(context, "heatmap", "svg")) if text.startswith("x")
    ]
    assert names == ["x0", "x2", "x4", "x1", "x3", "x5"]


def test_ellipses_of_a_wide_diagonal_mixture_use_its_variances(make_context):
    X = np.random.default_rng(0).normal(size=(200, 101)) + 3 * (np.arange(200) % 2)[:, None]
    context = make_context(X, "gmm", k=2, models=["VVI"])
    model = context.outcome.result.model
    assert model.covariances is None
    actual = draw_plot(context, "scatter", "png")
    vars(model)["covariances"] = [np.diag(variances).tolist() for variances in model.variances]
    assert actual == draw_plot(context, "scatter", "png")
