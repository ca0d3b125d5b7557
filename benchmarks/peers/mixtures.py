"""Python's mixture models."""

import numpy as np


def fit_sklearn_mixture(X, k):
    from sklearn.mixture import GaussianMixture

    model = GaussianMixture(k, random_state=0).fit(X)
    return lambda: {"log_likelihood": model.score(X) * len(X)}


def fit_stepmix_classes(frame, k, starts):
    from stepmix.stepmix import StepMix

    codes = np.column_stack([np.unique(frame[c], return_inverse=True)[1] for c in frame.columns])
    model = StepMix(k, measurement="categorical", n_init=starts, random_state=0, progress_bar=0)
    model.fit(codes)
    return lambda: {"log_likelihood": model.score(codes) * len(codes)}


def fit_stepmix_mixed(frame, k, numeric, starts):
    from stepmix.stepmix import StepMix

    names = list(frame.columns)
    numbers = [np.asarray(frame[name], float) for name in names[:numeric]]
    codes = [np.unique(frame[name], return_inverse=True)[1] for name in names[numeric:]]
    X = np.column_stack(numbers + codes)
    parts = {
        "numbers": {"model": "gaussian_diag", "n_columns": len(numbers)},
        "answers": {"model": "categorical", "n_columns": len(codes)},
    }
    model = StepMix(k, measurement=parts, n_init=starts, random_state=0, progress_bar=0).fit(X)
    return lambda: {"log_likelihood": model.score(X) * len(X)}
