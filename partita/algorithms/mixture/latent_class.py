"""Latent class models: categorical columns that are independent within a class.

From Goodman (1974), "Exploratory latent structure analysis using both identifiable and
unidentifiable models". With q covariate terms, the class weights are a `ClassLogit`.

For each class, a state holds the logit's intercept and q slopes, then the square roots of the
level counts.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import pdist

from partita.algorithms.mixture.class_logit import ClassLogit
from partita.algorithms.mixture.em import (
    EMPTY_COMPONENT_SIZE,
    OK,
    TOO_SMALL,
    EMStep,
    MixtureParams,
)
from partita.algorithms.mixture.encoding import LevelEncoding
from partita.algorithms.mixture.family import FeatureFamily
from partita.algorithms.mixture.features import FeatureRows, Posterior
from partita.algorithms.mixture.simulation import draw_level_codes
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints, Mask

MIN_CLASS_DIFFERENCE = 1e-3  # Classes whose probabilities all differ by less are duplicates.
MAX_JACOBIAN_PARAMETERS = 300  # Above this, identification is tested by counting parameters only.


class LatentClassParams(MixtureParams):
    """The stored parameters of one model. With covariates, `weights` are means over the rows."""

    logits: Floats  # (k, 1 + q): the coefficients of the class weights, on standardised terms.
    probabilities: Floats  # (k, levels)


@dataclass(frozen=True)
class LatentClassFamily(FeatureFamily):
    """A `MixtureFamily`. The values of its rows are the covariate terms."""

    rows: FeatureRows
    levels: LevelEncoding
    k: int = 1
    variant_names: tuple[None] = (None,)
    log_jacobian: float = 0.0

    @cached_property
    def class_logit(self) -> ClassLogit | None:
        return ClassLogit.from_terms(self.rows.values, self.row_weights)

    @property
    def effective_dimension(self) -> int:
        return self.levels.parameter_count + len(self.rows.values)

    def take_rows(self, indices: Ints, row_weights: Floats) -> Self:
        return replace(self, rows=self.rows.take_rows(indices, row_weights))

    def count_parameters(self, variant: int) -> int:
        return (self.k - 1) * self._logit_size + self.k * self.levels.parameter_count

    def build_state(self, responsibilities: Floats) -> Floats:
        sums = self.rows.compute_feature_sums(responsibilities)
        sums /= sums[:, 0].sum()
        logits = np.zeros((self.k, self._logit_size))
        logits[:, 0] = np.log(np.maximum(sums[:, 0], 1e-300))
        return np.hstack([logits, np.sqrt(sums[:, self._logit_size :])]).ravel()

    def smooth_probabilities(self, state: Floats, pseudo_count: float) -> Floats:
        smoothed = state.reshape(self.k, -1).copy()
        root_counts = smoothed[:, self._logit_size :]
        np.hypot(root_counts, np.sqrt(pseudo_count), out=root_counts)
        return smoothed.ravel()

    def compute_em_step(self, variants: Ints, states: Floats, run: RunContext) -> EMStep:
        logit_size, total_weight = self._logit_size, self.total_weight
        logits, probabilities = self._unpack_states(states)
        coefficients = np.concatenate([logits, np.log(probabilities)], axis=2)
        sums, log_totals = self.rows.compute_e_step(coefficients, run)
        if class_logit := self.class_logit:
            logits, normalisers = class_logit.compute_m_step(logits, sums[..., :logit_size], run)
            log_totals[:, 0] -= normalisers
        else:
            logits = np.log(sums[..., :1] / total_weight)
        min_size = EMPTY_COMPONENT_SIZE * total_weight / self.rows.n
        statuses = np.where(sums[..., 0].min(axis=1) > min_size, OK, TOO_SMALL)
        root_counts = np.sqrt(sums[..., logit_size:] / total_weight)
        next_states = np.concatenate([logits, root_counts], axis=2).reshape(states.shape)
        return EMStep(next_states, log_totals[:, 0].copy(), log_totals, statuses)

    def propose_split_merge_states(
        self, variants: Ints, states: Floats, indices: Ints, run: RunContext
    ) -> Floats:
        return states[:, None][:, :0]

    def merge_component_pairs(self, state: Floats) -> tuple[Self, list[Floats]]:
        return self, []

    def duplicate_largest_component(self, state: Floats) -> Floats:
        class_states = state.reshape(self.k, -1).copy()
        largest = class_states[:, 0].argmax()
        class_states[largest, 0] -= np.log(2)
        return np.append(class_states, class_states[largest])

    def find_outlying_groups(self, variant: int, state: Floats, run: RunContext) -> list[Ints]:
        return []

    def append_components(self, state: Floats, groups: list[Ints]) -> Floats:
        return state

    def detect_spurious_fits(self, variants: Ints, states: Floats) -> Mask:
        return np.zeros(len(states), bool)  # The likelihood is bounded.

    def build_params(self, variant: int, state: Floats) -> LatentClassParams:
        logits, probabilities = self._unpack_states(state[None])
        if self.k > 1 and pdist(probabilities[0], "chebyshev").min() < MIN_CLASS_DIFFERENCE:
            raise DegenerateFit("two classes are identical, so fewer than k are distinct; lower k")
        weights = np.exp(logits[0, :, 0])
        if self.class_logit:
            weights = self.class_logit.compute_mean_weights(logits[0])
        if weights.min() * max(self.rows.n, self.total_weight) < 0.01:
            raise DegenerateFit("a class is empty; lower k")
        return {"weights": weights, "logits": logits[0], "probabilities": probabilities[0]}

    def compute_posterior(self, params: LatentClassParams, run: RunContext) -> Posterior:
        logits = params["logits"]
        coefficients = np.hstack([logits, np.log(params["probabilities"])])
        probabilities, log_densities = self.rows.compute_posterior(coefficients, run)
        if self.class_logit:
            prior = self.class_logit.compute_prior(logits, run)
            log_densities = log_densities - prior.log_densities
        return Posterior(probabilities, log_densities)

    def draw_rows(self, params: LatentClassParams, labels: Ints, rng: np.random.Generator) -> Self:
        """Without covariates, equal rows are merged."""
        codes = draw_level_codes(self.rows.codes, self.levels, params["probabilities"], labels, rng)
        family = replace(self, rows=replace(self.rows, codes=codes))
        if self.class_logit:
            return family
        patterns = find_unique_rows(codes.T, self.row_weights)
        return family.take_rows(patterns.rows, patterns.weights)

    def _unpack_states(self, states: Floats) -> tuple[Floats, Floats]:
        """Return logits (m, k, 1 + q), whose intercepts are log weights, and probabilities."""
        class_states = states.reshape(len(states), self.k, -1)
        logits = class_states[..., : self._logit_size].copy()
        logits[..., 0] -= np.logaddexp.reduce(logits[..., 0], axis=1, keepdims=True)
        return logits, self.levels.normalise_counts(class_states[..., self._logit_size :] ** 2)

    @property
    def _logit_size(self) -> int:
        return 1 + len(self.rows.values)


def compute_goodness_of_fit(counts: Floats, log_probabilities: Floats) -> tuple[float, float]:
    """Return G² and χ² from the observed response patterns. χ² includes the unobserved ones."""
    n = counts.sum()
    log_ratios = np.log(counts / n) - log_probabilities
    with np.errstate(over="ignore"):
        chi_squared = float(counts @ np.exp(log_ratios) - n)
    return max(2 * float(counts @ log_ratios), 0), max(chi_squared, 0)


def is_identified(level_counts: Ints, k: int, rng: np.random.Generator) -> bool:
    """Return whether k classes on columns with `level_counts` levels are locally identified.

    Kruskal's (1977) condition is sufficient. Otherwise the Jacobian of the pattern probabilities
    must have full rank at a random point, where its rank is almost surely maximal.
    """
    level_counts = np.sort(level_counts[level_counts > 1])[::-1]
    kruskal_ranks = [min(k, math.prod(level_counts[part::3].tolist())) for part in range(3)]
    if k == 1 or sum(kruskal_ranks) >= 2 * k + 2:
        return True
    parameter_count = k * (int((level_counts - 1).sum()) + 1)
    if len(level_counts) < 3 or math.prod(level_counts.tolist()) < parameter_count:
        return False
    if parameter_count > MAX_JACOBIAN_PARAMETERS:
        return True
    levels, pattern_count = (
        LevelEncoding.from_level_counts(level_counts),
        10 * parameter_count + 200,
    )
    probabilities = levels.normalise_counts(rng.uniform(0.2, 1, (k, levels.indicator_count)))
    patterns = levels.offsets + rng.integers(level_counts, size=(pattern_count, len(level_counts)))
    joint = probabilities[:, patterns].prod(axis=2)
    indicators = np.zeros((pattern_count, levels.indicator_count))
    np.put_along_axis(indicators, patterns, 1.0, axis=1)
    jacobian = (joint / joint.sum(axis=0)).T[:, :, None] * indicators[:, None]
    return bool(np.linalg.matrix_rank(jacobian.reshape(pattern_count, -1)) >= parameter_count)
