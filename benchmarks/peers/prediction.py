"""Read new rows with pandas, and label them with a fitted scikit-learn estimator."""

from functools import cache

import numpy as np
import pandas


@cache
def load_estimator(method, fitted_path):
    """Fit the estimator once, outside the timed runs, starting from Partita's clusters."""
    from sklearn.cluster import KMeans
    from sklearn.mixture import GaussianMixture
    from sklearn.neighbors import KNeighborsClassifier

    fitted = np.load(fitted_path)
    X, labels = fitted["X"], fitted["labels"]
    if method == "hdbscan":  # scikit-learn's HDBSCAN has no predict.
        return KNeighborsClassifier(1, n_jobs=-1).fit(X, labels)
    means = np.array([X[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    if method == "kmeans":
        return KMeans(len(means), init=means, n_init=1).fit(X)
    covariance_type = "full" if X.shape[1] < 64 else "diag"
    return GaussianMixture(len(means), covariance_type=covariance_type, means_init=means).fit(X)


def predict_file(path, method, fitted_path):
    if path.endswith(".csv"):
        X = pandas.read_csv(path).to_numpy()
    else:
        X = np.stack(pandas.read_parquet(path).iloc[:, 0].to_numpy())
    return {"labels": load_estimator(method, fitted_path).predict(X)}
