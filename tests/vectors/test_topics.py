import numpy as np
import polars as pl
import pytest

from partita.algorithms.run import RunContext
from partita.analysis.entry import run_analysis
from partita.errors import NotApplicable
from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Analysis
from partita.tables.plan import make_plan
from partita.tables.sources import read_table
from partita.views.context import ViewContext
from partita.views.plots import draw_plot
from partita.views.plots.projection import project_items
from partita.views.profile import build_profile
from partita.views.report import render_report
from tests.vectors.support import generate_embeddings

X, GROUPS = generate_embeddings()
TOPICS = [("refund", "invoice"), ("password", "login"), ("parcel", "courier")]
TEXTS = [
    f"Hello, the {TOPICS[group][0]} and my {TOPICS[group][1]} <b>{row}</b> need attention"
    for row, group in enumerate(GROUPS)
]


def build_context(data, **fields):
    dataset = read_table(pl.DataFrame(data), ReadOptions())
    spec = Analysis.model_validate({"method": {"name": "kmeans", "k": 3}} | fields)
    outcome = run_analysis(make_plan(spec, dataset.info), dataset, RunContext())
    return ViewContext(outcome, lambda: dataset, None, RunContext())


@pytest.mark.parametrize("columns", [{"embedding": X}, {"x": X[:, 2] + 10.0 * GROUPS}])
def test_keywords_are_the_words_of_one_cluster_only(columns):
    context = build_context({"text": TEXTS, **columns})
    for cluster in build_profile(context).clusters:
        topic = sorted(TOPICS[GROUPS[cluster.typical[0].row]])
        assert cluster.keywords == topic
        assert ", ".join(topic) in cluster.description
        assert cluster.example_texts == [TEXTS[each.row] for each in cluster.typical[:3]]


def test_chinese_text_has_keywords():
    texts = [
        f"{['退款', '密码', '快递'][group]}问题需要处理{row}" for row, group in enumerate(GROUPS)
    ]
    clusters = build_profile(build_context({"text": texts, "embedding": X})).clusters
    assert [each.keywords for each in clusters] == [["退款"], ["密码"], ["快递"]]


def test_text_that_is_unrelated_to_numeric_clusters_has_no_keywords():
    texts = np.random.default_rng(0).permutation(TEXTS)
    clusters = build_profile(build_context({"text": texts, "x": X[:, 2] + 10.0 * GROUPS})).clusters
    assert [each.keywords for each in clusters] == [[], [], []]


def test_ignored_text_is_not_quoted():
    context = build_context({"text": TEXTS, "embedding": X}, columns={"ignore": ["text"]})
    assert "refund" not in render_report(context)


def test_profile_has_one_entry_for_the_vector():
    context = build_context({"embedding": X, "price": 10.0 * GROUPS + X[:, 0]})
    profile = build_profile(context)
    separations = {column.name: column.separation for column in profile.columns}
    assert separations.keys() == {"embedding", "price"}
    assert separations["embedding"] == pytest.approx(context.outcome.result.metrics.r_squared)
    members = np.flatnonzero(context.labels == 0)
    nearest = members[((X[members] - X[members].mean(axis=0)) ** 2).sum(axis=1).argmin()]
    assert profile.clusters[0].typical[0].row == nearest
    assert "price" in profile.clusters[0].description


@pytest.mark.parametrize("reduction", [None, {"method": "pca", "n_components": 4}])
def test_report_has_escaped_examples_and_no_element(reduction):
    page = render_report(
        build_context({"text": TEXTS, "embedding": X}, prepare={"reduction": reduction})
    )
    assert "<dd>invoice, refund</dd>" in page
    assert "&lt;b&gt;" in page
    assert 'id="plot-scatter"' in page
    assert "embedding.0" not in page


@pytest.mark.parametrize("kind", ["heatmap", "density", "profile"])
def test_plots_of_elements_do_not_apply(kind):
    with pytest.raises(NotApplicable):
        draw_plot(build_context({"embedding": X}), kind, "svg")


def test_scatter_layout_keeps_neighbours_in_their_group():
    vectors, groups = generate_embeddings(400, group_count=20)
    projection = project_items(build_context({"embedding": vectors}))
    distances = np.linalg.norm(projection.points[:, None] - projection.points, axis=2)
    assert projection.names == ["UMAP 1", "UMAP 2"]
    assert (groups[distances.argsort(axis=1)[:, 1]] == groups).all()
