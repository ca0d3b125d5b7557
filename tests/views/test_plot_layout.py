from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from partita.views.plots.path import draw_path


@pytest.mark.parametrize("method", ["kmeans", "hierarchical"])
def test_each_y_label_of_the_path_is_beside_its_own_panel(make_context, method):
    figure = draw_path(make_context("iris.csv", method)).figure
    FigureCanvasAgg(figure).draw()
    labels = [axes.yaxis.label.get_window_extent() for axes in figure.axes]
    panels = [axes.get_window_extent() for axes in figure.axes]
    assert not any(a.overlaps(b) for a, b in combinations(labels + panels, 2))
    assert labels[0].x1 < panels[0].x0 < panels[0].x1 < labels[1].x0 < panels[1].x0
