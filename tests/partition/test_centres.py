"""k-medians, k-prototypes and fuzzy c-means."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from partita.algorithms.partition.fuzzy import FuzzyObjective
from partita.algorithms.partition.kmedians import KMediansObjective
from partita.algorithms.partition.kprototypes import KPrototypesObjective
from partita.algorithms.run import RunContext
from tests.partition.support import (
    IRIS,
    OVERLAPPING,
    PYTHON_ANSWERS,
    R_ANSWERS,
    is_same_partition,
    make_blobs,
    make_spec,
)
from tests.support import run_job, run_predict


def get_centres(result):
    return np.array([list(centre.values()) for centre in result.centres])


def make_mixed_table(names="abc"):
    levels = np.array(list(names))[np.digitize(OVERLAPPING[:, 3:], [-0.5, 0.5])]
    return dict(zip("xyzuv", [*OVERLAPPING[:, :3].T, *levels.T], strict=True))


@pytest.mark.parametrize("name", ["kmedians", "kprototypes", "fuzzy"])
@pytest.mark.parametrize("n", [300, 12_000])
def test_planted_groups_are_found_and_predicted(name, n):
    X, groups = make_blobs(n, 8, 4, spread=8, seed=n)
    outcome = run_job(X, make_spec(name))
    assert is_same_partition(outcome.labels, groups)
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


def test_medians_match_hand_calculation():
    result = run_job(np.array([0.5, 1.5, 6.5, 20.5, 22.5]), make_spec("kmedians", k=2)).result
    assert result.centres == [{"x0": 1.5}, {"x0": 21.5}]
    assert result.model.cost == 8


def test_weighted_medians_are_those_of_repeated_rows():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(60, 3)), rng.integers(1, 3, 60)
    labels = np.arange(60, dtype=np.int32) % 12
    medians = KMediansObjective(X, weights / 10, 1).compute_centres(labels, X[:12], RunContext())
    for cluster in range(12):
        repeated = X[labels == cluster].repeat(weights[labels == cluster], axis=0)
        assert medians[cluster] == pytest.approx(np.median(repeated, axis=0))


def test_kmedians_converges_to_a_fixed_point():
    outcome = run_job(OVERLAPPING, make_spec("kmedians", k=5))
    medians = np.array(
        [np.median(OVERLAPPING[outcome.labels == cluster], axis=0) for cluster in range(5)]
    )
    assert get_centres(outcome.result) == pytest.approx(medians)
    cost = cdist(OVERLAPPING, medians, "cityblock").min(axis=1).sum()
    assert outcome.result.model.cost == pytest.approx(cost)


def test_prototypes_match_hand_calculation():
    data = {"x": [0.5, 1.5, 2.5, 10.5, 11.5], "kind": list("aabbb")}
    result = run_job(data, make_spec("kprototypes", k=2, category_weight=3)).result
    assert result.centres == [{"x": 1.5, "kind": "a"}, {"x": 11, "kind": "b"}]
    assert result.model.cost == pytest.approx(2.5 + 3)


def test_default_category_weight_is_variance_over_impurity():
    outcome = run_job(
        {"x": [0.5, 2.5, 4.5, 6.5], "kind": list("aaab")}, make_spec("kprototypes", k=2)
    )
    assert outcome.spec.method.category_weight == pytest.approx((20 / 3) / (6 / 16))


def test_prototypes_cost_no_more_than_those_of_kmodes():
    cost = run_job(
        make_mixed_table(), make_spec("kprototypes", k=4, category_weight=1.5)
    ).result.model.cost
    assert (
        PYTHON_ANSWERS["kprototypes_cost"] * 0.99
        < cost
        <= PYTHON_ANSWERS["kprototypes_cost"] * (1 + 1e-3)
    )


@pytest.mark.parametrize("seed", range(4))
def test_no_transfer_of_one_row_lowers_the_cost_of_small_kprototypes(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(80, 4)), rng.integers(3, size=80)])
    weights, level_counts = rng.uniform(1, 3, 80), np.array([0, 0, 0, 0, 3])
    objective = KPrototypesObjective(X, weights, 1000, level_counts=level_counts, mismatch_cost=1.0)
    solution = objective.optimise_centres(X[:5].copy(), RunContext())
    labels = objective.find_nearest_centres(solution.centres, RunContext()).labels
    for row, target in np.ndindex(80, 5):
        moved = labels.copy()
        moved[row] = target
        cost = weights @ (X[:, 4] != solution.centres[moved, 4])
        for cluster in set(moved):
            rows, row_weights = X[moved == cluster, :4], weights[moved == cluster]
            cost += (row_weights @ np.square(rows - np.average(rows, 0, row_weights))).sum()
        assert cost >= solution.cost - 1e-9


def test_kprototypes_labels_do_not_depend_on_level_names():
    first, second = (
        run_job(make_mixed_table(names), make_spec("kprototypes", k=30)) for names in ("abc", "zxy")
    )
    assert np.array_equal(first.labels, second.labels)


@pytest.mark.parametrize("case", R_ANSWERS["fuzzy"], ids=lambda case: case["fuzziness"])
def test_fuzzy_centres_are_those_of_e1071(case):
    result = run_job(IRIS, make_spec("fuzzy", k=3, fuzziness=case["fuzziness"])).result
    centres = get_centres(result)
    assert centres[centres[:, 0].argsort()] == pytest.approx(np.array(case["centres"]), abs=1e-4)
    assert result.model.cost == pytest.approx(case["cost"])


def test_memberships_match_hand_calculation():
    objective = FuzzyObjective(np.array([[0.0], [1.0], [2.0]]), np.ones(3), 1, fuzziness=2.0)
    memberships = objective.compute_memberships(np.array([[0.0], [4.0]]), RunContext())
    assert memberships == pytest.approx(np.array([[1, 0], [0.9, 0.1], [0.5, 0.5]]))


def test_extrapolation_never_raises_the_fuzzy_cost():
    X, weights = OVERLAPPING, np.ones(len(OVERLAPPING))
    costs = [
        FuzzyObjective(X, weights, max_iter, fuzziness=1.6)
        .optimise_centres(X[:6], RunContext())
        .cost
        for max_iter in range(1, 30)
    ]
    assert costs == sorted(costs, reverse=True)


@pytest.mark.parametrize("fuzziness", [1 + 1 / 13, 1.5, 1.7, 2, 3])
def test_fuzzy_cost_and_memberships_match_their_definitions(fuzziness):
    objective = FuzzyObjective(IRIS, np.ones(len(IRIS)), 1, fuzziness=fuzziness)
    centres = IRIS[::50] + 0.05
    squared_distances = cdist(IRIS, centres, "sqeuclidean")
    expected = squared_distances ** (-1 / (fuzziness - 1))
    expected /= expected.sum(axis=1, keepdims=True)
    assert objective.compute_memberships(centres, RunContext()) == pytest.approx(expected)
    cost = objective.optimise_centres(centres, RunContext()).cost
    assert cost == pytest.approx((expected**fuzziness * squared_distances).sum())


@pytest.mark.parametrize("pair_distance", [0, 50])
def test_default_fuzziness_separates_groups_in_60_columns(pair_distance):
    X, groups = make_blobs(200, 60, 4, spread=0.8)
    X[groups < 2, 0] += pair_distance
    outcome = run_job(X, make_spec("fuzzy", k=4))
    assert is_same_partition(outcome.labels, groups)
    assert outcome.spec.method.fuzziness < 2
    repeated = run_job(X, make_spec("fuzzy", k=4, fuzziness=outcome.spec.method.fuzziness))
    assert repeated.result.model.cost == outcome.result.model.cost


def test_default_fuzziness_is_2_if_many_columns_have_a_low_intrinsic_dimension():
    X, _ = make_blobs(300, 2, 3, spread=5)
    X = X @ np.random.default_rng(0).normal(size=(2, 30))
    assert run_job(X, make_spec("fuzzy", k=3)).spec.method.fuzziness == 2


@pytest.mark.parametrize("name", ["kmedians", "fuzzy"])
@pytest.mark.parametrize("seed", range(4))
def test_small_distant_group_gets_its_own_centre(name, seed):
    X, groups = make_blobs(15_000, 20, 3, spread=3, seed=seed)
    X[:10], groups[:10] = X[:10] / 3 + 30, 3
    assert is_same_partition(run_job(X, make_spec(name, k=4, n_starts=2)).labels, groups)


@pytest.mark.parametrize(
    "name", ["kmeans", "kmedians", "kprototypes", "fuzzy", "block", "spectral"]
)
def test_incomplete_rows_are_labelled_by_their_observed_values(name):
    rng = np.random.default_rng(0)
    groups = np.arange(240) % 3
    X = 12.0 * np.array([[0, 0, 1, 1], [1, 1, 0, 0], [9, 9, 9, 9]])[groups] + rng.normal(
        size=(240, 4)
    )
    incomplete = X.copy()
    incomplete[np.arange(240), rng.integers(4, size=240)] = np.nan
    outcome = run_job(incomplete, {"method": {"name": name, "k": 3}})
    assert is_same_partition(outcome.labels, groups)
    X[:, 0] = np.nan
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


def test_coincident_fuzzy_centres_give_a_warning():
    X = np.random.default_rng(0).normal(size=(300, 30))
    warnings = run_job(X, make_spec("fuzzy", k=3, fuzziness=2)).result.warnings
    assert "coincident_centres" in [warning.code for warning in warnings]
