import numpy as np
import pytest
from pydantic import ValidationError
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from partita.algorithms.distances import warping
from partita.algorithms.row_scaling import rank_rows
from partita.algorithms.run import RunContext
from partita.arrays import UNCLUSTERED
from partita.errors import UnsuitableData
from partita.methods._metric import build_space, cache_distances
from partita.schemas.methods import SPECS
from partita.schemas.methods.kmedoids import KMedoids
from partita.schemas.metric import MetricSpec
from tests.distance.support import make_table
from tests.shapes.support import (
    ANSWERS,
    CURVES,
    INCOMPLETE_CURVES,
    LOADS,
    remove_cells,
    run_method,
)
from tests.support import run_job, run_predict

RUN = RunContext()
METRIC_METHODS = [name for name, spec in SPECS.items() if issubclass(spec, MetricSpec)]


def compute_condensed(X, metric, **options):
    space = build_space(KMedoids(metric=metric, **options), make_table(X))
    return space.compute_condensed_matrix(RUN)


def compute_naive_dtw(x, y, radius):
    costs = np.full((len(x) + 1, len(y) + 1), np.inf)
    costs[0, 0] = 0
    for i, j in np.ndindex(len(x), len(y)):
        if abs(i - j) <= radius:
            previous = min(costs[i, j], costs[i + 1, j], costs[i, j + 1])
            costs[i + 1, j + 1] = (x[i] - y[j]) ** 2 + previous
    return np.sqrt(costs[-1, -1])


@pytest.mark.parametrize("radius", [None, 1, 2, 5])
def test_dtw_agrees_with_tslearn(radius):
    expected = ANSWERS["dtw" if radius is None else f"dtw {radius}"]
    assert compute_condensed(CURVES, "dtw", dtw_window=radius) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 8, 11])
def test_dtw_follows_the_recurrence_for_each_length_and_radius(length):
    X = np.random.default_rng(length).normal(size=(3, length))
    for radius in range(length + 2):
        expected = pdist(X, compute_naive_dtw, radius=radius)
        assert compute_condensed(X, "dtw", dtw_window=radius) == pytest.approx(expected)


def test_dtw_ignores_a_shift_within_its_window():
    peaks = np.eye(8)[[2, 4]]
    assert compute_condensed(peaks, "dtw", dtw_window=2) == [0]
    assert compute_condensed(peaks, "dtw", dtw_window=1) == [np.sqrt(2)]


@pytest.mark.parametrize("metric", ["correlation", "spearman"])
def test_correlations_agree_with_scipy_on_pairwise_complete_columns(metric):
    assert compute_condensed(CURVES, metric) == pytest.approx(ANSWERS[metric], abs=1e-11)
    actual = compute_condensed(INCOMPLETE_CURVES, metric)
    assert actual == pytest.approx(ANSWERS[f"pairwise {metric}"], abs=1e-11)


def test_row_ranks_agree_with_scipy():
    expected = stats.rankdata(INCOMPLETE_CURVES, axis=1, nan_policy="omit")
    assert np.array_equal(rank_rows(INCOMPLETE_CURVES), expected, equal_nan=True)


def test_pairwise_correlation_is_accurate_beside_an_extreme_value():
    x, y = np.array([[1.0, 4, 2, 8, 1e9], [2, 3, 1, 9, np.nan]])
    expected = 1 - stats.pearsonr(x[:4], y[:4]).statistic
    assert compute_condensed([x, y], "correlation") == pytest.approx([expected], rel=1e-5)


@pytest.mark.parametrize("metric", ["correlation", "spearman"])
@pytest.mark.parametrize(
    "other", [[np.nan, np.nan, np.nan, 1, 2], [np.nan, np.nan, 5, 1, 2], [1, 2, np.nan, 4, 3]]
)
def test_pair_without_a_correlation_has_distance_one(metric, other):
    assert compute_condensed([[0.1, 0.1, 0.7, np.nan, np.nan], other], metric) == [1]


@pytest.mark.parametrize("metric", ["dtw", "correlation", "spearman"])
def test_distances_are_symmetric_and_independent_of_tiling(metric):
    X = np.vstack([LOADS, LOADS[:40]])
    X = X if metric == "dtw" else remove_cells(X, 0.1)
    space = build_space(KMedoids(metric=metric), make_table(X))
    square = space.compute_distances(space, RunContext(threads=2))
    assert np.array_equal(square, squareform(space.compute_condensed_matrix(RUN)))
    assert np.array_equal(square, space.compute_square_matrix(RUN))
    assert np.array_equal(square[:, :3], space.compute_distances(space.take(np.arange(3)), RUN))


