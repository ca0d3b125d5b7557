"""The derivatives of a component's log-density, for categorical columns and for regressions.

A component's density is a product of terms. Each term has its own parameters, which are changes
from the fitted values, scaled so that one typical row holds an information of about 1.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import block_diag

from partita.algorithms.mixture.encoding import LevelEncoding
from partita.algorithms.mixture.features import NO_INDICATOR
from partita.algorithms.mixture.regression import (
    COEFFICIENTS,
    LOG_VARIANCE,
    RESPONSE_EVALUATORS,
    RegressionFamily,
)
from partita.arrays import Floats, Labels

# Added to the second moments of a component's whitened predictors, so that a term that does not
# vary in the component has no information.
PREDICTOR_RIDGE = 1e-6


class DensityTerm(Protocol):
    """One factor of the density of each of k components, on the table's rows."""

    @property
    def size(self) -> int:
        """The number of parameters in one component, before any constraint."""

    def compute_scores(self, component: int, rows: slice) -> Floats:
        """Return the gradient (size, rows) of each row's log-density."""

    def compute_information(self, component: int, rows: slice, weights: Floats) -> Floats:
        """Return the negative Hessian (size, size) of the weighted sum of those log-densities."""

    def build_free_directions(self) -> Floats:
        """Return a basis (count, k·size) of the changes that the model's constraints allow."""

    def differentiate_fields(self, component: int) -> dict[str, Floats]:
        """Return the gradients (values, size) of what the model reports, by the field's name.

        They are of the logit of a probability, and of the logarithm of a variance or a sigma.
        """


@dataclass(frozen=True)
class CategoricalTerm:
    """Independent categorical columns. The parameters are the levels' log-probabilities."""

    codes: Labels  # (c, n)
    levels: LevelEncoding
    probabilities: Floats  # (k, size)

    @property
    def size(self) -> int:
        return self.levels.indicator_count

    def compute_scores(self, component: int, rows: slice) -> Floats:
        codes = self.codes[:, rows].repeat(self.levels.level_counts, axis=0)
        expected = self.probabilities[component, :, None] * (codes != NO_INDICATOR)
        return np.asarray((codes == np.arange(self.size)[:, None]) - expected)

    def compute_information(self, component: int, rows: slice, weights: Floats) -> Floats:
        totals = (self.codes[:, rows] != NO_INDICATOR) @ weights
        pairs = zip(totals, self._split_columns(component), strict=True)
        return block_diag(*(total * (np.diag(p) - np.outer(p, p)) for total, p in pairs))

    def build_free_directions(self) -> Floats:
        """Each column's most probable level is its reference."""
        columns = (p for c in range(len(self.probabilities)) for p in self._split_columns(c))
        return block_diag(*(np.delete(np.eye(len(p)), p.argmax(), axis=0) for p in columns))

    def differentiate_fields(self, component: int) -> dict[str, Floats]:
        blocks = []
        for p in self._split_columns(component):
            others = p * (1 - np.eye(len(p)))
            blocks.append(np.eye(len(p)) - others / (others.sum(axis=1, keepdims=True) + 1e-300))
        return {"probabilities": block_diag(*blocks)}

    def _split_columns(self, component: int) -> list[Floats]:
        return np.split(self.probabilities[component], self.levels.offsets[1:])


@dataclass(frozen=True)
class RegressionTerm:
    """A response given predictors. The parameters are the coefficients, then the log variance."""

    family: RegressionFamily
    components: Floats  # As in `RegressionParams`.
    masses: Floats  # (n, k): the responsibilities times the row weights.
    loadings: Floats  # (1 + d, 1 + d): from standardised coefficients to those reported.

    @property
    def size(self) -> int:
        return self.family.effective_dimension + 1

    def compute_scores(self, component: int, rows: slice) -> Floats:
        design, residuals, _ = self._evaluate_rows(component, rows)
        return np.vstack([design * residuals, self._is_gaussian * (residuals**2 - 1) / 2])

    def compute_information(self, component: int, rows: slice, weights: Floats) -> Floats:
        design, residuals, variances = self._evaluate_rows(component, rows)
        information = np.zeros((self.size, self.size))
        information[:-1, :-1] = (design * weights * variances) @ design.T
        information[-1, :-1] = information[:-1, -1] = design @ (weights * residuals)
        information[-1, -1] = weights @ residuals**2 / 2
        return information

    def build_free_directions(self) -> Floats:
        """The directions whiten the predictors within each component."""
        design, blocks = prepend_ones(self.family.rows.values), []
        whitening = compute_whitening(design, self.family.row_weights)
        design = whitening @ design
        for masses in self.masses.T:
            directions = compute_whitening(design, masses, PREDICTOR_RIDGE) @ whitening
            blocks.append(block_diag(directions, np.ones((int(self._is_gaussian), 1))))
        return block_diag(*blocks)

    def differentiate_fields(self, component: int) -> dict[str, Floats]:
        gradients = block_diag(self.loadings * self._get_sigma(component), [0.5])
        sigmas = {"sigmas": gradients[-1:]} if self._is_gaussian else {}
        return {"coefficients": gradients[:-1]} | sigmas

    def _evaluate_rows(self, component: int, rows: slice) -> tuple[Floats, Floats, Floats | float]:
        """Return the design (1 + d, rows), the residuals over sigma, and the variance function."""
        design = prepend_ones(self.family.rows.values[:, rows])
        eta = self.components[component, COEFFICIENTS] @ design
        evaluate_response = RESPONSE_EVALUATORS[self.family.distribution]
        _, residuals, variances = evaluate_response(eta, self.family.y[rows])
        return design, residuals / self._get_sigma(component), variances

    def _get_sigma(self, component: int) -> float:
        return float(np.exp(self.components[component, LOG_VARIANCE] / 2))

    @property
    def _is_gaussian(self) -> bool:
        return self.family.distribution == "gaussian"


def prepend_ones(terms: Floats) -> Floats:
    """Return the design (1 + q, n) of terms (q, n)."""
    return np.vstack([np.ones(terms.shape[1]), terms])


def compute_whitening(design: Floats, weights: Floats, ridge: float = 1e-14) -> Floats:
    """Return the matrix that gives the rows of design (q, n) identity second moments."""
    eigenvalues, eigenvectors = np.linalg.eigh((design * weights) @ design.T / weights.sum())
    return np.asarray((eigenvectors / np.sqrt(np.maximum(eigenvalues, 0) + ridge)).T)
