import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from partita.errors import UnsuitableData
from partita.schemas.methods.hierarchical import Hierarchical
from partita.schemas.shape import ColumnShape, Shape
from tests.distance.support import is_same_partition, make_blobs
from tests.support import run_job, run_predict

PARTITIONS = [
    {"name": "hierarchical"},
    {"name": "hierarchical", "linkage": "average"},
    {"name": "hierarchical", "metric": "gower"},
    {"name": "diana"},
    {"name": "kmedoids"},
    {"name": "additive_tree"},
]
TOWNS = {"size": [1.5, 2.5, 9.5, 8.5, 1.2, 9.9], "age": [3.5, 1.5, 2.5, 4.5, 2.2, 3.3]}


@pytest.mark.parametrize("method", PARTITIONS, ids=str)
def test_defaults_recover_planted_groups_and_predict_them(method):
    X, groups = make_blobs(7, 300)
    outcome = run_job(X[:200], {"method": method})
    predicted = run_predict(outcome, X[200:])["labels"]
    assert is_same_partition([*outcome.labels, *predicted], groups)


@pytest.mark.parametrize("method", PARTITIONS, ids=str)
def test_duplicate_rows_get_the_same_label(method):
    X = np.tile([[0.5, 1.5], [2.5, 0.5], [7.5, 7.5]], (4, 1))
    assert is_same_partition(run_job(X, {"method": method | {"k": 3}}).labels, [0, 1, 2] * 4)
    with pytest.raises(UnsuitableData, match="distinct rows is 3"):
        run_job(X, {"method": method | {"k": 4}})


@pytest.mark.parametrize("seed", [101, 102, 103])
def test_defaults_recover_planted_overlapping_sets(seed):
    rng = np.random.default_rng(seed)
    members = rng.random((4, 50)) < 0.35
    shared = squareform((members.T * rng.uniform(1, 2, 4)) @ members, checks=False)
    D = squareform(10 - shared + rng.normal(0, 0.2, len(shared)))
    model = run_job(
        D, {"method": {"name": "additive_clusters", "metric": "precomputed"}}
    ).result.model
    assert sorted(model.memberships) == sorted(
        np.flatnonzero(is_member).tolist() for is_member in members
    )


@pytest.mark.parametrize(
    ("options", "metric", "linkage"),
    [
        ({}, "gower", "average"),
        ({"linkage": "ward"}, "euclidean", "ward"),
        ({"metric": "hennig_liao"}, "hennig_liao", "ward"),
        ({"axis": "columns"}, "correlation", "average"),
    ],
)
def test_default_metric_and_linkage_depend_on_the_column_types(options, metric, linkage):
    data = TOWNS | {"coast": ["yes", "no"] * 3}
    method = run_job(data, {"method": {"name": "hierarchical"} | options}).spec.method
    assert (method.metric, method.linkage) == (metric, linkage)


def test_ward_with_non_euclidean_metric_has_a_warning():
    method = {"name": "hierarchical", "linkage": "ward", "metric": "manhattan", "k": 2}
    warnings = run_job(TOWNS, {"method": method}).result.warnings
    assert "not_euclidean" in [warning.code for warning in warnings]


def test_cophenetic_sample_size_is_reported():
    model = run_job(
        make_blobs(0, 2100)[0], {"method": {"name": "hierarchical", "k": 3}}
    ).result.model
    assert model.cophenetic_sample == 2000
    assert model.cophenetic_correlation > 0.95


def test_memory_estimate_is_quadratic_only_with_a_distance_matrix():
    shape = Shape(300_000, (ColumnShape("x", "numeric"),))
    assert Hierarchical(linkage="average").resolve(shape).estimate_memory(shape) > 3e11
    assert Hierarchical(linkage="ward").resolve(shape).estimate_memory(shape) < 3e8


def test_medoids_are_input_rows_in_label_order():
    data = {"x": [None, 50.5, 0.5, 1.5, 2.5], "y": [1.5, 50.5, 0.5, 1.5, 2.5]}
    result = run_job(
        data, {"prepare": {"missing": "drop"}, "method": {"name": "kmedoids", "k": 2}}
    ).result
    assert result.model.medoids == [3, 1]
    assert result.centres == [{"x": 1.5, "y": 1.5}, {"x": 50.5, "y": 50.5}]


@pytest.mark.parametrize(
    "method",
    [{"name": "hierarchical", "k": 2}, {"name": "dbscan", "eps": 100}, {"name": "hdbscan"}],
    ids=str,
)
@pytest.mark.parametrize(("meridian", "min_longitude"), [(180, -180), (0, 0)])
def test_haversine_centre_is_the_spherical_mean(method, meridian, min_longitude):
    offsets = np.linspace(-0.2, 0.2, 20)
    longitudes = np.append(meridian + offsets, 90 + offsets[:12])
    data = {
        "latitude": np.append(-17 + np.abs(offsets), 40 + offsets[:12]),
        "longitude": (longitudes - min_longitude) % 360 + min_longitude,
    }
    spec = {"columns": {"use": list(data)}, "method": method | {"metric": "haversine"}}
    centre = run_job(data, spec).result.centres[0]
    assert centre["latitude"] == pytest.approx(-16.895, abs=0.001)
    assert (centre["longitude"] - meridian + 180) % 360 == pytest.approx(180)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_row_profile_metrics_give_scipys_tree_by_default(metric):
    X = np.random.default_rng(1).uniform(1, 2, (40, 4)) * [1, 3, 20, 100]
    outcome = run_job(X, {"method": {"name": "hierarchical", "metric": metric, "k": 2}})
    assert np.allclose(outcome.linkage, hierarchy.linkage(X, "average", metric), atol=1e-12)
    assert not [warning for warning in outcome.result.warnings if "scale" in warning.message]


@pytest.mark.parametrize(
    "method",
    [{**method, "k": 3} for method in PARTITIONS if "metric" not in method]
    + [{"name": name} for name in ("dbscan", "hdbscan", "density_linkage", "modal")],
    ids=str,
)
def test_incomplete_rows_are_labelled_from_their_observed_values(method):
    rng = np.random.default_rng(11)
    groups = rng.integers(3, size=260)
    X = rng.normal(size=(260, 6)) + 15 * np.tile(np.eye(3), 2)[groups]
    X[np.arange(0, 260, 2), rng.integers(6, size=130)] = np.nan
    X[200:, :3] = np.nan
    X[200:, 3:] = 15 * np.eye(3)[groups[200:]]
    outcome = run_job(X[:200], {"method": method})
    labels = np.append(outcome.labels, run_predict(outcome, X[200:])["labels"])
    assert not outcome.result.unclustered
    assert (labels >= 0).mean() > 0.97
    assert is_same_partition(labels[labels >= 0], groups[labels >= 0])


def test_haversine_result_with_only_noise_has_no_centres():
    method = {"name": "dbscan", "metric": "haversine", "eps": 1, "min_points": 2}
    data = {"latitude": [0.5, 10.5, 20.5], "longitude": [3.5, 1.5, 2.5]}
    assert run_job(data, {"method": method}).result.centres == []
