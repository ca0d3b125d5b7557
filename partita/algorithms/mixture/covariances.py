"""The M-step of the 14 covariance models of Celeux and Govaert (1995).

"Gaussian parsimonious clustering models" decomposes a covariance into volume, shape and
orientation, and constrains each to be equal across components, varying, or the identity.

A symmetric matrix is packed in the order of `build_column_pairs`; if p = d, it is diagonal.
`vectors` (VECTOR_COUNT, ≥ max(p, k)) and `matrices` (k + 1, d, d) are scratch arrays.
"""

import math
from functools import cache, lru_cache

import numpy as np
from numba import types

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.mixture.em import OK, SINGULAR, TOO_SMALL
from partita.arrays import Floats, Ints

IDENTITY, EQUAL, VARYING = range(3)  # The constraints.

# The lower bound on a variable's conditional variance divided by 1 + mean², in standardised units.
# Rounding error in the sums is about 1e-14 on that scale.
MIN_RELATIVE_VARIANCE = 1e-10

LOG_TWO_PI = math.log(2 * math.pi)

VECTOR_COUNT = 4
INVERSE, COLUMN, SHAPE, VOLUMES = range(VECTOR_COUNT)  # The rows of `vectors`.

# numba's wrapper of LAPACK's dsyevd. Unlike np.linalg.eigh, it works in place and compiles no code.
_DOUBLES = types.CPointer(types.float64)
_decompose_symmetric = types.ExternalFunction(
    "numba_ez_xxxevd",
    types.intc(types.char, types.char, types.char, types.intp, _DOUBLES, types.intp, _DOUBLES),
)
_DOUBLE, _WITH_VECTORS, _LOWER = b"dVL"


@cache
def parse_constraints(model_name: str) -> tuple[int, int, int]:
    """Return the constraints on volume, shape and orientation, from a name such as VEI."""
    volume, shape, orientation = ("IEV".index(letter) for letter in model_name.ljust(3, "I"))
    return volume, shape, orientation


