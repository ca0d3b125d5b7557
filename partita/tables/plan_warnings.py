"""The warnings of a plan. They depend only on the resolved spec and the table's summary."""

import math

from partita.schemas.base import Notice
from partita.schemas.columns import Level, Prepare
from partita.schemas.datasets import ColumnInfo
from partita.schemas.spec import Analysis
from partita.tables.roles import Roles, is_constant_column
from partita.tables.values import format_level, format_names, is_numeral

_MAX_LISTED_COLUMNS = 8
_MAX_SD_RATIO = 10
_MAX_LEVEL_COUNT = 20


def build_plan_warnings(
    spec: Analysis, roles: Roles, detected_codes: dict[str, list[Level]]
) -> list[Notice]:
    columns, method, types = spec.columns, spec.method, spec.columns.types
    used = [roles.summaries[name] for name in roles.use]
    messages: dict[str, str] = {}
    if items := [f"{each.column!r} ({each.reason})" for each in roles.left_out_numeric]:
        messages["columns_left_out"] = f"Left out: {_join(items)}. Set columns.use to choose."
    if items := [
        f"{', '.join(map(format_level, detected_codes[name]))} in {name!r}"
        for name in (*roles.use, *method.get_auxiliary_columns())
        if name in detected_codes and detected_codes[name] == columns.missing_codes.get(name)
    ]:
        messages["missing_codes"] = (
            f"Read as missing, since they lie apart from the other values: {_join(items)}. "
            "To use them as numbers, give the column an empty list in columns.missing_codes."
        )
    if columns.weight is not None and columns.weight_type == "sampling":
        messages["sampling_weights"] = (
            f"{columns.weight!r} was read as sampling weights, so n is the row count. If they "
            "count observations, set columns.weight_type to 'frequency'."
        )
    if not method.requires_raw_columns():
        names = [column.name for column in used if is_constant_column(column)]
        if names and not spec.reads_rows_as_profiles():  # There, it is part of each row's shape.
            messages["constant_column"] = (
                f"Constant columns do not separate any rows: {format_names(names)}."
            )
        numeric = [column for column in used if types[column.name] == "numeric"]
        is_unscaled = spec.prepare.scale == "none" and method.scales_by_default()
        if (
            is_unscaled
            and not spec.reads_rows_as_profiles()
            and (pair := _find_unequal_spread(spec.prepare, numeric))
        ):
            messages["unequal_spread"] = (
                f"Unscaled, {pair[0]!r} may have far more influence than {pair[1]!r}. "
                "Set prepare.scale to 'standard' unless that is intended."
            )
    if names := [
        column.name
        for column in used
        if types[column.name] == "ordinal"
        and column.name not in columns.levels
        and column.min is None
        and not all(map(is_numeral, column.levels or ["?"]))
    ]:
        messages["alphabetical_order"] = (
            f"The levels of {format_names(names)} were put in alphabetical order. "
            "Give the true order in columns.levels."
        )
    if names := [
        column.name
        for column in used
        if types[column.name] == "nominal"
        and column.type != "nominal"
        and (column.distinct or 0) > _MAX_LEVEL_COUNT
    ]:
        messages["many_levels"] = (
            f"Each unique value of {format_names(names)} was read as a separate level. "
            "Group the values, or use a method that models numbers."
        )
    return [Notice(code=code, message=message) for code, message in messages.items()]


def _join(items: list[str]) -> str:
    return "; ".join(items[:_MAX_LISTED_COLUMNS]) + "; and more" * (
        len(items) > _MAX_LISTED_COLUMNS
    )


def _find_unequal_spread(prepare: Prepare, numeric: list[ColumnInfo]) -> tuple[str, str] | None:
    """Return the columns with the largest and smallest sd, if one would dominate the other."""
    varying = [column for column in numeric if not is_constant_column(column)]
    if len(varying) < 2:
        return None
    log_sds = {column.name: _estimate_log_sd(column, prepare) for column in varying}
    narrowest, *_, widest = sorted(log_sds, key=log_sds.__getitem__)
    # Columns raised to different powers have no unit in common.
    has_fitted_powers = prepare.lambda_ is None and any(
        prepare.get_transform(column.name) in ("box_cox", "yeo_johnson") for column in varying
    )
    is_unequal = log_sds[widest] - log_sds[narrowest] > math.log(_MAX_SD_RATIO) + 1e-12
    return (widest, narrowest) if has_fitted_powers or is_unequal else None


def _estimate_log_sd(column: ColumnInfo, prepare: Prepare) -> float:
    """Estimate ln sd after the transform, as if the column were log-normal."""
    sd = column.sd or 1e-300
    if (transform := prepare.get_transform(column.name)) == "none":
        return math.log(sd)
    location = abs(column.mean or 0) + (transform == "yeo_johnson")
    variation = min(max(sd / location, 1e-100), 1e100)
    power = 0 if transform == "log" else prepare.lambda_ or 0
    return math.log(math.log1p(variation**2)) / 2 + power * math.log(location)
