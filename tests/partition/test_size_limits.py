import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from partita.algorithms.run import RunContext
from partita.algorithms.size_limits.assignment import (
    SizeLimits,
    assign_within_limits,
    separate_tied_prices,
)
from partita.algorithms.size_limits.kmeans import SizeLimitedObjective
from partita.analysis.pipeline import select_candidate
from partita.errors import UnsuitableData
from partita.schemas.queries import Selection
from partita.schemas.spec import Analysis
from partita.tables.plan import make_plan
from tests.partition.support import is_same_partition, make_blobs, make_spec
from tests.support import ROOT, read_dataset, run_job, run_predict

METHODS = ["kmeans", "kmedoids"]
LIMITS = {"min_cluster_size": 24, "max_cluster_size": 28}
STOPS, _ = make_blobs(209, 2, 5, spread=3)
SAVED_ASSIGNMENTS = json.loads((Path(__file__).parent / "saved" / "size_limits.json").read_text())


def compute_optimal_cost(costs, min_size, max_size):
    """Match rows to `max_size` slots per cluster. A dummy row cannot take the first `min_size`."""
    n, k = costs.shape
    slot_costs = np.zeros((k * max_size, k * max_size))
    slot_costs[:n] = costs.repeat(max_size, axis=1)
    slot_costs[n:, np.arange(k * max_size) % max_size < min_size] = np.inf
    return slot_costs[linear_sum_assignment(slot_costs)].sum()


def sum_own_costs(costs, labels):
    return costs[np.arange(len(costs)), labels].sum()


def compute_fitted_costs(outcome, X):
    centres = np.array([list(centre.values()) for centre in outcome.result.centres])
    return cdist(X, centres, "sqeuclidean" if outcome.spec.method.name == "kmeans" else "euclidean")


def plan_job(data, spec):
    return make_plan(Analysis.model_validate(spec), read_dataset(data).info)


