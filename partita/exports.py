"""A result's parts as tables, and tables as files."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from partita.arrays import UNCLUSTERED, Floats, Ints, Labels
from partita.tables.vectors import format_vectors

VALUES_PER_CHUNK = 1_000_000

# A spreadsheet evaluates a cell with this prefix. A plain signed number is harmless, and stays.
FORMULA_PATTERN = r"^\s*[=+\-@]|^[\t\r]"
SIGNED_NUMBER_PATTERN = r"^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def build_labels_frame(
    labels: Labels, dropped: dict[str, Ints], input_columns: pl.DataFrame | None = None
) -> pl.DataFrame:
    """`label` after the given columns or the row number, and `reason` if a row has no label."""
    column = pl.Series("label", labels)
    output_columns = pl.DataFrame(column.set(column == UNCLUSTERED, None))
    if dropped:
        reasons = pl.repeat(None, len(labels), dtype=pl.String, eager=True)
        for reason, rows in dropped.items():
            reasons = reasons.scatter(rows, reason)
        output_columns = output_columns.with_columns(reason=reasons)
    return join_columns(input_columns, output_columns)


def expand_probabilities(labels: Labels, probabilities: Floats) -> tuple[Floats, Floats]:
    """The probabilities and the uncertainty of each input row; NaN where it has no label."""
    is_clustered = labels != UNCLUSTERED
    by_row = np.full((len(labels), probabilities.shape[1]), np.nan)
    by_row[is_clustered] = probabilities
    own_probabilities = np.take_along_axis(by_row, np.maximum(labels, 0)[:, None], axis=1)[:, 0]
    return by_row, np.clip(np.where(labels >= 0, 1 - own_probabilities, by_row.sum(axis=1)), 0, 1)


def build_probabilities_frame(
    labels: Labels,
    probabilities: Floats,
    input_columns: pl.DataFrame | None,
    get_label: Callable[[int], int] = int,
) -> pl.DataFrame:
    """`labels` are cluster indices. `get_label` converts one to the label in a column's name."""
    by_row, uncertainty = expand_probabilities(labels, probabilities)
    columns = {f"cluster_{get_label(index)}": column for index, column in enumerate(by_row.T)}
    output_columns = pl.DataFrame(columns | {"uncertainty": uncertainty}, nan_to_null=True)
    return join_columns(input_columns, output_columns)


def add_source_rows(frame: pl.DataFrame, skipped_rows: list[int]) -> pl.DataFrame:
    """If the reader skipped rows, append `source_row`: each row's index under the file's header."""
    if not skipped_rows:
        return frame
    source_rows = np.delete(np.arange(frame.height + len(skipped_rows)), skipped_rows)
    return join_columns(frame, pl.DataFrame({"source_row": source_rows}))


def join_columns(input_columns: pl.DataFrame | None, output_columns: pl.DataFrame) -> pl.DataFrame:
    """The caller's columns keep their names; an added name that collides gains underscores."""
    if input_columns is None:
        return output_columns.with_row_index("row")

    def make_unique_name(name: str) -> str:
        while name in input_columns.columns:
            name += "_"
        return name

    return input_columns.hstack(output_columns.rename(make_unique_name))


def iter_csv_chunks(frame: pl.DataFrame) -> Iterator[bytes]:
    """UTF-8 CSV in which no cell or name is a formula: such text gains a leading apostrophe."""
    header = pl.DataFrame([frame.columns], orient="row")
    width = sum(dtype.size if isinstance(dtype, pl.Array) else 1 for dtype in frame.dtypes)
    for chunk in (header, *frame.iter_slices(max(1, VALUES_PER_CHUNK // width))):
        text = format_vectors(chunk).with_columns(pl.selectors.categorical().cast(pl.String))
        yield (
            text.with_columns(_escape_formulas(pl.col(pl.String)))
            .write_csv(include_header=False)
            .encode()
        )


def encode_csv(frame: pl.DataFrame) -> bytes:
    return b"".join(iter_csv_chunks(frame))


def _escape_formulas(values: pl.Expr) -> pl.Expr:
    is_formula = values.str.contains(FORMULA_PATTERN) & ~values.str.contains(SIGNED_NUMBER_PATTERN)
    return pl.when(is_formula).then("'" + values).otherwise(values).name.keep()
