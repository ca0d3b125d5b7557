"""Zero rows, which have no direction, in the methods that scale rows to unit length."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from partita.arrays import UNCLUSTERED, Ints
from partita.errors import UnsuitableData
from partita.methods import Prediction
from partita.tables.table import Table


class SpecWithMetric(Protocol):
    @property
    def metric(self) -> str | None: ...


def _find_zero_rows(table: Table) -> Ints:
    """Return the indices of the rows of `table` that are all zeros."""
    candidates = np.flatnonzero(table.X[:, 0] == 0)
    return candidates[~table.X[candidates].any(axis=1)]


def require_directions(spec: SpecWithMetric, table: Table) -> None:
    """Raise `UnsuitableData` if the metric is cosine and a row is all zeros."""
    if spec.metric == "cosine" and len(zero_rows := _find_zero_rows(table)):
        raise UnsuitableData(
            f"The cosine distance is undefined: after preparation, row {table.rows[zero_rows[0]]} "
            "(0-based) is all zeros. Remove it, or choose another metric."
        )


def exclude_zero_rows(spec: SpecWithMetric, table: Table, prediction: Prediction) -> Prediction:
    """Return `prediction` without a label for each zero row, if the metric is cosine."""
    if spec.metric != "cosine":
        return prediction
    labels = prediction.labels.copy()
    labels[_find_zero_rows(table)] = UNCLUSTERED
    return replace(prediction, labels=labels)
