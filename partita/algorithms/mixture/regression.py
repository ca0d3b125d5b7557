"""Mixtures of generalised linear models with canonical links.

From Wedel and DeSarbo (1995), "A mixture likelihood approach for generalized linear models".

For each component, a state holds the intercept and d slopes, the log variance (0 unless the
response is Gaussian) and the log mixing weight.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, gammaln

from partita.algorithms.mixture.covariances import LOG_TWO_PI, MIN_RELATIVE_VARIANCE
from partita.algorithms.mixture.em import OK, SINGULAR, TOO_SMALL, EMStep, MixtureParams
from partita.algorithms.mixture.family import FeatureFamily
from partita.algorithms.mixture.features import (
    CHUNK_ROW_COUNT,
    LOG_TOTAL_COUNT,
    FeatureRows,
    Posterior,
    SufficientStatistics,
    compute_responsibilities,
    sum_statistics,
    unpack_matrices,
)
from partita.algorithms.mixture.initialisation import generate_split_merge_starts
from partita.algorithms.mixture.newton import compute_newton_steps
from partita.algorithms.mixture.spurious import MIN_SQUARED_SEPARATION, THIN_VARIANCE_RATIO
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Mask

# Indices into the last axis of a component's parameters.
COEFFICIENTS, LOG_VARIANCE, LOG_WEIGHT = slice(-2), -2, -1
BLOCK_VALUE_COUNT = 2**15  # Components times rows in a block, which stays in the CPU cache.
MAX_LOG_COUNT = 40.0  # A Poisson mean above e^43 overflows the generator's integers.

# Maps linear predictors eta (c, n) and responses (n,) to the log-density without its constant,
# the residual and the variance function.
type ResponseEvaluator = Callable[[Floats, Floats], tuple[Floats, Floats, Floats | float]]


class RegressionParams(MixtureParams):
    """The stored parameters of one mixture, in standardised units."""

    components: Floats  # (k, d + 3), as in a state.


def _evaluate_gaussian(eta: Floats, y: Floats) -> tuple[Floats, Floats, float]:
    residuals = y - eta
    return -0.5 * residuals**2, residuals, 1.0


def _evaluate_poisson(eta: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    mean = np.exp(np.minimum(eta, 300))
    return y * eta - mean, y - mean, mean


def _evaluate_binomial(eta: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    odds = np.exp(-np.abs(eta))  # Of the less probable outcome, so that it cannot overflow.
    max_probability = 1 / (1 + odds)
    mean = np.where(eta > 0, max_probability, odds * max_probability)
    log_densities = y * eta - np.maximum(eta, 0) + np.log(max_probability)
    return log_densities, y - mean, odds * max_probability**2


RESPONSE_EVALUATORS: dict[str, ResponseEvaluator] = {
    "gaussian": _evaluate_gaussian,
    "poisson": _evaluate_poisson,
    "binomial": _evaluate_binomial,
}


def detect_small_thin_components(components: Floats, row_weights: Floats) -> Mask:
    """Return which of components (..., k, d + 3) have few rows and a relatively tiny variance."""
    variances = np.exp(components[..., LOG_VARIANCE])
    sizes = np.exp(components[..., LOG_WEIGHT]) * max(len(row_weights), row_weights.sum())
    is_thin = variances < THIN_VARIANCE_RATIO * variances.max(axis=-1, keepdims=True)
    return np.asarray(is_thin & (sizes < 10 * components.shape[-1]))


@dataclass(frozen=True)
class RegressionFamily(FeatureFamily):
    """A `MixtureFamily`. The values of its rows are the predictors."""

    rows: FeatureRows
    y: Floats  # (n,), standardised if Gaussian.
    distribution: str  # A key of RESPONSE_EVALUATORS.
    y_scale: float = 1.0
    k: int = 1
    rounding_variance: float = 0.0  # Of a Gaussian response: a lower bound if k > 1.
    variant_names: tuple[None] = (None,)
    joint_rows: FeatureRows | None = None  # Predictors and response, if rounding error is allowed.
    has_linear_log_density: ClassVar[bool] = False

    @property
    def effective_dimension(self) -> int:
        """The number of coefficients in a component."""
        return len(self.rows.values) + 1

    @cached_property
    def log_jacobian(self) -> float:
        return -float(self.total_weight * np.log(self.y_scale))

    def take_rows(self, indices: Ints, row_weights: Floats) -> Self:
        rows = self.rows.take_rows(indices, row_weights)
        return replace(self, rows=rows, y=self.y[indices], joint_rows=None)

    def allow_rounding_error(self, max_error: float) -> Self:
        if not (self._is_gaussian and max_error):
            return self
        return replace(self, joint_rows=replace(self._exact_joint_rows, max_error=max_error))

    def count_parameters(self, variant: int) -> int:
        return self.k * (self.effective_dimension + 1 + self._is_gaussian) - 1

    def build_state(self, responsibilities: Floats) -> Floats:
        weighted = responsibilities * self.row_weights
        components = np.zeros((1, self.k, self.effective_dimension + 2))
        with np.errstate(all="ignore"):
            if self.distribution == "poisson":
                components[0, :, 0] = np.log(weighted @ self.y / weighted.sum(axis=1) + 1e-3)
            for _ in range(1 if self._is_gaussian else 4):
                statistics = self._compute_e_step(components, RunContext(), weighted)
                components = self._compute_m_step(components, statistics.sums)
        return components.ravel()

    def smooth_probabilities(self, state: Floats, pseudo_count: float) -> Floats:
        return state

    def compute_em_step(self, variants: Ints, states: Floats, run: RunContext) -> EMStep:
        components = self._unpack_states(states)
        statistics = self._compute_quadratic_e_step(components, run)
        sums, log_totals = statistics or self._compute_e_step(components, run)
        min_size, min_variance = 0.0, MIN_RELATIVE_VARIANCE
        if self.k > 1:
            min_row_count = self.effective_dimension + 1 - 1e-6
            min_size = min_row_count * min(1.0, float(self.row_weights.mean()))
            min_variance = max(min_variance, self.rounding_variance)
        statuses = np.where(sums[..., 0].min(axis=1) < min_size, TOO_SMALL, OK)
        statuses[~(components[..., LOG_VARIANCE].min(axis=1) > np.log(min_variance))] = SINGULAR
        next_states = self._compute_m_step(components, sums).reshape(states.shape)
        return EMStep(next_states, log_totals[:, 0].copy(), log_totals, statuses)

    def propose_split_merge_states(
        self, variants: Ints, states: Floats, indices: Ints, run: RunContext
    ) -> Floats:
        return np.array([self._draw_split_merge_states(s, indices.shape[1], run) for s in states])

    def _draw_split_merge_states(self, state: Floats, count: int, run: RunContext) -> list[Floats]:
        """Split a component by its rows' score vectors: the residuals times the predictors."""
        params = self.build_params(0, state)
        design = np.vstack([np.ones(self.rows.n), self.rows.values])
        eta = params["components"][:, COEFFICIENTS] @ design
        residuals = RESPONSE_EVALUATORS[self.distribution](eta, self.y)[1]
        responsibilities = self.compute_posterior(params, run).probabilities.T
        starts = generate_split_merge_starts(
            responsibilities, self.row_weights, lambda component: residuals[component] * design,
            count, run.make_rng(),
        )  # fmt: skip
        return [self.build_state(start + 1e-4) for start in starts]

    def merge_component_pairs(self, state: Floats) -> tuple[Self, list[Floats]]:
        return self, []

    def duplicate_largest_component(self, state: Floats) -> Floats:
        components = state.reshape(self.k, -1).copy()
        largest = components[:, LOG_WEIGHT].argmax()
        components[largest, LOG_WEIGHT] -= np.log(2)
        return np.append(components, components[largest])

    def find_outlying_groups(self, variant: int, state: Floats, run: RunContext) -> list[Ints]:
        return []

    def append_components(self, state: Floats, groups: list[Ints]) -> Floats:
        return state

    def detect_spurious_fits(self, variants: Ints, states: Floats) -> Mask:
        """Flag a small, thin component if, on its rows, another component predicts similarly."""
        is_spurious, batch = np.zeros(len(states), bool), self._unpack_states(states)
        for mixture, c in np.argwhere(detect_small_thin_components(batch, self.row_weights)):
            posterior = self.compute_posterior(self.build_params(0, states[mixture]), RunContext())
            differences = batch[mixture, :, COEFFICIENTS] - batch[mixture, c, COEFFICIENTS]
            offsets = differences[:, :1] + differences[:, 1:] @ self.rows.values
            weights = posterior.probabilities[:, c] * self.row_weights
            variances = np.exp(batch[mixture, :, LOG_VARIANCE])
            separations = np.average(offsets**2, 1, weights) / (variances + variances[c])
            is_spurious[mixture] |= np.delete(separations, c).min() < MIN_SQUARED_SEPARATION
        return is_spurious

    def build_params(self, variant: int, state: Floats) -> RegressionParams:
        components = self._unpack_states(state[None])[0]
        return {"weights": np.exp(components[:, LOG_WEIGHT]), "components": components}

    def compute_posterior(self, params: RegressionParams, run: RunContext) -> Posterior:
        output = np.empty((self.rows.n, len(params["weights"]) + 1))
        self._compute_e_step(params["components"][None], run, posterior_out=output)
        return Posterior(output[:, :-1], output[:, -1])

    def draw_rows(self, params: RegressionParams, labels: Ints, rng: np.random.Generator) -> Self:
        components = params["components"][labels]
        slopes = components[:, COEFFICIENTS][:, 1:]
        eta = components[:, 0] + np.einsum("nd,dn->n", slopes, self.rows.values)
        if self._is_gaussian:
            y = rng.normal(eta, np.exp(components[:, LOG_VARIANCE] / 2))
        elif self.distribution == "poisson":
            y = rng.poisson(np.exp(np.minimum(eta, MAX_LOG_COUNT))).astype(float)
        else:
            y = (rng.random(len(eta)) < expit(eta)).astype(float)
        return replace(self, y=y, joint_rows=None)

    def _unpack_states(self, states: Floats) -> Floats:
        """Return the components (m, k, d + 3) of states (m, s), with weights that sum to 1."""
        components = states.reshape(len(states), self.k, -1).copy()
        log_weights = components[..., LOG_WEIGHT]
        log_weights -= np.logaddexp.reduce(log_weights, axis=1, keepdims=True)
        return components

    def _compute_e_step(
        self, components: Floats, run: RunContext, fixed_responsibilities: Floats | None = None,
        posterior_out: Floats | None = None,
    ) -> SufficientStatistics:  # fmt: skip
        """Perform the E-step for components (m, k, d + 3).

        A component's sums are its weight, its residual sum of squares, the gradient (1 + d,) and
        the curvature (f,). If m is 1, the sums can use weighted `fixed_responsibilities` (k, n),
        and `posterior_out` (n, k + 1) can receive each row's probabilities and log-density
        in place of the sums.
        """
        m, k, _ = components.shape
        size, flat = self.effective_dimension, components.reshape(m * k, -1)
        precisions = np.exp(-flat[:, LOG_VARIANCE, None])
        log_factors = flat[:, LOG_WEIGHT, None] - 0.5 * flat[:, LOG_VARIANCE, None]
        block_size = max(BLOCK_VALUE_COUNT // (m * k), 64)

        @np.errstate(all="ignore")
        def compute_chunk(start: int, stop: int) -> SufficientStatistics:
            sums = np.zeros((m * k, 2 + size + self.rows.feature_count))
            log_totals = np.zeros((m, LOG_TOTAL_COUNT))
            for block_start in range(start, stop, block_size):
                block = slice(block_start, min(block_start + block_size, stop))
                predictors, weights = self.rows.values[:, block], self.row_weights[block]
                eta = flat[:, 1:size] @ predictors
                eta += flat[:, :1]
                log_joint, residuals, variances = RESPONSE_EVALUATORS[self.distribution](
                    eta, self.y[block]
                )
                log_joint *= precisions
                log_joint += log_factors
                constants = self._log_density_constants[block]
                log_totals[:, 0] += weights @ constants
                responsibilities, log_densities = compute_responsibilities(
                    log_joint, weights, log_totals
                )
                if posterior_out is not None:
                    posterior_out[block, :k] = (responsibilities / weights).T
                    posterior_out[block, k] = log_densities + constants
                    continue
                if fixed_responsibilities is not None:
                    responsibilities = fixed_responsibilities[:, block]
                weighted_residuals = responsibilities * residuals
                sums[:, 0] += responsibilities.sum(axis=1)
                sums[:, 1] += np.vecdot(weighted_residuals, residuals)
                sums[:, 2] += weighted_residuals.sum(axis=1)
                sums[:, 3 : 2 + size] += weighted_residuals @ predictors.T
                sums[:, 2 + size :] += self.rows.sum_features(
                    responsibilities * variances, block_start
                )
            return SufficientStatistics(sums.reshape(m, k, -1), log_totals)

        return sum_statistics(run.map_blocks(compute_chunk, self.rows.n, CHUNK_ROW_COUNT))

    def _compute_quadratic_e_step(
        self, components: Floats, run: RunContext
    ) -> SufficientStatistics | None:
        """As `_compute_e_step`, by expanding each squared residual in the features of `joint_rows`.

        That is several times faster, but it loses digits. Returns None if it would lose too many.
        """
        if (rows := self.joint_rows) is None:
            return None
        a, b = rows.feature_pairs.T
        # A residual is the product of these factors with 1, the predictors and the response.
        factors = -components[..., :LOG_WEIGHT]
        factors[..., -1] = 1.0
        log_variances = components[..., LOG_VARIANCE]
        coefficients = factors[..., a] * factors[..., b] * np.where(a == b, -0.5, -1.0)
        coefficients *= np.exp(-log_variances)[..., None]
        coefficients[..., 0] += components[..., LOG_WEIGHT] - 0.5 * (log_variances + LOG_TWO_PI)
        if not np.abs(coefficients).max() < rows.max_single_coefficient:
            return None
        feature_sums, log_totals = rows.compute_e_step(coefficients, run)
        moments = unpack_matrices(feature_sums, rows.feature_pairs, factors.shape[-1])
        products = np.matvec(moments, factors)
        parts = [feature_sums[..., :1], np.vecdot(products, factors)[..., None], products[..., :-1]]
        parts.append(moments[..., *self.rows.feature_pairs.T])
        return SufficientStatistics(np.concatenate(parts, axis=2), log_totals)

    def _compute_m_step(self, components: Floats, sums: Floats) -> Floats:
        """Return components (m, k, d + 3) after one Newton step, which is exact if Gaussian."""
        size = self.effective_dimension
        sizes, gradients, curvatures = sums[..., 0], sums[..., 2 : 2 + size], sums[..., 2 + size :]
        steps = compute_newton_steps(self.rows, gradients, curvatures, not self._is_gaussian)
        updated = components.copy()
        updated[..., COEFFICIENTS] += steps
        if self._is_gaussian:
            residual_squares = sums[..., 1] - (steps * gradients).sum(axis=2)
            updated[..., LOG_VARIANCE] = np.log(residual_squares / sizes)
        updated[..., LOG_WEIGHT] = np.log(sizes / sizes.sum(axis=1, keepdims=True))
        return updated

    @property
    def _is_gaussian(self) -> bool:
        return self.distribution == "gaussian"

    @cached_property
    def _exact_joint_rows(self) -> FeatureRows:
        return FeatureRows.from_values(np.vstack([self.rows.values, self.y]), self.row_weights)

    @cached_property
    def _log_density_constants(self) -> Floats:
        """(n,): the terms of the log-density that depend on no parameter."""
        if self.distribution == "poisson":
            return np.asarray(-gammaln(self.y + 1))
        return np.full(self.rows.n, -0.5 * LOG_TWO_PI * self._is_gaussian)
