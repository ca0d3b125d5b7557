import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from scipy.stats import norm

from partita.algorithms.mixture.latent_class import is_identified
from partita.errors import UnsuitableData
from tests.mixture.tables import SAVED_DIRECTORY, fit_method, make_survey
from tests.support import DATA, run_predict


def compute_purity(labels, groups):
    return sum(np.bincount(groups[labels == c]).max() for c in set(labels)) / len(groups)


def test_one_class_gives_the_chi_squared_test_of_independence():
    model = fit_method("lca", {"a": list("xxxxpppp"), "b": list("uuuvuvvv")}, k=1).result.model
    assert model.probabilities["a"]["x"] == pytest.approx([0.5])
    assert model.chi_squared == pytest.approx(2)
    assert model.g_squared == pytest.approx(12 * np.log(1.5) + 4 * np.log(0.5))
    assert model.residual_df == 1


def test_covariate_fit_matches_polca():
    log_likelihood, df, slope = pl.read_csv(SAVED_DIRECTORY / "polca.csv").row(0)
    columns = {"use": ["LIEEXAM", "LIEPAPER", "FRAUD", "COPYEXAM"], "types": {"GPA": "numeric"}}
    model = fit_method("lca", "cheating.csv", columns, k=2, covariates=["GPA"]).result.model
    assert model.log_likelihood == pytest.approx(log_likelihood, abs=1e-3)
    assert model.df == df
    assert abs(model.coefficients["GPA"][1]) == pytest.approx(slope, rel=1e-2)


def test_log_likelihood_matches_the_parameters_with_covariates_and_missing_values():
    rows, use = pl.read_csv(DATA / "election.csv").head(300), ["MORALG", "CARESG", "KNOWG", "LEADG"]
    columns = {"use": use, "types": {"PARTY": "numeric"}}
    outcome = fit_method("lca", rows.to_dict(), columns, k=2, covariates=["PARTY"])
    model, is_labelled = outcome.result.model, outcome.labels >= 0
    rows, slopes = rows.filter(is_labelled), model.coefficients
    joint = softmax(slopes["(intercept)"] + np.outer(rows["PARTY"], slopes["PARTY"]), axis=1)
    for name in use:
        joint *= [model.probabilities[name].get(str(value), [1, 1]) for value in rows[name]]
    assert model.log_likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum())
    assert (run_predict(outcome, rows.to_dict())["labels"] == outcome.labels[is_labelled]).all()


@pytest.mark.parametrize(("n", "d"), [(500, 8), (6000, 14), (90, 1000)])
def test_defaults_find_planted_classes(n, d):
    answers, groups = make_survey(n, d)
    outcome = fit_method("lca", answers, k=[2, 3, 4])
    assert outcome.result.k == 3
    assert compute_purity(outcome.labels, groups) > 0.95
    assert outcome.result.model.starts_at_best > 1
    assert outcome.result.model.relative_entropy > 0.9


@pytest.mark.parametrize("name", ["lca", "mixed"])
def test_partition_is_invariant_to_level_names_and_column_order(name):
    renamed = dict(reversed(make_survey(200, 6, levels="zmc")[0].items()))
    assert (
        fit_method(name, make_survey(200, 6)[0], k=4).labels
        == fit_method(name, renamed, k=4).labels
    ).all()


def test_more_classes_than_distinct_patterns_are_rejected():
    with pytest.raises(UnsuitableData, match="distinct"):
        fit_method("lca", {name: list("ab" * 10) for name in "pqrs"}, k=3)


@pytest.mark.parametrize(
    ("levels", "k", "expected"),
    [([2] * 3, 2, True), ([2] * 4, 3, False), ([2] * 5, 3, True), ([5, 5], 2, False)],
)
def test_identification_matches_known_cases(levels, k, expected):
    assert is_identified(np.array(levels), k, np.random.default_rng(0)) is expected


def test_mixed_reports_the_likelihood_of_its_parameters():
    answers, groups = make_survey(400, 3)
    x = groups * 3 + np.random.default_rng(1).normal(size=400)
    x[::7] = np.nan
    columns = {"types": {"q0": "ordinal"}, "levels": {"q0": list("abc")}}
    outcome = fit_method("mixed", answers | {"x": x}, columns, k=[2, 3, 4])
    model = outcome.result.model
    joint = norm(model.means["x"], np.sqrt(model.variances["x"])).pdf(x[:, None])
    joint = np.nan_to_num(joint, nan=1) * model.weights
    for name, values in answers.items():
        joint *= [model.probabilities[name][value] for value in values]
    assert model.log_likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum())
    assert outcome.result.k == 3
    assert compute_purity(outcome.labels, groups) > 0.9
    assert (run_predict(outcome, answers | {"x": x})["labels"] == outcome.labels).all()


def test_mixed_on_nominal_columns_is_the_latent_class_model():
    answers, _ = make_survey(300, 5)
    mixed, classes = (fit_method(name, answers, k=3).result.model for name in ("mixed", "lca"))
    assert mixed.bic == pytest.approx(classes.bic)
