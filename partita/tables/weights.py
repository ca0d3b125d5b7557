"""Row weights: check them, and distinguish counts from sampling weights."""

import math
from typing import Literal

from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.datasets import ColumnInfo
from partita.schemas.method import MethodSpec
from partita.tables import names
from partita.tables.screening import has_integer_values

# Up to this mean, integer weights are ordinary counts of repeated rows.
_MAX_SMALL_MEAN = 10


def check_weights(column: ColumnInfo, method: MethodSpec) -> None:
    if not method.takes_weights:
        raise InvalidRequest(
            f"{method.name} takes no row weights. Remove columns.weight, or choose a method "
            "that does, such as kmeans, gmm or lca."
        )
    low, high = column.min or 0, column.max or 0
    if low < 0 or not 1e-15 <= high <= 1e15:
        raise UnsuitableData(
            f"The weights in {column.name!r} range from {low:g} to {high:g}. None may be negative, "
            "and the largest must be between 1e-15 and 1e15."
        )


def infer_weight_type(
    weight: ColumnInfo, used: list[ColumnInfo], row_count: int
) -> Literal["frequency", "sampling"]:
    """Return `frequency` for integers that are small, named as counts, or a contingency table's."""
    if not has_integer_values(weight):
        return "sampling"
    if (weight.mean or 0) <= _MAX_SMALL_MEAN or names.matches_name(names.COUNT, weight.name):
        return "frequency"
    if names.matches_name(names.SAMPLING_WEIGHT, weight.name) or not all(c.levels for c in used):
        return "sampling"
    # A contingency table has one row for each pattern. It lists most of the possible patterns, or
    # else some of those that it lists are rare.
    pattern_count = math.prod(len(column.levels or ()) + bool(column.missing) for column in used)
    is_complete, has_rare_pattern = pattern_count <= 2 * row_count, (weight.min or 0) <= 2
    is_table = row_count <= pattern_count and (is_complete or has_rare_pattern)
    return "frequency" if is_table else "sampling"
