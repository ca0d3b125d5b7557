"""Fit a job's preparation: from a stored frame to the table that its method receives."""

from dataclasses import replace

import numpy as np
import polars as pl

from partita.algorithms.row_scaling import find_degenerate_rows
from partita.arrays import Floats, Ints, Mask
from partita.errors import UnsuitableData
from partita.schemas.base import Notice
from partita.schemas.columns import Prepare
from partita.schemas.method import get_reference_sample_size
from partita.schemas.metric import ANGULAR_METRICS, CORRELATION_METRICS
from partita.schemas.spec import Analysis
from partita.tables.checks import build_missing_values_error
from partita.tables.convert import (
    convert_to_numbers,
    encode_levels,
    get_missing_codes,
    parse_numbers,
    recode_levels,
)
from partita.tables.plain_columns import can_fit_in_blocks, find_plain_names, fit_plain_columns
from partita.tables.plan import Plan
from partita.tables.preparation import (
    MapFunction,
    Preparation,
    Prepared,
    impute_from_neighbours,
    impute_means_and_modes,
    map_serially,
    scale_in_place,
    stack_columns,
)
from partita.tables.row_scaling import RowScaling
from partita.tables.scaling import draw_sample_rows, share_comparable_divisors
from partita.tables.steps import (
    ColumnTransform,
    build_column,
    fit_categorical_transform,
    fit_numeric_transform,
)
from partita.tables.table import Table
from partita.tables.values import format_names
from partita.tables.vector_preparation import build_vector_input, find_missing_vectors
from partita.tables.vectors import get_matrix

__all__ = ["Preparation", "Prepared", "fit_preparation", "prepare_distance_matrix"]

_NO_PREPARATION = Prepare(scale="none", transform="none", extreme_values="keep")
_DROP_REASONS = {
    "no_weight": "a weight that is 0 or missing",
    "all_missing": "no value in any used column",
    "too_few_values": "one value, which has no correlation",
    "constant": "constant values, which have no correlation or direction",
    "missing_response_or_covariate": "a missing response or covariate",
    "missing_values": "a missing value",
}


def fit_preparation(
    plan: Plan[Analysis], frame: pl.DataFrame, map_function: MapFunction = map_serially
) -> Prepared:
    """Select the rows, fit each column's transform and impute. `map_function` may use threads."""
    prepared = _fit_preparation(plan, frame, map_function, np.zeros(frame.height, bool))
    if not len(rows := _find_rows_without_shape(plan.spec, prepared.table)):
        return prepared
    return _fit_preparation(plan, frame, map_function, np.isin(np.arange(frame.height), rows))


def prepare_distance_matrix(plan: Plan[Analysis], distances: Floats) -> Prepared:
    """Return what `fit_preparation` would for a job that `uses_whole_matrix`, without a copy."""
    spec, n = plan.spec, len(distances)
    means = (distances.sum(axis=1) / n).tolist()
    steps = tuple(
        ColumnTransform(build_column(name, spec), (), mean)
        for name, mean in zip(plan.needed, means, strict=True)
    )
    keeps_missing, uses_neighbours = _get_missing_value_rules(spec)
    preparation = Preparation(steps, (), keeps_missing, plan.input_schema, uses_neighbours)
    table = Table(
        preparation.columns,
        distances,
        np.ones(n),
        np.arange(n),
        prepare_points=preparation.prepare_points,
        has_exact_distances=True,
    )
    return Prepared(table, preparation, {})


def _get_missing_value_rules(spec: Analysis) -> tuple[bool, bool]:
    """Return whether missing values are kept, and whether they are imputed from neighbours."""
    rule = spec.prepare.missing
    if spec.method.supports_missing_values() and rule != "impute":
        return True, False
    return False, rule != "impute" or spec.prepare.imputation == "neighbours"


def _find_rows_without_shape(spec: Analysis, table: Table) -> Ints:
    """Return the input indices of the scaled rows for which the metric is undefined."""
    metric, prepare = getattr(spec.method, "metric", None), spec.prepare
    compares_scaled_rows = not (
        prepare.row_scale == "none" or prepare.reduction or spec.method.clusters_columns()
    )
    if metric not in ANGULAR_METRICS or not compares_scaled_rows:
        return table.rows[:0]
    return table.rows[find_degenerate_rows(table.X, "l2" if metric == "cosine" else "standard")]


