import numpy as np
import pytest
from scipy.spatial.distance import cdist

from partita.algorithms.run import RunContext
from partita.algorithms.spatial.screened import ScreenedIndex

GENERATORS = {
    "continuous": lambda rng, shape: rng.normal(size=shape),
    "binary, with ties and duplicates": lambda rng, shape: 1.0 * (rng.random(shape) < 0.01),
    "large offset": lambda rng, shape: 1e9 + rng.normal(size=shape),
    "below single precision": lambda rng, shape: (
        rng.integers(2, size=(shape[0], 1)) + 1e-9 * rng.normal(size=shape)
    ),
    "extreme rows": lambda rng, shape: (
        rng.normal(size=shape) * rng.choice([1, 1e60], (shape[0], 1))
    ),
}


@pytest.mark.parametrize("name", GENERATORS)
def test_search_equals_brute_force_in_double_precision(name):
    X = GENERATORS[name](np.random.default_rng(0), (400, 130))
    points, queries = X[:300], np.vstack([X[250:], 1e20 * X[:1]])
    index, rows = ScreenedIndex(points), np.arange(len(queries))
    actual = index.find_nearest(queries, rows, RunContext())

    costs = np.square(queries[:, None] - points).sum(axis=2)
    np.testing.assert_array_equal(actual.indices, costs.argmin(axis=1))
    nearest, second = np.sort(cdist(queries, points, "sqeuclidean"), axis=1)[:, :2].T
    np.testing.assert_allclose(actual.costs, nearest, rtol=1e-12)
    np.testing.assert_allclose(actual.second_costs, np.where(nearest, 0, second), rtol=1e-12)
    alone = [index.find_nearest(queries, rows[[row]], RunContext()).costs[0] for row in rows]
    np.testing.assert_array_equal(alone, actual.costs)


def test_one_point_is_nearest_to_every_query():
    queries = np.array([[1.0, 1.0], [4.0, 5.0]])
    actual = ScreenedIndex(queries[:1]).find_nearest(queries, np.arange(2), RunContext())
    assert [each.tolist() for each in actual] == [[0, 0], [0, 25], [0, 0]]
