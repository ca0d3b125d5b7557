from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import multivariate_normal, norm, poisson

from benchmarks.calibration import SCENARIOS, draw_items, draw_mixed_columns, measure_calibration
from partita.algorithms.mixture.inference.information import estimate_covariance
from partita.algorithms.run import RunContext
from partita.methods._design import Design
from partita.schemas.methods.gmm import FullCovarianceModel
from partita.schemas.mixture import DiagonalModel
from tests.inference.support import (
    R_ANSWERS,
    compute_row_scores,
    describe_mixture,
    list_errors,
    read_complete_rows,
    run_inference,
)
from tests.mixture.tables import get_warning_codes, make_blobs, make_overlapping_groups

EXACT = {"tol": 1e-14, "max_iter": 20_000}
CHEATING_ITEMS = ["LIEEXAM", "LIEPAPER", "FRAUD", "COPYEXAM"]


def compute_numerical_errors(compute_log_densities, estimates, sampling_weights=None):
    """Return the standard errors from finite differences of the rows' log-densities."""
    estimates = np.array(estimates, float)
    steps = np.diag(1e-4 * np.maximum(np.abs(estimates), 0.1))

    def compute_scores(point):
        pairs = [compute_log_densities(point + s) - compute_log_densities(point - s) for s in steps]
        return np.array(pairs) / (2 * steps.diagonal()[:, None])

    scores = compute_scores(estimates)
    n = scores.shape[1]
    weights = np.ones(n) if sampling_weights is None else sampling_weights
    hessian = [
        (compute_scores(estimates + s) - compute_scores(estimates - s)) @ weights for s in steps
    ]
    covariance = np.linalg.inv(-np.array(hessian) / (2 * steps.diagonal()[:, None]))
    if sampling_weights is not None:
        covariance = covariance @ (scores * weights**2) @ scores.T @ covariance * n / (n - 1)
    return np.sqrt(covariance.diagonal())


def test_one_component_has_the_textbook_errors():
    X = make_blobs(200)[0]
    errors = run_inference("gmm", X, k=1, models=["VVV"]).result.inference.standard_errors
    assert errors.weights == [0]
    np.testing.assert_allclose(errors.means[0], X.std(axis=0) / np.sqrt(200))
    np.testing.assert_allclose(errors.variances[0], X.var(axis=0) * np.sqrt(2 / 200))


def test_one_regression_has_the_errors_of_least_squares_despite_collinear_predictors():
    rng = np.random.default_rng(0)
    year = rng.integers(1950, 2020, 300).astype(float)
    data = {"year": year, "square": year**2, "y": 0.1 * year + rng.normal(size=300)}
    result = run_inference(
        "regression", data, {"use": ["year", "square"]}, k=1, response="y"
    ).result
    inverse = np.linalg.pinv(np.column_stack([np.ones(300), year, year**2]))
    expected = result.model.sigmas[0] * np.linalg.norm(inverse, axis=1)
    np.testing.assert_allclose(list_errors(result, "coefficient"), expected, rtol=1e-5)


def test_one_ordinal_column_has_binomial_errors():
    rating = np.repeat([1, 2, 3, 4], [20, 50, 100, 30])
    result = run_inference("mixed", {"rating": rating}, k=1, models=["VVI"], **EXACT).result
    p = np.array([20, 50, 100, 30]) / 200
    np.testing.assert_allclose(list_errors(result, "probability"), np.sqrt(p * (1 - p) / 200), 1e-4)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_latent_class_errors_match_finite_differences(is_weighted):
    rng = np.random.default_rng(0)
    age, weights = rng.normal(40, 10, 400), rng.uniform(0.3, 3, 400) if is_weighted else None
    items = draw_items(rng.random(400) < expit((age - 45) / 10), rng, 5)
    items["q0"][age > 52] = np.nan
    columns = {"use": list(items)} | ({"weight": "w"} if is_weighted else {})
    data = items | {"age": age} | ({"w": weights} if is_weighted else {})
    result = run_inference("lca", data, columns, k=2, covariates=["age"], **EXACT).result
    answers = np.column_stack(list(items.values()))[:, :, None]

    def compute_log_densities(point):
        p, prior = point[2:].reshape(5, 2), expit(point[0] + point[1] * age)
        joint = np.where(np.isnan(answers), 1, np.where(answers == 1, p, 1 - p)).prod(axis=1)
        return np.log(joint[:, 0] * (1 - prior) + joint[:, 1] * prior)

    def flatten(source):
        slopes = [source.coefficients[term][1] for term in ("(intercept)", "age")]
        return np.append(slopes, [source.probabilities[item]["1"] for item in items])

    expected = compute_numerical_errors(compute_log_densities, flatten(result.model), weights)
    np.testing.assert_allclose(flatten(result.inference.standard_errors), expected, rtol=1e-3)
    assert result.inference.estimator == ("sandwich" if is_weighted else "observed_information")


