"""Resolve which columns a job uses, and the type of each."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.base import suggest_name
from partita.schemas.columns import EVERY_COLUMN, Columns, LeftOut
from partita.schemas.datasets import ColumnInfo, TableInfo
from partita.schemas.method import MethodSpec
from partita.schemas.shape import CATEGORIES, NUMBERS, ColumnType
from partita.tables import names
from partita.tables.checks import (
    check_categorical_column,
    check_numeric_column,
    check_outcome_column,
)
from partita.tables.codes import remove_missing_codes
from partita.tables.convert import get_missing_codes
from partita.tables.levels import resolve_levels
from partita.tables.moments import is_constant
from partita.tables.screening import (
    get_code_reason,
    get_redundancy_reason,
    get_relation_reason,
    has_integer_values,
)
from partita.tables.series import are_series_names, get_name_pattern
from partita.tables.summary import has_id_name
from partita.tables.values import format_level, format_names, is_numeral
from partita.tables.vector_planning import find_used_vector

_MAX_INTEGER_LEVELS = 12  # A method for categories uses an integer column up to this by default.


@dataclass(frozen=True)
class Roles:
    columns: Columns  # With `use`, `id` and `types` explicit.
    use: list[str]
    summaries: dict[str, ColumnInfo]  # Of every column, without its missing-value codes.
    left_out: list[LeftOut]
    left_out_numeric: list[LeftOut]  # Those that hold numbers, which a caller may expect used.


def is_constant_column(column: ColumnInfo) -> bool:
    if column.type in ("numeric", "vector") and column.min is not None and column.max is not None:
        return not column.stray and is_constant(column.min, column.max)
    return column.distinct is not None and column.distinct <= 1


def may_leave_out_columns(
    columns: Columns, method: MethodSpec, column_names: Iterable[str]
) -> bool:
    """Whether one of `column_names` has no role in the spec, so that its use must be judged."""
    assigned = {*(columns.use or ()), *columns.ignore, *columns.distal_outcomes}
    assigned.update(method.get_auxiliary_columns())
    return not {*assigned, columns.id, columns.truth, columns.weight}.issuperset(column_names)


def assign_roles(columns: Columns, method: MethodSpec, info: TableInfo, scales_rows: bool) -> Roles:
    auxiliary = method.get_auxiliary_columns()
    _check_names(columns, auxiliary, {column.name for column in info.columns})
    summaries = {column.name: column for column in info.columns}
    if columns.missing_codes:
        summaries = {
            name: remove_missing_codes(column, get_missing_codes(columns, name), info.rows)
            for name, column in summaries.items()
        }
    reserved = _get_reserved_columns(columns, auxiliary)
    candidates = [column for name, column in summaries.items() if name not in reserved]
    excluded: dict[str, str] = {}
    if may_leave_out_columns(columns, method, summaries):
        is_profile = scales_rows or method.reads_rows_as_profiles()
        excluded = _find_excluded_columns(candidates, columns, method, is_profile)
        if is_profile and not (method.builds_column_tree() or method.name == "block"):
            excluded = _restrict_to_series(candidates, columns, excluded)
    default_use = [column.name for column in candidates if column.name not in excluded]
    use = columns.use or default_use
    if not use:
        raise _build_no_columns_error(excluded | reserved, method)

    accepted = _get_accepted_types(method)
    types = {name: _resolve_type(summaries[name], columns, accepted) for name in use}
    for name in auxiliary:
        types[name] = _resolve_type(summaries[name], columns, NUMBERS | CATEGORIES)
    if columns.weight is not None:
        types[columns.weight] = "numeric"
    for name, column_type in types.items():
        _check_type(summaries[name], column_type, columns, method, name in auxiliary)

    for name in columns.distal_outcomes:
        types.setdefault(name, _resolve_outcome_type(summaries[name], columns))
        check_outcome_column(summaries[name], types[name], is_constant_column(summaries[name]))

    id_column = columns.id
    if id_column is None and EVERY_COLUMN not in columns.missing_codes:
        id_column = next((c.name for c in candidates if c.identifier and c.name not in types), None)
    reasons = excluded | reserved
    if columns.id is not None and summaries[columns.id].identifier:
        reasons[columns.id] = "an identifier"
    used = set(use)
    left_out = [
        LeftOut(column=name, reason=reasons.get(name, "not in columns.use"))
        for name in summaries
        if name not in used
    ]
    numeric = {name for name in excluded if summaries[name].min is not None and name != id_column}
    is_default = used == set(default_use)
    left_out_numeric = [each for each in left_out if is_default and each.column in numeric]
    update = {"use": use, "id": id_column, "types": columns.types | types}
    resolved = columns.model_copy(update=update)
    if (levels := resolve_levels(resolved, summaries, method)) != resolved.levels:
        resolved = resolved.model_copy(update={"levels": levels})
    return Roles(resolved, use, summaries, left_out, left_out_numeric)


def _check_names(columns: Columns, auxiliary: list[str], known: set[str]) -> None:
    fields = {field: value for field, value in vars(columns).items() if field != "weight_type"}
    for field, value in [*fields.items(), ("", auxiliary)]:
        for name in [value] if isinstance(value, str) else value or ():
            if name not in known and (field, name) != ("missing_codes", EVERY_COLUMN):
                source = f"columns.{field}" if field else "The method"
                raise InvalidRequest(
                    f"{source} names {name[:80]!r}, which is not a column. "
                    + suggest_name(name, sorted(known)),
                    code="unknown_column",
                )


def _get_reserved_columns(columns: Columns, auxiliary: list[str]) -> dict[str, str]:
    """Return the role of each column that has one other than being clustered on."""
    roles = dict.fromkeys(columns.ignore, "in columns.ignore")
    for field in ("id", "truth", "weight"):
        if (name := getattr(columns, field)) is not None:
            roles[name] = f"given as columns.{field}"
    roles |= dict.fromkeys(columns.distal_outcomes, "in columns.distal_outcomes")
    roles |= dict.fromkeys(auxiliary, "the method's response or covariate")
    seen: set[str] = set()
    for name in columns.use or ():
        if name in roles or name in seen:
            conflict = f"is also {roles[name]}" if name in roles else "is there twice"
            raise InvalidRequest(
                f"{name!r} is in columns.use, but {conflict}. Remove one of the two."
            )
        seen.add(name)
    return roles


def _get_accepted_types(method: MethodSpec) -> frozenset[ColumnType]:
    return NUMBERS if method.requires_raw_columns() else method.get_column_types()


def _get_declared_type(column: ColumnInfo, columns: Columns) -> ColumnType | None:
    if column.name in columns.types:
        return columns.types[column.name]
    if column.name in columns.asymmetric:
        return "binary"
    if levels := columns.levels.get(column.name):
        return "ordinal" if len(levels) > 2 else "binary"
    return None


def _holds_numerals(column: ColumnInfo) -> bool:
    return column.type == "numeric" or bool(column.levels and all(map(is_numeral, column.levels)))


def _is_labelled_category(column: ColumnInfo) -> bool:
    """Whether its numbers are an SPSS or Stata file's codes for levels that have no order."""
    return column.type in ("binary", "nominal") and bool(column.value_labels)


