import numpy as np
import pytest

from partita.errors import NotApplicable
from partita.views.plots.items import draw_items


def test_shared_scale_is_drawn_as_stacked_bars(election_context):
    probabilities = election_context.outcome.result.model.probabilities
    panels = draw_items(election_context).figure.axes
    assert panels[0].get_yticklabels()[1].get_text() == "Gore cares"
    for index, axes in enumerate(panels):
        widths = [np.ptp(path.vertices[:, 0]) for path in axes.collections[0].get_paths()]
        expected = [values[index] for item in probabilities.values() for values in item.values()]
        assert widths == pytest.approx(expected)


def test_binary_items_show_the_probability_of_yes_with_its_interval(make_context):
    rng = np.random.default_rng(0)
    is_agreed = rng.random((6, 400)) < np.repeat([0.85, 0.2], [250, 150])
    table = {f"q{j}": np.where(row, "checked", "unchecked") for j, row in enumerate(is_agreed)}
    context = make_context(table, "lca", {"inference": {}}, k=2)
    result, canvas = context.outcome.result, draw_items(context)
    assert "“checked”" in canvas.subtitle
    axes = canvas.figure.axes[0]
    expected = [item["checked"][1] for item in result.model.probabilities.values()]
    assert axes.lines[1].get_ydata() == pytest.approx(expected)
    limits = [
        (each.lower, each.upper)
        for each in result.inference.parameters
        if (each.level, each.cluster) == ("checked", 1)
    ]
    assert np.array(axes.collections[1].get_segments())[..., 1] == pytest.approx(np.array(limits))


def test_items_on_different_scales_get_a_point_for_each_level(make_context):
    axes = draw_items(make_context("farms.csv", "lca", k=2)).figure.axes[0]
    names = [label.get_text() for label in axes.get_xticklabels()]
    assert (len(names), names[0]) == (16, "Mois: M1")
    assert np.isnan(axes.lines[0].get_ydata()).sum() == 3  # No line joins two items.


def test_job_without_item_probabilities_names_the_cause(make_context):
    with pytest.raises(NotApplicable, match="kmeans job has no item probabilities"):
        draw_items(make_context("iris.csv", "kmeans", k=2))
