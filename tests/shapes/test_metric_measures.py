import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.validity import compute_euclidean_scatter, compute_pairwise_measures
from tests.shapes.support import LOADS, remove_cells, run_method

UNSCALED = {"scale": "none"}
WHITENER = np.linalg.inv(np.linalg.cholesky(np.cov(LOADS.T))).T


def compute_within_ss(X, labels):
    return sum(np.square(X[labels == j] - X[labels == j].mean(axis=0)).sum() for j in set(labels))


@pytest.mark.parametrize(
    ("metric", "coordinates"),
    [
        ("sqeuclidean", LOADS),
        ("correlation", stats.zscore(LOADS, axis=1, ddof=1)),
        ("spearman", stats.zscore(stats.rankdata(LOADS, axis=1), axis=1, ddof=1)),
        ("cosine", LOADS / np.linalg.norm(LOADS, axis=1, keepdims=True)),
        ("mahalanobis", LOADS @ WHITENER),
        ("hennig_liao", stats.zscore(LOADS, ddof=1)),
    ],
)
def test_sums_of_squares_are_in_the_coordinates_of_the_metric(metric, coordinates):
    outcome = run_method(LOADS, "kmedoids", UNSCALED, metric=metric, k=4)
    within, total = (compute_within_ss(coordinates, outcome.labels * each) for each in (1, 0))
    metrics = outcome.result.metrics
    assert (metrics.within_ss, metrics.r_squared) == pytest.approx((within, 1 - within / total))


@pytest.mark.parametrize(
    ("metric", "options", "distances"),
    [
        ("manhattan", {}, pdist(LOADS, "cityblock")),
        ("chebyshev", {}, pdist(LOADS, "chebyshev")),
        ("canberra", {}, pdist(LOADS, "canberra")),
        ("minkowski", {"p": 3}, pdist(LOADS, "minkowski", p=3)),
        ("gower", {}, pdist(LOADS / np.ptp(LOADS, axis=0), "cityblock") / 24),
        ("dtw", {"dtw_window": 0}, pdist(LOADS)),
    ],
)
def test_other_metrics_take_sums_of_squares_from_their_distances(metric, options, distances):
    outcome = run_method(LOADS, "kmedoids", UNSCALED, metric=metric, k=4, **options)
    squares, metrics = squareform(distances**2), outcome.result.metrics
    members = [outcome.labels == label for label in range(4)]
    within = sum(squares[each][:, each].sum() / (2 * each.sum()) for each in members)
    total = squares.sum() / (2 * len(LOADS))
    assert (metrics.within_ss, metrics.r_squared) == pytest.approx((within, 1 - within / total))


def test_scatter_from_euclidean_distances_equals_that_from_coordinates():
    rng = np.random.default_rng(0)
    labels, weights = rng.choice(np.int32([-1, 0, 1, 3]), 240), rng.uniform(1, 3, 240)
    sums, davies_bouldin = compute_euclidean_scatter(LOADS, weights, labels, 4, RunContext())
    pairwise = compute_pairwise_measures(MetricSpace(LOADS), weights, labels, RunContext())
    actual, actual_index = pairwise.compute_scatter()
    expected = sums.within, sums.total, davies_bouldin
    assert (actual.within, actual.total, actual_index) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["correlation", "spearman"])
def test_few_missing_values_barely_change_the_sums_of_squares(metric):
    expected, actual = (
        run_method(X, "kmedoids", metric=metric, k=4).result.metrics
        for X in (LOADS, remove_cells(LOADS, 0.002))
    )
    assert actual.within_ss == pytest.approx(expected.within_ss, rel=0.01)
    assert actual.r_squared == pytest.approx(expected.r_squared, rel=0.01)


@pytest.mark.parametrize("criterion", ["elbow", "r_squared", "calinski_harabasz", "gap"])
def test_choice_of_k_by_correlation_ignores_amplitude(criterion):
    options = {"metric": "correlation", "criterion": criterion, "k": {"min": 1, "max": 7}}
    raw, scaled = (
        run_method(X, "hierarchical", **options).result
        for X in (LOADS[:80], stats.zscore(LOADS[:80], axis=1))
    )
    assert raw.k == scaled.k >= 3
    score = {"elbow": "within_ss"}.get(criterion, criterion)
    raw_scores, scaled_scores = (
        [getattr(candidate, score) for candidate in result.path.candidates[1:]]
        for result in (raw, scaled)
    )
    assert raw_scores == pytest.approx(scaled_scores, abs=0.05)
    assert "no_structure" not in [warning.code for warning in raw.warnings]
