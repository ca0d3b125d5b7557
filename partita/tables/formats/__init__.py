"""One module for each file format. Each returns a `RawTable`, whose strings are not yet typed."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

import polars as pl

from partita.schemas.base import Notice
from partita.schemas.shape import ColumnType
from partita.tables.source_text import SourceText

FORMAT_NAMES = "CSV, xlsx, xls, ods, Parquet, Arrow, JSON, JSON Lines, SPSS, Stata, ARFF or .npy"


class ColumnMetadata(TypedDict, total=False):
    """The fields of `ColumnInfo` that a file declares."""

    type: ColumnType
    label: str
    value_labels: dict[str, str]
    missing_ranges: list[list[float]]
    level_order: list[str]
    survey_metadata: bool


@dataclass
class RawTable:
    frame: pl.DataFrame  # Int64, Float64 and String columns, each named by its index.
    names: list[str]  # As in the file, so possibly empty or repeated.
    detected_options: dict[str, Any] = field(default_factory=dict)  # Fields of `ReadOptions`.
    warnings: list[Notice] = field(default_factory=list)
    metadata: dict[int, ColumnMetadata] = field(default_factory=dict)  # By column index.
    may_have_non_data_rows: bool = False  # Empty rows, notes and totals, as in a spreadsheet.
    subheader_count: int = 0  # Rows that were skipped between the header and the frame.
    # By column index, how the Float64 columns that were parsed from text had been written.
    source_text: dict[int, SourceText] = field(default_factory=dict)
    na_is_missing: bool = False  # True if R wrote the file, which would have quoted a level "NA".


def build_indexed_frame(columns: list[pl.Series]) -> pl.DataFrame:
    """Return a frame whose columns are named by index, so that names cannot collide."""
    return pl.DataFrame([column.alias(str(index)) for index, column in enumerate(columns)])