def test_distance_cache_serves_only_its_own_points_and_window():
    spec = KMedoids(metric="dtw", dtw_window=2)
    table, rows = cache_distances(spec, make_table(CURVES), RUN), np.array([7, 2, 11])
    subset = build_space(spec, table.take(rows))
    assert subset.lookup is not None
    expected = squareform(ANSWERS["dtw 2"])[np.ix_(rows, rows)]
    assert subset.compute_square_matrix(RUN) == pytest.approx(expected)
    assert build_space(KMedoids(metric="dtw", dtw_window=1), table).lookup is None
    table.X[0, 0] += 1
    assert build_space(spec, table).lookup is None


@pytest.mark.parametrize("name", ["hierarchical", "kmedoids"])
def test_job_with_stability_computes_each_warping_about_once(name, monkeypatch):
    pair_counts, compute_costs = [], warping._compute_warping_costs

    def count_pairs(A, blocks, radius, costs):
        pair_counts.append(costs.size)
        compute_costs(A, blocks, radius, costs)

    monkeypatch.setattr(warping, "_compute_warping_costs", count_pairs)
    run_method(LOADS, name, spec={"stability": {"draws": 5}}, metric="dtw", k=4)
    assert 0 < sum(pair_counts) < len(LOADS) ** 2


@pytest.mark.parametrize("name", METRIC_METHODS)
@pytest.mark.parametrize("metric", ["dtw", "spearman", "correlation"])
def test_each_method_matches_its_run_on_the_saved_matrix(name, metric):
    key, X = ("dtw", CURVES) if metric == "dtw" else (f"pairwise {metric}", INCOMPLETE_CURVES)
    options = {"k": 3} if "k" in SPECS[name].model_fields else {}
    if name == "hdbscan":
        options = {"min_cluster_size": 3}
    actual = run_method(X, name, metric=metric, **options)
    matrix = squareform(compute_condensed(X, metric))
    assert squareform(matrix) == pytest.approx(ANSWERS[key], abs=1e-9)
    expected = run_method(matrix, name, metric="precomputed", **options)
    assert actual.labels.tolist() == expected.labels.tolist()
    if actual.predictor:
        assert np.array_equal(
            run_predict(actual, X)["labels"], run_predict(expected, matrix)["labels"]
        )


def test_resolved_spec_states_the_window_and_reproduces_the_result():
    outcome = run_method(CURVES, "hierarchical", metric="dtw", k=3)
    assert (outcome.spec.method.dtw_window, outcome.spec.prepare.scale) == (13, "none")
    assert run_job(CURVES, outcome.spec.model_dump(by_alias=True)).result == outcome.result


def test_dtw_window_requires_dtw():
    with pytest.raises(ValidationError, match="dtw_window requires metric 'dtw'"):
        KMedoids(dtw_window=3)


@pytest.mark.parametrize("metric", ["correlation", "spearman"])
@pytest.mark.parametrize("fitted_fraction", [0, 0.1])
def test_prediction_of_a_row_does_not_depend_on_its_batch(metric, fitted_fraction):
    outcome = run_method(remove_cells(LOADS, fitted_fraction), "kmedoids", metric=metric, k=4)
    rows = np.vstack([LOADS[:1], remove_cells(LOADS[1:3], 0.3), np.full(24, 2.0)])
    together = run_predict(outcome, rows)
    assert together["labels"].tolist() == [*outcome.labels[:3], UNCLUSTERED]
    for index in range(3):
        alone = run_predict(outcome, rows[index : index + 1])
        assert alone["distances"][0] == pytest.approx(together["distances"][index], abs=1e-12)


def test_row_with_one_value_is_unlabelled_unless_imputed():
    X = CURVES.copy()
    X[4, 1:] = np.nan
    outcome = run_method(X, "hierarchical", metric="correlation", k=2)
    assert [(each.reason, each.rows) for each in outcome.result.unclustered] == [
        ("too_few_values", [4])
    ]
    imputed = run_method(X, "hierarchical", {"missing": "impute"}, metric="correlation", k=2)
    assert imputed.labels.min() == 0


def test_constant_row_under_spearman_is_named():
    with pytest.raises(UnsuitableData, match=r"spearman.*row 1 .*constant"):
        compute_condensed([[1, 2, 3], [5, np.nan, 5]], "spearman")


def test_pairwise_spearman_agrees_with_scipy_across_blocks_with_ties():
    rng = np.random.default_rng(0)
    X = remove_cells(rng.integers(8, size=(35, 40)).astype(float), 0.3)

    def compute_distance(x, y):
        is_common = ~np.isnan(x + y)
        return 1 - stats.spearmanr(x[is_common], y[is_common]).statistic

    assert compute_condensed(X, "spearman") == pytest.approx(pdist(X, compute_distance), abs=1e-12)
