import numpy as np
import pytest
from scipy.spatial.distance import cdist

from partita.algorithms.distances import MetricSpace
from partita.algorithms.partition.kmeans import KMeansObjective, fit_kmeans
from partita.algorithms.partition.packing import MAX_RELATIVE_ERROR
from partita.algorithms.partition.search import search_centres
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.errors import InvalidRequest, UnsuitableData
from tests.partition.support import (
    IRIS,
    OVERLAPPING,
    R_ANSWERS,
    compute_within_ss,
    is_same_partition,
    make_blobs,
    make_spec,
)
from tests.support import run_job, run_predict

ALGORITHMS = ["auto", "hartigan_wong", "lloyd", "macqueen", "minibatch"]
LINE = np.array([0.5, 1.5, 2.5, 10.5, 11.5])


def optimise_centres(X, centres, algorithm, weights=None, max_iter=1000):
    weights = np.ones(len(X)) if weights is None else weights
    return KMeansObjective(X, weights, max_iter, algorithm=algorithm).optimise_centres(
        centres, RunContext()
    )


def fit_unweighted(X, k, seed=0, threads=1):
    return fit_kmeans(X, np.ones(len(X)), k, RunContext(seed, threads))


def test_centres_match_hand_calculation():
    result = run_job(LINE, make_spec("kmeans", k=2)).result
    assert result.centres == [{"x0": 1.5}, {"x0": 11}]
    assert result.metrics.within_ss == pytest.approx(2.5)


@pytest.mark.parametrize("algorithm", ["hartigan_wong", "lloyd", "macqueen"])
@pytest.mark.parametrize(
    "case", R_ANSWERS["kmeans"], ids=lambda case: f"{case['data']}{len(case['rows'])}"
)
def test_given_centres_converge_to_the_solution_of_r(case, algorithm):
    X = {"iris": IRIS, "overlapping": OVERLAPPING}[case["data"]]
    solution = optimise_centres(X, X[case["rows"]], algorithm)
    assert solution.cost == pytest.approx(case[algorithm]["within_ss"], rel=1e-9)
    assert (
        np.bincount(cdist(X, solution.centres).argmin(axis=1)).tolist() == case[algorithm]["sizes"]
    )


def test_hartigan_makes_a_move_that_lloyd_does_not():
    X, centres = np.array([[0.0], [2.0], [3.2]]), np.array([[1.0], [3.2]])
    assert optimise_centres(X, centres, "lloyd").cost == pytest.approx(2)
    assert optimise_centres(X, centres, "hartigan_wong").cost == pytest.approx(0.72)


@pytest.mark.parametrize("d", [1, 3, 40])
@pytest.mark.parametrize("offset", [0, 1e4, 1e12, 1e60])
def test_screening_gives_the_labels_of_exact_search(d, offset):
    X = np.random.default_rng(d).integers(6, size=(1500, d)) / 4
    X[::3, 0] += offset
    squares = cdist(X, X[:11], "sqeuclidean")
    assignment = KMeansObjective(X, np.ones(len(X)), 1).find_nearest_centres(X[:11], RunContext())
    nearest, second = np.sort(squares)[:, :2].T
    assert np.array_equal(assignment.labels, squares.argmin(axis=1))
    assert (assignment.costs >= nearest * (1 - 1e-12)).all()
    assert (assignment.second_costs <= second * (1 + 1e-12)).all()


@pytest.mark.parametrize("max_iter", [1, 2, 7, 1000])
def test_drift_bounds_do_not_change_lloyd_iterations(max_iter):
    X, _ = make_blobs(3000, 4, 5, spread=1)
    centres, labels = X[:9], None
    for _ in range(max_iter):
        previous_labels, labels = labels, cdist(X, centres).argmin(axis=1)
        if np.array_equal(previous_labels, labels):
            break
        centres = np.array([X[labels == cluster].mean(axis=0) for cluster in range(9)])
    solution = optimise_centres(X, X[:9], "lloyd", max_iter=max_iter)
    assert np.array_equal(cdist(X, solution.centres).argmin(axis=1), labels)
    assert solution.cost == pytest.approx(compute_within_ss(X, labels))
    assert solution.converged == (max_iter == 1000)


def test_integer_weights_equal_repeated_rows():
    weights = np.random.default_rng(0).integers(1, 5, len(OVERLAPPING))
    weighted = optimise_centres(OVERLAPPING, OVERLAPPING[:6], "lloyd", weights.astype(float))
    repeated = optimise_centres(OVERLAPPING.repeat(weights, axis=0), OVERLAPPING[:6], "lloyd")
    assert weighted.centres == pytest.approx(repeated.centres)
    assert weighted.cost == pytest.approx(repeated.cost)


@pytest.mark.parametrize("shape", [(200, 3), (3000, 100), (20_000, 5)])
def test_final_centres_are_the_cluster_means(shape):
    X = np.random.default_rng(0).random(shape)
    solution = fit_unweighted(X, 7)
    means = np.array([X[solution.labels == cluster].mean(axis=0) for cluster in range(7)])
    assert solution.centres == pytest.approx(means)
    assert solution.within_ss == pytest.approx(compute_within_ss(X, solution.labels))