def _fit_preparation(
    plan: Plan[Analysis], frame: pl.DataFrame, map_function: MapFunction, is_constant: Mask
) -> Prepared:
    """Prepare the rows of `frame`, except those marked in `is_constant` (n,)."""
    spec = plan.spec
    use, shape = spec.columns.use or [], plan.shape.unreduced or plan.shape
    auxiliary = spec.method.get_auxiliary_columns()
    plain_names = find_plain_names(frame, [*use, *auxiliary], spec)
    other_names = [name for name in use if name not in plain_names]
    missing_counts, incomplete_columns = _count_missing_values(frame, other_names, spec)
    if incomplete_columns and spec.prepare.missing == "error":
        raise build_missing_values_error(incomplete_columns)
    is_kept, dropped, weights = _select_rows(frame, missing_counts, is_constant, spec)
    rows = is_kept.nonzero()[0]
    selection = is_kept if dropped else slice(None)
    weight_unit = 1.0
    is_sampling = weights is not None and spec.columns.weight_type == "sampling"
    if weights is not None:
        weights = weights[is_kept]
        if is_sampling:
            weight_unit = float(weights.mean())
            weights /= weight_unit
    row_weights = np.ones(len(rows)) if weights is None else weights
    warnings = _build_dropped_warnings(dropped, frame.height)
    unscaled = row_scale = None
    if shape.vector_name:
        column = frame.get_column(shape.vector_name)
        vector = build_vector_input(column, spec)
        table = vector.build_table(get_matrix(column), is_kept, row_weights)
        table = replace(table, has_sampling_weights=is_sampling)
        if spec.prepare.row_scale != "none":
            unscaled, row_scale = table, RowScaling(spec.prepare.row_scale, None)
            table = replace(table, X=row_scale.apply(table.X))
            warnings += row_scale.build_warnings(unscaled)
        preparation = Preparation((), (), False, vector=vector, row_scale=row_scale)
        return Prepared(
            table, preparation, dropped, warnings, weight_unit=weight_unit, unscaled=unscaled
        )
    clipped_rows: dict[str, Ints] = {}
    constant_names = {column.name for column in shape.columns if column.constant}

    def fit_table(names: list[str], prepare: Prepare) -> tuple[tuple[ColumnTransform, ...], Table]:
        steps_by_name = {}

        def clip_column(step: ColumnTransform, values: Floats) -> Floats:
            values, clipped = step.clip_extremes(values)
            if len(clipped):
                clipped_rows[step.column.name] = rows[clipped]
            return values

        def fit_column(name: str) -> Floats:
            step, values = _fit_column(frame.get_column(name), selection, weights, spec, prepare)
            steps_by_name[name] = step
            return clip_column(step, values)

        if plain_names.issuperset(names) and can_fit_in_blocks(frame.height, names, spec, prepare):
            mask = is_kept if dropped else None
            plain_steps, X = fit_plain_columns(frame, names, mask, spec, prepare)
            for index, step in enumerate(plain_steps):
                steps_by_name[step.column.name] = step
                if step.inlier_range:
                    X[:, index] = clip_column(step, X[:, index])
        else:
            X = stack_columns(fit_column, names, len(rows), map_function)
        steps = tuple(steps_by_name[name] for name in names)
        if prepare.uses_pooled_sd:
            steps = _share_comparable_scales(steps, constant_names)
        scale_in_place(X, steps, map_function)
        columns = tuple(step.column for step in steps)
        return steps, Table(columns, X, row_weights, rows, has_sampling_weights=is_sampling)

    if spec.prepare.row_scale == "none":
        steps, table = fit_table(use, spec.prepare)
    else:
        steps, unscaled = fit_table(use, spec.prepare.model_copy(update={"scale": "none"}))
        row_scale = RowScaling.from_table(spec.prepare.row_scale, unscaled)
        table = replace(unscaled, X=row_scale.apply(unscaled.X))
        steps, row_scale = _scale_columns_after_rows(table, steps, row_scale, weights, spec)
        warnings += row_scale.build_warnings(unscaled)
    other_steps, others = fit_table(auxiliary, _NO_PREPARATION) if auxiliary else ((), None)
    keeps_missing, uses_neighbours = _get_missing_value_rules(spec)
    warnings += _build_clipped_warnings(use, clipped_rows)
    donors = None
    if incomplete_columns and not keeps_missing and (count := int(missing_counts[selection].sum())):
        if uses_neighbours:
            donors = table.X[draw_sample_rows(table.n, get_reference_sample_size(len(use)))]
            impute_from_neighbours(table, steps, donors, map_function)
        else:
            impute_means_and_modes(table.X, steps)
        warnings.append(_build_imputed_warning(count, incomplete_columns, uses_neighbours))

    preparation = Preparation(
        steps,
        other_steps,
        keeps_missing,
        plan.input_schema,
        uses_neighbours,
        donors,
        row_scale=row_scale,
    )
    table = replace(table, others=others, prepare_points=preparation.prepare_points)
    return Prepared(
        table, preparation, dropped, warnings, weight_unit=weight_unit, unscaled=unscaled
    )


