"""The derivatives of a Gaussian log-density, under the constraints of its covariance model.

With Σ = F F', a component's parameters are m and a symmetric S, which give the mean μ + F m and
the covariance F exp(S) F'. Every covariance model is a linear constraint on S, except that those
with a constraint on the orientation alone (EVE, VVE, EEV and VEV) are so only to first order. For
them the information omits the constraint's curvature, whose expectation is 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtr

from partita.algorithms.mixture.covariances import EQUAL, IDENTITY, VARYING, parse_constraints
from partita.algorithms.mixture.encoding import MIN_PROBABILITY
from partita.algorithms.mixture.features import build_column_pairs
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints


def _share_directions(directions: Floats, constraint: int, k: int) -> Floats:
    """Convert one component's directions (count, size) to those of k, (·, k·size)."""
    sharing = {IDENTITY: np.empty((0, k)), EQUAL: np.ones((1, k)), VARYING: np.eye(k)}[constraint]
    return np.asarray(np.kron(sharing, directions), np.float64)


def _build_diagonal_directions(model_name: str, k: int, d: int, size: int) -> Floats:
    """Return the free directions of the means and of the diagonal of S, the first 2d parameters."""
    volume, shape, _ = parse_constraints(model_name)
    means, diagonal = np.eye(d, size), np.eye(d, size, d)
    return np.vstack([
        _share_directions(means, VARYING, k),
        _share_directions(diagonal.sum(axis=0, keepdims=True), volume, k),
        _share_directions(diagonal[1:] - diagonal[:1], shape, k),
    ])  # fmt: skip


def _compute_normal_density(values: Floats) -> Floats:
    return np.asarray(np.exp(-(values**2) / 2) / np.sqrt(2 * np.pi))


class _OrdinalDerivatives(NamedTuple):
    """Of an ordinal column's L level probabilities, in r = L + 1 of a component's parameters."""

    indices: Ints  # (r,): its mean, its log variance and its thresholds.
    probabilities: Floats  # (L,)
    scores: Floats  # (L, r): of their logarithms.
    informations: Floats  # (L, r, r)


