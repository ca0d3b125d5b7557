"""Remove missing-value codes, such as -999, from a column's summary."""

import math
from collections.abc import Collection
from typing import Any

from partita.schemas.datasets import ColumnInfo, Stray
from partita.tables.summary import compute_level_moments, infer_type_from_levels
from partita.tables.values import get_level_key, is_numeral


def remove_missing_codes(column: ColumnInfo, codes: Collection[str], row_count: int) -> ColumnInfo:
    """Return the summary that the column would have if the values in `codes` were missing."""
    if not codes:
        return column
    listed = column.levels or (column.extremes or {}) | (column.stray.cells if column.stray else {})
    removed = {level: count for level, count in listed.items() if get_level_key(level) in codes}
    update: dict[str, Any] = {"missing": column.missing + sum(removed.values())}
    if column.distinct is not None:
        update["distinct"] = column.distinct - len(removed)
    if (example := column.non_integer_example) and get_level_key(example) in codes:
        update["non_integer_example"] = None
    if stray := column.stray:
        remaining = {text: count for text, count in stray.cells.items() if text not in removed}
        count = stray.count - sum(removed.get(text, 0) for text in stray.cells)
        first_rows = {text: stray.rows[text] for text in remaining}
        update["stray"] = Stray(cells=remaining, rows=first_rows, count=count) if count else None
    if column.levels and removed:
        levels = {level: count for level, count in listed.items() if level not in removed}
        update |= {"levels": levels, **compute_level_moments(levels)}
        if column.type != "date" and not update.get("stray"):
            kind = infer_type_from_levels(levels)
            is_ordered = bool(column.level_order) and set(levels) <= set(column.level_order or ())
            if kind != "binary" and (is_ordered or column.value_labels):
                kind = "ordinal" if is_ordered else column.type
            update["type"] = kind
    elif not column.levels:
        update |= _compute_remaining_moments(column, removed, row_count)
        if column.extremes:
            update["extremes"] = {k: n for k, n in column.extremes.items() if k not in removed}
        unlisted = [float(code) for code in codes if is_numeral(code) and code not in listed]
        if column.min is not None and column.max is not None:
            # A code inside the column's range was not counted, so it may or may not occur.
            update["missing"] = update["missing"] or int(
                any(column.min <= code <= column.max for code in unlisted)
            )
    return column.model_copy(update=update)


def _compute_remaining_moments(
    column: ColumnInfo, removed: dict[str, int], row_count: int
) -> dict[str, float]:
    """Return the mean, sd, min and max of a column without the `removed` values (level: count)."""
    counts = {float(level): count for level, count in removed.items() if is_numeral(level)}
    if not counts or column.mean is None or column.min is None or column.max is None:
        return {}
    old_n = row_count - column.missing - (column.stray.count if column.stray else 0)
    new_n = old_n - sum(counts.values())
    deviations = [(value - column.mean, count) for value, count in counts.items()]
    shift = -sum(deviation * count for deviation, count in deviations) / new_n
    total_ss = (column.sd or 0) * (column.sd or 0) * (old_n - 1)
    remaining_ss = total_ss - new_n * shift * shift
    remaining_ss -= sum(deviation * deviation * count for deviation, count in deviations)
    is_accurate = 1e-12 * total_ss < remaining_ss < math.inf  # Huge codes cancel every digit.

    known = [float(level) for level in column.extremes or () if level not in removed]
    known += [value for value in (column.min, column.max) if value not in counts]
    known += [column.mean + shift] * (is_accurate or not known)
    low, high = min(known), max(known)
    if is_accurate:
        mean, sd = column.mean + shift, math.sqrt(remaining_ss / (new_n - 1))
    else:
        mean, sd = low / 2 + high / 2, high / 4 - low / 4
    return {"mean": mean, "sd": sd, "min": low, "max": high}
