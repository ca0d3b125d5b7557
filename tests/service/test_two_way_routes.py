"""The column tree, branch support and plot parameters over HTTP, against the library."""

import pytest

import partita
from tests.stack import assert_problem
from tests.support import ROOT

EXPRESSION, SAMPLES = ROOT / "examples" / "expression.csv", ROOT / "examples" / "samples.csv"
SPEC = {
    "method": {"name": "hierarchical", "axis": "both", "metric": "correlation", "k": 4},
    "stability": {"draws": 10, "branch_support": True},
}


@pytest.fixture(scope="module")
def job(client):
    return client.run(client.upload(EXPRESSION), SPEC)


@pytest.fixture(scope="module")
def clustering():
    return partita.cluster(EXPRESSION, **SPEC)


def test_column_tree_in_each_format(client, job, clustering):
    tree, hclust, newick = (
        client.get(f"/jobs/{job['id']}/{part}?axis=columns")
        for part in ("tree", "tree/hclust", "tree.newick")
    )
    assert tree.json()["leaves"] == "columns"
    assert tree.json()["linkage"] == clustering.column_linkage.tolist()
    assert hclust.json()["labels"] == [f"S{number:02}" for number in range(1, 13)]
    assert len(tree.json()["branch_support"]) == 11
    assert hclust.json()["branch_support"] == tree.json()["branch_support"]
    assert newick.text == clustering.format_newick("columns")
    assert newick.text.count(")100:") >= 3


def test_selection_keeps_both_trees_and_their_support(client, job, clustering):
    selected = client.wait(client.request_json("POST", f"/jobs/{job['id']}/select", json={"k": 2}))
    assert selected["result"]["model"]["column_labels"] == clustering.result.model.column_labels
    for axis in ("rows", "columns"):
        newick = client.get(f"/jobs/{selected['id']}/tree.newick?axis={axis}")
        assert newick.text == clustering.format_newick(axis)
    tree = client.request_json("GET", f"/jobs/{selected['id']}/tree")
    assert tree["branch_support"] == clustering.branch_support.tolist()


@pytest.mark.parametrize("part", ["tree", "tree/hclust", "tree.newick", "plots/dendrogram.svg"])
@pytest.mark.parametrize(("axis", "other_axis"), [("rows", "columns"), ("columns", "rows")])
def test_axis_without_a_tree_is_not_applicable(client, customers, part, axis, other_axis):
    job = client.run(customers, {"method": {"name": "hierarchical", "axis": axis, "k": 2}})
    path = f"/jobs/{job['id']}/{part}"
    assert client.get(path, params={"axis": axis}).content == client.get(path).content
    assert "axis 'both'" in assert_problem(client.get(path, params={"axis": other_axis}), 409)


def test_annotated_heatmap_equals_the_library(client, job, clustering):
    path = f"/jobs/{job['id']}/plots/heatmap.svg"
    parameters = {"annotation_columns": ["compartment", "batch"], "width": 900}
    response = client.get(
        path, params=parameters | {"annotation_dataset": client.upload(SAMPLES)["id"]}
    )
    assert response.content == clustering.draw_plot(
        "heatmap", annotation_dataset=SAMPLES, **parameters
    )
    assert b">batch<" in response.content
    assert b">condition<" not in response.content
    assert_problem(client.get(path, params={"annotation_dataset": "absent"}), 404)
    assert_problem(client.get(path, params={"width": 10}), 422)
    assert_problem(client.get(path, params={"x": "S01"}), 422)