@pytest.mark.parametrize("model_name", ["VVV", "VEE", "VVI"])
def test_gaussian_errors_with_missing_values_match_finite_differences(model_name):
    X = make_overlapping_groups(300, 2, 2, seed=3) * [1, 30]
    X[:40, 0], X[40:70, 1] = np.nan, np.nan
    result = run_inference("gmm", X, k=2, models=[model_name], **EXACT).result
    model, errors = result.model, result.inference.standard_errors
    (a0, b0), (_, c0) = model.covariances[0]
    (a1, b1), (_, c1) = model.covariances[1]
    free = {"VVV": [a0, c0, a1, c1, b0, b1], "VEE": [a0, c0, a1, b0], "VVI": [a0, c0, a1, c1]}

    def compute_log_densities(point):
        a0, c0, a1, *rest = point[5:]
        if model_name == "VEE":
            rest = [c0 * a1 / a0, rest[0], rest[0] * a1 / a0]
        c1, b0, b1 = [*rest, 0, 0][:3]
        joint = []
        for mean, (a, b, c) in zip(
            point[1:5].reshape(2, 2), [(a0, b0, c0), (a1, b1, c1)], strict=True
        ):
            joint.append(np.concatenate([
                norm.logpdf(X[:40, 1], mean[1], np.sqrt(c)),
                norm.logpdf(X[40:70, 0], mean[0], np.sqrt(a)),
                multivariate_normal.logpdf(X[70:], mean, [[a, b], [b, c]]),
            ]))  # fmt: skip
        return logsumexp(np.transpose(joint) + np.log([point[0], 1 - point[0]]), axis=1)

    estimates = [model.weights[0], *np.ravel(model.means), *free[model_name]]
    actual = [errors.weights[0], *np.ravel(errors.means), *np.ravel(errors.variances)[:3]]
    expected = compute_numerical_errors(compute_log_densities, estimates)[:8]
    np.testing.assert_allclose(actual, expected, rtol=1e-3)


def test_poisson_regression_errors_match_finite_differences():
    data = read_complete_rows("npreg.csv")
    options = {"k": 2, "response": "yp", "family": "poisson", **EXACT}
    result = run_inference("regression", data, {"use": ["x"]}, **options).result
    x, y = data["x"].to_numpy()[:, None], data["yp"].to_numpy()[:, None]

    def compute_log_densities(point):
        return np.log(poisson.pmf(y, np.exp(point[1:3] + point[3:] * x)) @ [point[0], 1 - point[0]])

    def flatten(source):
        return np.append(source.weights[0], list(source.coefficients.values()))

    expected = compute_numerical_errors(compute_log_densities, flatten(result.model))
    np.testing.assert_allclose(flatten(result.inference.standard_errors), expected, rtol=1e-3)
    slope = result.inference.parameters[-1]
    assert slope.odds_ratio is None
    assert slope.rate_ratio.upper == pytest.approx(np.exp(slope.upper))


@pytest.mark.parametrize("model_name", [*get_args(DiagonalModel), *get_args(FullCovarianceModel)])
def test_free_directions_are_those_of_the_covariance_model(model_name):
    X = make_overlapping_groups(300, 3, 2, seed=1) * [1, 3, 10]
    outcome = run_inference("gmm", X, k=2, models=[model_name], n_starts=2, **EXACT)
    mixture = describe_mixture(outcome, X)
    directions = mixture.build_free_directions()
    assert np.linalg.matrix_rank(directions) == len(directions) == outcome.result.model.df
    assert np.abs(directions @ compute_row_scores(mixture).sum(axis=1)).max() < 1e-3
    assert np.isfinite(list_errors(outcome.result)).all()


