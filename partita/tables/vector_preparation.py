"""Prepare a job's vector column, and the vectors of new rows. No element is changed."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import polars as pl

from partita.arrays import Floats, Mask, SerializableDict
from partita.errors import UnsuitableData
from partita.schemas.columns import PreparedColumn
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.table import Column, Table
from partita.tables.vector_planning import MAX_ELEMENT_MAGNITUDE
from partita.tables.vector_reading import convert_to_array, parse_vector_text
from partita.tables.vectors import ARRAY_VECTOR_NAME, find_non_finite_rows, get_matrix


@dataclass(frozen=True)
class VectorInput:
    """The vector column that a job used. The field names are stored keys."""

    name: str
    length: int
    dtype: str  # Of `Table.X`.
    rejects_zero: bool  # The metric is cosine, for which a zero vector has no direction.

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(Column(f"{self.name}.{index}", "numeric") for index in range(self.length))

    def describe(self) -> PreparedColumn:
        return PreparedColumn(name=self.name, type="vector", length=self.length)

    def to_dict(self) -> SerializableDict:
        return asdict(self)

    def build_table(self, matrix: Floats, is_kept: Mask, weights: Floats) -> Table:
        """Return the kept rows of `matrix`, without a copy if they are all of them."""
        X = (matrix if is_kept.all() else matrix[is_kept]).astype(self.dtype, copy=False)
        return Table(self.columns, X, weights, np.flatnonzero(is_kept), vector_name=self.name)

    def convert(self, dataset: Dataset) -> pl.DataFrame:
        """Return the frame with this vector under its name, wherever the new rows hold it."""
        frame = dataset.frame
        if self.name in frame.columns:
            return frame
        element_names = [column.name for column in self.columns]
        unnamed = [f"column_{index + 1}" for index in range(frame.width)]
        if frame.columns == unnamed and not frame.dtypes[0].is_nested():
            element_names = unnamed
        vector_names = [name for name, dtype in frame.schema.items() if dtype.is_nested()]
        # An array has no column names, whether it is the job's table or the new one.
        has_no_name = self.name == ARRAY_VECTOR_NAME or frame.columns in (
            [ARRAY_VECTOR_NAME],
            unnamed,
        )
        if len(vector_names) == 1 and has_no_name:
            return frame.rename({vector_names[0]: self.name})
        if not set(element_names) <= set(frame.columns):
            return frame
        matrix = frame[element_names].cast(pl.Float64, strict=False).to_numpy(order="c")
        return frame.with_columns(pl.Series(self.name, matrix))

    def read_matrix(self, frame: pl.DataFrame) -> tuple[Floats, Mask]:
        """Return the new rows' vectors, with NaN for an invalid one, and which of them are null."""
        column = frame.get_column(self.name)
        if not column.dtype.is_nested():
            column = parse_vector_text(column.cast(pl.String))
        elif isinstance(column.dtype, pl.Array) and column.dtype.size != self.length:
            raise UnsuitableData(
                f"The vectors in {self.name!r} have length {column.dtype.size}, as in row "
                f"{column.is_not_null().arg_max()} (from 0), but the job's had length "
                f"{self.length}."
            )
        column = convert_to_array(column, self.length)
        return get_matrix(column), column.is_null().to_numpy()

    def select_valid_rows(
        self, matrix: Floats, is_null: Mask
    ) -> tuple[Table, list[tuple[int, str, str]]]:
        """Return the valid new rows, and a (row, code, column) warning for each of the others."""
        # The norm bounds every element, and is faster. It is NaN, 0 or large in the other rows.
        magnitudes = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
        if len(rows := np.flatnonzero(~((magnitudes > 0) & (magnitudes < MAX_ELEMENT_MAGNITUDE)))):
            magnitudes[rows] = np.abs(matrix[rows]).max(axis=1)
        is_zero = (magnitudes == 0) & self.rejects_zero
        is_kept = (magnitudes <= MAX_ELEMENT_MAGNITUDE) & ~is_zero
        if is_kept.all():
            return self.build_table(matrix, is_kept, np.ones(len(matrix))), []
        codes = np.where(is_null, 0, np.where(is_zero, 1, 2))
        warnings = [
            (row, ("missing_value", "zero_vector", "unreadable_value")[codes[row]], self.name)
            for row in np.flatnonzero(~is_kept).tolist()
        ]
        return self.build_table(matrix, is_kept, np.ones(int(is_kept.sum()))), warnings


def build_vector_input(column: pl.Series, spec: Analysis) -> VectorInput:
    matrix = get_matrix(column.head(1))
    dtype = matrix.dtype.name if spec.keeps_float32() else "float64"
    return VectorInput(column.name, matrix.shape[1], dtype, spec.uses_cosine(is_vector=True))


def find_missing_vectors(column: pl.Series, spec: Analysis) -> Mask:
    """Return which rows have no valid vector. A zero vector under cosine is an error."""
    matrix = get_matrix(column)
    is_missing = find_non_finite_rows(matrix)
    if not spec.uses_cosine(is_vector=True):
        return is_missing
    is_zero = ~matrix.any(axis=1)
    if is_zero.any() and spec.prepare.missing != "drop":
        rows = np.flatnonzero(is_zero)
        raise UnsuitableData(
            f"Column {column.name!r} has a zero vector in row {rows[0]} (from 0)"
            f"{f', one of {len(rows):,} such rows' * (len(rows) > 1)}, and its cosine distance is "
            "undefined. Correct that, or set prepare.missing to 'drop' to leave such rows "
            "unlabelled."
        )
    return np.asarray(is_missing | is_zero)


def check_scalar_columns(frame: pl.DataFrame, names: list[str]) -> None:
    """Reject new rows that have vectors where the job had single values."""
    for name, dtype in frame.schema.items():
        if dtype.is_nested() and name in names:
            raise UnsuitableData(
                f"Column {name!r} holds vectors, but the job's held single values."
            )
