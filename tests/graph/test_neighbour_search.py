import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from partita.algorithms.graph.memberships import compute_memberships
from partita.algorithms.graph.neighbours import (
    MAX_EXACT_POINTS,
    build_index,
    find_point_neighbours,
    find_row_neighbours,
    normalise_rows,
)
from partita.algorithms.run import RunContext
from tests.graph.support import make_embeddings

RUN = RunContext()


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-60, 0), (1e60, 0), (1, 1e9)])
def test_small_index_is_exact_in_any_units(scale, offset):
    X = np.random.default_rng(0).normal(size=(600, 20)) * scale + offset
    index, rows = build_index(X, 600, RUN)
    indices, distances = find_point_neighbours(index, 5, RUN)
    expected_distances, expected_indices = KDTree(X[rows]).query(X[rows], 6)
    assert np.array_equal(indices, expected_indices[:, 1:])
    assert np.allclose(distances, expected_distances[:, 1:] * index["scale"], rtol=1e-5)


def test_cosine_index_ignores_row_lengths():
    X, _ = make_embeddings(300, 3)
    index, rows = build_index(X, 300, RUN, is_cosine=True)
    queries = make_embeddings(40, 3, seed=1)[0] * np.geomspace(1e-200, 1e200, 40)[:, None]
    expected = cdist(make_embeddings(40, 3, seed=1)[0], X[rows], "cosine").argsort(axis=1)[:, :4]
    assert np.array_equal(find_row_neighbours(index, queries, 4, RUN).indices, expected)


def test_large_index_finds_most_neighbours_on_any_thread_count():
    X, _ = make_embeddings(MAX_EXACT_POINTS + 1000, 20)
    index, rows = build_index(X, len(X), RUN)
    indices = find_point_neighbours(index, 10, RUN).indices
    expected = cdist(X[rows[::50]], X[rows]).argsort(axis=1)[:, 1:11]
    assert len(index["centres"]) > 50
    assert (indices[::50, :, None] == expected[:, None]).any(axis=1).mean() > 0.95
    with RunContext(threads=3) as run:
        parallel_index, _ = build_index(X, len(X), run)
        assert np.array_equal(find_point_neighbours(parallel_index, 10, run).indices, indices)


def test_duplicate_rows_share_one_point():
    X = np.tile(make_embeddings(4, 2)[0], (5, 1))
    index, rows = build_index(X, 100, RUN)
    indices, distances = find_row_neighbours(index, X, 10, RUN)
    assert indices.shape == (20, 4)
    assert np.array_equal(X[rows[indices[:, 0]]], X)
    assert not distances[:, 0].any()


def test_normalised_rows_keep_their_precision_and_zeros():
    unit_rows = normalise_rows(np.array([[3, 4], [0, 0]], np.float32))
    assert unit_rows.dtype == np.float32
    assert np.allclose(unit_rows, [[0.6, 0.8], [0, 0]])


def test_memberships_sum_to_log2_of_the_neighbourhood_size():
    distances = np.sort(np.random.default_rng(0).random((50, 15), np.float32), axis=1)
    memberships = compute_memberships(distances)
    assert np.allclose(memberships.sum(axis=1), 4, rtol=2e-3)
    assert (memberships[:, 0] == 1).all()
