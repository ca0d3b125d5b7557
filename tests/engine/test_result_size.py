"""A result's size grows with the model's parameter count, not with the square of its columns."""

import numpy as np
import pytest

import partita


@pytest.mark.parametrize(
    ("model_name", "column_count", "has_matrices"),
    [("VVI", 100, True), ("VVI", 300, False), ("EEE", 101, True)],
)
def test_only_a_wide_diagonal_mixture_omits_its_matrices(model_name, column_count, has_matrices):
    X = np.random.default_rng(0).normal(size=(400, column_count)) * np.arange(1, column_count + 1)
    model = partita.cluster(X, "gmm", k=1, models=[model_name]).result.model
    assert model.variances[0] == pytest.approx(X.var(axis=0))
    if has_matrices:
        assert np.diag(model.covariances[0]) == pytest.approx(model.variances[0])
    else:
        assert model.covariances is None
