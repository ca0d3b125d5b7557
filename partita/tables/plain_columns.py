"""Prepare complete numeric columns in blocks, rather than one column at a time.

With short columns, NumPy's overhead per call exceeds its work. The values equal those of the
general path in `prepare`, bit for bit.
"""

import numpy as np
import polars as pl

from partita.arrays import Floats, Mask
from partita.schemas.columns import Prepare
from partita.schemas.spec import Analysis
from partita.tables.convert import get_missing_codes
from partita.tables.moments import BLOCK_SIZE, summarise_rows
from partita.tables.steps import ColumnTransform, fit_summarised_transform
from partita.tables.values import count_block_columns, stack_as_rows

_MIN_BLOCK_COLUMNS = 32  # A narrower block is slow to transpose.


def find_plain_names(frame: pl.DataFrame, names: list[str], spec: Analysis) -> set[str]:
    """Return those of `names` that are stored and used as numbers, with no missing value."""
    plain_names = {
        column.name
        for column in frame.get_columns()
        if type(column.dtype) in (pl.Float64, pl.Int64) and not column.null_count()
    }
    columns = spec.columns
    return {
        name
        for name in plain_names.intersection(names)
        if columns.types[name] == "numeric"
        and not (columns.missing_codes and get_missing_codes(columns, name))
    }


def can_fit_in_blocks(row_count: int, names: list[str], spec: Analysis, prepare: Prepare) -> bool:
    """Whether `fit_plain_columns` applies to `names`, given that they are plain."""
    is_untransformed = prepare.transform == "none" or all(
        prepare.get_transform(name) == "none" for name in names
    )
    return is_untransformed and row_count <= BLOCK_SIZE and not spec.columns.weight


def fit_plain_columns(
    frame: pl.DataFrame, names: list[str], is_kept: Mask | None, spec: Analysis, prepare: Prepare
) -> tuple[list[ColumnTransform], Floats]:
    """Return each column's transform, and the kept rows (n, d) before clipping and scaling."""
    row_count = frame.height if is_kept is None else np.count_nonzero(is_kept)
    steps, X = list[ColumnTransform](), np.empty((row_count, len(names)))
    block_size = max(count_block_columns(frame.height), _MIN_BLOCK_COLUMNS)
    for start in range(0, len(names), block_size):
        batch = names[start : start + block_size]
        block = stack_as_rows(list(map(frame.get_column, batch))).astype(np.float64, copy=False)
        if is_kept is not None:
            block = block.compress(is_kept, axis=1)
        X[:, start : start + len(batch)] = block.T
        summaries = summarise_rows(block, with_sd=prepare.scale != "none")
        steps += [
            fit_summarised_transform(name, values, None, summary, spec, prepare)
            for name, values, summary in zip(batch, block, summaries, strict=True)
        ]
    return steps, X
