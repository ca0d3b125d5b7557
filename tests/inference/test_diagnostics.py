"""The fit table, bivariate residuals, distal outcomes and covariates."""

import numpy as np
import pytest
from scipy.special import entr, expit, logsumexp
from scipy.stats import chi2_contingency, multivariate_normal

from benchmarks.calibration import SCENARIOS, draw_items, draw_mixed_columns, draw_points
from tests.inference.support import STEPMIX_ANSWERS, read_complete_rows, run_inference
from tests.mixture.tables import fit_method, get_warning_codes
from tests.support import run_job, run_predict


def make_classes(n, seed=0):
    rng = np.random.default_rng(seed)
    return rng.random(n) < 0.35, rng


def test_fit_table_and_outcome_means_agree_with_stepmix():
    columns = {"distal_outcomes": ["PARTY"]}
    result = run_inference("lca", read_complete_rows("election.csv"), columns, k=3).result
    expected, candidate = STEPMIX_ANSWERS["bch"], result.path.candidates[0]
    assert candidate.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-2)
    assert -candidate.caic == pytest.approx(expected["caic"], abs=2e-2)
    assert candidate.relative_entropy == pytest.approx(expected["relative_entropy"], abs=1e-4)
    assert result.inference.distal_outcomes[0].means == pytest.approx(expected["means"], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("gmm", "airquality.csv", {"models": ["VVV"], "noise": True}),
        ("mixed", "mixed400.csv", {"models": ["VVI"]}),
        ("regression", "npreg.csv", {"response": "yn", "columns": {"use": ["x"]}}),
    ],
)
def test_fit_table_describes_each_candidate(name, data, options):
    outcome = fit_method(name, data, k=[1, 2], **options)
    result, probabilities = outcome.result, outcome.probabilities
    if "noise" in options:
        probabilities = np.column_stack([probabilities, (1 - probabilities.sum(axis=1)).clip(0)])
    first, second = result.path.candidates
    assert (first.relative_entropy is None) == ("noise" not in options)
    penalty = second.df * np.log((result.n + 2) / 24)
    assert second.sabic == pytest.approx(2 * second.log_likelihood - penalty)
    assert second.selected
    assert second.min_class_proportion == min(result.model.weights)
    expected = 1 - entr(probabilities).sum(axis=1).mean() / np.log(probabilities.shape[1])
    assert second.relative_entropy == result.model.relative_entropy == pytest.approx(expected)


def test_residual_of_one_class_is_pearsons_statistic():
    data = read_complete_rows("election.csv")
    result = run_inference("lca", data, {"use": ["MORALG", "KNOWB"]}, k=1).result
    counts = np.zeros((4, 4))
    np.add.at(counts, (data["MORALG"].to_numpy() - 1, data["KNOWB"].to_numpy() - 1), 1)
    (pair,) = result.inference.bivariate_residuals
    assert pair.df == 9
    assert pair.residual == pytest.approx(chi2_contingency(counts).statistic / 9)
    assert pair.p_value == pytest.approx(chi2_contingency(counts, lambda_=0).pvalue)


@pytest.mark.parametrize(
    ("name", "pair"), [("lca", ["q1", "q4"]), ("mixed", ["x0", "x1"]), ("mixed", ["x0", "rating"])]
)
def test_warning_names_the_columns_that_depend_on_each_other(name, pair):
    classes, rng = make_classes(1500)
    data = draw_items(classes, rng, 8)
    if name == "mixed":
        data |= draw_mixed_columns(classes, rng)
    options = {"k": 2} | ({"models": ["VVI"]} if name == "mixed" else {})
    clean = run_inference(name, data, **options).result
    assert "local_dependence" not in get_warning_codes(clean)
    assert len(clean.inference.bivariate_residuals) == len(data) * (len(data) - 1) // 2
    first, second = pair
    if name == "lca":
        data[second] = np.where(rng.random(1500) < 0.4, data[first], data[second])
    else:
        data[first] += 0.5 * (
            data[second] - np.where(classes, *(data[second][classes == c].mean() for c in (1, 0)))
        )
    result = run_inference(name, data, **options).result
    assert result.inference.bivariate_residuals[0].columns == pair
    (warning,) = (each for each in result.warnings if each.code == "local_dependence")
    assert f"{first!r} and {second!r}" in warning.message