def test_errors_agree_with_polca():
    data, expected = read_complete_rows("election.csv"), R_ANSWERS["polca"]
    outcome = run_inference("lca", data, k=2, covariates=["PARTY"], **EXACT,
                            columns={"types": {"PARTY": "numeric"}})  # fmt: skip
    result = outcome.result
    assert result.model.log_likelihood == pytest.approx(expected["log_likelihood"][0], abs=1e-3)
    np.testing.assert_allclose(
        np.ravel(result.inference.classification_table), expected["classification_table"], 1e-4
    )
    slope = result.inference.parameters[-1]
    assert slope.odds_ratio.estimate == pytest.approx(np.exp(expected["coefficients"][1]), 1e-4)
    polca_errors = np.ravel(list(expected["probability_errors"].values()))

    # poLCA estimates the information by the outer product of the scores. With that, they are equal.
    mixture = describe_mixture(outcome, data)
    directions = mixture.build_free_directions()
    scores = directions @ compute_row_scores(mixture)
    is_interior = (scores**2).sum(axis=1) > 1e-6  # One probability is 0, and poLCA fixes it too.
    directions, scores = directions[is_interior], scores[is_interior]
    covariance = replace(
        estimate_covariance(mixture, True, RunContext()),
        matrix=directions.T @ np.linalg.inv(scores @ scores.T) @ directions,
    )
    p = mixture.terms[0].probabilities
    variances = covariance.propagate(mixture.differentiate_terms()["probabilities"]).variances
    actual = (np.sqrt(variances) * p * (1 - p))[outcome.predictor["order"]]
    np.testing.assert_allclose(actual.T.ravel(), polca_errors, rtol=1e-3, atol=1e-6)
    log_odds = mixture.differentiate_log_odds(
        Design(**outcome.search.shared["design"]).build_loadings()
    )
    actual = np.sqrt(covariance.propagate(log_odds).variances[1])
    np.testing.assert_allclose(actual, expected["coefficient_errors"], rtol=1e-3)


def test_errors_agree_with_the_bootstrap_of_mclust():
    errors = run_inference(
        "gmm", "faithful.csv", k=2, models=["VVV"]
    ).result.inference.standard_errors
    for name, expected in R_ANSWERS["mclust"].items():
        np.testing.assert_allclose(np.ravel(getattr(errors, name)), expected, rtol=0.1)


@pytest.mark.parametrize("name", ["lca, sampling weights", "mixed VVI, missing"])
def test_errors_match_the_spread_over_fresh_samples(name):
    scenario = next(each for each in SCENARIOS if each.name == name)
    calibration = measure_calibration(scenario, n=600, sample_count=60)
    # The sd of 60 estimates has a relative error of 9%.
    assert np.median(calibration.error_ratios) == pytest.approx(1, abs=0.1)
    assert calibration.error_ratios == pytest.approx(1, abs=0.35)
    assert calibration.coverage == pytest.approx(0.95, abs=0.02)
    assert calibration.mean_difference == pytest.approx(1, abs=0.07)
    assert calibration.outcome_error_ratios == pytest.approx(1, abs=0.3)
    assert max(calibration.outcome_rejection_rate, calibration.dependence_warning_rate) < 0.14


@pytest.mark.parametrize("name", ["lca", "mixed"])
def test_frequency_weights_give_the_errors_of_repeated_rows(name):
    rng = np.random.default_rng(0)
    classes, counts = rng.random(200) < 0.3, rng.integers(1, 4, 200)
    data = (draw_items if name == "lca" else draw_mixed_columns)(classes, rng)
    data["outcome"] = classes + rng.normal(size=200)
    options = {"k": 2, **EXACT} | ({"models": ["VVI"]} if name == "mixed" else {})
    columns = {"distal_outcomes": ["outcome"]}
    weighted = run_inference(
        name, data | {"n": counts}, columns | {"weight": "n"}, **options
    ).result
    data = {column: values.repeat(counts) for column, values in data.items()}
    repeated = run_inference(name, data, columns, **options).result
    np.testing.assert_allclose(list_errors(weighted), list_errors(repeated), rtol=1e-3)
    for field, attribute in (
        ("distal_outcomes", "standard_errors"),
        ("bivariate_residuals", "p_value"),
    ):
        actual, expected = (getattr(each.inference, field)[0] for each in (weighted, repeated))
        assert getattr(actual, attribute) == pytest.approx(getattr(expected, attribute), rel=1e-3)


def test_errors_are_in_the_units_of_the_model():
    X, options = make_blobs()[0] * [1, 100, 0.01], {"k": 3, "models": ["VVV"], **EXACT}
    raw = run_inference("gmm", X, **options).result
    scaled = run_inference("gmm", X, prepare={"scale": "standard"}, **options).result
    scales = [column.scale for column in scaled.columns]
    actual = np.multiply(scaled.inference.standard_errors.means, scales)
    np.testing.assert_allclose(actual, raw.inference.standard_errors.means, rtol=1e-5)