def _find_excluded_columns(
    candidates: list[ColumnInfo], columns: Columns, method: MethodSpec, is_profile: bool
) -> dict[str, str]:
    """Return the reason for each column that a job without `use` leaves out."""
    undeclared = [column for column in candidates if not _get_declared_type(column, columns)]
    reasons = {
        column.name: reason
        for column in candidates
        if (reason := _get_unusable_reason(column, _get_declared_type(column, columns), method))
    }
    if vector := find_used_vector(candidates, columns, method):
        reason = f"not clustered on together with the vector {vector.name!r}"
        return {c.name: reasons.get(c.name, reason) for c in candidates if c is not vector}
    reasons |= {c.name: "a vector" for c in candidates if c.type == "vector"}
    if getattr(method, "metric", None) == "haversine":
        usable = [column.name for column in candidates if column.name not in reasons]
        if coordinates := find_coordinate_columns(usable):
            reasons |= {name: "not a coordinate" for name in usable if name not in coordinates}
    if method.requires_raw_columns():
        return reasons

    usable_columns = [column for column in candidates if column.name not in reasons]
    undeclared = [column for column in undeclared if column.name not in reasons]
    # These methods read all columns as one profile, and a regression takes any predictor.
    if not (is_profile or hasattr(method, "response")):
        screened = {
            column.name: reason
            for column in undeclared
            if (reason := get_relation_reason(column, usable_columns))
        }
        if len(screened) < len(usable_columns):
            reasons |= screened
    if "numeric" in (accepted := _get_accepted_types(method)) and not is_profile:
        usable_columns = [column for column in usable_columns if column.name not in reasons]
        possible_codes = [c for c in undeclared if c.name not in reasons and c.type not in accepted]
        reasons |= _find_category_codes(possible_codes, usable_columns)
    if not method.builds_column_tree():
        used_names = {column.name for column in candidates} - reasons.keys()
        reasons |= {
            column.name: reason
            for column in undeclared
            if column.name in used_names and (reason := get_redundancy_reason(column, used_names))
        }
    return reasons


