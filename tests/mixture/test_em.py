from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from partita.algorithms.mixture.anderson import converge_run
from partita.algorithms.mixture.em import EMRun, EMStep, run_em
from partita.algorithms.mixture.encoding import LevelEncoding
from partita.algorithms.mixture.features import (
    FeatureRows,
    build_column_pairs,
    compute_responsibilities,
)
from partita.algorithms.mixture.gaussian import GaussianFamily
from partita.algorithms.mixture.gaussian_encoding import GaussianEncoding
from partita.algorithms.mixture.latent_class import LatentClassFamily
from partita.algorithms.mixture.prior import ConjugatePrior, compute_moments
from partita.algorithms.mixture.regression import RegressionFamily
from partita.algorithms.run import RunContext

N, ONES = 300, np.ones(300)
DIAGONAL_MODELS = ("EII", "VII", "EEI", "VEI", "EVI", "VVI")
MODELS = (*DIAGONAL_MODELS, "EEE", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV")


def make_family(kind, rng):
    X = rng.normal(size=(N, 4)) @ rng.normal(size=(4, 4)) + 3 * rng.integers(2, size=(N, 1))
    answers = np.digitize(X, [0, 2]).astype(float)
    predictors = rng.normal(size=(2, N))
    if kind == "classes":
        levels = LevelEncoding(np.full(4, 3), np.full(4, 3))
        rows = FeatureRows(
            predictors,
            build_column_pairs(0),
            levels.encode_columns(answers, np.arange(4)),
            12,
            ONES,
        )
        return LatentClassFamily(rows, levels, 2)
    if kind in ("gaussian", "poisson", "binomial"):
        eta = predictors[0] * rng.choice([-1, 1], N)
        y = {
            "gaussian": eta + X[:, 0],
            "poisson": rng.poisson(np.exp(eta)),
            "binomial": eta > X[:, 0],
        }
        return RegressionFamily(FeatureRows.from_values(predictors, ONES), y[kind] * 1.0, kind, k=2)
    level_counts = np.array([0, 0, 3, 3]) * (kind == "mixed")
    X = np.where(level_counts > 0, answers, X)
    if kind in ("missing", "mixed"):
        X[:, 1:][rng.random((N, 3)) < 0.2] = np.nan
    encoding = GaussianEncoding.from_columns(
        X, ONES, level_counts, (np.arange(4) == 2) & (level_counts > 0), kind != "mixed"
    )
    rows, intervals = encoding.encode_rows(X, ONES)
    prior = None
    if kind == "prior":
        prior = ConjugatePrior.from_moments(
            *compute_moments(rows, intervals.variables), rows.pairs, encoding.scales, MODELS, 2
        )
    return GaussianFamily(
        encoding, rows, intervals, DIAGONAL_MODELS if kind == "mixed" else MODELS, 2, prior
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "kind", ["complete", "missing", "prior", "mixed", "classes", "gaussian", "poisson", "binomial"]
)
def test_em_never_lowers_the_likelihood(kind, seed):
    rng = np.random.default_rng(seed)
    family = make_family(kind, rng)
    start, variants = (
        family.build_state(rng.dirichlet([0.2, 0.2], N).T),
        np.arange(len(family.variant_names)),
    )
    states, objectives = np.tile(start, (len(variants), 1)), []
    for _ in range(30):
        states, objective, _, statuses = family.compute_em_step(variants, states, RunContext())
        assert not statuses.any()
        objectives.append(objective)
    assert np.diff(objectives, axis=0).min() > -1e-8

    em_runs = [EMRun(variant, start) for variant in variants]
    batches = [run_em(family, em_runs, 0, steps, RunContext()) for steps in (1, 4, 7, 10, 13)]
    assert (
        np.diff([[em_run.objective for em_run in batch] for batch in batches], axis=0).min() > -1e-8
    )


@pytest.mark.parametrize("kind", ["complete", "missing", "prior", "mixed"])
def test_merging_two_components_equals_summing_their_responsibilities(kind):
    rng = np.random.default_rng(0)
    family, responsibilities = replace(make_family(kind, rng), k=3), rng.dirichlet([0.2] * 3, N).T
    merged_family, states = family.merge_component_pairs(family.build_state(responsibilities))
    expected = merged_family.build_state(
        np.array([responsibilities[0] + responsibilities[2], responsibilities[1]])
    )
    sums = slice(2 * family.rows.feature_count)
    assert (merged_family.k, len(states)) == (2, 3)
    np.testing.assert_allclose(states[1][sums], expected[sums], atol=1e-12)


@pytest.mark.parametrize(("n", "d", "m", "k"), [(1, 1, 1, 1), (17, 3, 5, 3), (700, 4, 9, 7)])
def test_e_step_equals_two_matrix_products_for_partial_tiles(n, d, m, k):
    rng = np.random.default_rng(0)
    rows = FeatureRows.from_values(rng.normal(size=(d, n)), rng.random(n))
    coefficients, (a, b) = rng.normal(size=(m, k, rows.feature_count)), rows.pairs.T
    features = np.vstack([np.ones(n), rows.values, rows.values[a] * rows.values[b]])
    coefficients[: m - 1, :, 1 + 2 * d :] = 0.0
    sums, log_totals = rows.compute_e_step(coefficients, RunContext())
    log_joint = coefficients @ features
    np.testing.assert_allclose(
        sums, softmax(log_joint, axis=1) * rows.weights @ features.T, atol=1e-9
    )
    np.testing.assert_allclose(log_totals[:, 0], logsumexp(log_joint, axis=1) @ rows.weights)


@pytest.mark.parametrize(("n", "d", "m", "k"), [(1, 1, 2, 1), (17, 3, 5, 3), (3000, 4, 9, 7)])
def test_single_precision_is_used_only_for_mixtures_with_small_coefficients(n, d, m, k):
    rng = np.random.default_rng(0)
    rows = FeatureRows.from_values(rng.normal(size=(d, n)), rng.uniform(0.5, 2, n))
    coefficients = rng.normal(size=(m, k, rows.feature_count))
    coefficients[::3] *= 1e5
    expected = rows.compute_e_step(coefficients, RunContext())
    actual = replace(rows, max_error=1e-5).compute_e_step(coefficients, RunContext())
    np.testing.assert_array_equal(actual.sums[::3], expected.sums[::3])
    assert not np.array_equal(actual.sums[1], expected.sums[1])
    np.testing.assert_allclose(actual.sums, expected.sums, rtol=0, atol=1e-5 * n)
    np.testing.assert_allclose(actual.log_totals, expected.log_totals, rtol=0, atol=1e-5 * n)


@pytest.mark.parametrize(("value", "weight"), [(1e25, 1.0), (1.0, 1e-50), (1.0, 1e50)])
def test_extreme_values_and_weights_keep_double_precision(value, weight):
    rows = FeatureRows.from_values(np.array([[0.3, value]]), np.array([1.0, weight]))
    coefficients = np.array([[[0.1, 0.2, -0.3], [0.3, 0.1, -0.2]]])
    expected = rows.compute_e_step(coefficients, RunContext())
    actual = replace(rows, max_error=1e-5).compute_e_step(coefficients, RunContext())
    np.testing.assert_array_equal(actual.sums, expected.sums)


@pytest.mark.parametrize("kind", ["complete", "missing", "prior", "mixed"])
def test_split_merge_proposals_are_valid_and_keep_the_overall_moments(kind):
    rng = np.random.default_rng(0)
    family = replace(make_family(kind, rng), k=4)
    state, variants = family.build_state(rng.dirichlet([0.2] * 4, N).T), np.array([0, 5])
    proposals = family.propose_split_merge_states(
        variants, np.tile(state, (2, 1)), np.tile(np.arange(20), (2, 1)), RunContext()
    ).reshape(40, -1)

    def sum_moments(states):
        sums = states[..., : 4 * family.rows.feature_count].reshape(len(states), 4, -1)
        return sums[..., : family.rows.covariate_offset].sum(axis=1)

    np.testing.assert_allclose(sum_moments(proposals) - sum_moments(state[None]), 0, atol=1e-12)
    assert len(np.unique(proposals[:20], axis=0)) == 20
    assert not family.compute_em_step(variants.repeat(20), proposals, RunContext()).statuses.any()


def test_a_collapsing_run_is_not_reported_as_converged():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = np.append(rng.normal(size=N - 40), np.full(40, 0.5))[:, None]
        encoding = GaussianEncoding.from_columns(
            X, ONES, np.zeros(1, np.int64), np.zeros(1, bool), False
        )
        family = GaussianFamily(encoding, *encoding.encode_rows(X, ONES), ("V",), 2)
        is_near = np.abs(X[:, 0] - 0.5) < rng.uniform(0.1, 0.6)
        start = family.build_state(np.array([is_near, ~is_near], float))
        (em_run,) = run_em(family, [EMRun(0, start)], 1e-8, 1000, RunContext())
        assert em_run.status or family.build_params(0, em_run.state)["covariances"].min() > 1e-3


def test_vectorised_softmax_matches_scipy():
    log_joint = np.random.default_rng(0).normal(size=(7, N)) * np.geomspace(1e-3, 1e4, N)
    responsibilities, log_densities = compute_responsibilities(log_joint, ONES, np.zeros((1, 3)))
    np.testing.assert_allclose(responsibilities, softmax(log_joint, axis=0), rtol=1e-11, atol=1e-80)
    np.testing.assert_allclose(log_densities, logsumexp(log_joint, axis=0), rtol=1e-11, atol=1e-12)


@pytest.mark.parametrize(("log_variance", "is_rounded"), [(0.0, True), (-9.0, False)])
def test_a_gaussian_regression_expands_its_residuals_unless_they_are_tiny(log_variance, is_rounded):
    rng = np.random.default_rng(0)
    family = make_family("gaussian", rng)
    states = np.array([[0.3, 1, -0.2, log_variance, -1, -0.4, -1, 0.1, 0.5, -0.5]])
    expected, actual = (
        each.compute_em_step(np.zeros(1, int), states, RunContext())
        for each in (family, family.allow_rounding_error(1e-5))
    )
    assert np.array_equal(actual.next_states, expected.next_states) != is_rounded
    np.testing.assert_allclose(actual.next_states, expected.next_states, atol=1e-5)
    np.testing.assert_allclose(actual.log_totals, expected.log_totals, atol=1e-5 * N)


class SaddleMapping:
    """Slow gradient ascent on x²/2 - x⁴/4 - y², which has a saddle at 0 and maxima at x = ±1."""

    def compute_em_step(self, variants, states, run):
        x, y = states.T
        objectives = x**2 / 2 - x**4 / 4 - y**2
        next_states = states + np.column_stack([0.001 * (x - x**3), -0.2 * y])
        return EMStep(next_states, objectives, np.zeros((len(x), 3)), np.zeros(len(x), int))


def test_anderson_acceleration_leaves_a_saddle_in_few_steps():
    start = EMRun(0, np.array([0.01, 1.0]))
    actual = converge_run(SaddleMapping(), start, 1e-12, 1000, RunContext())
    np.testing.assert_allclose(actual.state, [1, 0], atol=1e-4)
    assert actual.iteration_count < 50


def test_on_one_column_every_model_equals_that_of_its_volume_constraint():
    rng = np.random.default_rng(0)
    X = np.append(rng.normal(size=N - 100), rng.normal(4, 3, 100))[:, None]
    encoding = GaussianEncoding.from_columns(X, ONES, np.zeros(1, int), np.zeros(1, bool), True)
    family = GaussianFamily(encoding, *encoding.encode_rows(X, ONES), ("E", "V", *MODELS), 2)
    start = family.build_state(np.array([X[:, 0] < 2, X[:, 0] >= 2], float))
    em_runs = [EMRun(variant, start) for variant in range(2 + len(MODELS))]
    actual = [each.log_likelihood for each in run_em(family, em_runs, 1e-12, 1000, RunContext())]
    assert actual[1] > actual[0] + 1
    assert actual[2:] == pytest.approx([actual[model[0] == "V"] for model in MODELS])