def _scale_columns_after_rows(
    table: Table,
    steps: tuple[ColumnTransform, ...],
    row_scale: RowScaling,
    weights: Floats | None,
    spec: Analysis,
) -> tuple[tuple[ColumnTransform, ...], RowScaling]:
    """Fit `prepare.scale` to the scaled rows of `table`, and apply it in place.

    Returns `steps` with their means in the final units, and `row_scale` with that scaling.
    """
    prepare = _NO_PREPARATION.model_copy(
        update={"scale": spec.prepare.scale, "sd": spec.prepare.sd}
    )

    def fit_column(step: ColumnTransform, values: Floats) -> ColumnTransform:
        if step.column.type != "numeric":
            return step
        is_observed = ~np.isnan(values)
        observed_weights = None if weights is None else weights[is_observed]
        name = step.column.name
        return fit_numeric_transform(name, values[is_observed], observed_weights, spec, prepare)

    scalings = tuple(map(fit_column, steps, table.X.T, strict=True))
    if prepare.uses_pooled_sd:
        scalings = _share_comparable_scales(scalings, set())
    if prepare.scale != "none":
        scale_in_place(table.X, scalings, map_serially)
        centres, scales = np.array([(each.centre, each.scale) for each in scalings]).T.copy()
        row_scale = replace(row_scale, centres=centres, scales=scales)
    pairs = zip(steps, scalings, strict=True)
    return tuple(replace(step, fill=scaling.fill) for step, scaling in pairs), row_scale


def _share_comparable_scales(
    steps: tuple[ColumnTransform, ...], constant_names: set[str]
) -> tuple[ColumnTransform, ...]:
    """Adjust the pooled scalings so that columns in one unit keep their geometry."""
    varying = [
        index
        for index, step in enumerate(steps)
        if step.column.type == "numeric" and step.column.name not in constant_names
    ]
    divisors = share_comparable_divisors(np.array([steps[index].scale for index in varying]))
    adjusted = list(steps)
    for position, index in enumerate(varying):
        step = steps[index]
        scaling = (0.0, 1.0) if divisors is None else (step.centre, float(divisors[position]))
        adjusted[index] = step.replace_scaling(*scaling)
    return tuple(adjusted)


def _select_rows(
    frame: pl.DataFrame, missing_counts: Ints, is_constant: Mask, spec: Analysis
) -> tuple[Mask, dict[str, Ints], Floats | None]:
    """Return the mask of the rows to keep, the other rows by reason, and every row's weight."""
    masks: dict[str, Mask] = {}
    weights = None
    if spec.columns.weight is not None:
        weights = convert_to_numbers(frame, spec.columns.weight, spec)
        masks["no_weight"] = ~(weights > 0)
    masks["all_missing"] = missing_counts == len(spec.columns.use or ())
    if _correlates_incomplete_rows(spec):
        is_single = missing_counts == len(spec.columns.use or ()) - 1
        masks["too_few_values"] = is_single & (missing_counts > 0)
    if auxiliary := spec.method.get_auxiliary_columns():
        auxiliary_counts = _count_missing_values(frame, auxiliary, spec)[0]
        masks["missing_response_or_covariate"] = auxiliary_counts > 0
    if spec.prepare.missing == "drop":
        masks["missing_values"] = missing_counts > 0
    masks["constant"] = is_constant

    is_kept = np.ones(frame.height, bool)
    dropped = {}
    for reason, mask in masks.items():
        if mask.any() and len(rows := np.flatnonzero(mask & is_kept)):
            dropped[reason] = rows
            is_kept[rows] = False
    if not is_kept.any():
        raise UnsuitableData(
            f"No row is left: each has {' or '.join(_DROP_REASONS[reason] for reason in dropped)}. "
            "Add the columns with the most missing values to columns.ignore, or set "
            "prepare.missing to 'auto'."
        )
    return is_kept, dropped, weights


