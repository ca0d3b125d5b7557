"""The E-step of a mixture of exponential families, whose log-density is linear in row features.

A row's f features are the constant 1, its d values, p products of pairs of values, any
covariates, and one indicator per level. The log-densities and the expected sufficient statistics
(Dempster, Laird and Rubin, 1977) are then two matrix products, which are computed for a batch of
mixtures at once.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.mixture.vectors import (
    TILE_COMPONENTS,
    VECTOR_BYTES,
    accumulate_feature_sums,
    apply_softmax,
    compute_log_joint,
    copy_padded,
    fill_products,
)
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels, Mask

CHUNK_ROW_COUNT = 16_384  # Rows per kernel call.
BLOCK_BYTES = 2048  # Per feature, of the rows that a kernel holds at once.
NO_INDICATOR = -1
LOG_TOTAL_COUNT = 3  # The length of the last axis of `SufficientStatistics.log_totals`.

# Single precision requires values and weights whose products neither overflow nor cancel, and
# coefficients that amplify its rounding error in a variance to at most about 1e-4.
MAX_SINGLE_VALUE, MAX_SINGLE_LOG_WEIGHT, MAX_SINGLE_COEFFICIENT = 100.0, 20.0, 1000.0
SINGLE_EPSILON = float(np.finfo(np.float32).eps)
NO_ARRAY = np.empty((0, 0))


class SufficientStatistics(NamedTuple):
    """The result of an E-step of m mixtures with k components each."""

    sums: Floats  # (m, k, f): the sum of each feature, weighted by responsibility and row weight.
    # (m, 3): weighted sums over the rows of the log-density (log L), the logarithm of the highest
    # responsibility, and the entropy of the responsibilities.
    log_totals: Floats


class Posterior(NamedTuple):
    """The per-row results of one mixture."""

    probabilities: Floats  # (n, k)
    log_densities: Floats  # (n,)


def build_column_pairs(d: int, has_cross_products: bool = True) -> Ints:
    """Return the indices (p, 2) of a packed symmetric matrix: diagonal, then lower triangle."""
    diagonal = np.repeat(np.arange(d), 2).reshape(d, 2)
    if not has_cross_products:
        return diagonal
    return np.vstack([diagonal, np.column_stack(np.tril_indices(d, -1))])


def unpack_matrices(packed: Floats, pairs: Ints, d: int) -> Floats:
    """Convert packed (..., p), in the order of pairs (p, 2), to symmetric matrices (..., d, d)."""
    matrices, (a, b) = np.zeros((*packed.shape[:-1], d, d)), pairs.T
    matrices[..., a, b] = matrices[..., b, a] = packed
    return matrices


@dataclass(frozen=True)
class FeatureRows:
    """Weighted rows whose features are computed on demand. Column-major, so row loops vectorise."""

    values: Floats  # (d, n)
    pairs: Ints  # (p, 2): the pairs of columns of `values` whose products are features.
    codes: Labels  # (c, n): per coded column, the index of the indicator set, or NO_INDICATOR.
    indicator_count: int
    weights: Floats  # (n,)
    # (q, n): features that are in no product. Without any, the shape may be (0, 0).
    covariates: Floats = field(default_factory=lambda: np.empty((0, 0)), kw_only=True)
    # The acceptable rounding error of log L, per row. If it allows, single precision is used.
    max_error: float = field(default=0.0, kw_only=True)

    @classmethod
    def from_values(cls, values: Floats, weights: Floats) -> Self:
        """Return rows of values (d, n), with all their products and no indicators."""
        no_codes = np.empty((0, len(weights)), np.int32)
        return cls(values, build_column_pairs(len(values)), no_codes, 0, weights)

    @property
    def n(self) -> int:
        return len(self.weights)

    @cached_property
    def covariate_offset(self) -> int:
        """The index of the first feature after the products."""
        return 1 + len(self.values) + len(self.pairs)

    @cached_property
    def indicator_offset(self) -> int:
        """The index of the first feature that is an indicator."""
        return self.covariate_offset + len(self.covariates)

    @cached_property
    def feature_count(self) -> int:
        return self.indicator_offset + self.indicator_count

    @cached_property
    def feature_pairs(self) -> Ints:
        """(1 + d + p, 2): the factors of the first features. 0 is the constant, j + 1 column j."""
        indices = np.arange(1 + len(self.values))
        return np.vstack([np.column_stack([0 * indices, indices]), self.pairs + 1])

    @property
    def kernel_arguments(self) -> tuple[Floats, Ints, Floats, Labels, Floats]:
        return self.values, self.pairs, self.covariates, self.codes, self.weights

    def take_rows(self, indices: Ints, weights: Floats) -> Self:
        values, codes = self.values.take(indices, axis=1), self.codes.take(indices, axis=1)
        covariates = self.covariates
        if len(covariates):
            covariates = covariates.take(indices, axis=1)
        return replace(self, values=values, codes=codes, weights=weights, covariates=covariates)

    def compute_feature_sums(self, responsibilities: Floats) -> Floats:
        """Return the weighted sums (k, f) of the features, for responsibilities (k, n)."""
        return self.sum_features(responsibilities * self.weights, 0)

    def sum_features(self, masses: Floats, start: int) -> Floats:
        """Return masses (c, b) @ features (f, b).T, for the b rows from `start` on."""
        (count, row_count), f = masses.shape, self.feature_count
        sums, log_totals = np.zeros((count, f)), np.empty((1, LOG_TOTAL_COUNT))
        accumulate_e_step(
            *self.kernel_arguments, sums, np.ones(1, bool), start, start + row_count, sums,
            log_totals, NO_ARRAY, np.ascontiguousarray(masses),
            allocate_workspace(sums[None], row_count),
        )  # fmt: skip
        return sums

    def compute_e_step(
        self, coefficients: Floats, run: RunContext, posterior_out: Floats | None = None
    ) -> SufficientStatistics:
        """Perform the E-step, where coefficients (m, k, f) @ features is log(weight × density).

        If m is 1, `posterior_out` (n, k + 1) can receive each row's probabilities and log-density;
        the sums are then not computed.
        """
        m, rounded = len(coefficients), np.empty(coefficients.shape, np.float32)
        errors, is_single = np.empty((m, rounded[0].size)), np.empty(m, bool)
        single_count = _round_coefficients(
            coefficients.reshape(m, -1), self.max_single_coefficient, rounded.reshape(m, -1),
            errors, is_single,
        )  # fmt: skip
        output = NO_ARRAY if posterior_out is None else posterior_out

        def compute_chunk(start: int, stop: int) -> SufficientStatistics:
            statistics = SufficientStatistics(
                np.zeros(coefficients.shape), np.zeros((m, LOG_TOTAL_COUNT))
            )
            if single_count:
                self._accumulate_chunk(rounded, is_single, start, stop, statistics, output)
            if single_count < m:
                self._accumulate_chunk(coefficients, ~is_single, start, stop, statistics, output)
            return statistics

        if self.n <= CHUNK_ROW_COUNT:
            statistics = compute_chunk(0, self.n)
        else:  # The statistics of all chunks together must take less memory than the rows.
            min_chunk_size = 4 * coefficients.size // (1 + len(self.values) + len(self.codes))
            chunk_count = -(-self.n // max(CHUNK_ROW_COUNT, min_chunk_size))
            chunk_size = -(-self.n // chunk_count)
            statistics = sum_statistics(run.map_blocks(compute_chunk, self.n, chunk_size))
        if single_count:  # The sums are the gradient of log L in the coefficients.
            statistics.log_totals[:, 0] += np.vecdot(errors, statistics.sums.reshape(m, -1))
        return statistics

    def compute_posterior(
        self, coefficients: Floats, run: RunContext, has_probabilities: bool = True
    ) -> Posterior:
        """Return the per-row results for coefficients (k, f); probabilities may be left (n, 0)."""
        output = np.empty((self.n, len(coefficients) * has_probabilities + 1))
        self.compute_e_step(coefficients[None], run, output)
        return Posterior(output[:, :-1], output[:, -1])

    @cached_property
    def max_single_coefficient(self) -> float:
        """The bound on a mixture's coefficients for single precision; 0 if the rows exclude it."""
        if not self.max_error:
            return 0.0
        for array in (self.values, self.covariates):
            if max(array.max(initial=0), -array.min(initial=0)) > MAX_SINGLE_VALUE:
                return 0.0
        if np.abs(np.log([self.weights.min(), self.weights.max()])).max() > MAX_SINGLE_LOG_WEIGHT:
            return 0.0
        # The rows' rounding errors are independent, so their mean falls as 1 / √n.
        return min(self.max_error * self.n**0.5 / SINGLE_EPSILON, MAX_SINGLE_COEFFICIENT)

    def _accumulate_chunk(
        self, coefficients: Any, is_selected: Mask, start: int, stop: int,
        statistics: SufficientStatistics, posterior_out: Floats,
    ) -> None:  # fmt: skip
        """Add the E-step of the selected mixtures, in the precision of coefficients (m, k, f)."""
        shape = (-1, self.feature_count)
        accumulate_e_step(
            *self.kernel_arguments, coefficients.reshape(shape), is_selected, start, stop,
            statistics.sums.reshape(shape), statistics.log_totals, posterior_out, NO_ARRAY,
            allocate_workspace(coefficients, stop - start),
        )  # fmt: skip


