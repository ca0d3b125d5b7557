"""The job's vector column in a profile: one entry, however many elements it has."""

import numpy as np
from scipy.sparse import csr_array

from partita.arrays import Floats
from partita.schemas.profile import Summary
from partita.tables.vectors import get_matrix
from partita.views.column_statistics import (
    ColumnStatistics,
    GroupedRows,
    Variable,
    compute_separation,
)

_BLOCK_ROWS = 4096


class VectorStatistics(ColumnStatistics):
    """A row's outlier score is its squared distance from the mean vector of its cluster."""

    def __init__(self, variable: Variable, rows: GroupedRows, outlier_scores: Floats) -> None:
        super().__init__(variable, rows)
        context, groups = rows.context, rows.groups
        matrix = get_matrix(context.dataset.frame[variable.name])
        weights = np.ones(len(groups)) if rows.weights is None else rows.weights
        blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(groups), _BLOCK_ROWS)]

        def load_block(block: slice) -> Floats:
            context.run.raise_if_cancelled()
            X = matrix[context.input_indices[block]].astype(np.float64)
            if context.uses_cosine:
                X /= np.maximum(np.sqrt(np.einsum("ij,ij->i", X, X)), 1e-300)[:, None]
            return X

        means = np.zeros((rows.bins, matrix.shape[1]))
        for block in blocks:
            size = len(groups[block])
            entries = weights[block], (groups[block], np.arange(size))
            means += csr_array(entries, (rows.bins, size)) @ load_block(block)
        means /= np.maximum(rows.totals, 1e-300)[:, None]
        for block in blocks:
            deviations = load_block(block) - means[groups[block]]
            outlier_scores[block] = np.einsum("ij,ij->i", deviations, deviations)
        within = np.bincount(groups, weights * outlier_scores, rows.bins)[:-1].sum()
        self.separation = compute_separation(means[:-1], rows.totals[:-1], float(within))
        self.sample = np.full(len(rows.sample), np.nan)

    def summarise_group(self, group: int) -> Summary:
        return Summary(column=self.variable.name, missing=0)
