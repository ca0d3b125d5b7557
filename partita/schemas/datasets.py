"""Where a table comes from, how to read its file, and the schema that was inferred."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from partita.schemas.base import Notice, Reply, Request
from partita.schemas.shape import ColumnType

FileFormat = Literal[
    "csv", "xlsx", "xls", "ods", "parquet", "arrow", "json", "jsonl", "sav", "dta", "arff", "npy"
]
Cell = str | int | float | None


class DatasetRef(Request):
    """A dataset that was uploaded."""

    id: Annotated[str, Field(max_length=100)]
    """Its id."""


class InlineRecords(Request):
    """A table as one object for each row."""

    records: Annotated[list[dict[str, Any]], Field(min_length=1, fail_fast=True)]
    """The rows. A key that a row lacks is a missing value."""


class InlineRows(Request):
    """A table as one list for each row."""

    rows: Annotated[list[list[Any]], Field(min_length=1, fail_fast=True)]
    """The rows, all of one length."""
    columns: Annotated[list[str], Field(fail_fast=True)] | None = None
    """The names of the columns; by default `column_1`, `column_2` and so on."""


def _get_source_tag(source: Any) -> str:
    fields = source if isinstance(source, dict) else getattr(source, "__dict__", ())
    if "records" in fields:
        return "[records]"
    return "[rows]" if "rows" in fields or "columns" in fields else "[id]"


type DatasetSource = Annotated[
    Annotated[DatasetRef, Tag("[id]")]
    | Annotated[InlineRecords, Tag("[records]")]
    | Annotated[InlineRows, Tag("[rows]")],
    Discriminator(_get_source_tag),
    Field(description="An uploaded dataset's id, or the rows themselves."),
]


class ReadOptions(Request):
    """How to read a file. An option that is not given is detected from the file."""

    format: FileFormat | None = None
    """The file format. `csv` covers any delimiter, `sav` is SPSS and `dta` is Stata. Any file may
    be gzipped, or be the only table in a zip archive."""
    encoding: Annotated[str, Field(max_length=40)] | None = None
    """The text encoding, such as `utf-8`, `utf-16` or `cp1252`."""
    delimiter: Annotated[str, Field(pattern=r"^(tab|[\t !#-/:-@\[-`{-~])$")] | None = None
    """The field separator, or `tab`."""
    decimal: Literal[".", ","] | None = None
    """The decimal separator. The other character, a space or an apostrophe may group thousands."""
    header: bool | None = None
    """Whether the first row names the columns."""
    skip_rows: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    """Lines to skip above the table, such as a title."""
    skip_footer: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    """Rows to drop from the end, such as totals. 0 keeps them all."""
    sheet: Annotated[str, Field(max_length=100)] | None = None
    """The name of a workbook's sheet. By default, the first that holds a table."""
    missing: Annotated[str, Field(max_length=1000)] | None = None
    """Additional missing-value tokens, separated by `|`, such as `unknown|-999`. A model applies
    them to new rows too."""

    def get_missing_tokens(self) -> list[str]:
        return [token.strip() for token in (self.missing or "").split("|") if token]


class NumberFormat(Reply):
    """How a column's numbers were written, if not in plain notation."""

    decimal_separator: Literal[".", ","] | None = None
    """Null if no value has one."""
    unit: str | None = None
    """The currency sign that was removed, or `%` for values that were divided by 100."""


class Stray(Reply):
    """The non-numeric values in a numeric column."""

    cells: dict[str, int]
    """How often each value occurs; at most 20 are listed."""
    rows: dict[str, int]
    """The row in which each first occurs, from 0."""
    count: int
    """The total number of non-numeric values."""

    def describe(self) -> str:
        examples = (f"{value[:60]!r} in row {row} (from 0)" for value, row in self.rows.items())
        suffix = f", one of {self.count:,} non-numeric values" if self.count > 1 else ""
        return next(examples, "a non-numeric value") + suffix


RelationKind = Literal["total", "copy", "one_hot", "mostly_zeros", "long_integers", "unrelated"]


class Relation(Reply):
    """Why a column adds nothing to the others, as measured on a sample of the rows."""

    kind: RelationKind
    """A `total` (sum or mean) or a `copy` (in any units) of `sources`; `one_hot`, one level of a
    category. The rest are independent of other columns that have structure: `mostly_zeros`,
    `long_integers` of one width, or `unrelated` for a column that is named like a weight."""
    sources: list[str] = []
    """The columns from which it was computed."""


class ColumnInfo(Reply):
    """The schema and summary of one column."""

    name: str
    """Its name, made unique."""
    type: ColumnType
    """The type inferred from the whole column. A job may give it another."""
    length: int | None = None
    """The number of elements of a vector."""
    missing: int
    """The number of missing values."""
    distinct: int | None = None
    """The number of unique values; null for over 1,000, which are not counted."""
    levels: dict[str, int] | None = None
    """How often each value occurs, where there are at most 50."""
    identifier: bool = False
    """Whether it appears to be an identifier."""
    min: float | None = None
    """The minimum. This and the next three are null unless the values are numbers."""
    max: float | None = None
    """The maximum."""
    mean: float | None = None
    """The mean."""
    sd: float | None = None
    """The standard deviation, with n - 1."""
    non_integer_example: float | None = None
    """One of its values that is not an integer, if there is one."""
    extremes: dict[str, int] | None = None
    """How often the lowest and highest values occur, where they may be codes such as -999."""
    stray: Stray | None = None
    """Non-numeric values among its numbers. A job must declare them missing to use the column.
    For a vector, the rows with another length or a non-finite element."""
    label: str | None = None
    """The variable label of an SPSS or Stata file, or the question text of a survey export."""
    value_labels: dict[str, str] | None = None
    """The label of each coded value, from an SPSS or Stata file."""
    missing_ranges: list[list[float]] | None = None
    """The closed intervals `[low, high]` that an SPSS file declares to be missing values."""
    level_order: list[str] | None = None
    """The levels in order, if the file declares one or they form a rating scale. It is the
    default of `columns.levels`."""
    survey_metadata: bool = False
    """Whether a survey tool added the column, such as a start time or an IP address. It is not
    clustered on unless `columns.use` names it."""
    number_format: NumberFormat | None = None
    """How its numbers were written. A model reads new rows in the same way."""
    relation: Relation | None = None
    """Set if the column may be left out of a job without `columns.use`."""

    def describe_invalid_vectors(self) -> str:
        stray = self.stray or Stray(cells={}, rows={}, count=0)
        causes = ", and ".join(
            f"row {row} (from 0) has {cause}" for cause, row in list(stray.rows.items())[:3]
        )
        count = f" {stray.count:,} rows are invalid." * (stray.count > 1)
        return f"Column {self.name!r} holds vectors of length {self.length}, but {causes}.{count}"


class TableInfo(Reply):
    """The schema and summary of a table."""

    rows: int
    """The number of rows."""
    columns: list[ColumnInfo]
    """The columns, in order."""
    preview: list[dict[str, Cell]] = []
    """The first rows, as read."""
    read_as: ReadOptions = ReadOptions()
    """The options with which the file was read, whether given or detected."""
    distance_matrix: bool = False
    """Whether its numbers form a symmetric square with a zero diagonal."""
    skipped_rows: list[int] = []
    """Rows under the header, from 0, that were skipped above the last row of data. Exports then
    have a `source_row` column."""
    warnings: list[Notice] = []
    """What was skipped, renamed or assumed. Jobs and predictions repeat these warnings."""