def _correlates_incomplete_rows(spec: Analysis) -> bool:
    return (
        spec.prepare.missing == "keep"
        and getattr(spec.method, "metric", None) in CORRELATION_METRICS
        and not spec.method.clusters_columns()
    )


def _count_missing_values(
    frame: pl.DataFrame, names: list[str], spec: Analysis
) -> tuple[Ints, list[str]]:
    """Return each row's count of missing values in `names`, and the columns that have any."""
    counts, incomplete_columns = np.zeros(frame.height, np.int64), []
    for name in names:
        column, codes = frame.get_column(name), get_missing_codes(spec.columns, name)
        if spec.columns.types[name] == "vector":
            is_missing = find_missing_vectors(column, spec)
        elif not codes and not column.has_nulls():
            continue
        elif spec.columns.types[name] == "numeric":
            is_missing = np.isnan(parse_numbers(column, codes))
        elif codes:
            is_missing = encode_levels(column, codes)[0] < 0
        else:
            is_missing = column.is_null().to_numpy()
        if is_missing.any():
            counts += is_missing
            incomplete_columns.append(name)
    return counts, incomplete_columns


def _fit_column(
    column: pl.Series,
    selection: Mask | slice,
    weights: Floats | None,
    spec: Analysis,
    prepare: Prepare,
) -> tuple[ColumnTransform, Floats]:
    """Return the transform fitted to `column[selection]`, and those values before scaling."""
    name = column.name
    codes = get_missing_codes(spec.columns, name)

    def select_observed(is_missing: Mask) -> tuple[Mask | slice, Floats | None]:
        if is_missing.all():
            raise UnsuitableData(
                f"Column {name!r} is empty in the rows kept. Add it to columns.ignore."
            )
        observed = ~is_missing if is_missing.any() else slice(None)
        return observed, None if weights is None else weights[observed]

    if spec.columns.types[name] == "numeric":
        values = parse_numbers(column, codes)[selection]
        observed, observed_weights = select_observed(np.isnan(values))
        step = fit_numeric_transform(name, values[observed], observed_weights, spec, prepare)
        return step, step.apply_power(values)
    indices, levels = encode_levels(column, codes)
    indices = indices[selection]
    observed, observed_weights = select_observed(indices < 0)
    step = fit_categorical_transform(name, indices[observed], levels, observed_weights, spec)
    mapping = recode_levels(np.arange(len(levels)), levels, step.column.levels)
    return step, np.append(mapping, np.nan)[indices]


def _build_dropped_warnings(dropped: dict[str, Ints], row_count: int) -> list[Notice]:
    if not dropped:
        return []
    counts = "; ".join(
        f"{len(rows):,} with {_DROP_REASONS[reason]}" for reason, rows in dropped.items()
    )
    message = f"{sum(map(len, dropped.values())):,} of {row_count:,} rows have no label: {counts}."
    if "missing_values" in dropped:
        message += " Dropping rows can remove a whole segment. prepare.missing 'auto' keeps them."
    return [Notice(code="rows_dropped", message=message)]


def _build_clipped_warnings(use: list[str], clipped_rows: dict[str, Ints]) -> list[Notice]:
    descriptions = [
        f"{name!r} (row {', '.join(map(str, clipped_rows[name].tolist()))})"
        for name in use
        if name in clipped_rows
    ]
    if not descriptions:
        return []
    suffix = f" and {len(descriptions) - 8:,} more columns" * (len(descriptions) > 8)
    message = (
        "Extreme values were clipped to the range of the column's other values, in "
        f"{', '.join(descriptions[:8])}{suffix}. Rows count from 0. To use them unchanged, set "
        "prepare.extreme_values to 'keep'."
    )
    return [Notice(code="extreme_values_clipped", message=message)]


def _build_imputed_warning(count: int, names: list[str], uses_neighbours: bool) -> Notice:
    source = (
        "from the rows that are nearest in the other columns"
        if uses_neighbours
        else "with the mean or the mode, which moves their rows towards the centre"
    )
    subject = "1 missing value" if count == 1 else f"{count:,} missing values"
    message = f"Imputed {subject} in {format_names(names)} {source}."
    return Notice(code="imputed", message=message)
