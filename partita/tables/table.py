"""A prepared table, the input of every method."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from partita.arrays import Floats, Ints, Labels, Mask
from partita.schemas.shape import CATEGORIES, ColumnType

if TYPE_CHECKING:
    from partita.algorithms.distances.cache import DistanceCache


@dataclass(frozen=True)
class Column:
    """A prepared column. A categorical value is an index into `levels`."""

    name: str
    type: ColumnType
    levels: tuple[str, ...] = ()
    asymmetric: bool = False  # A binary whose first level means absence.
    weight: float = 1.0  # The column's weight in Gower's distance.


@dataclass(frozen=True)
class Table:
    """The rows to cluster. X has NaN only if the method supports missing values."""

    columns: tuple[Column, ...]
    X: Floats  # (n, d), C order and writable, but never to be written. Not centred.
    weights: Floats  # (n,), positive; all 1 without `columns.weight`.
    rows: Ints  # (n,), each row's index in the dataset.
    others: Table | None = None  # The same rows of the auxiliary columns, unscaled.
    # Converts points (m, d) from input units to the units of X.
    prepare_points: Callable[[Floats], Floats] = np.asarray
    has_sampling_weights: bool = False  # If so, `weights` have a mean of 1 and are not counts.
    # If set, `columns` are this vector's elements, unscaled, and X may be float32: see
    # `Analysis.keeps_float32`.
    vector_name: str | None = None
    distance_cache: DistanceCache | None = None  # For a slow metric: see `cache_distances`.
    source_row_count: int | None = None  # Of the job's table, if this is a sample of its rows.
    # Whether X[:, rows] is known to be non-negative and symmetric, with a zero diagonal.
    has_exact_distances: bool = False

    @cached_property
    def label_cache(self) -> dict[bytes, Labels]:
        """Labels (n,) that a method's `search` keeps for its `finish`, by the candidate's bytes."""
        return {}

    @property
    def n(self) -> int:
        return len(self.X)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def categorical(self) -> Mask:
        """(d,): which columns are categories."""
        return np.array([column.type in CATEGORIES for column in self.columns], bool)

    @property
    def n_levels(self) -> Ints:
        """(d,): 0 for a numeric column."""
        return np.array([len(column.levels) for column in self.columns], np.int64)

    def take(self, rows: Ints | slice) -> Self:
        """Return the rows at these indices of this table."""
        others = self.others and self.others.take(rows)
        return replace(
            self,
            X=self.X[rows],
            weights=self.weights[rows],
            rows=self.rows[rows],
            others=others,
            source_row_count=self.source_row_count or self.n,
        )