@lru_cache(maxsize=4096)
def count_covariance_parameters(model_name: str, k: int, d: int) -> int:
    counts_per_component = (min(d, 1), max(d - 1, 0), d * (d - 1) // 2)
    constraints = parse_constraints(model_name)
    return sum(
        (0, 1, k)[constraint] * count
        for constraint, count in zip(constraints, counts_per_component, strict=True)
    )


@compact_kernel
def estimate_gaussians(
    constraints: Ints, min_sizes: Floats, min_variances: Floats, pairs: Ints, pair_scales: Floats,
    sums: Floats, sizes: Floats, weights: Floats, axes: Floats, means: Floats, covariances: Floats,
    statuses: Ints, vectors: Floats, matrices: Floats,
) -> None:  # fmt: skip
    """Fill means (m, k, d) and covariances (m, k, p) from the feature sums (m, ≥ k, f).

    sizes (m, ≥ k) are the divisors of the scatter matrices. The first k of weights (m, ≥ k) must
    reach min_sizes (m,), and the first variances must reach min_variances (≤ d,). constraints
    (m, 3) apply to the covariances times pair_scales (p,). axes (m, d, d), or (m, 0, 0) if no
    model has a common orientation, are refined in place, and `weights` are normalised. Failures
    are marked in statuses (m,).
    """
    m, k, d = means.shape
    p = len(pairs)
    for mixture in range(m):
        scatters, mean, status, total = covariances[mixture], means[mixture], OK, 0.0
        for c in range(k):
            source = sums[mixture, c]
            for j in range(d):
                mean[c, j] = source[1 + j] / source[0]
            for i in range(p):
                centring = source[1 + pairs[i, 0]] * mean[c, pairs[i, 1]]
                scatters[c, i] = scatter = (source[1 + d + i] - centring) * pair_scales[i]
                total += scatter
            if not weights[mixture, c] >= min_sizes[mixture]:
                status = TOO_SMALL
        if status == OK and not math.isfinite(total):
            status = SINGULAR
        volume, shape = constraints[mixture, 0], constraints[mixture, 1]
        orientation = constraints[mixture, 2]
        width = p if orientation == shape != IDENTITY else d  # Of the matrices that are fitted.
        has_axes = status == OK and shape != orientation != IDENTITY
        if has_axes:
            _diagonalise_scatters(scatters, pairs, orientation, axes[mixture], matrices)
        if shape == IDENTITY:
            shape = volume
            _average_diagonals(scatters, d)
        # EVE and VVE alternate with sweeps of plane rotations (Flury and Gautschi, 1986).
        for sweep in range(3 if has_axes and orientation == EQUAL else int(status == OK)):
            if sweep:
                _rotate_common_axes(scatters, axes[mixture], matrices)
            _fit_volumes_and_shapes(scatters, sizes[mixture], volume, shape, d, width, vectors)
        for c in range(k):
            if has_axes:
                basis = axes[mixture] if orientation == EQUAL else matrices[c]
                _compose_covariance(basis, pairs, scatters[c], vectors)
            for i in range(p):
                is_fitted = has_axes or i < width
                scatters[c, i] = covariance = scatters[c, i] / pair_scales[i] if is_fitted else 0.0
                if status == OK and i < len(min_variances) and covariance < min_variances[i]:
                    statuses[mixture] = SINGULAR
        if status != OK:
            statuses[mixture] = status
        total = 0.0
        for c in range(weights.shape[1]):
            total += weights[mixture, c]
        for c in range(weights.shape[1]):
            weights[mixture, c] /= total


@compact_kernel
def _average_diagonals(scatters: Floats, d: int) -> None:
    """Replace the diagonal of each of scatters (k, p) with its mean."""
    for c in range(len(scatters)):
        trace = 0.0
        for j in range(d):
            trace += scatters[c, j]
        for j in range(d):
            scatters[c, j] = trace / d


@compact_kernel
def _fit_volumes_and_shapes(
    scatters: Floats, sizes: Floats, volume: int, shape: int, d: int, p: int, vectors: Floats
) -> None:
    """Overwrite the first p entries of scatters (k, ≥ p) with covariances, for sizes (≥ k,).

    Here `shape` constrains the whole matrix of determinant 1, so it includes the orientation.
    """
    k, volumes, common_shape = len(scatters), vectors[VOLUMES], vectors[SHAPE]
    n = total_volume = 0.0
    for c in range(k):
        n += sizes[c]
        volumes[c] = 1.0
        if shape == VARYING and volume == EQUAL:
            volumes[c] = math.exp(_invert_packed_matrix(scatters[c], d, p, vectors) / d)
            total_volume += volumes[c]
    for _ in range(200 if shape == EQUAL else 0):  # Alternate between the shape and the volumes.
        for i in range(p):
            total = 0.0
            for c in range(k):
                total += scatters[c, i] / volumes[c]
            common_shape[i] = total / n
        if volume == EQUAL:
            break
        _invert_packed_matrix(common_shape, d, p, vectors)
        relative_change = 0.0
        for c in range(k):
            trace = 0.0
            for i in range(p):
                trace += scatters[c, i] * vectors[INVERSE, i] * (1.0 if i < d else 2.0)
            new_volume = trace / (sizes[c] * d)
            relative_change += abs(new_volume / volumes[c] - 1)
            volumes[c] = new_volume
        if not relative_change > 1e-7:
            break
    for c in range(k):
        source, factor = common_shape, volumes[c]
        if shape == VARYING:
            source = scatters[c]
            factor = total_volume / (n * factor) if volume == EQUAL else 1 / sizes[c]
        for i in range(p):
            scatters[c, i] = factor * source[i]


@compact_kernel
def _diagonalise_scatters(
    scatters: Floats, pairs: Ints, orientation: int, axes: Floats, matrices: Floats
) -> None:
    """Overwrite the diagonals of scatters (k, p) with the sums of squares along each one's axes.

    For EEV and VEV, these are its sorted eigenvalues, and `matrices` gets the eigenvectors as rows.
    For EVE and VVE, `matrices` gets the scatters in the basis of the rows of axes (d, d).
    """
    k, d = len(scatters), matrices.shape[1]
    for a in range(d if orientation == EQUAL else 0):  # Modified Gram-Schmidt.
        for b in range(a + 1):
            dot = 0.0
            for j in range(d):
                dot += axes[a, j] * axes[b, j]
            factor = dot if b < a else 1 - 1 / math.sqrt(dot)
            for j in range(d):
                axes[a, j] -= factor * axes[b, j]
    for c in range(k):
        matrix, packed = matrices[c], scatters[c]
        for i in range(len(pairs)):
            a, b = pairs[i, 0], pairs[i, 1]
            matrix[a, b] = matrix[b, a] = packed[i]
        if orientation == VARYING:
            if _decompose_symmetric(
                _DOUBLE, _WITH_VECTORS, _LOWER, d, matrix.ctypes, d, packed.ctypes
            ):
                packed[0] = np.nan
            continue
        _multiply_by_transpose(axes, matrix, matrices[k])
        _multiply_by_transpose(axes, matrices[k], matrix)
        for j in range(d):
            packed[j] = matrix[j, j]


@compact_kernel
def _multiply_by_transpose(left: Floats, right: Floats, product: Floats) -> None:
    """Set product (d, d) to left @ right.T."""
    d = len(product)
    for a in range(d):
        for b in range(d):
            total = 0.0
            for j in range(d):
                total += left[a, j] * right[b, j]
            product[a, b] = total


@compact_kernel
def _rotate_common_axes(variances: Floats, axes: Floats, scatters: Floats) -> None:
    """Rotate each pair of rows of axes (d, d) to minimise Σ tr(scatter Σ⁻¹), for fixed variances.

    scatters (≥ k, d, d) are in the basis of the axes, and are rotated with them. Their diagonals
    then replace the variances (k, ≥ d).
    """
    k, d = len(variances), len(axes)
    for a in range(d):
        for b in range(a):
            diagonal_term = cross_term = 0.0
            for c in range(k):
                precision_difference = 1 / variances[c, b] - 1 / variances[c, a]
                diagonal_term += precision_difference * (scatters[c, a, a] - scatters[c, b, b])
                cross_term += 2 * precision_difference * scatters[c, a, b]
            angle = 0.5 * math.atan2(cross_term, diagonal_term)
            cos, sin = math.cos(angle), math.sin(angle)
            for c in range(k + 1):
                matrix = scatters[c] if c < k else axes
                for j in range(d):
                    x, y = matrix[a, j], matrix[b, j]
                    matrix[a, j], matrix[b, j] = cos * x + sin * y, cos * y - sin * x
                for j in range(d if c < k else 0):
                    x, y = matrix[j, a], matrix[j, b]
                    matrix[j, a], matrix[j, b] = cos * x + sin * y, cos * y - sin * x
    for c in range(k):
        for j in range(d):
            variances[c, j] = scatters[c, j, j]


@compact_kernel
def _compose_covariance(axes: Floats, pairs: Ints, packed: Floats, vectors: Floats) -> None:
    """Overwrite packed (p,) with axes.T @ diag(packed[:d]) @ axes, for axes (d, d)."""
    for j in range(len(axes)):
        vectors[COLUMN, j] = packed[j]
    for i in range(len(pairs)):
        total, a, b = 0.0, pairs[i, 0], pairs[i, 1]
        for j in range(len(axes)):
            total += vectors[COLUMN, j] * axes[j, a] * axes[j, b]
        packed[i] = total


@compact_kernel
def _invert_packed_matrix(packed: Floats, d: int, p: int, vectors: Floats) -> float:
    """Invert packed[:p] into vectors[INVERSE]. Return its log-determinant, or NaN if not definite.

    This is the sweep operator (Goodnight, 1979), which keeps the matrix symmetric. On the negated
    matrix, it gives the inverse. A positive definite matrix needs no pivoting.
    """
    matrix, column, log_determinant = vectors[INVERSE], vectors[COLUMN], 0.0
    for i in range(p):
        matrix[i] = -packed[i]
    for j in range(d):
        pivot = -matrix[j]
        log_determinant += math.log(pivot) if pivot > 0 else np.nan
        matrix[j] = reciprocal = 1 / pivot
        if p == d:
            continue
        for a in range(d):
            if a != j:
                i = d + (a * (a - 1) // 2 + j if a > j else j * (j - 1) // 2 + a)
                column[a], matrix[i] = matrix[i], 0.0
        column[j], matrix[j], offset = 1.0, 0.0, d
        for a in range(d):
            factor = column[a] * reciprocal
            matrix[a] += factor * column[a]
            for b in range(a):
                matrix[np.uint64(offset + b)] += factor * column[b]
            offset += a
    return log_determinant


@compact_kernel
def compute_log_density_coefficients(
    weights: Floats, means: Floats, covariances: Floats, pairs: Ints, coefficients: Floats,
    log_determinants: Floats, statuses: Ints, vectors: Floats,
) -> None:  # fmt: skip
    """Fill the zeroed coefficients (m, ≥ k, f) of the features in log(weight × density).

    weights is (m, ≥ k), means (m, k, d) and covariances (m, k, p). Also fills log_determinants
    (m, k), and marks singular mixtures in statuses (m,). Mixtures that are not OK are skipped.
    """
    m, k, d = means.shape
    precision = vectors[INVERSE]
    for mixture in range(m):
        for c in range(k if statuses[mixture] == OK else 0):
            mean, packed = means[mixture, c], covariances[mixture, c]
            output, p = coefficients[mixture, c], d
            for i in range(d, len(pairs)):
                if packed[i]:
                    p = len(pairs)
                    break
            log_determinants[mixture, c] = constant = _invert_packed_matrix(packed, d, p, vectors)
            for i in range(p):
                a, b, value = pairs[i, 0], pairs[i, 1], precision[i] * (0.5 if i < d else 1.0)
                output[1 + d + i] = -value
                output[1 + a] += value * mean[b]
                output[1 + b] += value * mean[a]
            for j in range(d):
                constant += output[1 + j] * mean[j] + LOG_TWO_PI
                if not 0 < precision[j] * MIN_RELATIVE_VARIANCE * (1 + mean[j] * mean[j]) < 1:
                    statuses[mixture] = SINGULAR
            output[0] = math.log(weights[mixture, c]) - 0.5 * constant
            if not math.isfinite(constant):
                statuses[mixture] = SINGULAR
