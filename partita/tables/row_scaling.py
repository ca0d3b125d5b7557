"""`prepare.row_scale`: it follows each column's transform and precedes its scaling."""

from dataclasses import dataclass, replace

import numpy as np

from partita.algorithms.row_scaling import RowScalingRule, find_degenerate_rows, scale_rows
from partita.arrays import Floats, Ints
from partita.schemas.base import Notice
from partita.tables.steps import ColumnTransform
from partita.tables.table import Table
from partita.tables.values import format_row_indices

_BLOCK_SIZE = 2**16  # Values scaled at a time, so that temporary arrays stay in the CPU cache.


@dataclass(frozen=True)
class RowScaling:
    """The field names are stored keys."""

    rule: RowScalingRule
    columns: Ints | None  # The indices of the numeric columns, unless all are numeric.
    # (d,) each: the `prepare.scale` that follows, if there is one.
    centres: Floats | None = None
    scales: Floats | None = None

    @classmethod
    def from_table(cls, rule: RowScalingRule, table: Table) -> RowScaling:
        is_categorical = table.categorical
        return cls(rule, np.flatnonzero(~is_categorical) if is_categorical.any() else None)

    @property
    def _selection(self) -> Ints | slice:
        return slice(None) if self.columns is None else self.columns

    def apply(self, X: Floats) -> Floats:
        """Return a scaled copy of X (n, d), whose columns have been transformed."""
        scaled, block_rows = X.copy(), max(_BLOCK_SIZE // X.shape[1], 1)
        for start in range(0, len(X), block_rows):
            block = slice(start, start + block_rows), self._selection
            scaled[block] = scale_rows(np.asarray(X[block], float), self.rule)
        if self.centres is not None and self.scales is not None:
            scaled -= self.centres
            scaled /= self.scales
        return scaled

    def undo_column_scaling(self, points: Floats) -> Floats:
        """Convert prepared points (m, d) to the units of the scaled rows."""
        if self.centres is None or self.scales is None:
            return points
        return points * self.scales + self.centres

    def insert_column_scaling(
        self, steps: tuple[ColumnTransform, ...]
    ) -> tuple[ColumnTransform, ...]:
        """Return `steps` with the centres and divisors that follow the row scaling, to report."""
        if self.centres is None or self.scales is None:
            return steps
        triples = zip(steps, self.centres.tolist(), self.scales.tolist(), strict=True)
        return tuple(replace(step, centre=centre, scale=scale) for step, centre, scale in triples)

    def build_warnings(self, unscaled: Table) -> list[Notice]:
        """Return a warning if any row has no shape to scale."""
        rows = unscaled.rows[find_degenerate_rows(unscaled.X[:, self._selection], self.rule)]
        if not len(rows):
            return []
        cause = "all zeros" if self.rule in ("l2", "sum") else "constant"
        examples = format_row_indices(rows)
        message = (
            f"{len(rows):,} row(s) are {cause} (index {examples}), so prepare.row_scale "
            f"{self.rule!r} has no divisor for them. They were clustered as rows of zeros."
        )
        return [Notice(code="constant_rows", message=message)]
