"""Prepare a few JSON records without building a data frame, which takes milliseconds.

Only plain values are read here: a number in a numeric column, a level exactly as it was fitted, a
list of numbers, and null. Records with any other value are left to `Preparation.apply`.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from math import nan
from typing import Any

import numpy as np

from partita.tables.convert import get_numeric_codes
from partita.tables.preparation import Preparation, Prepared
from partita.tables.scaling import MAX_MAGNITUDE
from partita.tables.steps import ColumnTransform
from partita.tables.values import format_level

type Records = Sequence[Mapping[str, Any]]

_NUMBER_TYPES = frozenset({int, float})  # Compared exactly, since bool is a subclass of int.
_LEVEL_TYPES = frozenset({str, int, float, bool})


class _NotPlain(Exception):
    """A value requires the general reader."""


class PlainRowReader:
    """Gives the same `Prepared` as `preparation.apply`, or None."""

    def __init__(self, preparation: Preparation) -> None:
        self._preparation = preparation
        steps = preparation.steps
        self._readers = [(step.column.name, self._build_value_reader(step)) for step in steps]
        self._other_names = [step.column.name for step in preparation.other_steps]
        self._nonlinear_steps = [
            (index, step) for index, step in enumerate(steps) if step.power or step.inlier_range
        ]
        self._centres = np.array([step.centre for step in steps])
        self._scales = np.array([step.scale for step in steps])

    def prepare_records(self, records: Records) -> Prepared | None:
        try:
            if vector := self._preparation.vector:
                return self._prepare_vectors([row[vector.name] for row in records], vector.length)
            return self._prepare_columns(records)
        except KeyError, _NotPlain:
            return None

    def _prepare_vectors(self, vectors: list[Any], length: int) -> Prepared:
        if any(type(vector) is not list or len(vector) != length for vector in vectors):
            raise _NotPlain
        if not _NUMBER_TYPES.issuperset(map(type, chain.from_iterable(vectors))):
            raise _NotPlain
        matrix = np.fromiter(chain.from_iterable(vectors), float, length * len(vectors))
        is_null = np.zeros(len(vectors), bool)
        return self._preparation.apply_to_vectors(matrix.reshape(-1, length), is_null)

    def _prepare_columns(self, records: Records) -> Prepared:
        if any(name in row for name in self._other_names for row in records):
            raise _NotPlain
        warnings, rows = [], []
        for index, record in enumerate(records):
            row = []
            for name, read_value in self._readers:
                if (value := record[name]) is None:
                    warnings.append((index, "missing_value", name))
                row.append(nan if value is None else read_value(value))
            rows.append(row)
        X = np.array(rows, float)
        for index, step in self._nonlinear_steps:
            X[:, index], clipped_rows = step.clip_extremes(step.apply_power(X[:, index].copy()))
            if len(clipped_rows):
                raise _NotPlain
        with np.errstate(over="ignore"):
            X -= self._centres
            X /= self._scales
        if np.count_nonzero(np.abs(X) <= MAX_MAGNITUDE) + len(warnings) < X.size:
            raise _NotPlain
        return self._preparation.apply_to_columns(X, None, warnings)

    def _build_value_reader(self, step: ColumnTransform) -> Callable[[Any], float]:
        """Return a function from a non-null value to its number or its level's index."""
        indices = {level: index for index, level in enumerate(step.column.levels)}
        schema = self._preparation.input_schema or {"missing_tokens": [], "columns": {}}
        fields = schema["columns"].get(step.column.name, {})
        separator = fields.get("number_format", {}).get("decimal_separator")
        codes = {*get_numeric_codes(schema["missing_tokens"], separator)}
        codes.update(get_numeric_codes(step.codes, None))
        ranges = fields.get("missing_ranges", ())

        def read_number(value: Any) -> float:
            if type(value) not in _NUMBER_TYPES or (number := float(value)) in codes:
                raise _NotPlain
            if ranges and any(low <= number <= high for low, high in ranges):
                raise _NotPlain
            return number

        def read_level(value: Any) -> float:
            if type(value) not in _LEVEL_TYPES:
                raise _NotPlain
            return indices[format_level(value)]

        return read_number if step.column.type == "numeric" else read_level
