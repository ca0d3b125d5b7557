"""Properties of every density method."""

import numpy as np
import pytest

from partita.errors import UnsuitableData
from tests.density.support import (
    FREQUENCY_COLUMNS,
    count_mismatches,
    make_blobs,
    make_moons,
    make_rings,
    parametrize_methods,
    run_method,
)
from tests.support import run_job, run_predict


@pytest.mark.parametrize("name", ["dbscan", "hdbscan", "density_linkage", "modal"])
@pytest.mark.parametrize("make_shape", [make_moons, make_rings, make_blobs])
def test_defaults_recover_planted_shapes_in_19_of_20_samples(name, make_shape):
    failed_seeds = []
    for seed in range(7001, 7021):
        X, true_labels = make_shape(seed)
        labels = run_job(X, {"method": {"name": name}}).labels
        is_clustered = labels >= 0
        if (
            labels.max() != true_labels.max()
            or is_clustered.mean() <= 0.95
            or count_mismatches(labels[is_clustered], true_labels[is_clustered]) > 2
        ):
            failed_seeds.append(seed)
    assert len(failed_seeds) <= 1, failed_seeds


@parametrize_methods
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1, 1.7e12)])
def test_blobs_in_12_columns_are_found_at_any_scale_and_offset(method, scale, offset):
    X, true_labels = make_blobs(1, d=12)
    labels = run_method(X * scale + offset, **method).labels
    assert count_mismatches(labels[labels >= 0], true_labels[labels >= 0]) == 0


@parametrize_methods
def test_one_gaussian_is_one_cluster(method):
    assert run_method(np.random.default_rng(2).normal(size=(1500, 3)), **method).result.k == 1


@parametrize_methods
def test_rounding_does_not_make_each_value_a_cluster(method):
    X, _ = make_blobs(3, n=3000)
    assert run_method(np.round(1.5 * X), **method).result.k == 3


@parametrize_methods
@pytest.mark.parametrize("n", [2, 3])
def test_two_or_three_rows_are_one_cluster(method, n):
    assert run_method(make_blobs(4)[0][:n], **method).result.sizes == [n]


@parametrize_methods
def test_weight_is_equivalent_to_duplicate_rows(method):
    X, _ = make_blobs(5)
    weights = np.random.default_rng(5).integers(1, 4, len(X))
    weighted = run_method(np.c_[X, weights], columns=FREQUENCY_COLUMNS, **method)
    duplicated = run_method(np.repeat(X, weights, axis=0), **method)
    assert np.array_equal(np.repeat(weighted.labels, weights), duplicated.labels)


@parametrize_methods
def test_frequency_weights_that_sum_to_one_are_rejected(method):
    X = np.c_[make_blobs(5)[0], np.full(300, 1 / 300)]
    with pytest.raises(UnsuitableData, match="Scale the weights"):
        run_method(X, columns=FREQUENCY_COLUMNS, **method)


@parametrize_methods
def test_resolved_spec_gives_the_same_labels_on_more_threads(method):
    X, _ = make_moons(6, n=3000)
    first = run_method(X, **method)
    assert np.array_equal(
        run_method(X, threads=3, **first.spec.method.model_dump()).labels, first.labels
    )


@parametrize_methods
def test_predict_reproduces_fit_and_only_dbscan_and_hdbscan_label_outliers_as_noise(method):
    X, _ = make_blobs(7)
    outcome = run_method(X, **method)
    labels = run_predict(outcome, np.r_[X, [[90.0, 0]]])["labels"]
    assert np.array_equal(labels[:-1], outcome.labels)
    assert (labels[-1] == -1) == (method["name"] in ("dbscan", "hdbscan"))
