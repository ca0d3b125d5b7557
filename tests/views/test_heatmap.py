from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from scipy.cluster.hierarchy import leaves_list
from scipy.stats import zscore

from partita.errors import InvalidRequest
from partita.schemas.plots import PlotOptions
from partita.views.palette import GREY
from partita.views.plots import draw_plot
from partita.views.plots.annotations import build_annotation_bars
from partita.views.plots.heatmap import average_adjacent_cells, draw_heatmap
from partita.views.plots.heatmap_cells import build_cells
from tests.support import ROOT, read_dataset
from tests.views.test_plots import extract_texts

EXPRESSION = ROOT / "examples" / "expression.csv"
GENES = pl.read_csv(EXPRESSION)
SAMPLES = pl.read_csv(ROOT / "examples" / "samples.csv")
VALUES = GENES.select(SAMPLES["sample"].to_list()).to_numpy()


@pytest.fixture(scope="module")
def two_way(make_context):
    return make_context(EXPRESSION, "hierarchical", axis="both", metric="correlation", k=4)


def add_sheet(context, frame, *names):
    options = PlotOptions(annotation_columns=list(names))
    return replace(context, annotation_dataset=read_dataset(frame), plot_options=options)


def test_cells_and_names_follow_both_leaf_orders(two_way):
    rows = leaves_list(two_way.outcome.linkage)
    columns = leaves_list(two_way.outcome.search.shared["column_linkage"])
    expected = zscore(VALUES, axis=1, ddof=1)[np.ix_(rows, columns)]
    assert build_cells(two_way).values == pytest.approx(expected)
    texts = draw_heatmap(two_way).figure.texts
    top_down = sorted(texts, key=lambda text: -text.get_position()[1])
    left_to_right = sorted(texts, key=lambda text: text.get_position()[0])
    for ordered, names, order in [
        (top_down, GENES["gene"], rows),
        (left_to_right, SAMPLES["sample"], columns),
    ]:
        actual = [text.get_text() for text in ordered if text.get_text() in names]
        assert actual == names.gather(order).to_list()


def test_both_trees_have_a_bracket_for_each_merge(two_way):
    artists = draw_heatmap(two_way).figure.artists
    lines = [each for each in artists if isinstance(each, Line2D) and each.get_color() != "white"]
    assert [np.isnan(line.get_xdata()).sum() for line in lines] == [59, 11]


def test_clustered_columns_stay_columns_and_rows_keep_their_ids(make_context):
    cells = build_cells(make_context(EXPRESSION, "hierarchical", axis="columns", k=3))
    expected = zscore(VALUES, ddof=1)[np.ix_(cells.rows.order, cells.columns.order)]
    assert cells.values == pytest.approx(expected)
    assert cells.rows.get_name(5) == GENES["gene"][5]


def test_bars_match_their_legends_whatever_the_order_of_the_sheet(two_way):
    context = add_sheet(two_way, SAMPLES.reverse().head(11), "compartment, condition")
    rows, names = np.arange(60)[::-1], SAMPLES["sample"].to_list()
    (row_bar,), (column_bar,) = build_annotation_bars(context, rows, names)

    def decode_bar(bar):
        return [dict(bar.legend.entries)[to_hex(colour)] for colour in bar.colours]

    assert decode_bar(row_bar) == GENES["compartment"].gather(rows).to_list()
    assert decode_bar(column_bar) == ["missing", *SAMPLES["condition"][1:]]
    assert to_hex(column_bar.colours[0]) == GREY


def test_every_column_of_the_sheet_is_drawn_by_default(two_way):
    texts = extract_texts(draw_plot(add_sheet(two_way, SAMPLES), "heatmap", "svg"))
    assert {"condition", "heat", "batch", "B"} <= set(texts)


@pytest.mark.parametrize(
    ("frame", "names", "cause"),
    [
        (SAMPLES.drop("sample"), [], "holds the names of the used columns"),
        (pl.concat([SAMPLES, SAMPLES]), [], "'sample' of annotation_dataset repeats"),
        (SAMPLES, ["conditon"], "Did you mean 'condition'"),
    ],
)
def test_invalid_annotation_error_names_the_cause(two_way, frame, names, cause):
    with pytest.raises(InvalidRequest, match=cause):
        draw_heatmap(add_sheet(two_way, frame, *names))


def test_averaging_uses_every_observed_value():
    values = np.array([[1, 3, np.nan, np.nan, 2, np.nan, 8]]).T
    assert average_adjacent_cells(values, 0, 3).ravel() == pytest.approx(
        [2, np.nan, 5], nan_ok=True
    )


def test_large_two_way_heatmap_has_every_cell_and_a_bounded_size(make_context):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    context = make_context(X, "hierarchical", axis="both", linkage="single", k=2)
    assert build_cells(context).values.shape == X.shape
    svg = draw_plot(context, "heatmap", "svg")
    assert b"share a pixel are averaged" in svg
    assert len(svg) < 1_500_000
