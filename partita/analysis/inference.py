"""A mixture's standard errors, classification table, bivariate residuals and distal outcomes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import polars as pl

from partita.algorithms.mixture.inference.distal import (
    OutcomeMeans,
    compute_wald_test,
    estimate_outcome_means,
)
from partita.algorithms.mixture.inference.information import (
    estimate_covariance,
)
from partita.algorithms.mixture.inference.residuals import (
    PairResiduals,
    compute_bivariate_residuals,
)
from partita.algorithms.mixture.initialisation import encode_one_hot
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.analysis.parameter_table import (
    ModelField,
    build_parameter_table,
    read_model_fields,
    replace_nan,
)
from partita.analysis.refit import pin_spec
from partita.arrays import Floats, Ints, SerializableDict
from partita.methods import Fit
from partita.methods._inference import MixtureDescription, get_mixture_method
from partita.schemas.base import Notice
from partita.schemas.inference import (
    MAX_LISTED_PAIRS,
    BivariateResidual,
    DistalOutcome,
    InferenceResult,
    ParameterEstimate,
)
from partita.schemas.method import Model
from partita.schemas.mixture import MixtureModel
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_category, convert_to_numbers
from partita.tables.table import Table
from partita.tables.values import format_names

DEPENDENCE_LEVEL = 0.05  # Of the warning, over all pairs of columns (Bonferroni).
MAX_NAMED_PAIRS = 5


def compute_inference(
    spec: Analysis, frame: pl.DataFrame, table: Table, winner: Candidate, fit: Fit, order: Ints,
    fitted_model: Model, run: RunContext,
) -> tuple[InferenceResult | None, list[Notice]]:  # fmt: skip
    """Return the result and its warnings, if `spec` asks for them. `order` is as in `Fit`."""
    if spec.inference is None:
        return None, []
    run.report_progress("standard errors", 0, 1)
    model, classification_table = cast(MixtureModel, fitted_model), _tabulate_labels(fit, table)
    if (fitted_rows := find_fitted_rows(winner, table)) is not None:
        table = table.take(fitted_rows)
    combined = getattr(model, "combined", None)  # If so, the components keep the method's order.
    state = dict(fit.state) if combined else {**fit.state, "params": _reorder(winner.params, order)}
    method_spec = pin_spec(spec.method, winner)
    method = get_mixture_method(method_spec)
    description = method.describe_mixture(method_spec, state, table, run)
    mixture, fields = description.mixture, read_model_fields(model, table.names)
    # `identified` ignores covariates, which may identify a model.
    is_identifiable = getattr(model, "identified", True) or len(mixture.covariates) > 0
    covariance = estimate_covariance(mixture, is_identifiable, run)
    level = spec.inference.confidence_level
    standard_errors, parameters = build_parameter_table(fields, description, covariance, level)
    residuals, warnings = _describe_residuals(description, fields, table, run)
    clusters = combined.component_labels if combined else list(range(mixture.k))
    clusters = np.array(clusters + [len(order)] * (len(mixture.logits) - mixture.k))
    memberships = encode_one_hot(clusters, clusters.max() + 1).T
    probabilities = mixture.probabilities
    if spec.columns.distal_outcomes and len(mixture.covariates):
        without_covariates = replace(table, others=None)
        posterior = method.compute_posterior(method_spec, state, without_covariates, run)
        probabilities = posterior.probabilities
    outcomes: list[DistalOutcome] = []
    for name in dict.fromkeys(spec.columns.distal_outcomes):
        values, levels = _read_outcome(frame, name, spec, table.rows)
        means = estimate_outcome_means(mixture, covariance, probabilities, memberships, values, run)
        outcomes += _describe_outcome(name, values, levels, means, len(order))
    result = InferenceResult(
        estimator="sandwich" if covariance.is_sandwich else "observed_information",
        confidence_level=level,
        standard_errors=standard_errors,
        parameters=parameters,
        classification_table=replace_nan(classification_table[np.ix_(order, order)]),
        bivariate_residuals=residuals,
        distal_outcomes=outcomes,
    )
    return result, [*_warn_of_parameters(parameters), *warnings, *_warn_of_outcomes(outcomes)]


def find_fitted_rows(candidate: Candidate, table: Table) -> Ints | None:
    """Return the indices of the rows in the candidate's likelihood, or None if it has them all."""
    excluded_rows = candidate.params.get("excluded_rows")
    return None if excluded_rows is None else np.delete(np.arange(table.n), excluded_rows)


def _reorder(params: SerializableDict, order: Ints) -> SerializableDict:
    """Return the arrays of `params` with the components in `order`. Noise stays last."""
    return {
        name: np.concatenate([value[order], value[len(order) :]])
        for name, value in params.items()
        if isinstance(value, np.ndarray) and name != "excluded_rows"
    }


def _tabulate_labels(fit: Fit, table: Table) -> Floats:
    """Return the mean probabilities (k, k) of the rows with each label; NaN if there are none."""
    probabilities = cast(Floats, fit.probabilities)
    bins, size = fit.labels + 1, probabilities.shape[1] + 1  # Noise goes to the dropped bin.
    sums = [np.bincount(bins, table.weights * column, size) for column in probabilities.T]
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / np.bincount(bins, table.weights, size)).T[1:]