def _restrict_to_series(
    candidates: list[ColumnInfo], columns: Columns, reasons: dict[str, str]
) -> dict[str, str]:
    """Revise the `reasons` to leave out columns, if most of the used numbers are a named series.

    A constant or duplicate point of the series is part of each row's shape. Another column whose
    mean is outside the series' range has another unit, and would dominate that shape.
    """
    numeric = [c for c in candidates if c.min is not None and c.type != "vector"]
    used = [column for column in numeric if column.name not in reasons]
    pattern_counts = Counter(get_name_pattern(column.name) for column in used)
    pattern, count = max(pattern_counts.items(), key=lambda item: item[1], default=("", 0))
    series = [column for column in numeric if get_name_pattern(column.name) == pattern]
    if 2 * count <= len(used) or not are_series_names([column.name for column in series]):
        return reasons
    kept_names = {c.name for c in series if is_constant_column(c) or c.relation is not None}
    low, high = min(c.min or 0 for c in series), max(c.max or 0 for c in series)
    reason = f"not on the scale of the series {series[0].name!r} to {series[-1].name!r}"
    return {name: text for name, text in reasons.items() if name not in kept_names} | {
        column.name: reason
        for column in used
        if column.mean is not None
        and not (low <= column.mean <= high or _get_declared_type(column, columns))
    }


def _get_unusable_reason(
    column: ColumnInfo, declared: ColumnType | None, method: MethodSpec
) -> str | None:
    """Return why `method` cannot use the column by default, whatever the other columns are."""
    accepted, is_raw = _get_accepted_types(method), method.requires_raw_columns()
    column_type = declared or column.type
    if column.type == "vector":
        return None
    if column.distinct == 0:
        return "empty"
    if column.survey_metadata and not declared:
        return "survey metadata"
    if column.identifier and not declared and (not is_raw or has_id_name(column.name)):
        return "an identifier"
    if is_constant_column(column) and not (is_raw and column_type == "numeric"):
        return "constant"
    if column_type in ("date", "text"):
        return "dates" if column_type == "date" else "free text"
    if not (declared or is_raw) and (reason := get_code_reason(column)):
        return reason
    if "numeric" in accepted:
        is_convertible = not declared and _holds_numerals(column)
    else:
        levels = column.levels or {}
        is_convertible = 0 < len(levels) <= _MAX_INTEGER_LEVELS and "." not in "".join(levels)
    if column_type in accepted or is_convertible:
        return None
    contents = "numbers" if column_type == "numeric" else "categories"
    return f"{contents}, which {method.name} cannot model"


def _find_category_codes(
    possible_codes: list[ColumnInfo], usable: list[ColumnInfo]
) -> dict[str, str]:
    """Return the reason for each column of a few integers that may be a class label."""
    if 4 * len(possible_codes) >= 3 * len(usable):  # Nearly all columns are such: they are ratings.
        return {}

    def get_stem(column: ColumnInfo) -> str:
        return column.name.rstrip("0123456789")

    # A column of low counts is recognised by others of its series, as gene_9 is by gene_1.
    count_stems = Counter(
        get_stem(column)
        for column in usable
        if column.type == "numeric" and column.min == 0 and has_integer_values(column)
    )
    return {
        column.name: "a few integers, which may be codes for categories"
        for column in possible_codes
        if not (column.type == "ordinal" and column.min == 0 and count_stems[get_stem(column)] >= 2)
    }


