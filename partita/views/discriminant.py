"""Linear discriminants: the combinations of numeric columns along which clusters differ most.

Fisher (1936).
"""

from collections.abc import Sequence

import numpy as np

from partita.schemas.profile import DiscriminantAxis
from partita.views.column_statistics import GroupedRows, NumericStatistics

MAX_AXES = 3
MAX_COLUMNS = 50


def compute_discriminant_axes(
    column_statistics: Sequence[NumericStatistics], rows: GroupedRows
) -> list[DiscriminantAxis]:
    """Use the sample's complete rows, excluding noise. Return no axis if too few remain."""
    column_statistics, k = (
        [statistics for statistics in column_statistics if statistics.spread > 0][:MAX_COLUMNS],
        rows.bins - 1,
    )
    if k < 2 or not column_statistics:
        return []
    X = np.column_stack(
        [
            (statistics.sample / statistics.unit - statistics.origin) / statistics.spread
            for statistics in column_statistics
        ]
    )
    is_complete = (rows.sample_groups < k) & ~np.isnan(X).any(axis=1)
    X, labels, weights = (
        X[is_complete],
        rows.sample_groups[is_complete],
        rows.sample_weights[is_complete],
    )
    sizes = np.bincount(labels, weights, k)
    cluster_count = np.count_nonzero(sizes)
    if cluster_count < 2 or len(X) <= cluster_count + X.shape[1]:
        return []
    X -= weights @ X / weights.sum()
    sums = np.column_stack([np.bincount(labels, weights * column, k) for column in X.T])
    means = sums / np.where(sizes > 0, sizes, 1)[:, None]
    total = (X.T * weights) @ X

    # Whitening by the total, not by the scatter within clusters, tolerates collinear columns.
    variances, directions = np.linalg.eigh(total)
    is_nonzero = variances > 1e-10 * variances[-1]
    whitener = directions[:, is_nonzero] / np.sqrt(variances[is_nonzero])
    explained, rotations = np.linalg.eigh((means @ whitener).T @ (sums @ whitener))
    explained = np.clip(explained[::-1][: cluster_count - 1], 0, 1 - 1e-12)
    ratios = explained / (1 - explained)

    names = [statistics.variable.name for statistics in column_statistics]
    sds = np.array([statistics.spread for statistics in column_statistics])
    units = np.array([statistics.unit for statistics in column_statistics])
    axes = []
    for rank in np.flatnonzero(explained > 1e-12)[:MAX_AXES]:
        axis = whitener @ rotations[:, -1 - rank]
        loadings = total @ axis / np.sqrt(np.maximum(total.diagonal(), 1e-300))
        sign = np.sign(loadings[np.abs(loadings).argmax()])
        axis *= sign * np.sqrt(max(weights.sum() - cluster_count, 1) / (1 - explained[rank]))
        coefficients = np.clip(axis / sds, -1e17, 1e17) / units  # A unit is at least 1e-291.
        axes.append(
            DiscriminantAxis(
                share=ratios[rank] / ratios.sum(),
                correlation=np.sqrt(explained[rank]),
                coefficients=dict(zip(names, coefficients.tolist(), strict=True)),
                loadings=dict(zip(names, (sign * loadings).tolist(), strict=True)),
                centres=(means @ axis).tolist(),
            )
        )
    return axes
