"""Mixtures of regressions."""

from dataclasses import replace
from functools import partial
from typing import TypedDict, cast

import numpy as np

from partita.algorithms.mixture.encoding import RobustScaler, estimate_rounding_variance
from partita.algorithms.mixture.features import FeatureRows, Posterior
from partita.algorithms.mixture.inference.terms import RegressionTerm
from partita.algorithms.mixture.initialisation import StartGenerator
from partita.algorithms.mixture.model_selection import MixtureSweep
from partita.algorithms.mixture.regression import (
    COEFFICIENTS,
    LOG_VARIANCE,
    RegressionFamily,
    RegressionParams,
    detect_small_thin_components,
)
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, Ints, SerializableDict
from partita.methods import Fit, Prediction, Search, _mixture
from partita.methods._design import Design, StoredDesign
from partita.methods._inference import MixtureDescription, RatioField, build_description
from partita.schemas.base import Notice
from partita.schemas.methods.regression import Regression, RegressionModel
from partita.tables.table import Table
from partita.tables.values import is_numeral

SEPARATION_SLOPE = 10  # A larger standardised slope indicates quasi-complete separation.
RATIO_FIELDS: dict[str, RatioField] = {"binomial": "odds_ratio", "poisson": "rate_ratio"}


class RegressionEncoding(TypedDict):
    """`Search.shared`: how the predictors and the response are standardised."""

    design: StoredDesign
    centre: float
    scale: float


class RegressionState(RegressionEncoding):
    """What predict needs."""

    params: RegressionParams


def search(spec: Regression, table: Table, run: RunContext) -> Search:
    design, y = Design.from_table(table), _read_response(spec, table)
    if y.min() == y.max():
        raise spec.build_constant_response_error()
    centre, scale = 0.0, 1.0
    if spec.family == "gaussian":
        scaler = RobustScaler.from_columns(y[:, None], np.arange(1))
        centre, scale = scaler.centres.item(), scaler.scales.item()
    encoding: RegressionEncoding = {"design": design.to_dict(), "centre": centre, "scale": scale}
    sweep = build_row_sweep(spec, dict(encoding), table, run)
    return Search(_mixture.fit_candidates(spec, table, sweep), dict(encoding))


