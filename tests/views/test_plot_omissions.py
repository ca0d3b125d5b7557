"""A plot grows to hold its content, or says what it omits."""

import re

import numpy as np
import pytest

from partita.views.plots import PLOTS, draw_plot
from partita.views.plots.heatmap_cells import build_cells
from tests.views.test_plots import INCOMPLETE, NORMAL, extract_texts

RNG = np.random.default_rng(0)
MANY_LEVELS = {"x": NORMAL[:, 0], "kind": [f"k{row % 15}" for row in range(300)]}
FAR_NOISE = np.vstack([NORMAL, [1e9] * 3])
DROP = {"prepare": {"missing": "drop"}}
INCOMPLETE_COUNT = np.isnan(INCOMPLETE).any(axis=1).sum()


def make_genes(make_context, count):
    genes = [f"gene{row}" for row in range(count)]
    table = {"id": genes} | dict(zip("abc", RNG.normal(size=(3, count)), strict=True))
    return set(genes), make_context(table, "hierarchical", k=3)


@pytest.mark.parametrize("kind", ["dendrogram", "heatmap"])
def test_plot_grows_to_name_every_row(make_context, kind):
    genes, context = make_genes(make_context, 200)
    assert genes <= set(extract_texts(draw_plot(context, kind, "svg")))


@pytest.mark.parametrize("kind", ["dendrogram", "heatmap"])
def test_note_gives_the_size_that_shows_omitted_names(make_context, kind):
    genes, context = make_genes(make_context, 300)
    text = " ".join(extract_texts(draw_plot(context, kind, "svg")))
    dimension, pixels = re.search(r"300 row names are omitted: (\w+)=(\d+)", text).groups()
    texts = extract_texts(draw_plot(context, kind, "svg", **{dimension: int(pixels)}))
    assert genes <= set(texts)
    assert "omitted" not in " ".join(texts)


def test_heatmap_draws_every_column_of_a_wide_table(make_context):
    context = make_context(RNG.normal(size=(12, 500)), "hierarchical", k=2)
    assert sorted(build_cells(context).columns.order) == list(range(500))
    assert "The 500 column names are omitted" in PLOTS["heatmap"](context).subtitle


@pytest.mark.parametrize(
    ("kinds", "data", "name", "spec", "options", "note"),
    [
        (
            "dendrogram heatmap scatter silhouette density",
            INCOMPLETE,
            "hierarchical",
            DROP,
            {"k": 2},
            f"not shown: {INCOMPLETE_COUNT} rows",
        ),
        ("dendrogram heatmap scatter", NORMAL, "hierarchical", {}, {"k": 13}, "Colours repeat"),
        ("heatmap scatter density", INCOMPLETE, "kmeans", {}, {"k": 2}, "drawn as imputed"),
        ("heatmap scatter", FAR_NOISE, "kmeans", {}, {"k": 2}, "drawn as clipped"),
        ("density", NORMAL, "hierarchical", {}, {"k": 13}, "Only the first 12 clusters"),
        ("density", RNG.normal(size=(30, 8)), "kmeans", {}, {"k": 2}, "6 of the 8 used columns"),
        ("density scatter", FAR_NOISE, "dbscan", {}, {}, "Off the chart"),
        ("heatmap scatter", MANY_LEVELS, "mixed", {}, {"k": 2}, "omits 3 rare levels"),
        ("heatmap", NORMAL, "hdbscan", {}, {"min_cluster_size": 3}, "The tree is omitted"),
        ("silhouette", NORMAL, "hdbscan", {}, {"min_cluster_size": 3}, "Noise is omitted"),
        ("silhouette", NORMAL, "hierarchical", {}, {"k": 60}, "Labels that would overlap"),
        ("scatter", "usarrests.csv", "kmeans", {}, {"k": 2}, "Row names are omitted"),
        ("path", NORMAL, "kmeans", {}, {"k": [1, 2]}, "undefined for 1 candidate"),
    ],
)
def test_subtitle_says_what_is_omitted(make_context, kinds, data, name, spec, options, note):
    context = make_context(data, name, spec, **options)
    assert [kind for kind in kinds.split() if note not in PLOTS[kind](context).subtitle] == []


def test_silhouette_plot_labels_every_cluster(make_context):
    context = make_context(NORMAL, "hierarchical", k=40, linkage="single")
    (axes,) = PLOTS["silhouette"](context).figure.axes
    assert [text.get_text() for text in axes.get_yticklabels()] == list(map(str, range(40)))
