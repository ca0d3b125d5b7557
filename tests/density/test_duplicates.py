"""Default parameters of the density methods on duplicated and weighted rows."""

import numpy as np
import pytest

from partita.algorithms.density.duplicates import estimate_effective_weights
from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.errors import OverLimit
from tests.density.support import (
    FREQUENCY_COLUMNS,
    count_mismatches,
    make_blobs,
    parametrize_methods,
    run_method,
)


def estimate_row_weights(X, weights):
    unique = UniqueRowIndex.build(MetricSpace(X), weights, RunContext())
    effective = estimate_effective_weights(unique, RunContext())
    return effective.distribute_to_rows(unique, weights), effective.unit


def assert_groups_recovered(labels, true_labels):
    is_clustered = labels >= 0
    assert is_clustered.mean() > 0.9
    assert count_mismatches(labels[is_clustered], true_labels[is_clustered]) == 0


def test_heavy_row_is_capped_unless_it_is_isolated():
    X, weights = np.r_[make_blobs(1)[0], [[-30.0, -30]]], np.ones(301)
    weights[[0, 300]] = 50
    capped, unit = estimate_row_weights(X, weights)
    assert (capped.tolist(), unit) == ([1] * 300 + [50], 1)


def test_counts_of_rounded_data_are_unchanged():
    X = np.round(2 * make_blobs(2, n=20_000)[0])
    capped, unit = estimate_row_weights(X, np.ones(len(X)))
    assert (capped.sum(), unit) == (pytest.approx(len(X), rel=0.01), 1)


@parametrize_methods
@pytest.mark.parametrize("seed", [8001, 8002])
def test_repeated_rows_do_not_become_clusters(method, seed):
    X, true_labels = make_blobs(seed)
    rows = np.append(np.arange(300), np.repeat(np.arange(6), 40))
    assert_groups_recovered(run_method(X[rows], **method).labels, true_labels[rows])


@parametrize_methods
def test_repeating_every_row_does_not_change_the_labels(method):
    X, _ = make_blobs(8003)
    expected = np.repeat(run_method(X, **method).labels, 10)
    assert count_mismatches(run_method(np.repeat(X, 10, axis=0), **method).labels, expected) == 0


@parametrize_methods
def test_large_frequency_weights_recover_the_groups_and_resolve_to_a_valid_spec(method):
    X, true_labels = make_blobs(8004)
    data = np.c_[X, np.random.default_rng(0).integers(20_000, 60_000, len(X))]
    outcome = run_method(data, columns=FREQUENCY_COLUMNS, **method)
    assert_groups_recovered(outcome.labels, true_labels)
    repeated = run_method(data, columns=FREQUENCY_COLUMNS, **outcome.spec.method.model_dump())
    assert np.array_equal(repeated.labels, outcome.labels)


@pytest.mark.parametrize("name", ["dbscan", "hdbscan", "density_linkage", "modal"])
def test_distant_group_of_duplicates_is_a_cluster(name):
    X = np.r_[make_blobs(8005)[0], np.full((80, 2), -8.0)]
    assert_groups_recovered(run_method(X, name).labels, np.append(make_blobs(8005)[1], [3] * 80))


def test_neighbourhood_of_too_many_unique_rows_is_rejected():
    with pytest.raises(OverLimit, match="min_points is 10,500"):
        run_method(make_blobs(3, n=11_000)[0], "hdbscan", min_points=10_500)
