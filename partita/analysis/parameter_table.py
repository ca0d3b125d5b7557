"""Report the standard errors of a mixture's parameters, in the model's shapes and as a table."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from partita.algorithms.mixture.inference.information import (
    MIN_INFORMATION,
    ParameterCovariance,
    Uncertainty,
    assess_weights,
)
from partita.arrays import Floats
from partita.methods._inference import MixtureDescription
from partita.schemas.inference import ParameterEstimate, ParameterKind, Ratio, StandardErrors
from partita.schemas.mixture import MixtureModel

# The fields of a model that get standard errors, in the order of the table.
KINDS: dict[str, ParameterKind] = {
    "weights": "weight",
    "probabilities": "probability",
    "means": "mean",
    "variances": "variance",
    "coefficients": "coefficient",
    "sigmas": "sigma",
}
MAX_LOG_RATIO = 700.0  # The exponential overflows above 709.

type Key = tuple[str | None, str | None]  # A column or term, and a level.


@dataclass(frozen=True)
class ModelField:
    """A field of a model as a matrix, whatever its nesting."""

    value: Any
    keys: list[Key]  # (r,)
    estimates: Floats  # (k, r)

    @classmethod
    def from_model(cls, model: MixtureModel, name: str, column_names: list[str]) -> ModelField:
        """`column_names` are those of a field with one list per component."""
        value = getattr(model, name)
        if isinstance(value, list):
            estimates = np.array(value)
            names: list[str] | list[None] = [None] if estimates.ndim == 1 else column_names
            return cls(value, [(name, None) for name in names], estimates.reshape(len(value), -1))
        entries = {
            (column, level): values
            for column, entry in value.items()
            for level, values in (entry if isinstance(entry, dict) else {None: entry}).items()
        }
        return cls(value, list(entries), np.array(list(entries.values())).T)

    def restore_shape(self, matrix: Floats) -> Any:
        """Return matrix (k, r) in the field's own nesting, with None for NaN."""
        if isinstance(self.value, list):
            return replace_nan(matrix.reshape(np.shape(self.value)))
        lists = iter(replace_nan(matrix.T))
        return {
            column: {level: next(lists) for level in entry}
            if isinstance(entry, dict)
            else next(lists)
            for column, entry in self.value.items()
        }


def replace_nan(array: Floats) -> Any:
    """Return the array as nested lists, with None for each value that is not finite."""
    objects = array.astype(object)
    objects[~np.isfinite(array)] = None
    return objects.tolist()


def read_model_fields(model: MixtureModel, column_names: list[str]) -> dict[str, ModelField]:
    names = getattr(model, "selected_columns", None) or column_names
    return {
        name: ModelField.from_model(model, name, names)
        for name in KINDS
        if getattr(model, name, None)
    }


def build_parameter_table(
    fields: dict[str, ModelField], description: MixtureDescription,
    covariance: ParameterCovariance, confidence_level: float,
) -> tuple[StandardErrors, list[ParameterEstimate]]:  # fmt: skip
    mixture, quantile = description.mixture, float(ndtri((1 + confidence_level) / 2))
    gradients = mixture.differentiate_terms()
    if description.covariate_loadings is not None:
        gradients["coefficients"] = mixture.differentiate_log_odds(description.covariate_loadings)
    uncertainties = {name: covariance.propagate(each) for name, each in gradients.items()}
    uncertainties["weights"] = assess_weights(mixture, covariance)
    sizes = (mixture.weights @ mixture.probabilities)[: mixture.k, None]
    standard_errors, parameters = {}, []
    for name, field in fields.items():
        uncertainty, is_constant = uncertainties[name], np.zeros(field.estimates.shape, bool)
        if name == "probabilities":
            counts = sizes * np.minimum(field.estimates, 1 - field.estimates)
            uncertainty.is_boundary[counts < MIN_INFORMATION] = True
        elif name == "weights":
            is_constant[0] = len(mixture.logits) == 1
        elif name == "coefficients":
            is_constant[0] = description.covariate_loadings is not None
        errors, lower, upper = _compute_intervals(name, field.estimates, uncertainty, quantile)
        standard_errors[name] = field.restore_shape(np.where(is_constant, 0.0, errors))
        for index, cluster in np.argwhere(~is_constant.T).tolist():
            at, (column, level) = (cluster, index), field.keys[index]
            values: dict[str, Any] = {"estimate": field.estimates.item(at)}
            if np.isfinite(errors[at]):
                values |= {"lower": lower.item(at), "upper": upper.item(at)}
                if name == "coefficients":
                    values |= _test_coefficient(values, errors.item(at), description.ratio_field)
                values |= {"status": "ok", "standard_error": errors.item(at)}
            else:
                values["status"] = "boundary" if uncertainty.is_boundary[at] else "not_identified"
            parameters.append(
                ParameterEstimate(
                    kind=KINDS[name], cluster=cluster, column=column, level=level, **values
                )
            )
    return StandardErrors(**standard_errors), parameters


@np.errstate(all="ignore")
def _compute_intervals(
    name: str, estimates: Floats, uncertainty: Uncertainty, quantile: float
) -> tuple[Floats, Floats, Floats]:
    """Return the standard errors, NaN for an irregular parameter, and the confidence limits."""
    is_irregular = uncertainty.is_boundary | uncertainty.is_unidentified
    link_errors = np.where(is_irregular, np.nan, np.sqrt(uncertainty.variances))
    margins = quantile * link_errors
    if name in ("weights", "probabilities"):
        centres, errors = logit(estimates), link_errors * estimates * (1 - estimates)
        return errors, expit(centres - margins), expit(centres + margins)
    if name in ("variances", "sigmas"):
        factors = np.exp(np.minimum(margins, 100))
        return link_errors * estimates, estimates / factors, estimates * factors
    return link_errors, estimates - margins, estimates + margins


def _test_coefficient(
    interval: dict[str, float], standard_error: float, ratio_field: str | None
) -> dict[str, Any]:
    statistic = abs(interval["estimate"]) / max(standard_error, 1e-300)
    fields: dict[str, Any] = {"p_value": float(2 * ndtr(-statistic))}
    if ratio_field and interval["upper"] < MAX_LOG_RATIO:
        fields[ratio_field] = Ratio(**{name: math.exp(value) for name, value in interval.items()})
    return fields