@pytest.mark.parametrize("seed", range(3))
def test_search_finds_every_cell_of_a_grid(seed):
    rng = np.random.default_rng(seed)
    cells = rng.integers(100, size=(6000,))
    X = np.column_stack(np.divmod(cells, 10)) + rng.uniform(-0.3, 0.3, (6000, 2))
    assert is_same_partition(fit_unweighted(X, 100, seed).labels, cells)


def test_coreset_represents_a_small_distant_group():
    X, groups = make_blobs(60_000, 3, 4, spread=20)
    X[:3], groups[:3] = X[:3] + 5000, 4
    assert is_same_partition(fit_unweighted(X, 5).labels, groups)


def test_early_stop_on_many_uniform_rows_is_near_a_fixed_point():
    X = np.random.default_rng(0).random((120_000, 6))
    solution = fit_unweighted(X, 9)
    fixed_point = optimise_centres(X, solution.centres, "lloyd")
    assert fixed_point.iterations > 2
    assert fixed_point.cost == pytest.approx(solution.within_ss, rel=2e-5)
    assert np.array_equal(solution.labels, cdist(X, solution.centres).argmin(axis=1))
    assert np.array_equal(solution.centres, fit_unweighted(X, 9, threads=3).centres)


def test_centres_do_not_depend_on_the_thread_count():
    X, _ = make_blobs(40_000, 16, 6, spread=0.7)
    assert np.array_equal(
        fit_unweighted(X, 9, threads=1).centres, fit_unweighted(X, 9, threads=3).centres
    )


@pytest.mark.parametrize("n", [30, 9000])
@pytest.mark.parametrize(("scale", "shift"), [(1, 1.7e12), (1e-12, 0), (1e100, 0)])
def test_labels_are_invariant_to_scale_and_shift(n, scale, shift):
    X, groups = make_blobs(n, 9, 3, spread=8)
    assert is_same_partition(fit_unweighted(X * scale + shift, 3).labels, groups)


@pytest.mark.parametrize("n", [6, 9000])
def test_k_is_limited_to_the_number_of_distinct_rows(n):
    X = np.full((n, 2), 0.1)
    X[-2:] = [[0.1, 0.3], [0.7, 0.1]]
    assert fit_unweighted(X, 3).within_ss == 0
    with pytest.raises(DegenerateFit, match="distinct"):
        fit_unweighted(X, 4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("init", ["kmeans++", "random", "random_partition", "first", "ward"])
def test_every_init_and_algorithm_recovers_and_predicts_separated_groups(algorithm, init):
    X, groups = make_blobs(2500, 5, 2, spread=9)
    outcome = run_job(X, make_spec("kmeans", k=2, algorithm=algorithm, init=init, n_starts=2))
    assert is_same_partition(outcome.labels, groups)
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("centres", [[[1.0], [1.0]], [[1e100], [2e100]]])
def test_empty_cluster_is_relocated(algorithm, centres):
    result = run_job(
        LINE, make_spec("kmeans", algorithm=algorithm, init={"centres": centres})
    ).result
    assert result.sizes == [3, 2]


def test_distant_initial_centre_causes_no_rounding_error():
    assert optimise_centres(LINE[:, None], np.array([[1e100]]), "lloyd").centres == pytest.approx(
        5.3
    )


def test_given_labels_index_the_uploaded_rows_and_set_k():
    data = {"x": [0.5, np.nan, 1.5, 10.5, 11.5, 20.5], "y": [0.1, 0.2, 0.3, 0.4, 0.5, 0.7]}
    spec = make_spec("kmeans", init={"labels": [1, 2, 1, 2, 2, 2]}, algorithm="lloyd")
    spec["prepare"]["missing"] = "drop"
    outcome = run_job(data, spec)
    assert outcome.labels.tolist() == [1, -2, 1, 0, 0, 0]
    assert (outcome.spec.method.k, outcome.spec.method.n_starts) == (2, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"init": {"centres": [[1, 2]]}}, "has 2 values"),
        ({"init": {"centres": [[1e300], [0]]}}, "too large"),
        ({"init": {"labels": [0, 1]}}, "5 rows"),
        ({"init": {"centres": [[1], [2]]}, "k": 3}, "Set k to 2"),
    ],
)
def test_init_that_does_not_match_the_table_is_rejected(options, message):
    with pytest.raises((InvalidRequest, UnsuitableData), match=message):
        run_job(LINE, make_spec("kmeans", **options))


def test_reaching_max_iter_gives_a_warning():
    result = run_job(OVERLAPPING, make_spec("kmeans", k=6, algorithm="lloyd", max_iter=2)).result
    assert not result.model.converged
    assert "not_converged" in [warning.code for warning in result.warnings]


