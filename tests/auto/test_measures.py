"""The statistics from which `auto` ranks its proposals."""

import numpy as np
import pytest

from partita.algorithms.sweep import Candidate
from partita.analysis.auto.marginals import find_valleys
from partita.analysis.auto.normality import compute_non_normality
from partita.analysis.auto.proposals import extrapolate_bic


@pytest.mark.parametrize("d", [1, 2, 8])
def test_non_normality_is_about_one_for_normal_components(rng, d):
    responsibilities = np.eye(2)[np.arange(1000) % 2]
    tables = rng.normal(size=(60, 1000, d)) @ rng.normal(size=(d, d))
    ratios = [compute_non_normality(X, responsibilities) for X in tables]
    assert np.mean(ratios) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("distribution", ["uniform", "exponential", "laplace"])
def test_non_normality_is_high_for_other_distributions(rng, distribution):
    X = getattr(rng, distribution)(size=(1000, 3))
    assert compute_non_normality(X, np.ones((1000, 1))) > 10


def test_non_normality_ignores_incomplete_rows_and_collinear_columns(rng):
    X = rng.normal(size=(300, 2))
    extended = np.r_[np.c_[X, X.sum(axis=1)], [[np.nan, 50, 50]]]
    expected = compute_non_normality(X, np.ones((300, 1)))
    assert compute_non_normality(extended, np.ones((301, 1))) == pytest.approx(expected)


@pytest.mark.parametrize("X", [np.eye(3), np.ones((50, 2))])
def test_non_normality_is_none_for_few_or_equal_rows(X):
    assert compute_non_normality(X, np.ones((len(X), 1))) is None


def test_extrapolated_bic_is_unbiased(rng):
    def fit_normal(X):
        (n, d), covariance = X.shape, np.cov(X.T, bias=True)
        log_likelihood = -n / 2 * (np.linalg.slogdet(covariance)[1] + d)
        df = d * (d + 3) / 2
        bic = 2 * log_likelihood - df * np.log(n)
        return Candidate(1, scores={"log_likelihood": log_likelihood, "df": df, "bic": bic})

    errors = [
        extrapolate_bic(fit_normal(X[:300]), 300, 900).scores["bic"] - fit_normal(X).scores["bic"]
        for X in rng.normal(size=(400, 900, 10))
    ]
    assert abs(np.mean(errors)) < 40  # Scaling the log likelihood alone would give 130.


def test_valley_is_compared_with_the_lower_of_its_two_peaks():
    # The windows of two bins are 30, 22, 3, 9 and 16.
    scores, depths = find_valleys(np.array([[10, 20, 2, 1, 8, 8]]), 1, 4)
    assert (scores[0], depths[0]) == pytest.approx((13 / 20**0.5, np.log(17 / 4)))