@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize("has_initial_prices", [False, True])
def test_assignment_has_the_cost_of_an_exact_matching(has_ties, has_initial_prices):
    rng = np.random.default_rng(0)
    for max_n in [40] * 100 + [600] * 5:
        k = int(rng.integers(1, 9 if max_n == 40 else 4))
        n = int(rng.integers(max(k, max_n - 100), max_n))
        min_size, max_size = int(rng.integers(1, n // k + 1)), -(-n // k) + int(rng.integers(5))
        costs = rng.integers(4, size=(n, k)) / 10 if has_ties else rng.random((n, k)) + np.arange(k)
        limits, prices = SizeLimits(min_size, max_size, n), rng.normal(size=k)
        assignment = assign_within_limits(
            costs, limits, RunContext(), prices if has_initial_prices else None
        )
        assert limits.are_met_by(assignment.labels, k)
        assert sum_own_costs(costs, assignment.labels) == pytest.approx(
            compute_optimal_cost(costs, min_size, max_size)
        )
        if not has_ties:
            priced_costs = costs + separate_tied_prices(costs, assignment)
            assert np.array_equal(priced_costs.argmin(axis=1), assignment.labels)


@pytest.mark.parametrize("case", SAVED_ASSIGNMENTS["cases"], ids=lambda case: str(case["limits"]))
def test_assignment_agrees_with_saved_linear_programme(case):
    X = np.loadtxt(ROOT / "examples" / "stops.csv", delimiter=",", skiprows=1, usecols=(1, 2))
    objective = SizeLimitedObjective(
        X, np.ones(len(X)), 1, limits=SizeLimits(*case["limits"], len(X))
    )
    costs = objective.compute_weighted_costs(np.array(SAVED_ASSIGNMENTS["centres"]), RunContext())
    labels = assign_within_limits(costs, objective.limits, RunContext()).labels
    assert labels.tolist() == case["labels"]
    assert sum_own_costs(costs, labels) == pytest.approx(case["cost"], rel=1e-9)


def test_centres_match_hand_calculation():
    outcome = run_job(np.array([0.5, 1.5, 2.5, 10.5]), make_spec("kmeans", k=2, max_cluster_size=2))
    assert outcome.result.centres == [{"x0": 1}, {"x0": 6.5}]


@pytest.mark.parametrize(
    "options",
    [
        {"name": "kmeans"},
        {"name": "kmeans", "algorithm": "lloyd"},
        {"name": "kmeans", "init": "first"},
        {"name": "kmedoids"},
    ],
)
def test_labels_are_optimal_for_the_centres_and_predict_repeats_them(options):
    outcome = run_job(STOPS, make_spec(**options, k=8, **LIMITS))
    costs = compute_fitted_costs(outcome, STOPS)
    assert 24 <= min(outcome.result.sizes) <= max(outcome.result.sizes) <= 28
    assert sum_own_costs(costs, outcome.labels) == pytest.approx(
        compute_optimal_cost(costs, 24, 28)
    )
    assert (costs.argmin(axis=1) != outcome.labels).any()
    assert np.array_equal(run_predict(outcome, STOPS)["labels"], outcome.labels)


def test_medoids_have_the_cost_of_exhaustive_search():
    X, _ = make_blobs(18, 2, 2, spread=4, seed=1)
    distances, subsets = cdist(X, X), itertools.combinations(range(18), 3)
    expected = min(compute_optimal_cost(distances[:, subset], 6, 6) for subset in subsets)
    model = run_job(X, make_spec("kmedoids", k=3, max_cluster_size=6)).result.model
    assert model.cost == pytest.approx(expected)


@pytest.mark.parametrize("name", METHODS)
def test_limits_that_do_not_bind_change_nothing(name):
    limited = run_job(STOPS, make_spec(name, k=4, min_cluster_size=2, max_cluster_size=10**6))
    assert np.array_equal(limited.labels, run_job(STOPS, make_spec(name, k=4)).labels)


@pytest.mark.parametrize("name", METHODS)
def test_limits_count_rows_and_weights_scale_their_costs(name):
    weights = np.random.default_rng(0).integers(1, 6, len(STOPS))
    data = {"x": STOPS[:, 0], "y": STOPS[:, 1], "parcels": weights}
    outcome = run_job(data, make_spec(name, k=8, **LIMITS) | {"columns": {"weight": "parcels"}})
    costs = compute_fitted_costs(outcome, STOPS) * weights[:, None]
    costs[getattr(outcome.result.model, "medoids", [])] *= 1e6  # A medoid stays in its cluster.
    assert sum_own_costs(costs, outcome.labels) == pytest.approx(
        compute_optimal_cost(costs, 24, 28)
    )


@pytest.mark.parametrize("name", METHODS)
def test_limits_divide_equal_rows(name):
    X = np.repeat([[0.5, 0.5], [9.5, 0.5]], [30, 10], axis=0)
    outcome = run_job(X, make_spec(name, k=4, max_cluster_size=10))
    assert outcome.result.sizes == [10] * 4
    assert outcome.result.metrics.within_ss == 0


def test_haversine_territories_cross_the_antimeridian():
    longitudes = (np.linspace(171, 189, 30) + 180) % 360 - 180
    longitudes[:10] -= 30
    data = {"latitude": np.linspace(-17, -16, 30), "longitude": longitudes}
    outcome = run_job(data, make_spec("kmedoids", k=2, metric="haversine", max_cluster_size=15))
    assert is_same_partition(outcome.labels, np.arange(30) // 15)


def test_cosine_limits_use_directions():
    angles = np.array([0, 0.1, 0.2, 0.3, 1.5, 1.6])
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * [[1], [9], [1], [9], [1], [9]]
    outcome = run_job(X, make_spec("kmeans", k=2, metric="cosine", min_cluster_size=3))
    assert is_same_partition(outcome.labels, [0, 0, 0, 1, 1, 1])
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


@pytest.mark.parametrize("options", [{"name": "kmeans"}, {"name": "kmedoids", "sample_size": 3000}])
def test_large_table_meets_the_limits_with_any_thread_count(options):
    X, _ = make_blobs(9000, 2, 4, spread=4)
    spec = make_spec(**options, k=6, n_starts=2, min_cluster_size=1450, max_cluster_size=1550)
    single, multiple = run_job(X, spec), run_job(X, spec, threads=3)
    assert 1450 <= min(single.result.sizes) <= max(single.result.sizes) <= 1550
    assert np.array_equal(single.labels, multiple.labels)


@pytest.mark.parametrize("name", METHODS)
def test_range_keeps_infeasible_k_in_the_path_and_select_applies_the_limits(name):
    spec = make_spec(name, k={"min": 6, "max": 8}, max_cluster_size=30, n_starts=2)
    outcome = run_job(STOPS, spec)
    failed, *fitted = outcome.result.path.candidates
    assert "6 × 30 = 180 rows, but there are 209" in failed.reason
    assert [candidate.status for candidate in fitted] == ["ok", "ok"]
    plan, selection = plan_job(STOPS, spec), Selection(k=15 - outcome.result.k)
    frame = read_dataset(STOPS).frame
    result = select_candidate(plan, frame, outcome.search, selection, RunContext()).result
    assert (result.k, max(result.sizes)) == (selection.k, 30)


@pytest.mark.parametrize("name", METHODS)
def test_stability_scales_the_limits_to_each_sample(name):
    # Without limits the small group is one cluster; with them, the large group is divided.
    X = np.concatenate([np.linspace(0, 1, 160), np.linspace(4, 4.1, 40)])
    spec = make_spec(name, k=2, n_starts=2, min_cluster_size=100) | {"stability": {"draws": 10}}
    stability = run_job(X, spec).result.stability
    assert stability.draws == 10
    assert min(cluster.jaccard for cluster in stability.clusters) > 0.85


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"k": 8, "max_cluster_size": 26},
            "8 × 26 = 208 rows, but there are 209. Raise max_cluster_size to 27, or set k to at "
            "least 9.",
        ),
        (
            {"k": 8, "min_cluster_size": 27},
            "8 × 27 = 216 rows, but there are 209. Lower min_cluster_size to 26, or set k to at "
            "most 7.",
        ),
        (
            {"k": [7, 8], "min_cluster_size": 15, "max_cluster_size": 20},
            "8 × 20 = 160 .* a k from 11 to 13",
        ),
        ({"k": 8, "min_cluster_size": 26, "max_cluster_size": 26}, "No other k is feasible"),
    ],
)
def test_infeasible_limits_are_rejected_before_fitting(name, options, message):
    with pytest.raises(UnsuitableData, match=message):
        plan_job(STOPS, make_spec(name, **options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_cluster_size": 5, "max_cluster_size": 4}, r"\(5\) exceeds max_cluster_size \(4\)"),
        ({"max_cluster_size": 4, "algorithm": "macqueen"}, "require algorithm 'auto' or 'lloyd'"),
    ],
)
def test_contradictory_options_are_rejected(options, message):
    with pytest.raises(ValidationError, match=message):
        Analysis.model_validate(make_spec("kmeans", **options))


