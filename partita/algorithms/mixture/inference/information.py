"""The covariance of a mixture's estimates, from the observed information or in sandwich form.

The observed information is the complete-data information minus the variance of the complete-data
scores given the rows (Louis, 1982, "Finding the observed information matrix when using the EM
algorithm"). Sampling weights need the sandwich of Binder (1983), and so do ordinal thresholds,
which are estimated in a first step (Murphy and Topel, 1985).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import softmax

from partita.algorithms.mixture.inference.gaussian_terms import DiagonalGaussianTerm
from partita.algorithms.mixture.inference.terms import DensityTerm, compute_whitening, prepend_ones
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Mask

# In rows. A direction in which known components would give less information is on the boundary.
# For a level's probability, this is its expected count.
MIN_INFORMATION = 0.05
# A direction in which the rows hold a smaller fraction of that information is not identified.
MIN_OBSERVED_FRACTION = 1e-4
BLOCK_VALUE_COUNT = 2**18  # Scores that are held at once.
MIN_BLOCK_ROW_COUNT = 256


class Gradients(NamedTuple):
    """Of r reported values in each of k components, in a subset of the P parameters."""

    indices: Ints  # (k, subset)
    values: Floats  # (k, r, subset)


class MeanPriors(NamedTuple):
    """The mixing weights, averaged over the rows."""

    values: Floats  # (K,)
    gradients: Floats  # (K, K·(1 + q)), in the logits.
    covariance: Floats  # (K, K), due to sampling the covariates.


@dataclass(frozen=True)
class FittedMixture:
    """A mixture at its estimates. A component's parameters are its logits, then its terms'."""

    probabilities: Floats  # (n, K)
    weights: Floats  # (n,)
    has_sampling_weights: bool
    covariates: Floats  # (q, n)
    logits: Floats  # (K, 1 + q)
    k: int
    terms: Sequence[DensityTerm]

    @cached_property
    def variance_weights(self) -> Floats:
        """(n,): a row's factor in the variance of a weighted sum."""
        n = len(self.weights)
        return self.weights**2 * n / max(n - 1, 1) if self.has_sampling_weights else self.weights

    @cached_property
    def term_slices(self) -> list[slice]:
        """Each term's position among a component's p parameters."""
        stops = np.cumsum([self.logits.shape[1], *(term.size for term in self.terms)]).tolist()
        return [slice(start, stop) for start, stop in pairwise(stops)]

    @cached_property
    def indices(self) -> Ints:
        """(K, p): each parameter's index among all P."""
        return np.arange(len(self.logits) * self.term_slices[-1].stop).reshape(len(self.logits), -1)

    @property
    def logit_indices(self) -> Ints:
        return self.indices[:, : self.logits.shape[1]].ravel()

    def iterate_blocks(self, run: RunContext) -> Iterator[slice]:
        size = max(MIN_BLOCK_ROW_COUNT, BLOCK_VALUE_COUNT // self.indices.size)
        for start in range(0, len(self.weights), size):
            run.raise_if_cancelled()
            yield slice(start, start + size)

    def compute_scores(self, rows: slice) -> Floats:
        """Return the gradients (K, p, rows) of log(unnormalised weight × density)."""
        design = prepend_ones(self.covariates[:, rows])
        scores = np.zeros((*self.indices.shape, design.shape[1]))
        scores[:, : len(design)] = design
        for component in range(self.k):
            for term, part in zip(self.terms, self.term_slices, strict=True):
                scores[component, part] = term.compute_scores(component, rows)
            # A score may be huge where the component is impossible.
            scores[component, len(design) :, self.probabilities[rows, component] == 0] = 0.0
        return scores

    def compute_priors(self, rows: slice) -> tuple[Floats, Floats]:
        """Return the mixing weights (K, rows), and those times the design, (K, 1 + q, rows)."""
        design = prepend_ones(self.covariates[:, rows])
        priors = softmax(self.logits @ design, axis=0)
        return priors, priors[:, None] * design

    def differentiate_terms(self) -> dict[str, Gradients]:
        """Return the gradients of the terms' fields. A field of several terms is concatenated."""
        parts: dict[str, list[Floats]] = {}
        for term, part in zip(self.terms, self.term_slices, strict=True):
            fields = [term.differentiate_fields(component) for component in range(self.k)]
            for name in fields[0]:
                values = np.zeros((self.k, len(fields[0][name]), self.indices.shape[1]))
                values[..., part] = [each[name] for each in fields]
                parts.setdefault(name, []).append(values)
        indices = self.indices[: self.k]
        return {name: Gradients(indices, np.hstack(values)) for name, values in parts.items()}

    def differentiate_log_odds(self, loadings: Floats) -> Gradients:
        """Return the gradients of `loadings` times the logits, less those of component 0."""
        contrasts = np.eye(self.k, len(self.logits)) - np.eye(1, len(self.logits))
        values = np.kron(contrasts, loadings).reshape(self.k, len(loadings), -1)
        return Gradients(np.tile(self.logit_indices, (self.k, 1)), np.asarray(values, np.float64))

    @cached_property
    def mean_priors(self) -> MeanPriors:
        rows = slice(None) if len(self.covariates) else slice(1)  # Otherwise all rows are alike.
        priors, products = self.compute_priors(rows)
        fractions = self.weights[rows] / self.weights[rows].sum()
        means = priors @ fractions
        gradients = block_diag(*(products @ fractions))
        gradients -= (priors * fractions) @ products.reshape(-1, len(fractions)).T
        deviations = (priors - means[:, None]) / self.weights.sum()
        covariance = (deviations * self.variance_weights[rows]) @ deviations.T
        return MeanPriors(means, gradients, covariance)

    def build_free_directions(self) -> Floats:
        """Return a basis (count, P) of the changes that the model allows, thresholds aside."""
        reference = (self.weights @ self.probabilities).argmax()
        whitening = compute_whitening(prepend_ones(self.covariates), self.weights)
        logit_directions = np.kron(np.delete(np.eye(len(self.logits)), reference, 0), whitening)
        term_directions = (term.build_free_directions() for term in self.terms)
        columns = [self.indices[: self.k, part].ravel() for part in self.term_slices]
        blocks = block_diag(logit_directions, *term_directions)
        directions = np.zeros((len(blocks), self.indices.size))
        directions[:, np.concatenate([self.logit_indices, *columns])] = blocks
        return directions


class Uncertainty(NamedTuple):
    """Of reported values (k, r), on the scale of their gradients."""

    variances: Floats
    is_boundary: Mask
    is_unidentified: Mask


@dataclass(frozen=True)
class ParameterCovariance:
    """The covariance of all P parameters, with the irregular directions held fixed."""

    matrix: Floats  # (P, P)
    # (P, ·): directions scaled by the standard error that they would have at their threshold.
    boundary_directions: Floats
    unidentified_directions: Floats
    is_sandwich: bool

    def propagate(self, gradients: Gradients) -> Uncertainty:
        """Apply the delta method. A value is irregular if such directions dominate its error."""
        variances, boundary, unidentified = np.empty((3, *gradients.values.shape[:2]))
        for c, (indices, values) in enumerate(zip(*gradients, strict=True)):
            variances[c] = np.vecdot(values @ self.matrix[np.ix_(indices, indices)], values)
            boundary[c] = np.square(values @ self.boundary_directions[indices]).sum(axis=1)
            unidentified[c] = np.square(values @ self.unidentified_directions[indices]).sum(axis=1)
        variances = np.maximum(variances, 0)
        return Uncertainty(variances, boundary > variances + unidentified, unidentified > variances)


def estimate_covariance(
    mixture: FittedMixture, is_identifiable: bool, run: RunContext
) -> ParameterCovariance:
    """If not `is_identifiable`, no direction is regular, even where a boundary makes it seem so."""
    ordinal_term = _find_ordinal_term(mixture)
    is_sandwich = mixture.has_sampling_weights or ordinal_term is not None
    complete, observed, score_products = _sum_information(mixture, is_sandwich, run)
    basis = mixture.build_free_directions()
    eigenvalues, eigenvectors = np.linalg.eigh(basis @ complete @ basis.T)
    directions, is_interior = basis.T @ eigenvectors, eigenvalues >= MIN_INFORMATION
    boundary_directions = directions[:, ~is_interior] / np.sqrt(MIN_INFORMATION)
    directions = directions[:, is_interior] / np.sqrt(eigenvalues[is_interior])
    fractions, eigenvectors = np.linalg.eigh(directions.T @ observed @ directions)
    directions = directions @ eigenvectors
    is_identified = (fractions >= MIN_OBSERVED_FRACTION) & is_identifiable
    unidentified_directions = directions[:, ~is_identified] / np.sqrt(MIN_OBSERVED_FRACTION)
    factor = directions[:, is_identified] / np.sqrt(fractions[is_identified])
    matrix = influence = factor @ factor.T  # From the sum of the scores to the estimates.
    if ordinal_term:
        count, stop = ordinal_term.threshold_count, mixture.term_slices[0].stop
        thresholds = np.zeros((len(matrix), count))
        thresholds[mixture.indices[:, stop - count : stop], np.arange(count)] = 1.0
        influence = np.hstack([matrix, thresholds - matrix @ (observed @ thresholds)])
    if is_sandwich:
        matrix = influence @ score_products @ influence.T
    return ParameterCovariance(matrix, boundary_directions, unidentified_directions, is_sandwich)


def assess_weights(mixture: FittedMixture, covariance: ParameterCovariance) -> Uncertainty:
    """Return the uncertainty (k, 1) of the logits of the mixing weights, as means over the rows."""
    k, (means, gradients, sampling_covariance) = mixture.k, mixture.mean_priors
    slopes = (means * (1 - means))[:k, None] + 1e-300
    indices = np.tile(mixture.logit_indices, (k, 1))
    uncertainty = covariance.propagate(Gradients(indices, (gradients[:k] / slopes)[:, None]))
    variances = uncertainty.variances + sampling_covariance.diagonal()[:k, None] / slopes / slopes
    return uncertainty._replace(variances=variances)


def _find_ordinal_term(mixture: FittedMixture) -> DiagonalGaussianTerm | None:
    """Return the term that has thresholds, if there is one. A Gaussian term is the first."""
    term = mixture.terms[0]
    return term if isinstance(term, DiagonalGaussianTerm) and term.thresholds else None


def _sum_information(
    mixture: FittedMixture, is_sandwich: bool, run: RunContext
) -> tuple[Floats, Floats, Floats]:
    """Return the complete-data and observed information (P, P), and the sandwich's middle matrix.

    That is the sum of the outer products of each row's scores and influences on the thresholds.
    """
    (component_count, p), logit_indices = mixture.indices.shape, mixture.logit_indices
    size, logit_size = component_count * p, mixture.logits.shape[1]
    ordinal_term = _find_ordinal_term(mixture)
    product_size = is_sandwich * (size + (ordinal_term.threshold_count if ordinal_term else 0))
    term_information, own_products = np.zeros((2, component_count, p, p))
    mean_products, score_products = np.zeros((size, size)), np.zeros((product_size, product_size))
    prior_products = np.zeros((len(logit_indices), len(logit_indices)))
    for rows in mixture.iterate_blocks(run):
        weights, probabilities = mixture.weights[rows], mixture.probabilities[rows].T
        masses = probabilities * weights
        for c in range(mixture.k):
            for term, part in zip(mixture.terms, mixture.term_slices, strict=True):
                term_information[c, part, part] += term.compute_information(c, rows, masses[c])
        # The scores are scaled in place, so that each product is of an array with itself.
        scores = mixture.compute_scores(rows)
        scores *= np.sqrt(masses)[:, None]
        for c in range(component_count):
            own_products[c] += scores[c] @ scores[c].T
        scores *= np.sqrt(probabilities)[:, None]
        mean_scores = scores.reshape(size, -1)
        mean_products += mean_scores @ mean_scores.T
        priors = mixture.compute_priors(rows)[1] * np.sqrt(weights)
        design = prepend_ones(mixture.covariates[:, rows]) * np.sqrt(weights)
        term_information[:, :logit_size, :logit_size] += priors @ design.T
        priors = priors.reshape(len(logit_indices), -1)
        prior_products += priors @ priors.T
        if is_sandwich:
            mean_scores[logit_indices] -= priors
            if ordinal_term:
                influences = ordinal_term.compute_threshold_influences(rows)
                mean_scores = np.vstack([mean_scores, influences * np.sqrt(weights)])
            mean_scores *= np.sqrt(mixture.variance_weights[rows] / weights)
            score_products += mean_scores @ mean_scores.T
    complete = block_diag(*term_information)
    complete[np.ix_(logit_indices, logit_indices)] -= prior_products
    return complete, complete - block_diag(*own_products) + mean_products, score_products
