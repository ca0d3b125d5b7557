"""Reject, from the table's summary, a job that its method would reject once it had the rows.

The method checks again where dropping rows can change the outcome.
"""

import math

import numpy as np

from partita.errors import UnsuitableData
from partita.schemas.datasets import ColumnInfo
from partita.schemas.init import GivenCentres
from partita.schemas.methods.regression import Regression
from partita.schemas.mixture import MixtureSpec, check_term_count, check_weight_total
from partita.schemas.shape import ColumnShape, Shape
from partita.schemas.spec import Analysis
from partita.tables.checks import check_density_weight_total, check_row_count
from partita.tables.values import is_numeral

# The options of the density methods that count rows.
_ROW_COUNT_OPTIONS = {
    "dbscan": ("min_points",),
    "hdbscan": ("min_cluster_size", "min_points"),
    "density_linkage": ("neighbours",),
    "modal": (),
}


def check_feasibility(spec: Analysis, shape: Shape, summaries: dict[str, ColumnInfo]) -> None:
    """`spec` is resolved, and `summaries` exclude the missing-value codes."""
    method, total_weight = spec.method, _estimate_total_weight(spec, shape, summaries)
    if isinstance(method, MixtureSpec):
        check_weight_total(total_weight, shape.n)
        predictors = shape.auxiliary_columns
        if isinstance(method, Regression):
            _check_response(method, predictors[0], summaries[predictors[0].name])
            predictors = shape.columns
        else:
            _check_covariates(predictors)
        check_term_count(sum(_count_terms(each, summaries.get(each.name)) for each in predictors))
    if method.name in _ROW_COUNT_OPTIONS:
        check_density_weight_total(total_weight, shape.n)
        for option in _ROW_COUNT_OPTIONS[method.name]:
            check_row_count(option, getattr(method, option) or 0, math.floor(total_weight))
    if getattr(method, "metric", None) == "mahalanobis" and not method.clusters_columns():
        _check_mahalanobis(shape)
    if isinstance(init := getattr(method, "init", None), GivenCentres):
        _check_initial_centres(init, spec, shape)


def _estimate_total_weight(spec: Analysis, shape: Shape, summaries: dict[str, ColumnInfo]) -> float:
    """Return an upper bound, which allows for the rounding error of the weights' mean."""
    if spec.columns.weight is None or spec.columns.weight_type == "sampling":
        return shape.n
    weight = summaries[spec.columns.weight]
    return (weight.mean or 0) * (shape.n - weight.missing) * (1 + 1e-10)


def _count_terms(column: ColumnShape, summary: ColumnInfo | None) -> int:
    return (summary.distinct or 1) - 1 if column.levels and summary else 1


def _check_covariates(covariates: tuple[ColumnShape, ...]) -> None:
    for column in covariates:
        if column.constant:
            raise UnsuitableData(
                f"The covariate {column.name!r} is constant, so its coefficient is not identified. "
                "Remove it from method.covariates."
            )


def _check_response(method: Regression, column: ColumnShape, summary: ColumnInfo) -> None:
    if column.constant:
        raise method.build_constant_response_error()
    if method.family == "binomial" and column.levels == 2:
        return
    levels = list(summary.levels or ())
    if column.levels and (strings := [level for level in levels if not is_numeral(level)]):
        raise method.build_response_error(strings[0])
    values = [float(level) for level in levels if is_numeral(level)]
    values += [v for v in (summary.non_integer_example, summary.min, summary.max) if v is not None]
    method.check_response_values(np.array(values))


def _check_mahalanobis(shape: Shape) -> None:
    for column in shape.columns:
        if column.constant:
            raise UnsuitableData(
                f"The mahalanobis distance is undefined: column {column.name!r} is constant. "
                "Remove it from columns.use, or choose another metric."
            )
    if shape.n <= shape.d:
        raise UnsuitableData(
            f"The mahalanobis distance requires more rows than columns; got {shape.n} rows and "
            f"{shape.d} columns. Use fewer columns, or choose another metric."
        )


def _check_initial_centres(init: GivenCentres, spec: Analysis, shape: Shape) -> None:
    for column, values in zip(shape.columns, zip(*init.centres, strict=True), strict=False):
        transform = spec.prepare.get_transform(column.name)
        if transform in ("log", "box_cox") and min(values) <= 0:
            raise UnsuitableData(
                f"init.centres has {min(values):g} for column {column.name!r}, which is outside "
                f"the domain of prepare.transform {transform!r}. Give positive values."
            )
