"""Resolve a job's spec from its table's summary alone, and reject a job that cannot work.

Planning a resolved spec again gives the same plan.
"""

from dataclasses import dataclass, replace
from itertools import islice

from partita.errors import InvalidRequest, OverLimit, UnsuitableData
from partita.schemas.base import Notice
from partita.schemas.columns import (
    EVERY_COLUMN,
    Columns,
    LeftOut,
    Level,
    Missing,
    Prepare,
)
from partita.schemas.datasets import ColumnInfo, TableInfo
from partita.schemas.inference import Inference
from partita.schemas.method import MethodSpec
from partita.schemas.methods.auto import Auto
from partita.schemas.shape import CATEGORIES, ColumnShape, Shape
from partita.schemas.spec import Analysis
from partita.tables.checks import build_magnitude_error, build_missing_values_error
from partita.tables.code_detection import (
    are_ordinary_levels,
    detect_missing_codes,
    remove_series_values,
)
from partita.tables.feasibility import check_feasibility
from partita.tables.levels import add_scale_orders
from partita.tables.new_rows import InputSchema, build_input_schema
from partita.tables.plan_warnings import build_plan_warnings
from partita.tables.reduction_planning import resolve_reduction
from partita.tables.roles import Roles, assign_roles, find_coordinate_columns, is_constant_column
from partita.tables.scaling import MAX_MAGNITUDE
from partita.tables.transform_planning import check_transform, check_transformed_columns
from partita.tables.values import format_names
from partita.tables.vector_planning import resolve_vectors
from partita.tables.weights import check_weights, infer_weight_type

# The options that are distances in prepared units.
_DISTANCE_OPTIONS = ("eps", "height", "radius")


@dataclass(frozen=True)
class Plan[Spec: Analysis]:
    spec: Spec  # Resolved: posting it again gives the same result.
    shape: Shape
    needed: list[str]  # The columns of the frame that the preparation reads.
    left_out: list[LeftOut]
    warnings: list[Notice]  # The reader's, then the plan's own.
    input_schema: InputSchema  # Of the `needed` columns, for reading new rows.


def make_plan[Spec: Analysis](spec: Spec, info: TableInfo) -> Plan[Spec]:
    if info.rows < 2:
        contents = "only one row" if info.rows else "no rows"
        raise UnsuitableData(
            f"The table has {contents}. Clustering needs at least two distinct rows."
        )
    spec, info = resolve_vectors(_resolve_auto_options(spec), info)
    detected_codes = {} if info.distance_matrix else detect_missing_codes(info.columns, info.rows)
    if detected_codes and spec.reads_rows_as_profiles():
        detected_codes = remove_series_values(info.columns, detected_codes)
    is_resolved = _is_resolved(spec)
    columns = spec.columns
    if not is_resolved and getattr(spec.method, "metric", None) != "precomputed":
        columns = _add_missing_codes(spec, info, detected_codes)
    scales_rows = spec.prepare.row_scale != "none"
    roles = assign_roles(columns, spec.method, info, scales_rows)
    if not is_resolved and getattr(spec.method, "metric", None) == "haversine":
        use = (len(roles.use) == 2 and find_coordinate_columns(roles.use)) or roles.use
        roles = replace(roles, use=use, columns=roles.columns.model_copy(update={"use": use}))
    if not is_resolved:
        names = [*getattr(spec.method, "covariates", ()), *columns.distal_outcomes]
        summaries = (roles.summaries[name] for name in names)
        roles = replace(roles, columns=add_scale_orders(roles.columns, summaries))
    _check_roles(roles, spec.method, info)
    used = [roles.summaries[name] for name in roles.use]
    numeric = [column for column in used if roles.columns.types[column.name] == "numeric"]
    check_transformed_columns(spec.prepare, spec.method, roles, info)
    check_transform(spec.prepare, spec.method, numeric)
    if scales_rows:
        _check_row_scale(used[0].length or len(numeric))

    shape = _build_shape(roles, info.rows, spec.method.get_auxiliary_columns())
    if spec.prepare.missing == "error":
        _check_complete(roles, info)
    spec, shape = resolve_reduction(spec, shape)
    complete = shape = replace(
        shape, dropped_row_bounds=_bound_dropped_rows(roles, spec.prepare, info.rows)
    )
    if shape.has_missing_values:
        complete = replace(shape, columns=tuple(replace(c, missing=0) for c in shape.columns))
    method = spec.method.resolve(shape if spec.prepare.missing in ("auto", "keep") else complete)
    if method.get_column_types() != spec.method.get_column_types() or spec.columns.use is None:
        # The reasons in `left_out` must be those that the resolved spec would give.
        roles = assign_roles(roles.columns, method, info, scales_rows)
    method.validate_criterion(shape)
    prepare = _resolve_prepare(spec.prepare, method, numeric, info)

    columns = roles.columns
    if columns.weight_type == "auto":
        weight_type = "frequency"
        if columns.weight is not None and not is_resolved:
            weight_type = infer_weight_type(roles.summaries[columns.weight], used, info.rows)
        columns = columns.model_copy(update={"weight_type": weight_type})
    spec = spec.model_copy(update={"columns": columns, "prepare": prepare, "method": method})
    if columns.distal_outcomes and spec.inference is None:
        spec = spec.model_copy(update={"inference": Inference()})
    check_feasibility(spec, shape, roles.summaries)
    required_columns = get_required_columns(spec)
    return Plan(
        spec,
        shape if prepare.missing in ("auto", "keep") else complete,
        required_columns,
        roles.left_out,
        [*info.warnings, *build_plan_warnings(spec, roles, detected_codes)],
        build_input_schema(info, required_columns),
    )


