"""Gaussian mixtures, optionally with missing values, noise, a prior and categorical columns.

The models are those of Fraley and Raftery (2002), "Model-based clustering, discriminant analysis,
and density estimation". Spurious local maximisers are described by McLachlan and Peel (2000),
"Finite Mixture Models".

A state holds the feature sums (k, f) for a total weight of 1, then the common axes (d, d) if a
variant needs them. Level counts are held as square roots, so extrapolation keeps them positive.
The covariates' entries hold logit offsets: the class logits, less the log weight in the intercept.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, NotRequired, Self

import numpy as np

from partita.algorithms.mixture.class_logit import ClassLogit, shift_intercepts
from partita.algorithms.mixture.covariances import (
    EQUAL,
    IDENTITY,
    VARYING,
    VECTOR_COUNT,
    compute_log_density_coefficients,
    count_covariance_parameters,
    estimate_gaussians,
    parse_constraints,
)
from partita.algorithms.mixture.em import (
    EMPTY_COMPONENT_SIZE,
    OK,
    EMStep,
    MixtureParams,
)
from partita.algorithms.mixture.encoding import CensoringIntervals
from partita.algorithms.mixture.family import FeatureFamily
from partita.algorithms.mixture.features import FeatureRows, Posterior
from partita.algorithms.mixture.gaussian_encoding import GaussianEncoding
from partita.algorithms.mixture.outlying_groups import RARE_COMPONENT_WEIGHT, find_outlying_groups
from partita.algorithms.mixture.prior import ConjugatePrior
from partita.algorithms.mixture.simulation import draw_gaussian_rows
from partita.algorithms.mixture.split_merge import ComponentGeometry
from partita.algorithms.mixture.spurious import (
    SMALL_SIZE_FACTOR,
    get_min_reliable_size,
    has_spurious_component,
)
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Mask

MIN_DIAGONAL_COMPONENT_SIZE = 6  # Rows that suffice for a diagonal covariance in any dimension.


class GaussianParams(MixtureParams):
    """The stored parameters of one mixture, in standardised units."""

    means: Floats  # (k, d)
    covariances: Floats  # (k, p), packed.
    probabilities: Floats  # (k, nominal levels)
    logits: NotRequired[Floats]  # (len(weights), 1 + q), with covariates.


class _ParameterBatch(NamedTuple):
    """The `GaussianParams` of m mixtures, stacked along a first axis."""

    weights: Floats
    means: Floats
    covariances: Floats
    probabilities: Floats


@dataclass(frozen=True)
class GaussianFamily(FeatureFamily):
    """A `MixtureFamily` whose variants are covariance models. A noise component comes last."""

    encoding: GaussianEncoding
    rows: FeatureRows
    intervals: CensoringIntervals
    variant_names: tuple[str, ...] = ()
    k: int = 1
    prior: ConjugatePrior | None = None
    rounding_variances: Floats | None = None  # (numeric columns,): lower bounds if k > 1.

    @cached_property
    def class_logit(self) -> ClassLogit | None:
        return ClassLogit.from_terms(self.rows.covariates[1:], self.row_weights)

    @property
    def effective_dimension(self) -> int:
        return self.encoding.d + len(self.encoding.nominal_columns)

    @cached_property
    def log_jacobian(self) -> float:
        numeric_count = len(self.encoding.numeric_columns)
        observed_weights = np.full(numeric_count, self.total_weight)
        censored_variables = np.unique(self.intervals.variables)
        for codes, variable in zip(self.rows.codes, censored_variables, strict=False):
            if variable < numeric_count:
                observed_weights[variable] -= self.row_weights[codes >= 0].sum()
        return -float(observed_weights @ np.log(self.encoding.scaler.scales))

    def take_rows(self, indices: Ints, row_weights: Floats) -> Self:
        return replace(self, rows=self.rows.take_rows(indices, row_weights))

    def allow_rounding_error(self, max_error: float) -> Self:
        if len(self.intervals.variables):  # Their E-step has further terms.
            return self
        return super().allow_rounding_error(max_error)

    def count_parameters(self, variant: int) -> int:
        name = self.variant_names[variant]
        return self._common_parameter_count + count_covariance_parameters(
            name, self.k, self.encoding.d
        )

    @cached_property
    def _common_parameter_count(self) -> int:
        encoding, k = self.encoding, self.k
        return (
            (k - 1)
            + (k - 1 + self._noise_count) * len(self.rows.covariates[1:])
            + k * (encoding.d + encoding.levels.parameter_count)
            + encoding.threshold_parameter_count
            + 2 * self._noise_count  # Its weight and its volume.
        )

    def build_state(self, responsibilities: Floats) -> Floats:
        """Return the state for responsibilities (k, n), or (k + 1, n) with a noise component."""
        sums, d = self.rows.compute_feature_sums(responsibilities), self.encoding.d
        if len(self.intervals.variables):
            _, *moments = self.intervals.compute_truncated_moments(np.zeros(d), np.ones(d))
            self.intervals.add_expected_moments(sums, d, sums[:, self._interval_features], *moments)
        sums /= sums[:, 0].sum()
        axes = np.empty((0, 0))
        if self._has_common_axes:
            axes = self._compute_pooled_axes(sums[: self.k])
        return self._pack_states(sums[None], axes[None]).ravel()

    def smooth_probabilities(self, state: Floats, pseudo_count: float) -> Floats:
        smoothed = state.copy()
        sums = smoothed[: self.k * self.rows.feature_count].reshape(self.k, -1)
        root_counts = sums[:, self._level_features]
        np.hypot(root_counts, np.sqrt(pseudo_count), out=root_counts)
        return smoothed

    def compute_em_step(self, variants: Ints, states: Floats, run: RunContext) -> EMStep:
        batch, axes, statuses = self._compute_m_step(variants, states)
        coefficients, log_determinants, moments = self._compute_coefficients(batch, statuses)
        logit_offsets: Floats | float = 0.0
        if self.class_logit:
            coefficients[..., self._covariate_features] = self._get_logit_offsets(states)
        if np.count_nonzero(statuses):
            coefficients[statuses != OK] = 0.0
        sums, log_totals = self.rows.compute_e_step(coefficients, run)
        if self.class_logit:
            logit_offsets, normalisers = self.class_logit.compute_m_step(
                shift_intercepts(self._get_logit_offsets(states), np.log(batch.weights)),
                sums[..., self._covariate_features],
                run,
            )
            logit_offsets[..., 0] -= np.log(sums[..., 0] / self.total_weight + 1e-300)
            log_totals[:, 0] -= normalisers
        if moments:
            gaussian_sums = sums[:, : self.k]
            counts = gaussian_sums[..., self._interval_features]
            self.intervals.add_expected_moments(gaussian_sums, self.encoding.d, counts, *moments)
        objectives = log_totals[:, 0].copy()
        if self.prior:
            objectives += self.prior.compute_log_density(
                variants, batch.means, coefficients, log_determinants
            )
        sums /= self.total_weight
        next_states = self._pack_states(sums, axes, logit_offsets)
        return EMStep(next_states, objectives, log_totals, statuses)

    def propose_split_merge_states(
        self, variants: Ints, states: Floats, indices: Ints, run: RunContext
    ) -> Floats:
        (m, count), k, d = indices.shape, self.k, self.encoding.d
        if not d:
            return states[:, None][:, :0]
        batch = self._compute_m_step(variants, states)[0]
        geometry = ComponentGeometry(
            self.rows.pairs, np.vecmat(batch.weights[:, :k], batch.covariances), d
        )
        proposals = states[:, None].repeat(count, axis=1)
        sums = proposals[..., : k * self.rows.feature_count].reshape(m, count, k, -1, copy=False)
        moves = geometry.choose_moves(sums[:, 0], indices)
        kept, removed, split = (
            (np.arange(m)[:, None], np.arange(count), component)
            for component in (moves.kept, moves.removed, moves.split)
        )
        sums[kept] = self._merge_sums(sums[kept], sums[removed])
        is_random = moves.is_repeated | (moves.split == moves.kept)
        shifts = np.zeros((m, count, self.rows.feature_count))
        shifts[..., 1 : self.rows.covariate_offset] = geometry.compute_split_shifts(
            sums[split], is_random, run.make_rng()
        )
        halves = self._scale_sums(sums[split], 0.5)
        sums[split], sums[removed] = halves + shifts, halves - shifts
        return proposals

    def merge_component_pairs(self, state: Floats) -> tuple[Self, list[Floats]]:
        sums = state[: self._axes_offset].reshape(-1, self.rows.feature_count)
        merged_states = []
        for a, b in combinations(range(self.k), 2):
            merged_sums = np.delete(sums, b, axis=0)
            merged_sums[a] = self._merge_sums(sums[a], sums[b])
            merged_states.append(np.append(merged_sums, state[self._axes_offset :]))
        return replace(self, k=self.k - 1), merged_states

    def duplicate_largest_component(self, state: Floats) -> Floats:
        duplicated, size = state.copy(), self.k * self.rows.feature_count
        sums = duplicated[:size].reshape(self.k, -1)
        largest = sums[:, 0].argmax()
        sums[largest] = self._scale_sums(sums[largest], 0.5)
        return np.insert(duplicated, size, sums[largest])

    def find_outlying_groups(self, variant: int, state: Floats, run: RunContext) -> list[Ints]:
        """Rare components are ignored, since one of them may span several groups."""
        d = len(self.encoding.numeric_columns)
        if not d:
            return []
        batch, _, statuses = self._compute_m_step(np.array([variant]), state[None])
        coefficients = self._compute_coefficients(batch, statuses)[0][0]
        weights = batch.weights[0, : self.k]
        is_rare = weights < min(RARE_COMPONENT_WEIGHT, weights.max())
        coefficients = np.delete(coefficients, np.flatnonzero(is_rare), axis=0)
        posterior = self.rows.compute_posterior(coefficients, run, has_probabilities=False)
        means, variances = batch.means[0, ~is_rare, :d], weights @ batch.covariances[0, :, :d]
        return find_outlying_groups(
            self.rows.values[:d], posterior.log_densities, means, variances,
            self.effective_dimension,
        )  # fmt: skip

    def append_components(self, state: Floats, groups: list[Ints]) -> Floats:
        new_sums, size = [], self.rows.feature_count
        for indices in groups:
            group = replace(self.take_rows(indices, self.row_weights[indices]), k=1)
            responsibilities = np.eye(1 + self._noise_count, 1).repeat(len(indices), axis=1)
            sums = group.build_state(responsibilities)[:size]
            new_sums.append(self._scale_sums(sums, group.total_weight / self.total_weight))
        state = np.insert(state, self.k * size, np.concatenate(new_sums))
        extended_family = replace(self, k=self.k + len(groups))
        return extended_family.smooth_probabilities(state, 1 / self.total_weight)

    def detect_spurious_fits(self, variants: Ints, states: Floats) -> Mask:
        """Apply `has_spurious_component` to each mixture that has small components.

        If the covariances are equal, most of the components must be below the reliable size.
        """
        k, d = self.k, len(self.encoding.numeric_columns)
        is_spurious = np.zeros(len(states), bool)
        if k == 1 or not d or self.prior:
            return is_spurious
        weights, means, covariances, _ = self._compute_m_step(variants, states)[0]
        for mixture, constraints in enumerate(self._constraints[variants]):
            is_full = constraints[2] != IDENTITY
            sizes = weights[mixture, :k] * max(self.rows.n, self.total_weight)
            relative_sizes = sizes / (get_min_reliable_size(d, is_full) - 1e-6)
            if VARYING in constraints:
                is_at_risk = relative_sizes.min() < SMALL_SIZE_FACTOR
            else:
                is_at_risk = 2 * (relative_sizes < 1).sum() > k
            if is_at_risk:
                packed = covariances[mixture]
                matrices = self.encoding.unpack_covariances(packed) if is_full else packed[:, :d]
                is_spurious[mixture] = has_spurious_component(
                    relative_sizes, means[mixture, :, :d], matrices
                )
        return is_spurious

    def build_params(self, variant: int, state: Floats) -> GaussianParams:
        batch = self._compute_m_step(np.array([variant]), state[None])[0]
        params: GaussianParams = {
            "weights": batch.weights[0],
            "means": batch.means[0],
            "covariances": batch.covariances[0],
            "probabilities": batch.probabilities[0],
        }
        if self.class_logit:
            logit_offsets = self._get_logit_offsets(state[None])[0]
            params["logits"] = shift_intercepts(logit_offsets, np.log(params["weights"]))
        return params

    def build_coefficients(self, params: GaussianParams) -> Floats:
        """Return the coefficients (k, f) of the rows' features, with 0 for any covariates."""
        arrays = params["weights"], params["means"], params["covariances"], params["probabilities"]
        batch = _ParameterBatch(*(np.array([array]) for array in arrays))
        return np.asarray(self._compute_coefficients(batch, np.full(1, OK))[0][0])

    def compute_posterior(self, params: GaussianParams, run: RunContext) -> Posterior:
        coefficients = self.build_coefficients(params)
        if not self.class_logit:
            return self.rows.compute_posterior(coefficients, run)
        logit_offsets = shift_intercepts(params["logits"], -np.log(params["weights"]))
        coefficients[:, self._covariate_features] = logit_offsets
        probabilities, log_densities = self.rows.compute_posterior(coefficients, run)
        prior = self.class_logit.compute_prior(params["logits"], run)
        return Posterior(probabilities, log_densities - prior.log_densities)

    def draw_rows(self, params: GaussianParams, labels: Ints, rng: np.random.Generator) -> Self:
        arrays = params["means"], params["covariances"], params["probabilities"]
        rows = draw_gaussian_rows(self.encoding, self.rows, self.intervals, *arrays, labels, rng)
        return replace(self, rows=rows)

    def _compute_m_step(
        self, variants: Ints, states: Floats
    ) -> tuple[_ParameterBatch, Floats, Ints]:
        """Return the parameters, the refined common axes and the statuses of states (m, s)."""
        m, k, d, pairs = len(states), self.k, self.encoding.d, self.rows.pairs
        sums = states[:, : self._axes_offset] * self.total_weight
        sums = sums.reshape(m, -1, self.rows.feature_count)
        axis_count = d * self._has_common_axes
        axes = states[:, self._axes_offset :].reshape(m, axis_count, axis_count).copy()
        if self._noise_count:
            sums[:, k, 0] = np.abs(sums[:, k, 0]) + EMPTY_COMPONENT_SIZE
        weights = sizes = sums[..., 0].copy()
        if self.prior:
            sizes = weights[:, :k].copy()
            self.prior.add_pseudo_observations(variants, sums[:, :k], sizes)
        means, covariances = np.empty((m, k, d)), np.empty((m, k, len(pairs)))
        statuses, matrix_size = np.zeros(m, np.int64), d * self._has_orientations
        estimate_gaussians(
            self._constraints.take(variants, axis=0), self._min_sizes[variants],
            self._min_variances, pairs, self._pair_scales, sums, sizes, weights, axes, means,
            covariances, statuses, np.empty((VECTOR_COUNT, max(len(pairs), k))),
            np.empty((k + 1, matrix_size, matrix_size)),
        )  # fmt: skip
        probabilities = sums[:, :k, self._level_features]
        if probabilities.size:
            probabilities = self.encoding.levels.normalise_counts(probabilities**2)
        return _ParameterBatch(weights, means, covariances, probabilities), axes, statuses

    def _compute_coefficients(
        self, batch: _ParameterBatch, statuses: Ints
    ) -> tuple[Floats, Floats, list[Floats]]:
        """Return the E-step's coefficients, the log-determinants, and any truncated moments."""
        weights, means, covariances, probabilities = batch
        m, k, d = means.shape
        coefficients = np.zeros((*weights.shape, self.rows.feature_count))
        log_determinants = np.zeros((m, k))
        compute_log_density_coefficients(
            weights, means, covariances, self.rows.pairs, coefficients, log_determinants, statuses,
            np.empty((VECTOR_COUNT, len(self.rows.pairs))),
        )  # fmt: skip
        moments: list[Floats] = []
        if len(self.intervals.variables) and not self.encoding.has_full_covariance:
            coefficients[:, :k, self._interval_features], *moments = (
                self.intervals.compute_truncated_moments(means, covariances[..., :d])
            )
        if probabilities.size:
            coefficients[:, :k, self._level_features] = np.log(probabilities)
        if (log_extents := self.encoding.noise_log_extents) is not None:
            coefficients[:, k, 0] = np.log(weights[:, k]) - log_extents.sum()
            coefficients[:, k, self._interval_features] = log_extents[self.intervals.variables]
        return coefficients, log_determinants, moments

    def _compute_pooled_axes(self, sums: Floats) -> Floats:
        """Return the eigenvectors (d, d), as rows, of the pooled scatter of feature sums (k, f)."""
        d, (a, b), scales = self.encoding.d, self.rows.pairs.T, self._relative_scales
        scaled_means = sums[:, 1 : 1 + d] / np.sqrt(np.maximum(sums[:, :1], 1e-300))
        products = sums[:, 1 + d : self.rows.covariate_offset]
        scatters = products - scaled_means[:, a] * scaled_means[:, b]
        pooled = self.encoding.unpack_covariances(scatters.sum(axis=0)[None])[0]
        return np.linalg.eigh(pooled * np.outer(scales, scales))[1].T

    def _scale_sums(self, sums: Floats, factor: float) -> Floats:
        """Return components' parts (..., f) of a state, with weights multiplied by `factor`."""
        scaled = sums * factor
        scaled[..., self._level_features] /= np.sqrt(factor)
        scaled[..., self._covariate_features] /= factor
        return scaled

    def _merge_sums(self, first: Floats, second: Floats) -> Floats:
        """Return the parts (..., f) of a state for the unions of pairs of components."""
        merged, levels = first + second, self._level_features
        merged[..., levels] = np.hypot(first[..., levels], second[..., levels])
        merged[..., self._covariate_features] /= 2
        return merged

    def _get_logit_offsets(self, states: Floats) -> Floats:
        """Return a view (m, ≥ k, 1 + q) of states (m, s). It is empty without covariates."""
        sums = states[:, : self._axes_offset].reshape(len(states), -1, self.rows.feature_count)
        return sums[..., self._covariate_features]

    def _pack_states(self, sums: Floats, axes: Floats, logit_offsets: Floats | float = 0) -> Floats:
        """Return the states (m, s) of feature sums (m, ≥ k, f), which are overwritten, and axes."""
        if self._noise_count:
            sums[:, self.k, 1:] = 0.0
        sums[..., self._covariate_features] = logit_offsets
        if self.rows.indicator_count:
            sums[..., self._interval_features] = 0.0
            level_counts = sums[..., self._level_features]
            np.sqrt(level_counts, out=level_counts)
        return np.concatenate([sums.reshape(len(sums), -1), axes.reshape(len(sums), -1)], axis=1)

    @cached_property
    def _noise_count(self) -> int:
        return int(self.encoding.noise_log_extents is not None)

    @cached_property
    def _axes_offset(self) -> int:
        """The index in a state of the common axes."""
        return (self.k + self._noise_count) * self.rows.feature_count

    @cached_property
    def _covariate_features(self) -> slice:
        return slice(self.rows.covariate_offset, self.rows.indicator_offset)

    @cached_property
    def _interval_features(self) -> slice:
        offset = self.rows.indicator_offset
        return slice(offset, offset + len(self.intervals.variables))

    @cached_property
    def _level_features(self) -> slice:
        return slice(self._interval_features.stop, None)

    @cached_property
    def _relative_scales(self) -> Floats:
        """(d,): the scales of the variables, divided by their geometric mean."""
        log_scales = np.log(self.encoding.scales)
        return np.asarray(np.exp(log_scales - log_scales.sum() / max(len(log_scales), 1)))

    @cached_property
    def _pair_scales(self) -> Floats:
        return np.asarray(self._relative_scales[self.rows.pairs].prod(axis=1))

    @cached_property
    def _min_variances(self) -> Floats:
        if self.rounding_variances is None or self.k == 1 or self.prior:
            return np.empty(0)
        return self.rounding_variances

    @cached_property
    def _constraints(self) -> Ints:
        """(variants, 3): the constraints on volume, shape and orientation."""
        return np.array([parse_constraints(name) for name in self.variant_names])

    @cached_property
    def _has_orientations(self) -> bool:
        return bool((self._constraints[:, 2] != IDENTITY).any())

    @cached_property
    def _has_common_axes(self) -> bool:
        """Whether a variant is EVE or VVE, whose M-step refines the axes of the previous one."""
        _, shapes, orientations = self._constraints.T
        return bool(((shapes == VARYING) & (orientations == EQUAL)).any())

    @cached_property
    def _min_sizes(self) -> Floats:
        """(variants,): the minimum weight of a component, below which it interpolates its rows."""
        d = self.encoding.d
        is_diagonal = self._constraints[:, 2] == IDENTITY
        row_counts = np.where(is_diagonal, min(d + 1, MIN_DIAGONAL_COMPONENT_SIZE), d + 1)
        can_collapse = (self._constraints == VARYING).any(axis=1)
        can_collapse &= self.k > 1 and not self.prior and d > 0
        min_sizes = np.where(can_collapse, row_counts - 1e-6, EMPTY_COMPONENT_SIZE)
        return min_sizes * min(1.0, float(self.row_weights.mean()))