def build_row_sweep(
    spec: Regression, shared: SerializableDict, table: Table, run: RunContext
) -> MixtureSweep:
    family = _build_family(spec, cast(RegressionEncoding, shared), table)
    Design(**shared["design"]).reject_collinear_terms(family.rows.values)
    if is_gaussian := spec.family == "gaussian":
        variance = estimate_rounding_variance(family.y, table.weights)
        family = replace(family, rounding_variance=variance)
    initialiser = StartGenerator(
        partial(_embed_rows, family),
        _mixture.list_start_strategies(spec.n_starts, ("random", "kmeans", "random")),
        run,
        smoothing=0.02,
        rows_per_component=family.effective_dimension * (1 if is_gaussian else 3) + 1,
    )
    survivor_count = max(6, spec.n_starts // 2)
    return _mixture.build_sweep(
        spec, table, lambda k: replace(family, k=k), initialiser, run, survivor_count
    )


def _embed_rows(family: RegressionFamily, indices: Ints) -> Floats:
    """Return coordinates for the starts: the least-squares residual, then shrunken predictors."""
    predictors, y = family.rows.values[:, indices].T, family.y[indices]
    y = (y - y.mean()) / (y.std() or 1.0)
    residuals = y - predictors @ np.linalg.lstsq(predictors, y)[0]
    return np.column_stack([residuals, 0.05 * residuals.std() * predictors])


def _read_response(spec: Regression, table: Table) -> Floats:
    """Return the validated response (n,). For `binomial`, a category's second level is 1."""
    assert table.others is not None
    column, y = table.others.columns[0], table.others.X[:, 0]
    if column.levels and not (spec.family == "binomial" and len(column.levels) == 2):
        if strings := [level for level in column.levels if not is_numeral(level)]:
            raise spec.build_response_error(strings[0])
        y = np.array(column.levels, float)[y.astype(np.intp)]
    spec.check_response_values(y)
    return y


def _build_family(spec: Regression, encoding: RegressionEncoding, table: Table) -> RegressionFamily:
    predictors = Design(**encoding["design"]).build_matrix(table, table.n)
    y = (_read_response(spec, table) - encoding["centre"]) / encoding["scale"]
    rows = FeatureRows.from_values(predictors, table.weights)
    return RegressionFamily(rows, y, spec.family, encoding["scale"])


def finish(
    spec: Regression, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    state = cast(RegressionState, search.shared | {"params": candidate.params})
    params = state["params"]
    probabilities = compute_posterior(spec, state, table, run).probabilities
    labels = _mixture.assign_labels(probabilities, candidate.k)

    def describe_model(order: Ints) -> RegressionModel:
        components = params["components"][order]
        coefficients = components[:, COEFFICIENTS] * state["scale"]
        coefficients[:, 0] += state["centre"]
        sigmas = np.exp(components[:, LOG_VARIANCE] / 2) * state["scale"]
        return RegressionModel(
            name="regression",
            coefficients=Design(**state["design"]).unscale_coefficients(coefficients),
            sigmas=sigmas.tolist() if spec.family == "gaussian" else None,
            starts_at_best=_mixture.count_starts_at_best(spec, candidate),
            **_mixture.build_common_fields(candidate, probabilities, table, order),
        )

    warnings = _mixture.get_common_warnings(candidate, labels, candidate.k)
    warnings += _mixture.get_replication_warnings(spec, candidate)
    warnings += _get_identification_warnings(spec, params["components"], table)
    return Fit(labels, describe_model, state, probabilities, warnings=warnings)


def _get_identification_warnings(
    spec: Regression, components: Floats, table: Table
) -> list[Notice]:
    warnings = []
    if spec.family == "binomial" and len(components) > 1:
        message = (
            "One binary response per row identifies the clusters weakly: very different "
            "parameters have almost the same likelihood."
        )
        warnings.append(Notice(code="weakly_identified", message=message))
    slopes = components[:, COEFFICIENTS][:, 1:]
    if spec.family != "gaussian" and np.abs(slopes).max(initial=0) > SEPARATION_SLOPE:
        message = (
            "The predictors almost perfectly separate a cluster's responses, so its slopes are "
            "unreliable."
        )
        warnings.append(Notice(code="separation", message=message))
    if detect_small_thin_components(components, table.weights).any():
        message = (
            "A cluster with few rows has a very small residual variance, possibly by chance. "
            "Compare with a lower k."
        )
        warnings.append(Notice(code="tight_component", message=message))
    return warnings


def predict(spec: Regression, state: RegressionState, table: Table, run: RunContext) -> Prediction:
    """Label new rows. If they lack the response, the probabilities are the mixing weights."""
    weights = state["params"]["weights"]
    if table.others is None:
        predictors = Design(**state["design"]).build_matrix(table, table.n)
        posterior = Posterior(np.tile(weights, (table.n, 1)), -(predictors**2).sum(axis=0))
    else:
        posterior = compute_posterior(spec, state, table, run)
    return _mixture.build_prediction(posterior, len(weights))


def compute_posterior(
    spec: Regression, state: RegressionState, table: Table, run: RunContext
) -> Posterior:
    return _build_family(spec, state, table).compute_posterior(state["params"], run)


def describe_mixture(
    spec: Regression, state: RegressionState, table: Table, run: RunContext
) -> MixtureDescription:
    family, params = _build_family(spec, state, table), state["params"]
    probabilities = family.compute_posterior(params, run).probabilities
    loadings = Design(**state["design"]).build_loadings() * state["scale"]
    masses = probabilities * table.weights[:, None]
    terms = [RegressionTerm(family, params["components"], masses, loadings)]
    k = len(params["weights"])
    description = build_description(params, table, probabilities, k, terms, None, [])
    return replace(description, ratio_field=RATIO_FIELDS.get(spec.family))