def get_required_columns(resolved: Analysis) -> list[str]:
    columns = resolved.columns
    weight = [] if columns.weight is None else [columns.weight]
    return list(
        dict.fromkeys([*(columns.use or ()), *resolved.method.get_auxiliary_columns(), *weight])
    )


def _resolve_auto_options[Spec: Analysis](spec: Spec) -> Spec:
    """Record what the caller left to the method `auto`, which no other method decides."""
    method, prepare, scales_rows = spec.method, spec.prepare, spec.prepare.row_scale != "none"
    if isinstance(method, Auto):
        # Excluding, transforming or scaling single columns would change each row's shape.
        if method.screen_columns is None:
            screens_columns = spec.columns.use is None and not scales_rows
            method = method.model_copy(update={"screen_columns": screens_columns})
        if scales_rows and prepare.scale == "auto":
            prepare = prepare.model_copy(update={"scale": "none"})
    if prepare.transform == "auto" and (scales_rows or not isinstance(method, Auto)):
        prepare = prepare.model_copy(update={"transform": "none"})
    return spec.model_copy(update={"method": method, "prepare": prepare})


def _is_resolved(spec: Analysis) -> bool:
    """Whether the spec states its columns, types and preparation, as a finished job's does.

    Nothing is inferred for such a spec, so it keeps its meaning when a later release infers more.
    """
    return (
        spec.columns.use is not None
        and "auto" not in (spec.prepare.scale, spec.prepare.missing)
        and all(name in spec.columns.types for name in get_required_columns(spec))
    )


def _add_missing_codes(
    spec: Analysis, info: TableInfo, detected_codes: dict[str, list[Level]]
) -> Columns:
    """Declare the detected codes of each column whose values the caller has not described."""
    columns = spec.columns
    if EVERY_COLUMN in columns.missing_codes:
        return columns
    exempt = {*columns.levels, *columns.ignore, columns.id, columns.weight, columns.truth}
    exempt.update(name for name, column_type in columns.types.items() if column_type == "nominal")
    if columns.use is not None and "numeric" not in spec.method.get_column_types():
        # The caller asked for these values as categories, for which their size means nothing.
        use = set(columns.use)
        if are_ordinary_levels([c for c in info.columns if c.name in use], detected_codes):
            exempt |= use
    codes = {name: values for name, values in detected_codes.items() if name not in exempt}
    return columns.model_copy(update={"missing_codes": codes | columns.missing_codes})


def _build_shape(roles: Roles, row_count: int, auxiliary_names: list[str]) -> Shape:
    def build_column_shape(column: ColumnInfo) -> ColumnShape:
        name, column_type = column.name, roles.columns.types[column.name]
        level_count = 0
        if column_type in CATEGORIES:
            declared = roles.columns.levels.get(name, ()) if column_type == "ordinal" else ()
            level_count = len(declared) or column.distinct or 0
        return ColumnShape(
            name, column_type, level_count, column.missing, is_constant_column(column)
        )

    first, is_weighted = roles.summaries[roles.use[0]], roles.columns.weight is not None
    if first.length:
        names = (f"{first.name}.{index}" for index in range(first.length))
        elements = tuple(ColumnShape(name, "numeric") for name in names)
        return Shape(row_count, elements, is_weighted, first.name)
    columns = tuple(build_column_shape(roles.summaries[name]) for name in roles.use)
    auxiliary = tuple(build_column_shape(roles.summaries[name]) for name in auxiliary_names)
    return Shape(row_count, columns, is_weighted, auxiliary_columns=auxiliary)


def _bound_dropped_rows(roles: Roles, prepare: Prepare, row_count: int) -> tuple[int, int]:
    """Return lower and upper bounds on the rows that missing values and weights exclude."""
    counts = [roles.summaries[name].missing for name in roles.use]
    lower, upper = (max(counts), sum(counts)) if prepare.missing == "drop" else (0, min(counts))
    if roles.columns.weight is not None:
        weight = roles.summaries[roles.columns.weight]
        zero_count = (weight.levels or weight.extremes or {}).get("0", 0)
        lower = max(lower, weight.missing + zero_count)
        upper += weight.missing + zero_count if weight.min or zero_count else row_count
    return min(lower, row_count), min(upper, row_count)