@dataclass(frozen=True)
class DiagonalGaussianTerm:
    """Independent numeric and latent variables. After m and S come the ordinal thresholds."""

    values: Floats  # (numeric columns, n); NaN if missing.
    ordinal_levels: Ints  # (ordinal columns, n); the level count if missing.
    thresholds: Sequence[Floats]  # (L - 1,) for each ordinal column: marginal quantiles.
    observed_weights: Floats  # (ordinal columns,): the weight of the rows that are not missing.
    means: Floats  # (k, d)
    variances: Floats  # (k, d)
    model_name: str
    loadings: Floats  # (reported columns, d): from the variables to the reported columns.

    @property
    def size(self) -> int:
        return 2 * len(self.means[0]) + self.threshold_count

    @property
    def threshold_count(self) -> int:
        return sum(map(len, self.thresholds))

    def compute_scores(self, component: int, rows: slice) -> Floats:
        residuals, is_observed = self._standardise_rows(component, rows)
        (count, n), d = residuals.shape, self.means.shape[1]
        scores = np.zeros((self.size, n))
        scores[:count], scores[d : d + count] = residuals, (residuals**2 - is_observed) / 2
        for levels, column in zip(self.ordinal_levels, self._ordinals[component], strict=True):
            scores[column.indices] = np.pad(column.scores, ((0, 1), (0, 0)))[levels[rows]].T
        return scores

    def compute_information(self, component: int, rows: slice, weights: Floats) -> Floats:
        residuals, is_observed = self._standardise_rows(component, rows)
        information, means = np.zeros((self.size, self.size)), np.arange(len(residuals))
        variances = means + self.means.shape[1]
        information[means, means] = is_observed @ weights
        information[means, variances] = information[variances, means] = residuals @ weights
        information[variances, variances] = residuals**2 @ weights / 2
        for levels, column in zip(self.ordinal_levels, self._ordinals[component], strict=True):
            totals = np.bincount(levels[rows], weights, len(column.probabilities) + 1)[:-1]
            information[np.ix_(column.indices, column.indices)] = np.tensordot(
                totals, column.informations, 1
            )
        return information

    def build_free_directions(self) -> Floats:
        k, d = self.means.shape
        return _build_diagonal_directions(self.model_name, k, d, self.size)

    def differentiate_fields(self, component: int) -> dict[str, Floats]:
        factor = self.loadings * np.sqrt(self.variances[component])
        (count, d), fractions = factor.shape, factor**2 / (factor**2).sum(axis=1, keepdims=True)
        gradients = np.zeros((2 * count, self.size))
        gradients[:, : 2 * d] = block_diag(factor, fractions)
        fields = {"means": gradients[:count], "variances": gradients[count:]}
        blocks = []
        for column in self._ordinals[component]:
            complements = np.maximum(1 - column.probabilities[:, None], MIN_PROBABILITY)
            blocks.append(np.zeros((len(complements), self.size)))
            blocks[-1][:, column.indices] = column.scores / complements
        return fields | ({"probabilities": np.vstack(blocks)} if blocks else {})

    def compute_threshold_influences(self, rows: slice) -> Floats:
        """Return the change (thresholds, rows) in each threshold per unit of a row's weight."""
        influences = []
        for levels, thresholds, total in zip(
            self.ordinal_levels[:, rows], self.thresholds, self.observed_weights, strict=True
        ):
            residuals = (levels <= np.arange(len(thresholds))[:, None]) - ndtr(thresholds)[:, None]
            residuals *= levels <= len(thresholds)
            influences.append(residuals / (total * _compute_normal_density(thresholds))[:, None])
        return np.vstack(influences)

    def _standardise_rows(self, component: int, rows: slice) -> tuple[Floats, Floats]:
        """Return the numeric columns' residuals, 0 if missing, and 1 for each observed value."""
        count, values = len(self.values), self.values[:, rows]
        means, variances = self.means[component, :count], self.variances[component, :count]
        residuals = (values - means[:, None]) / np.sqrt(variances)[:, None]
        return np.nan_to_num(residuals, copy=False), 1.0 - np.isnan(values)

    @cached_property
    def _ordinals(self) -> list[list[_OrdinalDerivatives]]:
        """By component, then by ordinal column."""
        columns = range(len(self.thresholds))
        return [[self._differentiate_levels(c, j) for j in columns] for c in range(len(self.means))]

    def _differentiate_levels(self, component: int, column: int) -> _OrdinalDerivatives:
        """Differentiate the differences of Φ(u), where u are the standardised thresholds."""
        d, variable = self.means.shape[1], len(self.values) + column
        sd = np.sqrt(self.variances[component, variable])
        u = (self.thresholds[column] - self.means[component, variable]) / sd
        du = np.column_stack([-np.ones(len(u)), -u / 2, np.eye(len(u)) / sd])
        d2u = np.zeros((len(u), len(u) + 2, len(u) + 2))
        d2u[:, 1] -= du / 2
        d2u[:, :, 1] -= du / 2
        d2u[:, 1, 1] -= u / 4
        densities, bounds = _compute_normal_density(u), np.concatenate([[-np.inf], u, [np.inf]])
        gradients = densities[:, None] * du
        hessians = densities[:, None, None] * (d2u - np.einsum("l,la,lb->lab", u, du, du))
        # The nearer tail avoids cancellation.
        probabilities = np.where(bounds[:-1] > 0, -np.diff(ndtr(-bounds)), np.diff(ndtr(bounds)))
        probabilities = np.maximum(probabilities, MIN_PROBABILITY)
        scores = np.diff(gradients, axis=0, prepend=0, append=0) / probabilities[:, None]
        curvatures = np.diff(hessians, axis=0, prepend=0, append=0) / probabilities[:, None, None]
        first_threshold = 2 * d + sum(map(len, self.thresholds[:column]))
        indices = np.append([variable, d + variable], first_threshold + np.arange(len(u)))
        informations = scores[:, :, None] * scores[:, None] - curvatures
        return _OrdinalDerivatives(indices, probabilities, scores, informations)