def _describe_residuals(
    description: MixtureDescription, fields: dict[str, ModelField], table: Table, run: RunContext
) -> tuple[list[BivariateResidual], list[Notice]]:
    indices = list(description.independent_columns)
    if len(indices) < 2:
        return [], []
    columns = [table.columns[index] for index in indices]
    keys = [(column.name, level) for column in columns for level in column.levels or [None]]

    def gather_estimates(*names: str) -> Floats:
        by_key: dict[Any, Floats] = {}
        for field in filter(None, map(fields.get, names)):
            by_key.update(zip(field.keys, field.estimates.T, strict=True))
        return np.column_stack([by_key[key] for key in keys])

    pairs = compute_bivariate_residuals(
        description.mixture,
        table.X if len(indices) == len(table.columns) else table.X[:, indices],
        table.n_levels[indices],
        gather_estimates("probabilities", "means"),
        gather_estimates("probabilities", "variances"),
        run,
    )
    residuals = [
        BivariateResidual(
            columns=[columns[a].name, columns[b].name], residual=residual, df=df, p_value=p_value
        )
        for (a, b), residual, df, p_value in zip(
            *(values[:MAX_LISTED_PAIRS].tolist() for values in pairs), strict=True
        )
    ]
    return residuals, _warn_of_dependence(pairs, residuals)


def _read_outcome(
    frame: pl.DataFrame, name: str, spec: Analysis, rows: Ints
) -> tuple[Floats, Sequence[str | None]]:
    """Return the outcome (n, 1), or the indicators (n, levels) of a category, and the levels."""
    if spec.columns.types[name] == "numeric":
        return convert_to_numbers(frame, name, spec)[rows, None], [None]
    indices, levels = convert_to_category(frame, name, spec)
    indices = indices[rows]
    observed = np.unique(indices[indices >= 0])
    observed = observed[1:] if len(observed) == 2 else observed if len(observed) else np.arange(1)
    indicators = np.where(indices[:, None] < 0, np.nan, indices[:, None] == observed)
    return indicators, [levels[index] for index in observed]


def _describe_outcome(
    name: str, values: Floats, levels: Sequence[str | None], estimates: OutcomeMeans | None, k: int
) -> Iterator[DistalOutcome]:
    """Yield an entry for each level. They share one test."""
    first_level = int(len(levels) > 1)  # The proportions of all levels sum to 1.
    means, errors = np.full((2, k, len(levels)), np.nan)
    statistic = p_value = None
    if estimates:
        means = estimates.means[:k]
        errors = np.sqrt(estimates.covariance.diagonal().clip(0)).reshape(-1, len(levels))[:k]
        if k > 1 and np.nanmin(values) < np.nanmax(values):
            statistic, p_value = compute_wald_test(estimates, k, first_level)
    for index, level in enumerate(levels):
        yield DistalOutcome(
            column=name,
            level=level,
            n=int(np.isfinite(values[:, 0]).sum()),
            means=replace_nan(means[:, index]),
            standard_errors=replace_nan(errors[:, index]),
            wald_statistic=statistic,
            df=(k - 1) * (len(levels) - first_level),
            p_value=p_value,
        )


def _warn_of_parameters(parameters: list[ParameterEstimate]) -> Iterator[Notice]:
    def describe_parameters(status: str) -> str | None:
        matches = [each for each in parameters if each.status == status]
        names = list(dict.fromkeys(each.column or each.kind for each in matches))
        return f"{len(matches):,} parameter(s) of {format_names(names)}" if names else None

    if subject := describe_parameters("boundary"):
        message = (
            f"{subject} are on the boundary: a probability of 0 or 1, or a value that diverges. "
            "They have no standard error, and the other errors treat them as fixed."
        )
        yield Notice(code="boundary_parameters", message=message)
    if subject := describe_parameters("not_identified"):
        message = (
            f"{subject} have no standard error, because the information matrix is singular: other "
            "values fit as well. Lower k, or if EM did not converge, raise max_iter."
        )
        yield Notice(code="singular_information", message=message)


def _warn_of_dependence(pairs: PairResiduals, residuals: list[BivariateResidual]) -> list[Notice]:
    count = int((pairs.p_values * len(pairs.p_values) < DEPENDENCE_LEVEL).sum())
    if not count:
        return []
    named = "; ".join(
        f"{pair.columns[0]!r} and {pair.columns[1]!r} (residual {pair.residual:.1f})"
        for pair in residuals[: min(count, MAX_NAMED_PAIRS)]
    )
    named += f"; and {count - MAX_NAMED_PAIRS:,} more pairs" * (count > MAX_NAMED_PAIRS)
    message = (
        f"These columns depend on each other within a cluster, which the model excludes: {named}. "
        "That can inflate k and bias the estimates. Remove or merge one column of each pair, or "
        "raise k."
    )
    return [Notice(code="local_dependence", message=message)]


def _warn_of_outcomes(outcomes: list[DistalOutcome]) -> Iterator[Notice]:
    if names := list(dict.fromkeys(each.column for each in outcomes if None in each.means)):
        message = (
            f"The means of {format_names(names)} cannot be corrected for classification error, "
            "because a cluster has fewer than two rows with a value, or is not identified. Lower k."
        )
        yield Notice(code="outcome_not_estimable", message=message)
