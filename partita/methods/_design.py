"""The design matrix of a linear model: standardised numeric columns and dummy-coded categories."""

from dataclasses import dataclass
from typing import Self, TypedDict, cast

import numpy as np
from scipy.linalg.lapack import dpotrf

from partita.arrays import Floats, Ints
from partita.errors import UnsuitableData
from partita.schemas.mixture import check_term_count
from partita.tables.table import Table


class StoredDesign(TypedDict):
    """The fields of `Design`."""

    names: list[str]
    columns: Ints
    levels: Ints
    centres: Floats
    scales: Floats


@dataclass(frozen=True)
class Design:
    """The q terms of a linear model, without the intercept. Each field has one entry per term."""

    names: list[str]
    columns: Ints  # Indices in the table.
    levels: Ints  # The level that a dummy indicates, or -1 for a numeric column.
    centres: Floats
    scales: Floats

    @classmethod
    def from_table(cls, table: Table | None) -> Self:
        """Build the terms of all columns. A category's first observed level is the reference."""
        terms: list[tuple[str, int, int, float, float]] = []
        for index, column in enumerate(table.columns if table else ()):
            assert table is not None
            values = table.X[:, index]
            if not column.levels:
                terms.append((column.name, index, -1, values.mean(), values.std() or 1.0))
                continue
            fractions = np.bincount(values.astype(np.intp)) / len(values)
            for level in np.flatnonzero(fractions)[1:]:
                fraction, name = fractions[level], f"{column.name}={column.levels[level]}"
                terms.append((name, index, level, fraction, np.sqrt(fraction * (1 - fraction))))
        check_term_count(len(terms))
        fields = np.array([term[1:] for term in terms]).reshape(-1, 4).T.copy()
        columns, levels, centres, scales = fields
        names = [term[0] for term in terms]
        return cls(names, columns.astype(np.int64), levels.astype(np.int64), centres, scales)

    @classmethod
    def from_covariates(cls, table: Table) -> Self | None:
        """Build the terms of the table's auxiliary columns, if any, and reject collinear ones."""
        if table.others is None:
            return None
        design = cls.from_table(table.others)
        design.reject_collinear_terms(design.build_matrix(table.others, table.n))
        return design

    def to_dict(self) -> StoredDesign:
        return cast(StoredDesign, vars(self))

    def build_matrix(self, table: Table | None, n: int) -> Floats:
        """Return the standardised terms (q, n). Without a table, each term is at its mean, 0."""
        matrix = np.zeros((len(self.names), n))
        if table is not None:
            for term, (column, level) in enumerate(zip(self.columns, self.levels, strict=True)):
                values = table.X[:, column] if level < 0 else table.X[:, column] == level
                matrix[term] = (values - self.centres[term]) / self.scales[term]
        return matrix

    def reject_collinear_terms(self, matrix: Floats) -> None:
        """Raise `UnsuitableData`, naming the first term of matrix (q, n) that is redundant."""
        if not self.names:
            return
        cholesky, failed_order = dpotrf(matrix @ matrix.T / matrix.shape[1])
        redundant = np.flatnonzero(cholesky.diagonal()[: failed_order or None] < 1e-6)
        if failed_order or len(redundant):
            name = self.names[redundant[0] if len(redundant) else failed_order - 1]
            raise UnsuitableData(
                f"The predictor {name!r} is constant, or collinear with the preceding predictors, "
                "so its coefficient is not identified. Remove it from the predictors."
            )

    def unscale_coefficients(self, standardised: Floats) -> dict[str, list[float]]:
        """Convert coefficients (k, 1 + q) to the table's units, keyed by the term's name."""
        slopes = standardised[:, 1:] / self.scales
        intercepts = standardised[:, 0] - slopes @ self.centres
        slopes_by_name = dict(zip(self.names, slopes.T.tolist(), strict=True))
        return {"(intercept)": intercepts.tolist()} | slopes_by_name

    def build_loadings(self) -> Floats:
        """Return the matrix (1 + q, 1 + q) of the linear map `unscale_coefficients`."""
        return np.array(list(self.unscale_coefficients(np.eye(1 + len(self.names))).values()))
