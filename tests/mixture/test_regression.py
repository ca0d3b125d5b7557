import numpy as np
import polars as pl
import pytest

from partita.errors import UnsuitableData
from tests.mixture.tables import SAVED_DIRECTORY, fit_method
from tests.support import run_predict


def fit_regression(data, use=("x",), response="y", **options):
    return fit_method("regression", data, {"use": list(use)}, response=response, **options)


def make_crossing_lines(n=400):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, n)
    return {"x": x, "y": np.where(rng.random(n) < 0.7, 2 * x, 15 - x) + rng.normal(0, 0.5, n)}


def test_one_component_is_least_squares():
    model = fit_regression({"x": [0.5, 0.5, 1.5, 1.5], "y": [0.5, 2.5, 3.5, 5.5]}, k=1).result.model
    assert model.coefficients["x"] == pytest.approx([3])
    assert model.coefficients["(intercept)"] == pytest.approx([0], abs=1e-9)
    assert model.sigmas == pytest.approx([1])


def test_a_logit_on_a_category_is_the_log_odds_ratio():
    data = {"x": list("aaaabbbb"), "y": ["no"] * 3 + ["yes", "no"] + ["yes"] * 3}
    model = fit_regression(data, k=1, family="binomial").result.model
    assert model.coefficients["x=b"] == pytest.approx([np.log(9)], rel=1e-4)


def test_poisson_components_match_flexmix():
    expected = pl.read_csv(SAVED_DIRECTORY / "flexmix.csv")
    model = fit_regression("npreg.csv", response="yp", k=2, family="poisson").result.model
    assert model.log_likelihood == pytest.approx(expected["log_likelihood"][0], abs=1e-3)
    assert sorted(model.coefficients["x"]) == pytest.approx(expected["slope"].to_list(), abs=1e-3)


def test_defaults_find_crossing_lines_and_predict_with_or_without_the_response():
    data = make_crossing_lines()
    outcome = fit_regression(data)
    model = outcome.result.model
    assert model.coefficients["x"] == pytest.approx([2, -1], abs=0.1)
    assert (run_predict(outcome, data)["labels"] == outcome.labels).all()
    assert run_predict(outcome, {"x": [1.5]})["probabilities"][0] == pytest.approx(model.weights)


@pytest.mark.parametrize("seed", range(3))
def test_a_line_through_duplicate_points_is_not_selected(seed):
    rng = np.random.default_rng(seed)
    x = np.append(rng.uniform(0, 5, 120), np.full(8, 4.0))
    y = np.append(np.rint(2 * x[:120] + rng.normal(0, 5, 120)), np.full(8, 11.0))
    assert min(fit_regression({"x": x, "y": y}, k=[1, 2, 3]).result.model.sigmas) > 0.28


def test_a_collinear_predictor_is_named_in_the_error():
    data = make_crossing_lines()
    with pytest.raises(UnsuitableData, match="'twice'"):
        fit_regression(data | {"twice": 2 * data["x"]}, use=("x", "twice"))


def test_poisson_requires_counts():
    with pytest.raises(UnsuitableData, match="counts"):
        fit_regression(make_crossing_lines(), family="poisson")