def _check_roles(roles: Roles, method: MethodSpec, info: TableInfo) -> None:
    columns, is_raw = roles.columns, method.requires_raw_columns()
    if not is_raw and all(is_constant_column(roles.summaries[name]) for name in roles.use):
        raise UnsuitableData(
            f"Every used column is constant ({format_names(roles.use)}), so there is only one "
            "distinct row. Use columns that vary."
        )
    is_square = info.distance_matrix and len(roles.use) >= info.rows
    if is_square and not is_raw and method.name != "auto":
        raise UnsuitableData(
            "The table is a distance matrix: square and symmetric, with a zero diagonal. Set "
            "method.metric to 'precomputed', with a method such as hierarchical or kmedoids."
        )
    if columns.weight is not None:
        check_weights(roles.summaries[columns.weight], method)
    if columns.truth is not None and roles.summaries[columns.truth].distinct is None:
        raise OverLimit(
            f"columns.truth must hold classes, but {columns.truth!r} has more unique values "
            "than the limit on a category's levels. Group them, or name another column."
        )
    for name in columns.asymmetric:
        if columns.types.get(name, "binary") != "binary":
            raise InvalidRequest(
                f"columns.asymmetric names {name!r}, which is {columns.types[name]}. "
                "Make it binary in columns.types."
            )
    if not any(columns.gower_weights.get(name, 1) for name in roles.use):
        raise InvalidRequest(
            "columns.gower_weights gives 0 to every used column. Make at least one positive."
        )


def _check_row_scale(numeric_count: int) -> None:
    if numeric_count < 2:
        raise UnsuitableData(
            "prepare.row_scale requires at least two used numeric columns, but there "
            f"{'is one' if numeric_count else 'are none'}. Use more, or set it to 'none'."
        )


def _check_complete(roles: Roles, info: TableInfo) -> None:
    """Reject missing values. A code that the summary does not list is checked in preparation."""
    has_nulls = {column.name for column in info.columns if column.missing}
    used = (roles.summaries[name] for name in roles.use)
    if names := [c.name for c in used if c.name in has_nulls or (c.levels and c.missing)]:
        raise build_missing_values_error(names)


def _resolve_prepare(
    prepare: Prepare, method: MethodSpec, numeric: list[ColumnInfo], info: TableInfo
) -> Prepare:
    update: dict[str, str] = {}
    if prepare.extreme_values == "auto":
        is_exempt = (
            method.labels_noise()
            or prepare.row_scale != "none"
            or method.reads_rows_as_profiles()
            or method.requires_raw_columns()
            or info.distance_matrix
        )
        update["extreme_values"] = "clip" if prepare.scale == "auto" and not is_exempt else "keep"
    if method.name != "auto":  # It resolves these for each method that it runs.
        update |= _resolve_scale(prepare, method, numeric)
        prepare = prepare.resolve_missing(_resolve_missing(prepare.missing, method))
    return prepare.model_copy(update=update)


def _resolve_missing(rule: Missing, method: MethodSpec) -> Missing:
    if rule == "auto":
        if getattr(method, "metric", None) == "precomputed":  # Imputing would break the symmetry.
            return "drop"
        return "keep" if method.supports_missing_values() else "impute"
    if rule == "keep" and not method.supports_missing_values():
        raise InvalidRequest(
            f"With these options {method.name} needs complete rows. Set prepare.missing to "
            "'auto' or 'drop', or use a mixture model, a correlation or Gower's distance."
        )
    return rule


def _resolve_scale(
    prepare: Prepare, method: MethodSpec, numeric: list[ColumnInfo]
) -> dict[str, str]:
    """Return the resolved `scale` and, for `standard`, its `sd`."""
    if prepare.scale == "standard":
        return {"sd": prepare.sd or "total"}
    if prepare.scale not in ("auto", "none"):
        return {}
    is_fixed = method.requires_raw_columns() or prepare.row_scale != "none"
    may_scale = prepare.scale == "auto" and not is_fixed
    # A distance that the caller gives can only be in the units that the caller knows.
    gives_distance = any(getattr(method, option, None) for option in _DISTANCE_OPTIONS)
    needs_scaling = method.scales_by_default() and not method.reads_rows_as_profiles()
    varying = (column for column in numeric if not is_constant_column(column))
    if may_scale and needs_scaling and not gives_distance and len(list(islice(varying, 2))) > 1:
        return {"scale": "standard", "sd": prepare.sd or "pooled"}
    overflowing = (column.name for column in numeric if _overflows(column))
    if names := [name for name in overflowing if prepare.get_transform(name) == "none"]:
        if not may_scale:
            raise build_magnitude_error(names)
        return {"scale": "standard", "sd": "total"}
    return {"scale": "none"}


def _overflows(column: ColumnInfo) -> bool:
    """Whether the column's squared values overflow, or its squared differences underflow."""
    if max(abs(column.min or 0), abs(column.max or 0)) > MAX_MAGNITUDE:
        return True
    return (column.sd or 0) < 1 / MAX_MAGNITUDE and not is_constant_column(column)
