"""The order of a category's levels: from the file, from a rating scale, or absence first."""

import re
from collections.abc import Iterable, Mapping

from partita.errors import UnsuitableData
from partita.schemas.columns import Columns, Level
from partita.schemas.datasets import ColumnInfo
from partita.schemas.method import MethodSpec
from partita.schemas.results import Result
from partita.schemas.shape import CATEGORIES
from partita.schemas.spec import Analysis
from partita.tables.convert import get_missing_codes
from partita.tables.values import format_names, get_level_key, is_numeral

_ABSENT = re.compile(
    r"0|-1|[-−]|false|f|no|n|none|never|absent|absence|negative|neg|off|without|nein|non"
    r"|un(checked|selected|detected|ticked)|(not|non|no)[ _-].+"
)
_PRESENT = re.compile(
    r"[+x✓✔]|true|t|yes|y|present|presence|positive|pos|on|with|ja|oui"
    r"|checked|selected|detected|ticked"
)
# The preparation itself adds the absence level of these.
_HAVE_OPPOSITES = ("1", "true", "yes", "y", "present")


def resolve_levels(
    columns: Columns, summaries: Mapping[str, ColumnInfo], method: MethodSpec
) -> dict[str, list[Level]]:
    """Return `columns.levels` with the orders that the data implies. `columns` is resolved."""
    is_jaccard = getattr(method, "metric", None) == "jaccard"
    levels = dict(columns.levels)
    used = [summaries[name] for name in columns.use or ()]
    for column in used:
        kind = columns.types[column.name]
        if column.name in levels or kind not in CATEGORIES:
            continue
        if kind == "binary" and _is_presence_indicator(column.name, columns, method):
            order = _order_absence_first(column)
        else:
            order = _get_scale_order(column, columns)
        if order and (kind != "binary" or len(order) <= 2):
            levels[column.name] = list(order)
    if is_jaccard and all(columns.types[c.name] == "numeric" and (c.min or 0) > 0 for c in used):
        raise UnsuitableData(
            "The jaccard metric reads 0 as absence and any other number as presence, but "
            f"{format_names([column.name for column in used])} have no zeros, so all rows are "
            "equal. Code absence as 0, give binary columns their columns.levels (absence first), "
            "or choose another metric."
        )
    return levels


def add_scale_orders(columns: Columns, summaries: Iterable[ColumnInfo]) -> Columns:
    """Give each ordinal column of `summaries` the order of its scale, unless it has `levels`."""
    orders = {
        column.name: order
        for column in summaries
        if columns.types[column.name] == "ordinal" and (order := _get_scale_order(column, columns))
    }
    return columns.model_copy(update={"levels": orders | columns.levels})


def _get_scale_order(column: ColumnInfo, columns: Columns) -> list[str]:
    """Return no levels if the column has one that is not on its scale, such as "Don't know"."""
    codes = get_missing_codes(columns, column.name)
    order = [each for each in column.level_order or () if get_level_key(each) not in codes]
    keys = set(map(get_level_key, order))
    return order if keys.issuperset(map(get_level_key, column.levels or ())) else []


def pin_presence_levels[Spec: Analysis](spec: Spec, result: Result) -> Spec:
    """Return a finished job's spec with the level order that its binary columns were fitted with.

    A spec that release 0.1 resolved does not state it, and the default order has since changed.
    """
    fitted: dict[str, list[Level]] = {
        column.name: list(column.levels)
        for column in result.columns
        if column.type == "binary"
        and column.levels
        and _is_presence_indicator(column.name, spec.columns, spec.method)
    }
    columns = spec.columns.model_copy(update={"levels": fitted | spec.columns.levels})
    return spec.model_copy(update={"columns": columns})


def _is_presence_indicator(name: str, columns: Columns, method: MethodSpec) -> bool:
    return getattr(method, "metric", None) == "jaccard" or name in columns.asymmetric


def _order_absence_first(column: ColumnInfo) -> list[str]:
    """Return the absence level and the presence level, or nothing if the default order is right."""
    observed, labels = list(column.levels or ()), column.value_labels or {}
    scores = {level: score_presence(labels.get(level, level)) for level in observed}
    if len(observed) == 1 and (is_numeral(observed[0]) or scores[observed[0]]):
        needs_absence_level = scores[observed[0]] > 0 and observed[0].lower() not in _HAVE_OPPOSITES
        return ["absent", *observed] if needs_absence_level else []
    if "0" in scores and len(set(scores.values())) == 1:  # Labels that say nothing, or -1 and 0.
        scores["0"] -= 1
    if len(set(scores.values())) != 2:
        raise UnsuitableData(
            f"Column {column.name!r} has the levels {format_names(observed)}, and it is not clear "
            "which means absence. List absence and then presence in columns.levels."
        )
    order = sorted(observed, key=scores.__getitem__)
    return [] if order == observed else order


def score_presence(level: str) -> int:
    """Return -1 for a level that means absence, 1 for presence, and 0 if it is unknown."""
    name = level.casefold()
    return -1 if _ABSENT.fullmatch(name) else int(bool(_PRESENT.fullmatch(name)))
