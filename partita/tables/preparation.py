"""A job's fitted preparation, and its application to new rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import polars as pl

from partita.algorithms.imputation import NeighbourImputer, aggregate_rows
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Mask, SerializableDict
from partita.errors import UnsuitableData
from partita.schemas.base import Notice
from partita.schemas.columns import PreparedColumn, Reduction
from partita.schemas.method import get_reference_sample_size
from partita.schemas.shape import CATEGORIES
from partita.tables.convert import encode_levels, parse_numbers, recode_levels
from partita.tables.dataset import Dataset
from partita.tables.new_rows import InputSchema, convert_new_rows, require_columns
from partita.tables.reduction import FittedReduction, fit_reduction
from partita.tables.row_scaling import RowScaling
from partita.tables.scaling import MAX_MAGNITUDE, draw_sample_rows
from partita.tables.steps import ColumnTransform
from partita.tables.table import Column, Table
from partita.tables.vector_preparation import VectorInput, check_scalar_columns

type RowWarningEntry = tuple[int, str, str]  # (input row index, warning code, column name)
type MapFunction = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_TILE_ROWS = 2**13
# If a multiple of this many columns are written one at a time, they map to few CPU cache sets.
_CONFLICTING_STRIDE = 64
_BLOCK_SIZE = 2**16


def map_serially(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    return list(map(function, items))


@dataclass(frozen=True)
class Prepared:
    """Prepared rows, with the preparation that produced them."""

    table: Table
    preparation: Preparation
    dropped: dict[str, Ints]  # The indices of the input rows that are not in `table`, by reason.
    warnings: list[Notice] = field(default_factory=list)  # For the job's rows only.
    row_warnings: list[RowWarningEntry] = field(default_factory=list)  # For new rows only.
    weight_unit: float = 1.0  # The input weight that a weight of 1 in `table` represents.
    unreduced: Table | None = None  # With `prepare.reduction`, the table before it.
    unscaled: Table | None = None  # With `prepare.row_scale`, the job's table before it.

    def reduce(self, reduction: Reduction, run: RunContext) -> Self:
        """Fit `reduction` to a job's rows, and return them reduced."""
        table, preparation = self.table, self.preparation
        if preparation.lacks_donors:
            # The predictor's own reference rows are reduced, so they cannot give the donors.
            size = get_reference_sample_size(len(table.columns))
            preparation = preparation.add_donor_means(table.X[draw_sample_rows(table.n, size)])
        fitted = fit_reduction(reduction, table, run)
        preparation = replace(preparation, reduction=fitted)
        reduced = fitted.reduce_table(table, run)
        return replace(self, table=reduced, preparation=preparation, unreduced=table)