def test_a_skip_pattern_is_not_reported_as_dependence():
    classes, rng = make_classes(3000)
    data = draw_items(classes, rng)
    data["q1"][(data["q0"] == 0) & (rng.random(3000) < 0.8)] = np.nan
    assert "local_dependence" not in get_warning_codes(run_inference("lca", data, k=2).result)


def test_full_covariances_have_no_residuals():
    result = run_inference("gmm", "faithful.csv", k=2, models=["VVV"]).result
    assert result.inference.bivariate_residuals == []


def test_a_planted_difference_is_not_diluted():
    classes, rng = make_classes(8000)
    outcome = 10 + 2 * classes + rng.normal(size=8000)
    data = draw_items(classes, rng, 4) | {"outcome": np.where(np.arange(8000) % 5, outcome, np.nan)}
    job = run_job(
        data, {"method": {"name": "lca", "k": 2}, "columns": {"distal_outcomes": ["outcome"]}}
    )
    assert job.spec.inference is not None
    assert "outcome" not in job.spec.columns.use
    assert outcome[job.labels == 1].mean() - outcome[job.labels == 0].mean() < 1.6
    (estimate,) = job.result.inference.distal_outcomes
    assert (job.result.n, estimate.n) == (8000, 6400)
    assert (
        np.abs(np.subtract(estimate.means, [10, 12])) < 3 * np.array(estimate.standard_errors)
    ).all()
    assert estimate.p_value < 1e-20
    assert run_predict(job, draw_items(classes[:3], rng, 4))["labels"].min() >= 0


@pytest.mark.parametrize(
    "scenario", [each for each in SCENARIOS if "covariate" in each.name], ids=lambda each: each.name
)
def test_an_outcome_that_depends_on_a_covariate_is_not_biased(scenario):
    planted, null = scenario.fit_sample(n=20_000, seed=0).inference.distal_outcomes
    for outcome, expected in (planted, [0, 1]), (null, [0, 0]):
        errors = np.abs(np.subtract(outcome.means, expected))
        assert (errors < 3 * np.array(outcome.standard_errors)).all()


def test_ratings_in_words_keep_the_order_of_their_scale():
    classes, rng = make_classes(500)
    scale = ["Poor", "Fair", "Good", "Very good", "Excellent"]
    data = draw_items(classes, rng) | {name: rng.choice(scale, 500) for name in ("before", "after")}
    job = run_inference("lca", data, {"distal_outcomes": ["after"]}, k=2, covariates=["before"])
    assert [each.level for each in job.result.inference.distal_outcomes] == scale
    assert list(job.result.model.coefficients)[1:] == [f"before={level}" for level in scale[1:]]
    stored = job.spec.model_dump()
    assert run_job(data, stored).result == job.result
    # An earlier version's resolved spec has no levels, and its model indexes them alphabetically.
    stored["columns"]["levels"] = {}
    assert "before=Excellent" not in run_job(data, stored).result.model.coefficients


def test_a_repeated_outcome_is_listed_once():
    columns = {"distal_outcomes": ["waiting", "waiting"]}
    result = run_inference("gmm", "faithful.csv", columns, k=2, models=["V"]).result
    assert [each.column for each in result.inference.distal_outcomes] == ["waiting"]