def sum_statistics(chunks: list[SufficientStatistics]) -> SufficientStatistics:
    """Add the statistics of all chunks to those of the first, in order, and return them."""
    sums, log_totals = chunks[0]
    for chunk in chunks[1:]:
        sums += chunk.sums
        log_totals += chunk.log_totals
    return chunks[0]


def allocate_workspace(coefficients: Any, n: int) -> Any:
    """Return the scratch array of `accumulate_e_step`, for n rows and coefficients (m, k, f).

    It starts on a cache line. Its stride is an odd number of vectors, so that its rows map to
    different cache sets.
    """
    (m, k, f), itemsize = coefficients.shape, coefficients.itemsize
    stride = (-(-min(n * itemsize, BLOCK_BYTES) // VECTOR_BYTES) | 1) * VECTOR_BYTES
    shape = (f + 2 + min(m, TILE_COMPONENTS) * k, stride // itemsize)
    buffer = np.empty(shape[0] * stride + VECTOR_BYTES, np.uint8)
    return np.ndarray(shape, coefficients.dtype, buffer, -buffer.ctypes.data % VECTOR_BYTES)


@compact_kernel
def _round_coefficients(
    coefficients: Floats, bound: float, rounded: Any, errors: Floats, is_single: Mask
) -> int:
    """Mark in is_single (m,) the rows of coefficients (m, s) below `bound`, and count them.

    Fills the float32 `rounded`, and its `errors`, which are 0 for the other rows.
    """
    count = 0
    for mixture in range(len(coefficients)):
        is_below = bound > 0
        for i in range(coefficients.shape[1] if is_below else 0):
            rounded[mixture, i] = value = coefficients[mixture, i]
            errors[mixture, i] = value - rounded[mixture, i]
            is_below &= abs(value) < bound
        for i in range(0 if is_below else coefficients.shape[1]):
            errors[mixture, i] = 0.0
        is_single[mixture] = is_below
        count += is_below
    return count


@compact_kernel
def accumulate_e_step(
    values: Floats, pairs: Ints, covariates: Floats, codes: Labels, weights: Floats,
    coefficients: Floats, is_selected: Mask, start: int, stop: int, sums: Floats,
    log_totals: Floats, posterior_out: Floats, masses: Floats, workspace: Floats,
) -> None:  # fmt: skip
    """Add the E-step of the rows in range(start, stop) to sums (m·k, f) and log_totals (m, 3).

    The first five arrays are those of `FeatureRows`. Only the mixtures in is_selected (m,) are
    computed, in the precision of coefficients (m·k, f). The next two arrays may be (0, 0).
    posterior_out is (n, k + 1) as in `FeatureRows.compute_e_step`, or (n, 1) for the log-densities
    alone. masses (k, stop - start) replace the weighted responsibilities of one mixture.
    """
    m, f, d = len(log_totals), sums.shape[1], len(values)
    k, lane_count = len(sums) // m, VECTOR_BYTES // workspace.itemsize
    block_weights, log_densities, log_joint = workspace[f], workspace[f + 1], workspace[f + 2 :]
    covariate_offset = 1 + d + len(pairs)
    indicator_offset, block_size = covariate_offset + len(covariates), len(block_weights)
    for row in range(block_size):
        workspace[0, row] = block_weights[row] = 1.0
    for block_start in range(start, stop, block_size):
        row_count = stop - block_start if stop - block_start < block_size else block_size
        n = (row_count + lane_count - 1) & -lane_count
        copy_padded(values, block_start, row_count, workspace, 1, n)
        fill_products(workspace, pairs, 1 + d, n)
        copy_padded(covariates, block_start, row_count, workspace, covariate_offset, n)
        for indicator in range(indicator_offset, f):
            for row in range(n):
                workspace[np.uint64(indicator), row] = 0.0
        for column in range(len(codes)):
            for row in range(row_count):
                code = codes[column, np.uint64(block_start + row)]
                if code != NO_INDICATOR:
                    workspace[np.uint64(indicator_offset + code), row] = 1.0
        if not len(posterior_out):
            copy_padded(weights, block_start, row_count, workspace, f, n)
        copy_padded(masses, block_start - start, row_count, log_joint, 0, n)
        first = 0
        for last in range(1, m + 1):  # TILE_COMPONENTS mixtures fill whole tiles for every k.
            if not is_selected[first]:
                first = last
            if first == last or (last < m and last - first < TILE_COMPONENTS and is_selected[last]):
                continue
            if not len(masses):
                batch = coefficients[first * k : last * k]
                compute_log_joint(batch, _count_used_features(batch), workspace, n, log_joint)
                for index in range(last - first):
                    components, totals = (
                        log_joint[index * k : index * k + k],
                        log_totals[first + index],
                    )
                    apply_softmax(components, block_weights, n, log_densities, totals)
            if not len(posterior_out):
                accumulate_feature_sums(log_joint, workspace, n, sums[first * k : last * k])
            first = last
        for c in range(posterior_out.shape[1]):
            source = log_joint[c] if c < posterior_out.shape[1] - 1 else log_densities
            for row in range(row_count):
                posterior_out[np.uint64(block_start + row), c] = source[row]


@compact_kernel
def _count_used_features(coefficients: Floats) -> int:
    """Count the columns of (c, f) before any trailing zeros, as in a diagonal covariance model."""
    for feature in range(coefficients.shape[1] - 1, 0, -1):
        for c in range(len(coefficients)):
            if coefficients[c, feature] != 0:
                return feature + 1
    return 1


def compute_responsibilities(
    log_joint: Floats, weights: Floats, log_totals: Floats
) -> tuple[Floats, Floats]:
    """Return the responsibilities (m·k, n) times weights (n,), and the last log-densities (n,).

    This is a softmax of log_joint (m·k, n) over each mixture. It adds to log_totals (m, 3).
    """
    count, n = log_joint.shape
    padded = np.empty((count + 2, n + -n % (VECTOR_BYTES // log_joint.itemsize)))
    padded[:count, :n], padded[count, :n], padded[:, n:] = log_joint, weights, 0.0
    _apply_softmaxes(padded[:count], padded[count], padded[-1], log_totals)
    return padded[:count, :n], padded[-1, :n]


@compact_kernel
def _apply_softmaxes(
    log_joint: Floats, weights: Floats, log_densities: Floats, log_totals: Floats
) -> None:
    k = len(log_joint) // len(log_totals)
    for mixture in range(len(log_totals)):
        components = log_joint[mixture * k : mixture * k + k]
        apply_softmax(components, weights, len(weights), log_densities, log_totals[mixture])