@dataclass(frozen=True)
class Preparation:
    """The parameters fitted on a job's rows, so that new rows are prepared in the same way."""

    steps: tuple[ColumnTransform, ...]
    other_steps: tuple[ColumnTransform, ...]  # For the auxiliary columns.
    supports_missing_values: bool
    input_schema: InputSchema | None = None  # None in a model that release 0.1 stored.
    imputes_from_neighbours: bool = False  # Otherwise the mean or the mode is imputed.
    # (m, d): the prepared rows from which the job's own missing values were imputed, if any were.
    donors: Floats | None = field(default=None, compare=False)
    vector: VectorInput | None = None  # If set, it is the only used column, and `steps` is empty.
    reduction: FittedReduction | None = field(default=None, compare=False)
    row_scale: RowScaling | None = field(default=None, compare=False)
    # (m, d): the donors of new rows if `donors` is None. See `add_donor_means`.
    donor_means: Floats | None = field(default=None, compare=False)
    # (m, d): a sample of the job's prepared rows, from which `donor_means` can be derived. The
    # predictor stores it, so `to_dict` does not.
    reference_rows: Floats | None = field(default=None, compare=False)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(step.column for step in self.steps)

    @property
    def names(self) -> list[str]:
        """The columns that `apply` reads: the used ones, then the optional auxiliary ones."""
        if self.vector:
            return [self.vector.name]
        return [step.column.name for step in (*self.steps, *self.other_steps)]

    @property
    def lacks_donors(self) -> bool:
        # A row whose only value is missing gets no label, so one column requires no donors.
        requires_donors = self.imputes_from_neighbours and len(self.steps) > 1
        return requires_donors and self.donors is None and self.donor_means is None

    def add_donor_means(self, rows: Floats) -> Self:
        """Derive donors from prepared `rows` (m, d), so that a saved model need not keep those."""
        is_categorical = np.array([column.type in CATEGORIES for column in self.columns])
        return replace(self, donor_means=aggregate_rows(rows, is_categorical))

    @cached_property
    def _new_row_donors(self) -> Floats | None:
        if self.lacks_donors and self.reference_rows is not None:
            return self.add_donor_means(self.reference_rows).donor_means
        return self.donor_means if self.donors is None else self.donors

    def describe(self) -> list[PreparedColumn]:
        if self.vector:
            return [self.vector.describe()]
        steps = self.row_scale.insert_column_scaling(self.steps) if self.row_scale else self.steps
        return [step.describe() for step in steps]

    def prepare_points(self, points: Floats) -> Floats:
        """Convert points (m, d) from input units to prepared units."""
        pairs = zip(self.steps, np.asarray(points, np.float64).T, strict=True)
        prepared = np.column_stack([step.forward(values) for step, values in pairs])
        if not (np.abs(prepared) <= MAX_MAGNITUDE).all():
            raise UnsuitableData(
                "A given point is too large, or is outside the domain of prepare.transform. "
                "Give points in the units of the input."
            )
        return self.row_scale.apply(prepared) if self.row_scale else prepared

    def restore(self, points: Floats) -> Floats:
        """Convert points (m, d) from prepared units to input units, with NaN where undefined.

        `row_scale` has no inverse, so a point keeps its shape and has no meaningful amplitude.
        """
        if self.row_scale:
            points = self.row_scale.undo_column_scaling(points)
        scales, centres = [step.scale for step in self.steps], [step.centre for step in self.steps]
        restored = np.asarray(points, np.float64) * scales + centres
        for index, step in enumerate(self.steps):
            if step.power:
                restored[:, index] = step.power.inverse(restored[:, index])
        return np.where(np.isfinite(restored), restored, np.nan)

    def to_dict(self) -> SerializableDict:
        return {
            "steps": [step.to_dict() for step in self.steps],
            "other_steps": [step.to_dict() for step in self.other_steps],
            "keeps_gaps": self.supports_missing_values,
            "input_schema": self.input_schema,
            "imputes_from_neighbours": self.imputes_from_neighbours,
            "donors": self.donors,
            "donor_means": self.donor_means,
            "vector": self.vector and self.vector.to_dict(),
            "reduction": self.reduction and vars(self.reduction),
            "row_scale": self.row_scale and vars(self.row_scale),
        }

    @classmethod
    def from_dict(cls, stored: SerializableDict) -> Self:
        return cls(
            tuple(map(ColumnTransform.from_dict, stored["steps"])),
            tuple(map(ColumnTransform.from_dict, stored["other_steps"])),
            stored["keeps_gaps"],
            # Release 0.1 stored none of these keys.
            stored.get("input_schema"),
            stored.get("imputes_from_neighbours", False),
            stored.get("donors"),
            VectorInput(**stored["vector"]) if stored.get("vector") else None,
            FittedReduction(**stored["reduction"]) if stored.get("reduction") else None,
            RowScaling(**stored["row_scale"]) if stored.get("row_scale") else None,
            stored.get("donor_means"),
        )

    def convert(self, dataset: Dataset) -> pl.DataFrame:
        """Read the values of new rows as those of the fitted table were read, for `apply`."""
        if self.vector:
            return self.vector.convert(dataset)
        dataset = dataset.expand_vectors(self.names)
        columns = [step.column for step in (*self.steps, *self.other_steps)]
        check_scalar_columns(dataset.frame, self.names)
        return convert_new_rows(dataset, columns, self.input_schema)

    def apply(self, frame: pl.DataFrame, map_function: MapFunction = map_serially) -> Prepared:
        """Prepare new rows. An invalid value gets a row warning, and is then treated as missing."""
        names = set(frame.columns)
        require_columns(self.names[: len(self.steps) or 1], names, self.names)
        if self.vector:
            return self.apply_to_vectors(*self.vector.read_matrix(frame))
        warnings: list[RowWarningEntry] = []
        X, other_X = _transform_columns(self.steps, frame, warnings, map_function), None
        other_names = self.names[len(self.steps) :]
        if other_names and all(name in names and frame[name].count() for name in other_names):
            other_X = _transform_columns(self.other_steps, frame, warnings, map_function)
        return self.apply_to_columns(X, other_X, warnings, map_function)

    def apply_to_vectors(self, matrix: Floats, is_null: Mask) -> Prepared:
        """Complete `apply` for a vector column, given as `matrix` (m, d) and `is_null` (m,)."""
        assert self.vector
        table, warnings = self.vector.select_valid_rows(matrix, is_null)
        if self.row_scale:
            table = replace(table, X=self.row_scale.apply(table.X))
        return self._finish_rows(table, len(matrix), warnings)

    def apply_to_columns(
        self,
        X: Floats,
        other_X: Floats | None,
        warnings: list[RowWarningEntry],
        map_function: MapFunction = map_serially,
    ) -> Prepared:
        """Complete `apply` for X (m, d), in which each step is applied. X may be modified."""
        if self.row_scale:
            X = self.row_scale.apply(X)
        row_count, is_missing = len(X), np.isnan(X)
        rows, has_missing_values = np.arange(row_count), is_missing.any()
        if has_missing_values and not (is_usable := ~is_missing.all(axis=1)).all():
            rows, X = rows[is_usable], X[is_usable]
        table = Table(self.columns, X, np.ones(len(X)), rows, prepare_points=self.prepare_points)
        if has_missing_values:
            if self.imputes_from_neighbours and (donors := self._new_row_donors) is not None:
                impute_from_neighbours(table, self.steps, donors, map_function)
            elif not self.supports_missing_values:
                impute_means_and_modes(X, self.steps)
        if other_X is not None:
            other_columns = tuple(step.column for step in self.other_steps)
            others = Table(other_columns, other_X[rows], table.weights, rows)
            impute_means_and_modes(others.X, self.other_steps)
            table = replace(table, others=others)
        return self._finish_rows(table, row_count, warnings)

    def _finish_rows(
        self, table: Table, row_count: int, warnings: list[RowWarningEntry]
    ) -> Prepared:
        if self.reduction and table.n:
            table = self.reduction.reduce_table(table, RunContext())
        dropped = {}
        if table.n < row_count:
            dropped["all_missing"] = np.delete(np.arange(row_count), table.rows)
        return Prepared(table, self, dropped, row_warnings=sorted(warnings))


