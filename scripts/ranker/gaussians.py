"""Tables whose classes are exactly normal, so that a mixture's BIC is a reliable criterion."""

import numpy as np

from partita.arrays import Floats, Ints
from scripts.ranker.shapes import Rng, draw_log_uniform, draw_sizes, rotate_points
from scripts.ranker.tables import ColumnArrays, name_columns


def draw_gaussian_table(rng: Rng) -> tuple[ColumnArrays, list[Ints]]:
    """A table with 2 to 8 normal classes, and their labels. Some have categories too."""
    k = int(rng.choice(np.arange(2, 9), p=[0.17, 0.25, 0.22, 0.16, 0.1, 0.06, 0.04]))
    d, has_categories = int(draw_log_uniform(rng, 2.5, 13)), rng.random() < 0.3
    n = int(draw_log_uniform(rng, 50 * k, 1500 if has_categories else 5000))
    labels = np.repeat(np.arange(k), draw_sizes(rng, n, k, 20))
    factors = _draw_covariance_factors(rng, k, d)
    X = np.einsum("ni,nij->nj", rng.normal(size=(len(labels), d)), factors[labels])
    X += _draw_means(rng, factors)[labels]
    X *= np.exp(rng.choice([0, 0.3, 2]) * rng.normal(size=d))
    categories = _draw_categories(rng, labels) if has_categories else {}
    return name_columns(X) | categories, [labels]


def _draw_covariance_factors(rng: Rng, k: int, d: int) -> Floats:
    """Return F (k, d, d), so that class c has the covariance F[c].T @ F[c].

    Volume, shape and orientation are each shared or varying, as in the models of `gmm`.
    """
    volumes = np.exp(rng.choice([0, 0.15, 0.4]) * rng.normal(size=(k, 1)))
    shape_count = rng.choice([1, k], p=[0.3, 0.7])
    shapes = np.exp(rng.choice([0.1, 0.3, 0.5, 0.8]) * rng.normal(size=(shape_count, d)))
    factors = (volumes * shapes)[:, :, None] * np.eye(d)
    match rng.choice(["axes", "shared", "varying"], p=[0.15, 0.3, 0.55]):
        case "shared":
            return rotate_points(rng, factors.reshape(-1, d)).reshape(k, d, d)
        case "varying":
            return np.array([rotate_points(rng, factor) for factor in factors])
    return factors


def _draw_means(rng: Rng, factors: Floats) -> Floats:
    """Means (k, d) whose closest pair has a Mahalanobis distance of 2.2 to 7."""
    k, d, _ = factors.shape
    covariances = factors.transpose(0, 2, 1) @ factors
    means = rng.normal(size=(k, d)) * np.exp(rng.choice([0, 0.4]) * rng.normal(size=(k, 1)))
    a, b = np.triu_indices(k, 1)
    offsets = means[a] - means[b]
    axes = np.linalg.solve((covariances[a] + covariances[b]) / 2, offsets[..., None])[..., 0]
    min_distance = float(np.sqrt((axes * offsets).sum(axis=1).min()))
    return np.asarray(means * draw_log_uniform(rng, 2.2, 7) / min_distance)


def _draw_categories(rng: Rng, labels: Ints) -> ColumnArrays:
    """Return 1 to 4 categories that depend on the class alone, weakly or almost exactly."""
    k, concentration, columns = labels.max() + 1, draw_log_uniform(rng, 0.08, 2), {}
    for index in range(int(rng.integers(1, 5))):
        probabilities = rng.dirichlet([concentration] * rng.integers(2, 6), k)
        codes = (probabilities.cumsum(axis=1)[labels, :-1] < rng.random((len(labels), 1))).sum(1)
        columns[f"c{index}"] = np.array(list("abcde"))[codes]
    return columns