def test_a_categorical_outcome_gets_proportions_and_one_test():
    classes, rng = make_classes(4000)
    party = np.where(
        classes, rng.choice(list("abc"), 4000, p=[0.6, 0.3, 0.1]), rng.choice(list("abc"), 4000)
    )
    data = draw_items(classes, rng) | {"party": party, "voted": rng.choice(["no", "yes"], 4000)}
    result = run_inference("lca", data, {"distal_outcomes": ["party", "voted"]}, k=2).result
    *levels, voted = result.inference.distal_outcomes
    assert [each.level for each in levels] == ["a", "b", "c"]
    assert [each.means[1] for each in levels] == pytest.approx([0.6, 0.3, 0.1], abs=0.05)
    assert {(each.df, each.p_value < 1e-10) for each in levels} == {(2, True)}
    assert (voted.level, voted.df) == ("yes", 1)
    assert voted.p_value > 0.01


def test_an_outcome_that_one_cluster_lacks_is_not_estimated():
    classes, rng = make_classes(300)
    x = 20 * classes + rng.normal(size=300)
    data = {"x": x, "outcome": np.where(classes, np.nan, rng.normal(size=300))}
    result = run_inference("gmm", data, {"distal_outcomes": ["outcome"]}, k=2).result
    (outcome,) = result.inference.distal_outcomes
    assert (outcome.means, outcome.p_value) == ([None, None], None)
    assert "outcome_not_estimable" in get_warning_codes(result)


@pytest.mark.parametrize("name", ["gmm", "mixed"])
def test_covariates_agree_with_stepmix(name):
    options = {"k": 2, "models": ["VVI"], "covariates": ["Temp"], "tol": 1e-13}
    data, expected = read_complete_rows("airquality.csv"), STEPMIX_ANSWERS["covariate"]
    spec = {"columns": {"use": ["Ozone", "Wind"]}, "prepare": {"extreme_values": "keep"}}
    model = run_job(data, spec | {"method": {"name": name, **options}}).result.model
    means = model.means if name == "gmm" else np.transpose(list(model.means.values()))
    np.testing.assert_allclose(means, expected["means"], rtol=1e-4)
    coefficients = [values[1] for values in model.coefficients.values()]
    np.testing.assert_allclose(coefficients, expected["coefficients"], rtol=1e-3)
    assert model.df == 2 + 2 * 4


def test_predict_uses_covariates_where_the_rows_have_them():
    rng = np.random.default_rng(0)
    age = rng.normal(40, 10, 500)
    data = draw_points(rng.random(500) < expit((age - 45) / 5), rng) | {"age": age}
    outcome = fit_method("gmm", data, k=[1, 2, 3], covariates=["age"])
    model, X = outcome.result.model, np.column_stack([data["x0"], data["x1"]])
    densities = np.column_stack(
        [
            multivariate_normal.logpdf(X, *pair)
            for pair in zip(model.means, model.covariances, strict=True)
        ]
    )
    logits = model.coefficients["(intercept)"] + np.outer(age, model.coefficients["age"])
    log_priors = logits - logsumexp(logits, axis=1, keepdims=True)
    assert logsumexp(densities + log_priors, axis=1).sum() == pytest.approx(model.log_likelihood)
    assert model.weights == pytest.approx(np.exp(log_priors).mean(axis=0), abs=1e-3)
    assert model.coefficients["age"] == pytest.approx([0, 0.2], abs=0.06)
    np.testing.assert_array_equal(run_predict(outcome, data)["labels"], outcome.labels)
    del data["age"]
    joint = np.exp(densities) * model.weights
    expected = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(run_predict(outcome, data)["probabilities"], expected, atol=1e-9)


def test_covariates_work_on_samples_with_noise_and_missing_values():
    rng = np.random.default_rng(0)
    age = rng.normal(size=9000)
    data = draw_points(rng.random(9000) < expit(age - 1), rng) | {"age": age}
    data["x0"][:300], data["x1"][300:600] = rng.uniform(-20, 20, 300), np.nan
    options = {"k": 2, "models": ["EEE", "VVV"], "noise": True, "covariates": ["age"]}
    model = fit_method("gmm", data, **options).result.model
    assert model.coefficients["age"][1] == pytest.approx(1, abs=0.12)
    assert model.converged