def test_minibatch_recovers_groups_when_starts_are_compared_on_a_coreset():
    X, groups = make_blobs(20_000, 5, 4, spread=20)
    assert is_same_partition(
        run_job(X, make_spec("kmeans", k=4, algorithm="minibatch")).labels, groups
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("d", "k"), [(31, 1), (32, 7), (33, 33), (385, 70)])
def test_screening_bounds_hold_for_rows_of_very_different_norms(d, k, dtype):
    rng = np.random.default_rng(d)
    X = (rng.standard_t(2, (1001, d)) * 10 ** rng.uniform(-3, 3, (1001, 1))).astype(dtype)
    centres = X[:k].astype(float)
    X[-200:] = (centres[rng.integers(k, size=200)] + centres[rng.integers(k, size=200)]) / 2
    squares = cdist(X, centres, "sqeuclidean")
    objective = KMeansObjective(X, np.ones(len(X)), 1)
    assignment = objective.find_nearest_centres(centres, RunContext())
    nearest, second = np.sort(np.column_stack([squares, np.full(len(X), np.inf)]))[:, :2].T
    assert squares[np.arange(len(X)), assignment.labels] == pytest.approx(nearest, rel=1e-12)
    assert (assignment.costs >= nearest * (1 - 1e-12)).all()
    assert (assignment.second_costs <= second * (1 + 1e-12)).all()
    np.testing.assert_allclose(objective.compute_costs(centres).T, squares, rtol=MAX_RELATIVE_ERROR)


def test_estimated_square_matrix_is_close_to_the_exact_one():
    X, _ = make_blobs(300, 70, 4, spread=1)
    actual = MetricSpace(X + 1e6).estimate_square_matrix(RunContext())
    assert actual == pytest.approx(cdist(X, X), rel=2e-4)


@pytest.mark.parametrize("is_spherical", [False, True])
def test_exchanges_recover_the_groups_that_lloyd_leaves_merged(is_spherical):
    X, groups = make_blobs(4000, 48, 40, spread=2)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    objective = KMeansObjective(X, np.ones(len(X)), 1000, True, is_spherical=is_spherical)
    start = objective.optimise_centres(X[:40], RunContext())
    exchanged = objective.exchange_clusters(start.centres, RunContext())
    assert not is_same_partition(cdist(X, start.centres).argmin(axis=1), groups)
    assert is_same_partition(cdist(X, exchanged.centres).argmin(axis=1), groups)
    assert exchanged.cost == pytest.approx(cdist(X, exchanged.centres, "sqeuclidean").min(1).sum())


def test_many_clusters_of_float32_rows_do_not_depend_on_the_thread_count():
    X = make_blobs(9000, 64, 30, spread=0.5)[0].astype(np.float32)
    objective = KMeansObjective(X, np.ones(len(X)), 1000)
    single, multiple = (search_centres(objective, 70, 2, RunContext(0, count)) for count in (1, 3))
    assert np.array_equal(single.centres, multiple.centres)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"k": 32}, 2),
        ({"k": [4, 32]}, 10),
        ({"k": 32, "algorithm": "lloyd"}, 10),
        ({"k": 32, "n_starts": 3}, 3),
    ],
)
def test_default_start_count_depends_on_k(options, expected):
    assert run_job(IRIS, make_spec("kmeans", **options)).spec.method.n_starts == expected


def test_outlier_score_of_a_row_does_not_depend_on_its_batch():
    X, _ = make_blobs(600, 40, 3, spread=5)
    outcome = run_job(X, make_spec("kmeans", k=3))
    together, with_distant_rows = run_predict(outcome, X), run_predict(outcome, np.r_[X, X + 99])
    assert np.array_equal(with_distant_rows["outlier_scores"][:600], together["outlier_scores"])


def test_drift_bounds_do_not_change_macqueen_transfers():
    X, _ = make_blobs(1200, 3, 4, spread=1)
    labels, has_moved = cdist(X, X[:6]).argmin(axis=1), True
    sums, counts = (
        np.array([X[labels == each].sum(axis=0) for each in range(6)]),
        np.bincount(labels),
    )
    while has_moved:
        has_moved = False
        for index, row in enumerate(X):
            source, target = labels[index], np.square(sums / counts[:, None] - row).sum(1).argmin()
            if source != target:
                sums[[source, target]] += [-row, row]
                counts[[source, target]] += [-1, 1]
                labels[index], has_moved = target, True
    assert optimise_centres(X, X[:6], "macqueen").centres == pytest.approx(sums / counts[:, None])


@pytest.mark.parametrize("algorithm", ["auto", "lloyd"])
@pytest.mark.parametrize("max_iter", [2, 1000])
@pytest.mark.parametrize("level_count", [3, 1000])
def test_labels_of_a_fit_equal_its_predictions(algorithm, max_iter, level_count):
    X = np.random.default_rng(0).integers(level_count, size=(3000, 3)).astype(float)
    outcome = run_job(X, make_spec("kmeans", k=7, algorithm=algorithm, max_iter=max_iter))
    assert np.array_equal(outcome.labels, run_predict(outcome, X)["labels"])
