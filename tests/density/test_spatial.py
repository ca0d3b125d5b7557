import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, squareform

from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import build_index
from partita.algorithms.spatial.neighbours import (
    find_core_neighbourhoods,
    find_nearest_neighbours,
    find_pairs_within,
)
from partita.algorithms.spatial.spanning import argsort_stable, build_spanning_tree
from partita.algorithms.unique_rows import find_first_unique_rows, find_unique_rows

FORMULAS = {"euclidean": "euclidean", "sqeuclidean": "sqeuclidean", "manhattan": "cityblock"}


@pytest.mark.parametrize(("n", "d"), [(1, 1), (5, 2), (32, 3), (33, 3), (900, 2), (300, 40)])
def test_neighbours_match_brute_force(n, d):
    rng = np.random.default_rng(n)
    X, queries, count = rng.normal(size=(n, d)), rng.normal(size=(70, d)), min(n, 20)
    distances, rows = find_nearest_neighbours(X, queries, count, RunContext())
    expected_distances = cdist(queries, X)
    assert np.array_equal(rows, expected_distances.argsort(axis=1)[:, :count])
    assert distances == pytest.approx(np.sort(expected_distances)[:, :count])


def test_neighbours_are_exact_with_large_offset_and_duplicates():
    X = 1.7e12 + np.repeat(np.arange(100.0), 2)[:, None]
    assert (find_nearest_neighbours(X, X, 3, RunContext())[0] == [0, 0, 1]).all()


def test_negative_zero_is_a_duplicate_of_zero():
    actual = find_unique_rows(np.array([[0.0], [1.0], [-0.0]]), np.array([1.0, 2.0, 4.0]))
    assert [item.tolist() for item in actual] == [[0, 1], [5, 2], [0, 1, 0]]


def test_argsort_stable_matches_numpy():
    rng = np.random.default_rng(0)
    values = rng.integers(-4, 5, size=500) / 7 * (1 + rng.integers(3, size=500) * 2.0**-50)
    values = np.append(values, [-0.0, np.inf, 0.0, -0.0])
    assert np.array_equal(argsort_stable(values), np.argsort(values, kind="stable"))


@pytest.mark.parametrize("formula", FORMULAS)
def test_core_distance_is_the_smallest_radius_that_reaches_min_weight(formula):
    rng = np.random.default_rng(1)
    index = build_index(MetricSpace(rng.normal(size=(400, 3)), formula), RunContext())
    weights = rng.exponential(size=400) ** 2
    D = cdist(index.space.points, index.space.points, FORMULAS[formula])
    last = (weights[D.argsort(axis=1)].cumsum(axis=1) < 12).sum(axis=1)
    cores = index.convert_to_distances(
        find_core_neighbourhoods(index, weights, 12, RunContext()).costs
    )
    assert cores == pytest.approx(np.sort(D)[np.arange(400), last])


def test_pairs_within_radius_are_listed_once_when_expected_count_is_too_low():
    index = build_index(MetricSpace(np.indices((12, 12)).reshape(2, -1).T * 1.0), RunContext())
    batches = find_pairs_within(
        index, np.full(index.n, index.convert_to_cost(5.0)), 2, RunContext()
    )
    pairs = sorted(pair for a, b, _ in batches for pair in zip(a, b, strict=True))
    D = cdist(index.space.points, index.space.points)
    assert np.array_equal(pairs, np.argwhere((D > 0) & (D <= 5)))


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("d", [2, 12, 36])
def test_spanning_tree_under_mutual_reachability_is_minimal(formula, d):
    rng = np.random.default_rng(d)
    X = rng.normal(size=(1200, d)) + 20 * rng.integers(3, size=(1200, 1))
    index = build_index(MetricSpace(X, formula), RunContext())
    costs, neighbours = find_core_neighbourhoods(index, np.ones(1200), 6, RunContext())
    cores = index.convert_to_distances(costs)
    D = cdist(index.space.points, index.space.points, FORMULAS[formula])
    reachability = np.maximum(D, np.maximum.outer(cores, cores))
    a, b, lengths = build_spanning_tree(index, RunContext(), costs, neighbours).sort_by_length()
    assert lengths == pytest.approx(reachability[a, b])
    assert lengths == pytest.approx(linkage(squareform(reachability, checks=False), "single")[:, 2])


def test_missing_values_are_equal_whatever_their_bit_pattern():
    X = np.array([[np.nan, 1], [-np.nan, 1], [np.inf, 1], [-np.inf, 1], [np.nan, 2]])
    assert find_unique_rows(X).inverse.tolist() == [0, 0, 1, 2, 3]


def test_unique_boolean_rows_match_numpy():
    patterns = np.random.default_rng(0).random((500, 11)) < 0.1
    expected = np.sort(np.unique(patterns, axis=0, return_index=True)[1])
    assert np.array_equal(find_unique_rows(patterns).rows, expected)


def test_first_unique_rows_follow_the_order_and_stop_at_max_count():
    X, extra = np.zeros((2, 1000, 1))
    X[[400, 900], 0], extra[700] = [1, 2], 1
    assert find_first_unique_rows(X, max_count=2).tolist() == [0, 400]
    assert find_first_unique_rows(X, extra, max_count=9).tolist() == [0, 400, 700, 900]
    assert find_first_unique_rows(X, max_count=2, order=np.arange(1000)[::-1]).tolist() == [
        999,
        900,
    ]