def find_coordinate_columns(column_names: list[str]) -> list[str] | None:
    """Return [latitude, longitude] if the names identify them, and otherwise None."""
    latitudes, longitudes = (
        [name for name in column_names if names.matches_name(pattern, name)]
        for pattern in (names.LATITUDE, names.LONGITUDE)
    )
    if len(column_names) == 2:  # One name decides both.
        latitudes, longitudes = (
            latitudes or [name for name in column_names if name not in longitudes],
            longitudes or [name for name in column_names if name not in latitudes],
        )
    is_unique = len(latitudes) == len(longitudes) == 1 and latitudes != longitudes
    return latitudes + longitudes if is_unique else None


def _build_no_columns_error(reasons: dict[str, str], method: MethodSpec) -> UnsuitableData:
    names_by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names_by_reason.setdefault(reason, []).append(name)
    details = "; ".join(f"{format_names(each)}: {why}" for why, each in names_by_reason.items())
    return UnsuitableData(
        f"No column is left for {method.name} to cluster on ({details}). "
        "Name the columns in columns.use, or choose a method that suits them."
    )


def _resolve_type(
    column: ColumnInfo, columns: Columns, accepted: frozenset[ColumnType]
) -> ColumnType:
    if column.type == "vector":
        return "vector"
    column_type = _get_declared_type(column, columns)
    categorical_type: ColumnType = "binary" if column.distinct == 2 else "nominal"
    if column_type is None:
        if column.stray:
            return "numeric"  # So that the error names the non-numeric value, for any method.
        column_type = column.type
        is_named = columns.use is not None and not _is_labelled_category(column)
        is_numeric_method = not accepted & CATEGORIES
        if column.min is not None and (is_numeric_method or (is_named and _holds_numerals(column))):
            column_type = "numeric"
        elif column_type == "text" and column.distinct is not None and not is_numeric_method:
            column_type = categorical_type
    if column_type == "numeric" and column_type not in accepted:
        return categorical_type
    return column_type


def _resolve_outcome_type(column: ColumnInfo, columns: Columns) -> ColumnType:
    """Ratings and 0/1 values are averaged, unless the spec declares them to be categories."""
    is_rating = column.type in ("binary", "ordinal") and _holds_numerals(column)
    if is_rating and not (_get_declared_type(column, columns) or _is_labelled_category(column)):
        return "numeric"
    return _resolve_type(column, columns, NUMBERS | CATEGORIES)


def _check_type(
    column: ColumnInfo,
    column_type: ColumnType,
    columns: Columns,
    method: MethodSpec,
    is_auxiliary: bool,
) -> None:
    name = column.name
    if column.distinct == 0:
        raise UnsuitableData(f"Column {name!r} is empty. Remove it from the spec.")
    if column_type == "vector":
        if is_auxiliary or "numeric" not in method.get_column_types():
            raise UnsuitableData(
                f"Column {name!r} is a vector, which {method.name} cannot model here."
            )
    elif column_type == "numeric":
        check_numeric_column(column)
    elif column_type not in CATEGORIES:
        field = "the method's covariates or response" if is_auxiliary else "columns.use"
        raise UnsuitableData(
            f"Column {name!r} holds {'dates' if column_type == 'date' else 'text'}, which no "
            f"method models. Remove it from {field}, or give it another type in columns.types."
        )
    elif not is_auxiliary and column_type not in _get_accepted_types(method):
        raise UnsuitableData(
            f"Column {name!r} holds categories ({column_type}), which {method.name} cannot model "
            "here. Remove it from columns.use, or choose a method for mixed data: kmedoids, "
            "kprototypes or mixed."
        )
    else:
        declared = [format_level(level) for level in columns.levels.get(name, ())]
        check_categorical_column(column, column_type, declared)