def test_limits_apply_to_the_rows_that_are_kept():
    X = STOPS.copy()
    X[:9, 0] = np.nan
    drop = {"prepare": {"missing": "drop"}}
    result = run_job(X, make_spec("kmeans", k=8, max_cluster_size=25) | drop).result
    assert result.sizes == [25] * 8
    with pytest.raises(UnsuitableData, match="8 × 26 = 208 rows, but there are 200"):
        run_job(X, make_spec("kmeans", k=8, min_cluster_size=26) | drop)


@pytest.mark.parametrize("weight_count", [6, 1000])  # Few weights are summarised as levels.
@pytest.mark.parametrize(
    ("limit", "message"),
    [({"max_cluster_size": 24}, "8 × 24 = 192"), ({"min_cluster_size": 26}, "8 × 26 = 208")],
)
def test_rows_without_weight_are_subtracted_before_fitting(weight_count, limit, message):
    weights = np.random.default_rng(0).integers(1, weight_count, len(STOPS))
    weights[:9] = 0
    data = {"x": STOPS[:, 0], "y": STOPS[:, 1], "parcels": weights}
    spec = make_spec("kmeans", k=8, **limit) | {"columns": {"weight": "parcels"}}
    with pytest.raises(UnsuitableData, match=f"{message} rows, but there are 200"):
        plan_job(data, spec)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"max_cluster_size": 20}, range(11, 18)),
        ({"min_cluster_size": 50}, range(2, 5)),
        ({"min_cluster_size": 15, "max_cluster_size": 20}, range(11, 14)),
        ({"min_cluster_size": 2}, range(2, 9)),
    ],
)
def test_default_range_starts_at_the_smallest_feasible_k(name, limits, expected):
    method = plan_job(STOPS, make_spec(name, **limits)).spec.method
    assert method.get_cluster_counts() == list(expected)
