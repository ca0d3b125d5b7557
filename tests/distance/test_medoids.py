import numpy as np
import pytest
from scipy.spatial.distance import cdist

from partita.algorithms.distances import MetricSpace
from partita.algorithms.medoids.search import fit_kmedoids
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from tests.distance.support import load_saved, make_blobs


def fit_medoids(space, k, weights=None, n_starts=3, sample_size=20_000, threads=1):
    weights = np.ones(space.n) if weights is None else weights.astype(float)
    run = RunContext(threads=threads)
    solution = fit_kmedoids(space, weights, k, run, n_starts=n_starts, sample_size=sample_size)
    return solution.medoids, solution.cost


def test_medoids_match_manual_calculation():
    medoids, cost = fit_medoids(MetricSpace(np.array([[0.0], [1], [3], [10], [12], [13]])), 2)
    assert (medoids.tolist(), cost) == ([1, 4], 6)


def test_first_start_matches_r_pam():
    space = MetricSpace(load_saved("points"), "manhattan")
    assert [fit_medoids(space, k, n_starts=1)[1] for k in range(1, 11)] == pytest.approx(
        load_saved("pam-costs")
    )


def test_result_is_swap_optimal_and_invariant_to_thread_count():
    X = np.random.default_rng(0).random((1500, 4))
    medoids, cost = fit_medoids(MetricSpace(X), 5)
    D = cdist(X, X)
    assert cost == pytest.approx(D[medoids].min(axis=0).sum())
    for cluster in range(5):
        others = D[np.delete(medoids, cluster)].min(axis=0)
        assert np.minimum(D, others).sum(axis=1).min() >= cost - 1e-9
    assert np.array_equal(fit_medoids(MetricSpace(X), 5, threads=3)[0], medoids)


def test_weight_is_equivalent_to_duplicate_rows():
    X, weights = load_saved("points"), 1 + np.arange(80) % 5
    repeated = fit_medoids(MetricSpace(X.repeat(weights, axis=0)), 4, n_starts=1)
    assert fit_medoids(MetricSpace(X), 4, weights, n_starts=1)[1] == pytest.approx(repeated[1])


def test_sampled_search_finds_the_groups_and_reports_the_cost_of_all_rows():
    X, groups = make_blobs(0, 5000)
    medoids, cost = fit_medoids(MetricSpace(X), 3, sample_size=300)
    assert sorted(groups[medoids]) == [0, 1, 2]
    assert cost == pytest.approx(cdist(X, X[medoids]).min(axis=1).sum())


def test_unique_rows_missing_from_the_sample_become_medoids():
    X = np.zeros((5000, 1))
    X[[10, 4000], 0] = 1, 2
    assert fit_medoids(MetricSpace(X), 3, sample_size=100)[1] == 0
    with pytest.raises(DegenerateFit, match="distinct rows is 3"):
        fit_medoids(MetricSpace(X), 4, sample_size=100)


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize("formula", ["euclidean", "manhattan"])
def test_many_weighted_medoids_are_swap_optimal(formula, is_stored):
    rng = np.random.default_rng(1)
    X, weights = rng.integers(12, size=(1300, 3)) / 3, rng.integers(1, 9, 1300)
    D = cdist(X, X, {"manhattan": "cityblock"}.get(formula, formula))
    space = MetricSpace.from_matrix(D) if is_stored else MetricSpace(X, formula)
    medoids, cost = fit_medoids(space, 40, weights, n_starts=1)
    assert cost == pytest.approx(D[medoids].min(axis=0) @ weights)
    for cluster in range(40):
        others = D[np.delete(medoids, cluster)].min(axis=0)
        assert (np.minimum(D, others) @ weights).min() >= cost - 1e-7
