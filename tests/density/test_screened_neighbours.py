import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from partita.algorithms.distances import MetricSpace
from partita.algorithms.hierarchy.geometric import build_geometric_linkage
from partita.algorithms.run import RunContext
from partita.algorithms.spatial import screened_search
from partita.algorithms.spatial.index import KDTreeIndex
from partita.algorithms.spatial.kdtree import DIVISOR, NO_NEIGHBOUR

RUN = RunContext()
TABLES = {
    "normal": lambda X: X,
    "huge": lambda X: X * 1e100,
    "tiny": lambda X: X * 1e-100,
    "large offset": lambda X: X + 1e9,
    "spread below float32 precision": lambda X: 1e-9 * X + (np.arange(len(X)) % 2)[:, None],
    "outlier that underflows the rest": lambda X: np.vstack([X[1:], [1e40] * X.shape[1]]),
    "ties": lambda X: (X > 0).astype(float),
}


def build_tree_index(name, d):
    X = TABLES[name](np.random.default_rng(0).normal(size=(700, d)))
    return KDTreeIndex(MetricSpace(X), RUN)


@pytest.mark.parametrize("d", [20, 41])  # Packed as float32, and as int16.
@pytest.mark.parametrize("name", TABLES)
def test_screening_finds_the_exact_nearest_active_point(name, d):
    index = build_tree_index(name, d)
    points, divisors = index.tree.points, 0.5 / np.random.default_rng(1).integers(1, 9, 700)
    active = np.flatnonzero(np.arange(700) % 10)
    queries = active[::2].copy()
    expected = cdist(points, points, "sqeuclidean") / (divisors[:, None] + divisors)
    np.fill_diagonal(expected, np.inf)
    expected = expected[np.ix_(queries, active)]
    points[::10], index.attributes[DIVISOR, :700] = np.inf, divisors
    costs, neighbours = screened_search.search_by_screening(
        points, index.attributes, queries, np.full(len(queries), np.inf), 1, RUN
    )
    assert neighbours[:, 0].tolist() == active[expected.argmin(axis=1)].tolist()
    assert np.allclose(costs[:, 0], expected.min(axis=1), rtol=1e-12, atol=0)


@pytest.mark.parametrize("d", [20, 41])
@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("is_constrained", [False, True])
def test_screening_and_the_tree_give_identical_costs(name, d, is_constrained):
    index, queries, limits = build_tree_index(name, d), np.arange(700), np.full(700, np.inf)
    if is_constrained:
        costs, rng = index.find_neighbours(queries, 9, RUN)[0], np.random.default_rng(2)
        limits = rng.permutation(costs[:, 0])
        index.set_constraints(costs[:, 4], rng.integers(4, size=700))
    costs, neighbours = screened_search.search_by_screening(
        index.tree.points, index.attributes, queries, limits, 5, RUN
    )
    expected_costs, expected_neighbours = index.find_neighbours(queries, 5, RUN, limits)
    assert np.array_equal(costs, expected_costs)
    assert np.array_equal(neighbours == NO_NEIGHBOUR, expected_neighbours == NO_NEIGHBOUR)


@pytest.mark.parametrize(("rank", "is_screened"), [(30, True), (1, False)])
def test_ward_is_screened_only_if_the_tree_prunes_little(monkeypatch, rank, is_screened):
    rng, calls, search = np.random.default_rng(2), [], screened_search.search_by_screening
    X = rng.normal(size=(2000, rank)) @ rng.normal(size=(rank, 30))
    monkeypatch.setattr(
        screened_search, "search_by_screening", lambda *args: calls.append(1) or search(*args)
    )
    with RunContext(threads=2) as run:
        actual = build_geometric_linkage(X, np.ones(len(X)), "ward", run)
    assert np.allclose(actual, hierarchy.linkage(X, "ward"), rtol=1e-8, atol=0)
    assert bool(calls) == is_screened
