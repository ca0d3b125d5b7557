"""Errors for a column or a preparation that cannot work, raised in planning and in fitting."""

from partita.errors import InvalidRequest, OverLimit, UnsuitableData
from partita.schemas.datasets import ColumnInfo
from partita.schemas.shape import CATEGORIES, ColumnType
from partita.tables.values import format_names, get_level_key, is_numeral


def check_numeric_column(column: ColumnInfo) -> None:
    if column.stray:
        raise UnsuitableData(
            f"Column {column.name!r} holds numbers, but has {column.stray.describe()}. Correct it, "
            "declare it in columns.missing_codes, or make the column nominal in columns.types.",
            code="stray_text",
        )
    if column.min is None:
        strings = [level for level in column.levels or () if not is_numeral(level)]
        example = f", such as {strings[0][:60]!r}" if strings else ""
        raise UnsuitableData(
            f"Column {column.name!r} must be numeric, but holds non-numeric values{example}. "
            "Remove it from columns.use, or declare them in columns.missing_codes."
        )


def check_categorical_column(
    column: ColumnInfo, column_type: ColumnType, declared: list[str]
) -> None:
    """Check a column against its type and its `declared` levels, which may be empty."""
    name = column.name
    if column.distinct is None:
        raise OverLimit(
            f"Column {name!r} has more unique values than the limit on a category's levels. "
            "Group them into fewer, or remove the column from columns.use."
        )
    if len(set(declared)) < len(declared):
        raise InvalidRequest(f"columns.levels repeats a level of {name!r}. List each once.")
    if column_type == "binary" and (count := max(column.distinct, len(declared))) > 2:
        raise UnsuitableData(
            f"Column {name!r} has {count} levels, so it is not binary. Make it nominal or "
            "ordinal in columns.types, or declare the extra values in columns.missing_codes."
        )
    if declared:
        check_declared_levels(name, list(column.levels or ()), declared)


def check_outcome_column(column: ColumnInfo, column_type: ColumnType, is_constant: bool) -> None:
    if is_constant:
        cause = "has no values" if column.distinct == 0 else "is constant"
    elif column_type == "numeric":
        return check_numeric_column(column)
    elif column_type not in CATEGORIES:
        cause = f"has the type {column_type}"
    elif column.levels is None:
        cause = "has more than 50 levels"
    else:
        return None
    raise UnsuitableData(
        f"columns.distal_outcomes names {column.name!r}, which {cause}. An outcome must vary, and "
        "hold numbers or at most 50 levels."
    )


def check_declared_levels(name: str, observed: list[str], declared: list[str]) -> None:
    keys = set(map(get_level_key, declared))
    if undeclared := [level for level in observed if get_level_key(level) not in keys]:
        raise UnsuitableData(
            f"Column {name!r} holds {format_names(undeclared)}, which columns.levels does not "
            "list. Add each there, or to columns.missing_codes."
        )


def check_domain(name: str, transform: str, min_value: float) -> None:
    if transform in ("log", "box_cox") and min_value <= 0:
        raise UnsuitableData(
            f"{transform} needs positive values, but the minimum of column {name!r} is "
            f"{min_value:g}. Use prepare.transform 'yeo_johnson', which accepts any value."
        )


def check_density_weight_total(total_weight: float, row_count: int) -> None:
    if total_weight < min(row_count, 2):
        raise UnsuitableData(
            f"The weights sum to {total_weight:g}, but a density method counts a row of weight w "
            "as w rows. Scale the weights to sum to the number of rows."
        )


def check_row_count(option: str, count: int, row_count: int) -> None:
    if count > row_count:
        raise UnsuitableData(
            f"{option} is {count}, but there are only {row_count} rows. Lower {option}."
        )


def build_missing_values_error(names: list[str]) -> UnsuitableData:
    return UnsuitableData(
        f"Values are missing in {format_names(names)}, or are missing-value codes, and "
        "prepare.missing is 'error'. Supply them, or set it to 'auto'."
    )


def build_magnitude_error(names: list[str]) -> UnsuitableData:
    return UnsuitableData(
        f"The values in {format_names(names)} are so large or small that their squares overflow or "
        "underflow. Set prepare.scale to 'standard', or send them in other units."
    )
