"""The dimensions and column types of a job's table, known before any row is loaded."""

from dataclasses import dataclass
from typing import Literal

ColumnType = Literal["numeric", "binary", "ordinal", "nominal", "date", "text", "vector"]

NUMBERS: frozenset[ColumnType] = frozenset({"numeric"})
CATEGORIES: frozenset[ColumnType] = frozenset({"binary", "ordinal", "nominal"})


@dataclass(frozen=True)
class ColumnShape:
    """A used column, with the type that the job gives it."""

    name: str
    type: ColumnType
    levels: int = 0  # The number of levels of a categorical column.
    missing: int = 0  # The number of missing values.
    constant: bool = False  # Possible only for a column named in `columns.use`.


@dataclass(frozen=True)
class Shape:
    """The used columns, and the row count of the dataset before any row is dropped."""

    n: int
    columns: tuple[ColumnShape, ...]
    weighted: bool = False
    vector_name: str | None = None  # If set, `columns` are the elements of this vector column.
    unreduced: Shape | None = None  # With `prepare.reduction`, the shape before it.
    auxiliary_columns: tuple[ColumnShape, ...] = ()  # The method's response or covariates.
    dropped_row_bounds: tuple[int, int] = (0, 0)  # Of the rows that get no label: lower, upper.

    @property
    def d(self) -> int:
        return len(self.columns)

    @property
    def has_categories(self) -> bool:
        return any(column.type in CATEGORIES for column in self.columns)

    @property
    def has_missing_values(self) -> bool:
        return any(column.missing for column in self.columns)