@dataclass(frozen=True)
class FullGaussianTerm:
    """Correlated numeric variables. S is packed in the order of `build_column_pairs`."""

    values: Floats  # (d, n); NaN if missing.
    means: Floats  # (k, d)
    covariances: Floats  # (k, d, d)
    scales: Floats  # (d,): the model constrains the variables multiplied by these.
    model_name: str
    loadings: Floats  # As in `DiagonalGaussianTerm`.

    @property
    def size(self) -> int:
        return len(self.values) + len(self._pairs[0])

    def compute_scores(self, component: int, rows: slice) -> Floats:
        residuals, precisions, patterns = self._whiten_rows(component, rows)
        a, b = self._pairs
        products = residuals[a] * residuals[b] - precisions[:, a, b][patterns].T
        return np.vstack([residuals, products * self._multipliers[:, None]])

    def compute_information(self, component: int, rows: slice, weights: Floats) -> Floats:
        residuals, precisions, patterns = self._whiten_rows(component, rows)
        (a, b), d, weighted = self._pairs, len(residuals), residuals * weights
        if len(patterns) == 1:  # The sums over the rows can be taken first.
            totals, first_moments = weights.sum(keepdims=True), weighted.sum(axis=1)[None]
            second_moments = (weighted @ residuals.T)[None]
        else:
            totals, first_moments, precisions = weights, weighted.T, precisions[patterns]
            second_moments = np.einsum("ai,bi->iab", weighted, residuals)
        expected_moments = totals[:, None, None] * precisions
        cross = np.tensordot(precisions, first_moments, (0, 0))
        cross = (cross[:, a, b] + cross[:, b, a]) * self._multipliers
        tensor = np.tensordot(precisions, second_moments - expected_moments / 2, (0, 0))
        # The second-order term of exp(S).
        tensor -= np.multiply.outer(np.eye(d), (second_moments - expected_moments).sum(axis=0) / 2)
        quadratic = sum(
            tensor[row[:, None], column, other_row[:, None], other_column]
            for row, other_row in ((a, b), (b, a))
            for column, other_column in ((a, b), (b, a))
        ) * np.outer(self._multipliers, self._multipliers)
        return np.block([[expected_moments.sum(axis=0), cross], [cross.T, quadratic]])

    def build_free_directions(self) -> Floats:
        (k, d), (_, shape, orientation) = self.means.shape, parse_constraints(self.model_name)
        off_diagonal = np.eye(self.size)[2 * d :]
        rotations = _share_directions(off_diagonal, orientation, k)
        if (shape, orientation) == (VARYING, EQUAL):
            # A common rotation changes each S in proportion to its eigenvalues' difference.
            a, b = (indices[d:] for indices in self._pairs)
            sds = np.linalg.norm(self._factors * self.scales[:, None], axis=1)
            differences = sds[:, a] / sds[:, b] - sds[:, b] / sds[:, a]
            rotations *= differences.T.repeat(self.size, axis=1)
            rotations /= np.abs(rotations).max(axis=1, keepdims=True) + 1e-300
        return np.vstack([_build_diagonal_directions(self.model_name, k, d, self.size), rotations])

    def differentiate_fields(self, component: int) -> dict[str, Floats]:
        factor, (a, b) = self.loadings @ self._factors[component], self._pairs
        products = 2 * self._multipliers * factor[:, a] * factor[:, b]
        gradients = block_diag(factor, products / (factor**2).sum(axis=1, keepdims=True))
        return {"means": gradients[: len(factor)], "variances": gradients[len(factor) :]}

    def _whiten_rows(self, component: int, rows: slice) -> tuple[Floats, Floats, Ints]:
        """Return F'Q(x - μ) (d, rows), F'QF (g, d, d), and each row's index among the g patterns.

        Q is the inverse covariance of a pattern's observed variables, padded with zeros. If all
        rows have one pattern, the indices have length 1.
        """
        factor, values = self._factors[component], self.values[:, rows]
        first_rows, _, patterns = find_unique_rows(np.isnan(values).T)
        is_observed = ~np.isnan(values[:, first_rows]).T
        is_kept = is_observed[:, :, None] & is_observed[:, None]
        inverses = np.linalg.inv(np.where(is_kept, factor @ factor.T, np.eye(len(factor))))
        projections = factor.T @ (inverses * is_kept)
        offsets = np.nan_to_num(values - self.means[component, :, None], copy=False)
        if len(first_rows) == 1:
            return projections[0] @ offsets, projections @ factor, patterns[:1]
        residuals = np.einsum("iab,bi->ai", projections[patterns], offsets)
        return residuals, projections @ factor, patterns

    @cached_property
    def _factors(self) -> Floats:
        """(k, d, d): F, whose columns are the principal axes unless any factor would do."""
        _, shape, orientation = parse_constraints(self.model_name)
        if shape == orientation:
            return np.asarray(np.linalg.cholesky(self.covariances), np.float64)
        scaled = self.covariances * np.outer(self.scales, self.scales)
        axes = np.linalg.eigh(scaled if orientation == VARYING else scaled[:1])[1]
        variances = (axes * (scaled @ axes)).sum(axis=1, keepdims=True)
        return np.asarray(axes * np.sqrt(variances) / self.scales[:, None])

    @cached_property
    def _pairs(self) -> Ints:
        """(2, p): the row and column of each packed entry."""
        return build_column_pairs(len(self.values)).T

    @cached_property
    def _multipliers(self) -> Floats:
        """(p,): an off-diagonal parameter sets two entries of S, and a diagonal one only one."""
        return np.where(np.equal(*self._pairs), 0.5, 1.0)
