"""The Hamming and Jaccard distances of packed codes."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist

from partita.algorithms.distances.space import pack_codes
from partita.algorithms.hierarchy.matrix import MIN_LARGE_ROWS, build_matrix_linkage
from partita.algorithms.run import RunContext
from partita.methods._metric import build_space
from partita.schemas.methods.kmedoids import KMedoids
from tests.distance.support import make_table

RUN = RunContext()


def build_metric_space(X, metric):
    return build_space(KMedoids(metric=metric), make_table(X.astype(float)))


@pytest.mark.parametrize("d", [1, 63, 64, 130])
@pytest.mark.parametrize(
    ("values", "is_packed"),
    [
        ([0, 1], True),
        ([0, 2, 5], True),
        ([127, 255], True),
        ([0, 256], False),
        ([-1, 255], False),
        ([0, 0.5], False),
    ],
)
def test_hamming_distance_equals_scipy(d, values, is_packed):
    X = np.random.default_rng(d).choice(values, (40, d))
    space, zeros = build_metric_space(X, "hamming"), np.zeros((9, d))
    assert bool(pack_codes(space)) == is_packed
    assert np.array_equal(space.compute_square_matrix(RUN), cdist(X, X, "hamming"))
    actual = build_metric_space(zeros, "hamming").compute_distances(space, RUN)
    assert np.array_equal(actual, cdist(zeros, X, "hamming"))


@pytest.mark.parametrize("d", [3, 64, 130])
def test_jaccard_distance_equals_scipy(d):
    X = np.random.default_rng(d).random((40, d)) < 0.3
    X[:2], X[2:4] = False, True
    actual = build_metric_space(X, "jaccard").compute_square_matrix(RUN)
    assert np.array_equal(actual, cdist(X, X, "jaccard"))


@pytest.mark.parametrize("metric", ["hamming", "jaccard"])
def test_single_linkage_without_a_matrix_has_the_cophenetic_distances_of_scipy(metric):
    X = np.random.default_rng(0).random((MIN_LARGE_ROWS, 18)) < 0.3
    actual = build_matrix_linkage(build_metric_space(X, metric), np.ones(len(X)), "single", RUN)
    expected = hierarchy.linkage(pdist(X, metric), "single")
    assert np.array_equal(hierarchy.cophenet(actual), hierarchy.cophenet(expected))
