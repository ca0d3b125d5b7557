import numpy as np
import pytest

from partita.algorithms.run import RunContext
from partita.analysis import baseline
from partita.analysis.pipeline import get_prepared_table
from partita.errors import InvalidRequest
from partita.schemas.spec import Analysis
from partita.tables.plan import make_plan
from tests.support import read_dataset, run_job

CRITERIA = ["silhouette", "calinski_harabasz", "davies_bouldin", "gap", "elbow", "r_squared", "bic"]


def make_blobs(seed=0):
    corners = np.repeat(12 * np.eye(4), [50, 40, 30, 30], axis=0)
    return corners + np.random.default_rng(seed).normal(size=corners.shape)


def sweep_k(data, name="kmeans", min_k=1, max_k=7, **options):
    method = {"name": name, "k": {"min": min_k, "max": max_k}} | options
    return run_job(data, {"method": method}).result


def get_warning_codes(result):
    return {warning.code for warning in result.warnings}


@pytest.mark.parametrize("name", ["kmeans", "hierarchical", "kmedoids"])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_every_criterion_finds_four_clear_groups(name, criterion):
    result = sweep_k(make_blobs(), name, criterion=criterion)
    assert (result.k, result.path.criterion) == (4, criterion)
    assert not get_warning_codes(result)


@pytest.mark.parametrize("criterion", ["silhouette", "calinski_harabasz", "elbow", "r_squared"])
def test_criteria_work_from_distances_on_mixed_columns(criterion):
    table = {
        "x": make_blobs()[:, 0],
        "y": make_blobs()[:, 1],
        "z": make_blobs()[:, 2],
        "w": make_blobs()[:, 3],
        "kind": np.repeat(list("abcd"), [50, 40, 30, 30]),
    }
    assert sweep_k(table, "kmedoids", criterion=criterion).k == 4


def test_a_criterion_that_requires_means_is_rejected_for_categories():
    method = {"name": "kmedoids", "k": [2, 3], "criterion": "davies_bouldin"}
    with pytest.raises(InvalidRequest, match="davies_bouldin"):
        make_plan(Analysis.model_validate({"method": method}), read_dataset("farms.csv").info)


def test_the_gap_statistic_can_answer_one():
    result = sweep_k(np.random.default_rng(1).normal(size=(200, 3)), criterion="gap")
    assert result.k == 1
    assert "no_structure" in get_warning_codes(result)


@pytest.mark.parametrize("seed", range(3))
def test_single_population_gets_no_structure_warning(seed):
    rng = np.random.default_rng(seed)
    for table in (rng.random((500, 2)), rng.normal(size=(500, 5)) * [1, 2, 3, 1, 1]):
        assert "no_structure" in get_warning_codes(sweep_k(table, min_k=2))


def test_gap_statistic_passes_over_a_local_maximum():
    grid = 12.0 * np.array([[x, y] for x in range(3) for y in range(3)])
    X = np.repeat(grid, 20, axis=0) + np.random.default_rng(0).normal(size=(180, 2))
    assert sweep_k(X, max_k=11, criterion="gap").k == 9


@pytest.mark.parametrize("name", ["kmeans", "hierarchical", "kmedoids"])
@pytest.mark.parametrize("distances", [[400], [300, 9000], [200, 201]])
def test_outlying_rows_do_not_decide_k(name, distances):
    X = np.vstack([make_blobs().repeat(2, axis=0), np.outer(distances, np.ones(4))])
    spec = {"method": {"name": name, "k": {"min": 2, "max": 8}}, "prepare": {"scale": "none"}}
    spec["columns"] = {"use": ["x0", "x1", "x2", "x3"]}
    assert np.bincount(run_job(X, spec).labels[:300]).tolist() == [100, 80, 60, 60]


def test_small_distant_group_is_not_absorbed_by_a_large_cluster():
    sizes, centres = [1300, 1200, 1100, 9], [[0, 0], [11, 0], [0, 11], [34, 34]]
    X = np.repeat(centres, sizes, axis=0) + np.random.default_rng(0).normal(size=(sum(sizes), 2))
    result = sweep_k(X, min_k=2)
    assert result.sizes == sizes
    assert "close_runner_up" not in get_warning_codes(result)


def test_single_row_cluster_does_not_win_when_a_candidate_absorbs_it():
    X = make_blobs()
    X[0, 0] = 91_000
    assert sweep_k(X, min_k=2).sizes == [50, 40, 30, 30]


def test_small_group_beside_one_population_is_kept():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(600, 2)), 15 + rng.normal(size=(8, 2))])
    result = sweep_k(X, min_k=2)
    assert (result.sizes, get_warning_codes(result)) == ([600, 8], set())


@pytest.mark.parametrize("group_size", [3, 4, 5])
def test_two_tight_groups_in_a_tiny_table_are_structure(group_size):
    for seed in range(5):
        noise = np.random.default_rng(seed).normal(0, 0.01, (2 * group_size, 2))
        result = sweep_k(np.repeat([[0, 0], [5, 5]], group_size, axis=0) + noise, min_k=2, max_k=4)
        assert (result.k, get_warning_codes(result)) == (2, set())


def test_a_winner_at_the_edge_is_flagged():
    assert "edge_of_range" in get_warning_codes(sweep_k(make_blobs(), min_k=2, max_k=3))
    assert "edge_of_range" in get_warning_codes(sweep_k(make_blobs(), min_k=5, max_k=7))


def test_a_close_runner_up_is_flagged():
    assert "close_runner_up" in get_warning_codes(
        sweep_k(np.linspace(0.5, 1, 200), min_k=8, max_k=10)
    )


def test_stability_separates_real_from_arbitrary_clusters():
    def compute_jaccard_indices(table, k):
        spec = {"method": {"name": "kmeans", "k": k}, "stability": {"draws": 30}}
        return [cluster.jaccard for cluster in run_job(table, spec).result.stability.clusters]

    assert min(compute_jaccard_indices(make_blobs(), 4)) == 1
    assert min(compute_jaccard_indices(np.random.default_rng(0).normal(size=(150, 6)), 5)) < 0.7


def test_ties_in_size_are_numbered_by_first_row():
    outcome = run_job(np.array([9.5, 0.5, 0, 20.5, 9, 20]), {"method": {"name": "kmeans", "k": 3}})
    assert outcome.labels.tolist() == [0, 1, 1, 2, 0, 2]


def test_poor_null_fit_does_not_raise_threshold(monkeypatch):
    widths = iter([0.44, 0.45, 0.05, 0.46, 0.43, 0.45])
    monkeypatch.setattr(
        baseline.PartitionScorer, "compute_scores", lambda *_: {"silhouette": next(widths)}
    )
    dataset, spec = (
        read_dataset(make_blobs()),
        Analysis.model_validate({"method": {"name": "kmeans", "k": 2}}),
    )
    plan = make_plan(spec, dataset.info)
    table = get_prepared_table(plan, dataset.frame)
    assert not baseline.is_consistent_with_null(plan.spec.method, table, 0.6, RunContext())
