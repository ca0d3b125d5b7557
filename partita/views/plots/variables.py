"""The columns that a plot's parameters name, as numbers or as a few categories."""

from dataclasses import dataclass

import numpy as np

from partita.arrays import Floats, Ints
from partita.errors import InvalidRequest, NotApplicable
from partita.schemas.base import suggest_name
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_category, convert_to_numbers
from partita.tables.dataset import Dataset
from partita.views.context import ViewContext
from partita.views.labels import DisplayLabels

MAX_TEXT_LENGTH = 24


@dataclass(frozen=True)
class Variable:
    title: str
    values: Floats  # In input units, or indices into `levels`. NaN is a missing value.
    levels: list[str] | None = None


def read_item_variable(
    context: ViewContext,
    parameter: str,
    name: str,
    items: Ints,
    max_levels: int,
    min_numbers: float,
) -> Variable:
    """Read the column that `parameter` names, for the clustered rows `items`."""
    if context.by_columns:
        raise NotApplicable(
            f"This job's points are columns, so {parameter} cannot name one. Remove it."
        )
    dataset, rows = context.dataset, context.input_indices[items]
    require_column(parameter, name, dataset.frame.columns)
    return read_variable(dataset, context.outcome.spec, name, rows, max_levels, min_numbers)


def require_column(parameter: str, name: str, valid_names: list[str]) -> None:
    if name not in valid_names:
        raise InvalidRequest(
            f"{parameter}: there is no column {name[:80]!r}. {suggest_name(name, valid_names)}"
        )


def read_variable(
    dataset: Dataset, spec: Analysis, name: str, rows: Ints, max_levels: int, min_numbers: float
) -> Variable:
    """Read `rows` of a column. One with under `min_numbers` distinct values is a category.

    Beyond `max_levels`, the rarest levels share the last one.
    """
    info = next(column for column in dataset.info.columns if column.name == name)
    if info.type == "vector":
        raise InvalidRequest(f"Column {name!r} is a vector, so a plot cannot show it.")
    labels, frame = DisplayLabels([info]), dataset.frame.select(name)[rows]
    title = labels.format_column(name, MAX_TEXT_LENGTH)
    if spec.columns.types.get(name, info.type) == "numeric":
        values = convert_to_numbers(frame, name, spec)
        if len(np.unique(values[~np.isnan(values)])) >= min_numbers:
            return Variable(title, values)
    codes, levels = convert_to_category(frame, name, spec, info.level_order)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept_count = len(levels) if len(levels) <= max_levels else max_levels - 1
    kept = np.sort(np.argsort(-counts, kind="stable")[:kept_count])
    new_codes = np.append(np.full(len(levels), float(kept_count)), np.nan)
    new_codes[kept] = np.arange(kept_count)
    texts = [labels.format_level(name, levels[code], MAX_TEXT_LENGTH) for code in kept]
    if kept_count < len(levels):
        texts.append(f"{len(levels) - kept_count:,} other levels")
    return Variable(title, new_codes[codes], texts)