def _transform_columns(
    steps: tuple[ColumnTransform, ...],
    frame: pl.DataFrame,
    warnings: list[RowWarningEntry],
    map_function: MapFunction,
) -> Floats:
    """Return the prepared matrix, with NaN for invalid values, and append to `warnings`."""

    def transform_column(step: ColumnTransform) -> Floats:
        name = step.column.name
        column = frame.get_column(name)
        if step.column.type == "numeric":
            values = step.apply_power(parse_numbers(column, step.codes))
            values, clipped_rows = step.clip_extremes(values)
            warnings.extend((row, "extreme_value", name) for row in clipped_rows.tolist())
            values = step.apply_scaling(values)
            if values.min(initial=0) >= -MAX_MAGNITUDE and values.max(initial=0) <= MAX_MAGNITUDE:
                return values
            is_invalid, code = ~(np.abs(values) <= MAX_MAGNITUDE), "unreadable_value"
        else:
            indices = recode_levels(*encode_levels(column, step.codes), step.column.levels)
            values, is_invalid, code = indices.astype(np.float64), indices < 0, "unseen_level"
        if not is_invalid.any():
            return values
        rows = np.flatnonzero(is_invalid)
        missing_flags = (encode_levels(column.gather(rows), step.codes)[0] < 0).tolist()
        for row, is_missing in zip(rows.tolist(), missing_flags, strict=True):
            warnings.append((row, "missing_value" if is_missing else code, name))
        return np.where(is_invalid, np.nan, values)

    return stack_columns(transform_column, steps, frame.height, map_function)


def stack_columns(
    compute_column: Callable[[Any], Floats],
    items: Sequence[Any],
    row_count: int,
    map_function: MapFunction = map_serially,
) -> Floats:
    """Return a C-ordered matrix with a column for each item, holding few columns at one time."""
    X = np.empty((row_count, len(items)))
    batch_size = min(max(len(items) // 3, 2), 8)
    if row_count <= 4 * _TILE_ROWS:  # Threads only add overhead for short columns.
        map_function = map_serially

    def copy_tile(first_index: int, columns: list[Floats], start: int) -> None:
        tile = slice(start, start + _TILE_ROWS)
        if len(items) % _CONFLICTING_STRIDE == 0:
            batch = np.array([values[tile] for values in columns])
            X[tile, first_index : first_index + len(columns)] = batch.T
            return
        for index, values in enumerate(columns, first_index):
            X[tile, index] = values[tile]

    for first_index in range(0, len(items), batch_size):
        columns = map_function(compute_column, items[first_index : first_index + batch_size])
        map_function(partial(copy_tile, first_index, columns), range(0, row_count, _TILE_ROWS))
    return X


def scale_in_place(
    X: Floats, steps: tuple[ColumnTransform, ...], map_function: MapFunction
) -> None:
    """Apply each step's scaling to its column of the C-ordered X (n, d)."""
    if all((step.centre, step.scale) == (0, 1) for step in steps):
        return
    # NumPy loops slowly over short rows, so the parameters are tiled to match a flat block.
    block_rows = min(max(_BLOCK_SIZE // len(steps), 1), len(X))
    centres = np.tile([step.centre for step in steps], block_rows)
    scales = np.tile([step.scale for step in steps], block_rows)

    def scale_block(start: int) -> None:
        block = X[start : start + block_rows].reshape(-1)
        block -= centres[: len(block)]
        block /= scales[: len(block)]

    map_function(scale_block, range(0, len(X), block_rows))


def impute_means_and_modes(X: Floats, steps: tuple[ColumnTransform, ...]) -> None:
    """Replace each NaN in X (n, d) with its column's mean or mode, in place."""
    np.copyto(X, [step.fill for step in steps], where=np.isnan(X))


def impute_from_neighbours(
    table: Table,
    steps: tuple[ColumnTransform, ...],
    donors: Floats,
    map_function: MapFunction = map_serially,
) -> None:
    """Replace each NaN in `table.X` with a value of the nearest `donors` (m, d), in place."""
    rows = np.flatnonzero(np.isnan(table.X).any(axis=1))
    if not len(rows):
        return
    imputer = NeighbourImputer(donors, table.categorical, np.array([step.fill for step in steps]))
    batch_size = max(2**25 // donors.size, 1)
    batches = [rows[start : start + batch_size] for start in range(0, len(rows), batch_size)]
    map_function(partial(imputer.impute_rows, table.X), batches)
