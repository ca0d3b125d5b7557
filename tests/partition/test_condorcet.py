import numpy as np
import pytest

from partita.algorithms.partition.condorcet import EncodedRows, find_best_clusters, fit_condorcet
from partita.algorithms.partition.condorcet_search import ROWS_PER_CALL
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.simd import LANES
from tests.partition.support import R_ANSWERS, is_same_partition, make_spec
from tests.support import run_job, run_predict


def fit_categories(X, weights=None, max_clusters=1000):
    X = np.array(X, float)
    weights = np.ones(len(X)) if weights is None else weights
    return fit_condorcet(X, np.full(X.shape[1], 4), weights, 10, 100, max_clusters, RunContext())


def compute_pairwise_criterion(X, labels):
    differences = X[:, None] - X
    column_scores = (differences == 0).sum(axis=2) - (np.abs(differences) > 0).sum(axis=2)
    return np.triu(column_scores * (labels[:, None] == labels), 1).sum()


def make_uniform_categories(n, d, missing_fraction=0.0):
    rng = np.random.default_rng(0)
    return np.where(rng.random((n, d)) < missing_fraction, np.nan, rng.integers(3, size=(n, d)))


def test_criterion_matches_hand_calculation():
    solution = fit_categories([[0, 0, 0], [0, 0, 1], [0, 0, 0], [1, 1, 1]])
    assert is_same_partition(solution.labels, [0, 0, 0, 1])
    assert solution.criterion == 3 + 1 + 1


@pytest.mark.parametrize("case", R_ANSWERS["condorcet"])
def test_small_tables_reach_the_exact_optimum_of_amap(case):
    assert fit_categories(case["cells"]).criterion == case["criterion"]


@pytest.mark.parametrize("missing_fraction", [0, 0.3])
def test_criterion_is_the_sum_over_pairs(missing_fraction):
    X = make_uniform_categories(300, 6, missing_fraction)
    solution = fit_categories(X)
    assert solution.criterion == compute_pairwise_criterion(X, solution.labels)


def test_search_resumes_after_each_block_of_rows():
    X = make_uniform_categories(3 * ROWS_PER_CALL, 11).repeat([12] + [1] * 10, axis=1)
    assert len(np.unique(X, axis=0)) > 2 * ROWS_PER_CALL
    solution = fit_categories(X)
    assert solution.converged
    assert is_same_partition(solution.labels, X[:, 0].astype(int))


def test_integer_weights_equal_repeated_rows():
    X, weights = make_uniform_categories(40, 5), np.arange(40) % 3 + 1
    weighted, repeated = (
        fit_categories(X, weights.astype(float)),
        fit_categories(X.repeat(weights, axis=0)),
    )
    assert weighted.criterion == repeated.criterion
    assert is_same_partition(weighted.labels.repeat(weights), repeated.labels)


def test_labels_do_not_depend_on_level_order():
    X = make_uniform_categories(200, 6)
    assert np.array_equal(fit_categories(X).labels, fit_categories((X + 1) % 3).labels)


def test_max_clusters_is_enforced_and_reported():
    X = make_uniform_categories(200, 8)
    solution = fit_categories(X, max_clusters=3)
    assert (len(set(solution.labels)), solution.reached_max_clusters) == (3, True)
    assert solution.criterion == compute_pairwise_criterion(X, solution.labels)


@pytest.mark.parametrize("n", [200, 8000])
def test_planted_groups_are_found_by_default_and_predicted(n):
    rng = np.random.default_rng(n)
    groups = rng.integers(4, size=n)
    cells = groups[:, None].repeat(14, axis=1)
    for _ in range(3):
        cells[np.arange(n), rng.integers(14, size=n)] = rng.integers(4, size=n)
    data = {f"q{j}": np.array(list("abcd"))[column] for j, column in enumerate(cells.T)}
    outcome = run_job(data, make_spec("condorcet"))
    assert is_same_partition(outcome.labels, groups)
    assert np.array_equal(run_predict(outcome, data)["labels"], outcome.labels)


@pytest.mark.parametrize("missing_fraction", [0, 0.2])
def test_pruned_search_finds_the_cluster_of_highest_score(missing_fraction):
    X, new_rows = np.split(make_uniform_categories(1700, 10, missing_fraction), [1500])
    solution = fit_categories(X, np.random.default_rng(1).geometric(0.3, 1500).astype(float))
    rows = EncodedRows.from_levels(new_rows, np.full(10, 4))
    sizes = solution.counts[:5].sum(axis=0)
    column_scores = 2 * solution.counts[rows.codes] + solution.counts[rows.missing_codes] - sizes
    scores = (column_scores * ~np.isnan(new_rows)[:, :, None]).sum(axis=1)
    assert len(sizes) > 2 * LANES
    assert np.array_equal(
        find_best_clusters(rows, solution.counts, RunContext())[0], scores.argmax(axis=1)
    )
