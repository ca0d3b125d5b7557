"""A table as it is stored: typed values, their schema, and the source text that they lose."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from partita.arrays import Floats
from partita.schemas.columns import Columns
from partita.schemas.datasets import TableInfo
from partita.schemas.shape import CATEGORIES
from partita.tables.source_text import SourceText
from partita.tables.vectors import (
    expand_frame,
    expand_summaries,
    find_parent_vectors,
    list_named_columns,
)

# A fraction or an exponent. "1.0" is excluded, because 1 and 1.0 are one level.
_LEVEL_NUMERAL = r"^[+-]?((0|[1-9]\d*)?\.\d*[1-9]\d*|[\d.]+[eE][+-]?\d+)$"


@dataclass(frozen=True)
class Dataset:
    frame: pl.DataFrame  # Int64, Float64, String and Array columns. A missing value is null.
    info: TableInfo
    # Only for the columns whose values, cast to strings, may differ from what was sent.
    source_text: dict[str, SourceText] = field(default_factory=dict)
    # (n, n): the last n columns as one block, if they are Float64 and an exact distance matrix.
    distances: Floats | None = field(default=None, compare=False)

    def get_source_values(self, name: str) -> pl.Series:
        """Return a column exactly as it was sent: as strings, if its typed values differ."""
        column, source = self.frame.get_column(name), self.source_text.get(name)
        return column if source is None else source.restore(column)

    def expand_vectors(self, names: Iterable[str]) -> Self:
        """Replace each vector by numeric columns if one of `names` is that of an element."""
        parents = set(find_parent_vectors(names, self.info).values())
        if not parents:
            return self
        frame = expand_frame(self.frame, self.info, parents)
        return replace(self, frame=frame, info=expand_summaries(self.info, parents))

    def apply_roles(self, columns: Columns) -> Self:
        """Return the dataset as a job reads it: its id and its categories keep their source text.

        `columns` is resolved. Applying the same roles again changes nothing.
        """
        categories = {name for name, kind in columns.types.items() if kind in CATEGORIES}
        restored = [
            self.get_source_values(name)
            if name == columns.id
            else restore_level_names(self.frame.get_column(name), source)
            for name, source in self.source_text.items()
            if name in categories or name in (columns.id, columns.truth)
        ]
        dataset = replace(self, frame=self.frame.with_columns(restored)) if restored else self
        return dataset.expand_vectors(list_named_columns(columns))


def restore_level_names(column: pl.Series, source: SourceText) -> pl.Series:
    """Return a column for use as a category, in which "3.1" and "3.10" are different levels."""
    if column.dtype != pl.Float64:
        return column
    text = source.restore(column).str.strip_chars().str.replace(",", ".", literal=True)
    is_numeral = text.str.contains(_LEVEL_NUMERAL) & (text.cast(pl.Float64, strict=False) == column)
    return text.zip_with(is_numeral, column.cast(pl.String).str.strip_suffix(".0"))
