import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform

from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.arrays import UNCLUSTERED
from partita.errors import UnsuitableData
from partita.methods import _nearest
from partita.methods._metric import build_space
from partita.schemas.methods.kmedoids import KMedoids
from partita.tables.table import Column
from tests.distance.support import load_saved, make_table

RUN = RunContext()
X = np.random.default_rng(0).normal(size=(60, 5))
MIXED = [
    Column("size", "numeric", weight=2),
    Column("colour", "nominal", ("a", "b", "c")),
    Column("grade", "ordinal", ("1", "2", "3", "4"), weight=0.5),
    Column("rare", "binary", ("0", "1"), asymmetric=True, weight=3),
    Column("even", "binary", ("0", "1")),
]


def compute_condensed(table, metric, p=None):
    return build_space(KMedoids(metric=metric, p=p), table).compute_condensed_matrix(RUN)


@pytest.mark.parametrize(
    "metric",
    ["euclidean", "sqeuclidean", "chebyshev", "canberra", "cosine", "correlation", "mahalanobis"],
)
def test_numeric_metrics_agree_with_scipy(metric):
    assert compute_condensed(make_table(X), metric) == pytest.approx(pdist(X, metric))


@pytest.mark.parametrize("p", [1, 2, 2.5, 3, 40])
def test_minkowski_agrees_with_scipy_and_does_not_overflow(p):
    expected = 1e100 * pdist(X, "minkowski", p=p)
    assert compute_condensed(make_table(1e100 * X), "minkowski", p) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["hamming", "jaccard", "canberra"])
def test_binary_metrics_agree_with_scipy(metric):
    present = np.vstack([X > 0.5, np.zeros((2, 5), bool)])
    assert compute_condensed(make_table(present), metric) == pytest.approx(pdist(present, metric))


def test_gower_with_missing_values_weights_and_asymmetric_column_agrees_with_daisy():
    assert compute_condensed(make_table(load_saved("mixed"), MIXED), "gower") == pytest.approx(
        load_saved("gower")
    )


def test_haversine_gives_kilometres_across_the_date_line_and_between_the_poles():
    actual = compute_condensed(
        make_table([[0, 179.5], [0, -179.5], [90, 0], [-90, 0]]), "haversine"
    )
    assert actual == pytest.approx(6371 * np.radians([1, 90, 90, 90, 90, 180]))


@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "gower", "mahalanobis", "hennig_liao"]
)
def test_distances_are_invariant_to_a_large_offset(metric):
    integers = np.round(100 * X)
    shifted = compute_condensed(make_table(integers + 1.7e12), metric)
    assert shifted == pytest.approx(compute_condensed(make_table(integers), metric), rel=1e-12)


@pytest.mark.parametrize("metric", ["mahalanobis", "hennig_liao"])
def test_fitted_metric_treats_weights_as_duplicate_rows(metric):
    rows = load_saved("mixed")[~np.isnan(load_saved("mixed")).any(axis=1)]
    weights = 1 + np.arange(len(rows)) % 3
    repeated = squareform(
        compute_condensed(make_table(rows.repeat(weights, axis=0), MIXED), metric)
    )
    last_duplicates = np.cumsum(weights) - 1
    weighted = squareform(compute_condensed(make_table(rows, MIXED, weights), metric))
    assert weighted == pytest.approx(repeated[np.ix_(last_duplicates, last_duplicates)])


def test_parallel_rows_have_cosine_distance_zero():
    assert not compute_condensed(make_table(np.outer([1, 0.3, 7.7], X[0])), "cosine").any()


def test_plain_euclidean_distance_does_not_copy_the_table():
    table = make_table(X)
    assert build_space(KMedoids(), table).euclidean_points is table.X


def test_tiled_distances_match_scipy_on_several_threads():
    points = np.random.default_rng(1).normal(size=(2200, 4))
    space, run = MetricSpace(points), RunContext(threads=3)
    square = space.compute_square_matrix(run)
    assert np.array_equal(square, square.T)
    assert np.array_equal(space.compute_condensed_matrix(RUN), squareform(square))
    assert np.allclose(square, cdist(points, points))
    nearest = MetricSpace(X[:, :4]).find_nearest(space, run)
    assert np.array_equal(nearest.rows, cdist(X[:, :4], points).argmin(axis=1))
    assert np.allclose(nearest.second_distances, np.sort(cdist(X[:, :4], points))[:, 1])


@pytest.mark.parametrize(
    ("metric", "rows", "message_pattern"),
    [
        ("cosine", [[1, 2], [0, 0]], "row 1"),
        ("correlation", [[1, 2, 3], [0.1, 0.1, 0.1]], "row 1"),
        ("jaccard", [[1, 2], [3, 4]], "same pattern"),
        ("haversine", [[10, 20], [120, 20]], "row 1"),
        ("mahalanobis", [[1, 2], [2, 4], [4, 8]], "column 'x1'"),
        ("gower", [[1, 2], [np.nan, 1], [3, np.nan]], "Rows 1 and 2"),
        ("precomputed", [[0, 1], [2, 0]], "symmetric"),
        ("precomputed", [[0, -1], [-1, 0]], "row 0.*negative"),
        ("precomputed", [[1, 0.5], [0.5, 1]], "similarities"),
    ],
)
def test_undefined_distance_error_names_the_metric_and_the_cause(metric, rows, message_pattern):
    with pytest.raises(UnsuitableData, match=message_pattern) as error:
        compute_condensed(make_table(rows), metric)
    assert metric in error.value.detail


def test_row_subset_of_a_precomputed_matrix_selects_the_same_columns():
    rows = np.array([3, 8, 20])
    assert compute_condensed(make_table(cdist(X, X)).take(rows), "precomputed") == pytest.approx(
        pdist(X[rows])
    )


@pytest.mark.parametrize("metric", ["gower", "mahalanobis", "hennig_liao", "precomputed"])
def test_predict_uses_the_fitted_metric(metric):
    spec, table = KMedoids(metric=metric), make_table(cdist(X, X) if metric == "precomputed" else X)
    state = _nearest.build_nearest_row_state(spec, table, np.arange(60, dtype=np.int32))
    actual = _nearest.predict(spec, state, make_table(table.X[5:8]), RUN)
    assert actual.labels.tolist() == [5, 6, 7]
    to_others = np.sort(squareform(compute_condensed(table, metric)))[5:8, 1]
    assert actual.raw_outlier_scores == pytest.approx(to_others)


def test_new_row_with_undefined_distance_is_unclustered():
    spec = KMedoids(metric="cosine")
    state = _nearest.build_nearest_row_state(
        spec, make_table([[1, 0], [0, 1]]), np.array([0, 1], np.int32)
    )
    actual = _nearest.predict(spec, state, make_table([[0, 0], [1, 9]]), RUN)
    assert actual.labels.tolist() == [UNCLUSTERED, 1]


def test_mirrored_square_matrix_of_a_wide_table_matches_scipy():
    wide = np.random.default_rng(0).normal(size=(700, 200))
    assert np.allclose(
        MetricSpace(wide).compute_square_matrix(RunContext(threads=2)), cdist(wide, wide)
    )


def test_rounding_error_in_a_precomputed_matrix_is_accepted():
    D = np.array([[-4e-16, 1, -1e-16], [1 + 2e-16, 0, 1], [-1e-16, 1, 2e-16]])
    assert compute_condensed(make_table(D), "precomputed").tolist() == pytest.approx(
        [1, 0, 1], abs=0
    )
