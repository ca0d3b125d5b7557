import numpy as np
import pytest
from scipy.linalg import eigvalsh
from scipy.sparse.csgraph import laplacian

from partita.algorithms.partition.affinity import build_affinity_graph
from partita.algorithms.partition.spectral import compute_spectrum
from partita.algorithms.run import RunContext
from partita.errors import UnsuitableData
from tests.partition.support import PYTHON_ANSWERS, is_same_partition, make_blobs, make_spec
from tests.support import run_job, run_predict


def make_moons(n, rng):
    groups, angles = np.arange(n) % 2, rng.uniform(0, np.pi, n)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.where(groups[:, None], [1, 0.5] - arc, arc), groups


def make_rings(n, rng):
    groups, angles = np.arange(n) % 3, rng.uniform(0, 2 * np.pi, n)
    return (1 + groups[:, None]) * np.column_stack([np.cos(angles), np.sin(angles)]), groups


@pytest.mark.parametrize("make_data", [make_moons, make_rings])
@pytest.mark.parametrize("n", [900, 20_000])
def test_curved_groups_are_found_by_default_and_predicted(make_data, n):
    rng = np.random.default_rng(n)
    X, groups = make_data(n, rng)
    X += rng.normal(0, 0.05, X.shape)
    outcome = run_job(X, make_spec("spectral"))
    assert is_same_partition(outcome.labels, groups)
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


def test_moons_labels_match_scikit_learn():
    labels = run_job(np.array(PYTHON_ANSWERS["moons"]), make_spec("spectral", k=2)).labels
    assert is_same_partition(labels, PYTHON_ANSWERS["spectral_labels"])


def test_triangle_eigenvalues_match_hand_calculation():
    graph = build_affinity_graph(np.eye(3), 2, 100, RunContext()).weights
    eigenvalues = compute_spectrum(np.eye(3), graph, 3, RunContext()).eigenvalues
    assert eigenvalues == pytest.approx([0, 1.5, 1.5])


@pytest.mark.parametrize(("d", "spread"), [(1, 0), (2, 30), (8, 1)])
def test_sparse_solvers_agree_with_a_dense_one(d, spread):
    X, _ = make_blobs(900, d, 3, spread)
    graph = build_affinity_graph(X, 10, 900, RunContext()).weights
    expected = eigvalsh(laplacian(graph.toarray(), normed=True))
    actual = compute_spectrum(X, graph, 8, RunContext()).eigenvalues
    assert actual[:8] == pytest.approx(expected[:8], abs=1e-8)


@pytest.mark.parametrize("group_size", [12, 40])
def test_small_distant_group_is_found_although_the_sample_omits_it(group_size):
    rng = np.random.default_rng(group_size)
    X, groups = make_moons(20_000, rng)
    X[:group_size], groups[:group_size] = [4, 4], 2
    X += rng.normal(0, 0.05, X.shape)
    outcome = run_job(X, make_spec("spectral", k=3, graph_rows=1000))
    assert is_same_partition(outcome.labels, groups)
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


@pytest.mark.parametrize("distribution", ["normal", "lognormal", "uniform"])
def test_sparse_region_of_one_group_adds_no_nodes(distribution):
    X = getattr(np.random.default_rng(0), distribution)(size=(60_000, 2))
    assert len(build_affinity_graph(X, 10, 500, RunContext()).node_rows) == 500


def test_closest_connected_components_are_merged():
    X = np.linspace(0, 1, 20)[:, None] + [0, 100, 10]
    outcome = run_job(X.T.ravel(), make_spec("spectral", k=2))
    assert outcome.labels.tolist() == [0] * 20 + [1] * 20 + [0] * 20
    assert "disconnected_graph" in [warning.code for warning in outcome.result.warnings]


def test_duplicate_rows_get_the_same_label():
    X = np.repeat([0.5, 1.5, 9.5], 30)
    assert run_job(X, make_spec("spectral", k=3)).result.sizes == [30, 30, 30]
    with pytest.raises(UnsuitableData, match="distinct"):
        run_job(X, make_spec("spectral", k=4))