def test_a_collinear_column_gets_the_error_of_its_linear_function():
    X = make_blobs(d=2)[0]
    X = np.column_stack([X, 3 * X[:, 0]])
    result = run_inference("gmm", X, {"use": ["x0", "x1", "x2"]}, k=2, models=["VVV"]).result
    errors = np.array(result.inference.standard_errors.means)
    np.testing.assert_allclose(errors[:, 2], 3 * errors[:, 0])


@pytest.mark.parametrize(
    "options",
    [{"noise": True}, {"prior": True}, {"combine": True, "k": 4}, {"select_variables": True}],
)
def test_errors_have_the_shapes_of_the_model(options):
    X, groups = make_blobs(d=4)
    data = {f"x{j}": X[:, j] for j in range(4)} | {"outcome": groups + X[:, 3] / 100}
    options = {"k": 3, "models": ["EEE"], "n_starts": 3} | options
    result = run_inference(
        "gmm", data, {"distal_outcomes": ["outcome"]}, {"blrt_draws": 19}, **options
    ).result
    for name in ("weights", "means", "variances"):
        errors = np.array(getattr(result.inference.standard_errors, name), float)
        assert errors.shape == np.shape(getattr(result.model, name))
        assert (errors > 0).all()
    assert np.shape(result.inference.classification_table) == (result.k, result.k)
    assert sorted(result.inference.distal_outcomes[0].means) == pytest.approx([0, 1, 2], abs=0.1)
    assert result.path.candidates[0].blrt_p_value > 0


def test_isolated_rows_do_not_affect_the_errors():
    X, options = make_blobs()[0], {"k": [2, 3, 4], "models": ["EEE"]}
    prepare, inference = {"extreme_values": "keep"}, {"blrt_draws": 19}
    clean = run_inference("gmm", X, None, None, prepare, **options).result
    result = run_inference(
        "gmm", np.vstack([[500] * 3, X]), None, inference, prepare, **options
    ).result
    assert "isolated_rows" in get_warning_codes(result)
    np.testing.assert_allclose(np.sort(list_errors(result)), np.sort(list_errors(clean)), 1e-4)
    assert result.path.candidates[1].blrt_p_value == 1 / 20


def test_a_probability_on_the_boundary_has_no_error():
    result = run_inference("lca", "carcinoma.csv", {"use": list("ABCDEFG")}, k=3).result
    for parameter in result.inference.parameters:
        is_boundary = min(parameter.estimate, 1 - parameter.estimate) < 1e-5
        assert parameter.status == ("boundary" if is_boundary else "ok")
        if is_boundary:
            assert parameter.standard_error is parameter.lower is None
        else:
            assert 0 < parameter.lower < parameter.estimate < parameter.upper < 1
    assert result.inference.standard_errors.probabilities["A"]["1"][0] is None
    assert "boundary_parameters" in get_warning_codes(result)


def test_a_covariate_that_separates_the_clusters_has_no_error():
    X, groups = make_blobs()
    rng = np.random.default_rng(1)
    site = np.where((groups == 0) & (rng.random(300) < 0.3), "b", "a")
    data = {"x0": X[:, 0], "x1": X[:, 1], "site": site, "age": rng.normal(50, 10, 300)}
    result = run_inference("gmm", data, k=3, models=["EEE"], covariates=["site", "age"]).result
    coefficients = [p for p in result.inference.parameters if p.kind == "coefficient"]
    assert {p.status for p in coefficients if p.column == "site=b"} == {"boundary"}
    assert {p.status for p in coefficients if p.column != "site=b"} == {"ok"}
    assert all(p.odds_ratio is None for p in coefficients if p.status != "ok")


def test_a_model_that_is_not_identified_has_no_errors():
    result = run_inference("lca", "cheating.csv", {"use": CHEATING_ITEMS}, k=3).result
    assert np.isnan(list_errors(result)).all()
    assert "singular_information" in get_warning_codes(result)


def test_singular_information_is_detected_without_the_models_own_test():
    data = draw_items(np.arange(500) % 2, np.random.default_rng(0), 2)
    mixture = describe_mixture(run_inference("lca", data, k=2), data)
    covariance = estimate_covariance(mixture, True, RunContext())
    assert covariance.unidentified_directions.shape[1] == 5 - 3  # Parameters less free cells.


def test_the_confidence_level_sets_the_intervals():
    inference = {"confidence_level": 0.9}
    result = run_inference("gmm", "faithful.csv", None, inference, k=2, models=["VVV"]).result
    mean = next(p for p in result.inference.parameters if p.kind == "mean")
    assert mean.estimate == result.model.means[0][0]
    assert mean.upper - mean.estimate == pytest.approx(1.644854 * mean.standard_error)
