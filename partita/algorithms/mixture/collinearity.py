"""Find columns that are exact affine functions of others, such as a total beside its parts.

Such a column makes every full covariance matrix singular, and adds no information. It shows as a
zero on the diagonal of a QR factorisation (Golub and Van Loan, 2013, "Matrix Computations").
"""

from typing import TypedDict

import numpy as np

from partita.algorithms.mixture.covariances import MIN_RELATIVE_VARIANCE
from partita.algorithms.mixture.encoding import BLOCK_ROW_COUNT, RobustScaler, get_sample_slice
from partita.arrays import Floats

MAX_RESIDUAL_SD = MIN_RELATIVE_VARIANCE**0.5  # In standardised units.


class AffineMap(TypedDict):
    """Reconstructs all d columns of X as X[:, independent_columns] @ slopes + intercepts."""

    independent_columns: list[int]
    slopes: Floats  # (len(independent_columns), d)
    intercepts: Floats  # (d,)


def find_collinear_columns(X: Floats) -> AffineMap | None:
    """Return how the other columns of X (n, d) follow from the first independent ones, if any do.

    Relations are found on a sample of the complete rows, and must hold on all complete rows.
    """
    sample, d = X[get_sample_slice(len(X))], X.shape[1]
    sample = sample[~np.isnan(sample).any(axis=1)]
    if len(sample) <= d + 1:  # Any columns are collinear on so few rows.
        return None
    scaler = RobustScaler.from_columns(sample, np.arange(d))
    values = (sample - scaler.centres) / scaler.scales
    means = values.mean(axis=0)
    centred = values - means
    residual_sds = np.abs(np.linalg.qr(centred, mode="r").diagonal()) / np.sqrt(len(sample))
    is_dependent = residual_sds < MAX_RESIDUAL_SD
    if is_dependent.all() or not is_dependent.any():
        return None
    slopes = np.eye(d)
    slopes[:, is_dependent] = 0.0
    slopes[np.ix_(~is_dependent, is_dependent)] = np.linalg.lstsq(
        centred[:, ~is_dependent], centred[:, is_dependent]
    )[0]
    slopes *= scaler.scales / scaler.scales[:, None]
    origin, squared_residuals = scaler.centres + means * scaler.scales, np.zeros(d)
    for start in range(0, len(X), BLOCK_ROW_COUNT):
        block = X[start : start + BLOCK_ROW_COUNT] - origin
        squared_residuals += np.nansum(((block - block @ slopes) / scaler.scales) ** 2, axis=0)
    is_dependent &= squared_residuals < len(X) * MIN_RELATIVE_VARIANCE
    if not is_dependent.any():
        return None
    slopes[:, ~is_dependent] = np.eye(d)[:, ~is_dependent]
    return {
        "independent_columns": np.flatnonzero(~is_dependent).tolist(),
        "slopes": slopes[~is_dependent],
        "intercepts": origin - origin @ slopes,
    }
