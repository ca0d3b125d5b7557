"""Map rows to coordinates in which a metric is a function of Euclidean distance.

A row for which the metric is undefined becomes NaN.
"""

import numpy as np

from partita.algorithms.row_scaling import rank_rows, scale_rows
from partita.arrays import Floats, Ints, Labels, Mask

# A column is collinear if its residual on the preceding columns has at most this relative norm.
COLLINEARITY_TOLERANCE = 1e-7


def embed_cosine(X: Floats) -> Floats:
    """Scale the rows of X (n, d) to norm √½, so that the squared distance is 1 − cos."""
    with np.errstate(invalid="ignore"):
        points: Floats = X / np.abs(X).max(axis=1, keepdims=True)
    points /= np.sqrt(2 * np.einsum("ij,ij->i", points, points))[:, None]
    return points


def embed_correlation(X: Floats) -> Floats:
    """Centre and scale the rows of X (n, d), so that the squared distance is 1 − Pearson's r.

    A missing value stays missing, and its row's other values keep their correlations.
    """
    if np.isnan(X.sum()):
        scores: Floats = scale_rows(X, "standard") / np.sqrt(2 * max(X.shape[1] - 1, 1))
        scores[~(np.fmax.reduce(scores, axis=1) > 0)] = np.nan
        return scores
    centred = X - X[:, :1]  # Makes a constant row exactly 0; subtracting the mean may not.
    centred -= centred.mean(axis=1, keepdims=True)
    return embed_cosine(centred)


def embed_spearman(X: Floats) -> Floats:
    """As `embed_correlation`, on the ranks within each row of X (n, d)."""
    return embed_correlation(rank_rows(X))


def embed_haversine(X: Floats) -> Floats:
    """Map latitudes and longitudes (n, 2), in degrees, to (n, 3) on a sphere of diameter 1."""
    latitude, longitude = np.radians(X).T
    cos_latitude = np.cos(latitude)
    points: Floats = np.column_stack(
        [cos_latitude * np.cos(longitude), cos_latitude * np.sin(longitude), np.sin(latitude)]
    )
    points[(np.abs(X) > (90, 360)).any(axis=1)] = np.nan
    return points / 2


def compute_spherical_means(X: Floats, weights: Floats, labels: Labels, min_k: int) -> Floats:
    """Return each cluster's mean position (k, 2) on the sphere, for degrees X (n, 2).

    Longitudes are from -180 to 180, or from 0 to 360 if X has any above 180. Negative labels are
    skipped. There are at least `min_k` clusters, and an empty one gets NaN.
    """
    is_clustered = labels >= 0
    points = embed_haversine(X[is_clustered]) * weights[is_clustered, None]
    x, y, z = (np.bincount(labels[is_clustered], coordinate, min_k) for coordinate in points.T)
    latitudes, longitudes = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    means = np.column_stack([latitudes, longitudes % 360 if X[:, 1].max() > 180 else longitudes])
    means[(x == 0) & (y == 0) & (z == 0)] = np.nan
    return means


def fit_whitening(X: Floats, weights: Floats) -> tuple[Floats, Floats, int | None]:
    """Return a centre (d,) and a matrix W (d, d) such that (X − centre) @ W has unit covariance.

    The third value is None or, if the covariance is singular, the first collinear column.
    """
    counts = convert_to_counts(weights)
    deviations = _centre_columns(X, counts) * np.sqrt(counts / max(counts.sum() - 1, 1))[:, None]
    # QR, because forming the covariance matrix would square the condition number.
    triangular = np.asarray(np.linalg.qr(deviations, mode="r"))
    residual_norms = np.zeros(X.shape[1])
    residual_norms[: len(triangular)] = np.abs(triangular.diagonal())
    is_collinear = residual_norms <= COLLINEARITY_TOLERANCE * np.linalg.norm(triangular, axis=0)
    if is_collinear.any():
        return X[0], triangular, int(is_collinear.argmax())
    return X[0], np.linalg.inv(triangular), None


def compute_hennig_liao_scales(
    X: Floats, weights: Floats, n_levels: Ints, is_ordinal: Mask
) -> Floats:
    """Return the distance (d,) of a unit difference or mismatch per column (Hennig and Liao, 2013).

    Numeric columns get a standard deviation of 1. Over n(n + 1)/2 pairs, the mean squared
    difference is 1 for a nominal column and 2(L − 1)/L for an ordinal one with L levels.
    """
    counts = convert_to_counts(weights)
    total = counts.sum()
    pair_count = total * (total + 1) / 2
    scales = np.zeros(X.shape[1])
    for c, levels in enumerate(n_levels):
        if levels and not is_ordinal[c]:
            sizes = np.bincount(X[:, c].astype(np.int64), counts)
            target_sum, observed_sum = pair_count, sizes @ (sizes.sum() - sizes) / 2
        else:
            target_sum = 2 * (levels - 1) / levels * pair_count / total if levels else total - 1
            observed_sum = counts @ _centre_columns(X[:, c], counts) ** 2
        scales[c] = np.sqrt(target_sum / observed_sum) if observed_sum > 0 else 0.0
    return scales


def embed_hennig_liao(X: Floats, centre: Floats, scales: Floats, levels: Ints) -> Floats:
    """Centre and scale X (n, d), one-hot encoding each column that has more than two `levels`."""
    source_columns = np.repeat(np.arange(len(levels)), np.where(levels > 2, levels, 1))
    points = np.empty((len(X), len(source_columns)))
    for target, c in enumerate(source_columns):
        if levels[c] > 2:
            level = target - np.searchsorted(source_columns, c)
            points[:, target] = (X[:, c] == level) * (scales[c] / np.sqrt(2))
        else:
            points[:, target] = (X[:, c] - centre[c]) * scales[c]
    return points


def convert_to_counts(weights: Floats) -> Floats:
    """Return `weights` as row counts: rescaled to a mean of 1 if their mean is below 1."""
    return weights / min(1.0, float(weights.mean()))


def _centre_columns(X: Floats, counts: Floats) -> Floats:
    """Subtract from X (n, d) its column means, weighted by `counts` (n,)."""
    shifted: Floats = X - X[0]  # Shifted first, so that a large offset loses no precision.
    shifted -= counts @ shifted / counts.sum()
    return shifted
