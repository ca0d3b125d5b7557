"""Estimate the time and memory that `inference` adds to a mixture's job."""

from partita.schemas.inference import MAX_EXPANDED_ROWS
from partita.schemas.mixture import MixtureSpec
from partita.schemas.shape import Shape
from partita.schemas.spec import Analysis

MATRIX_COUNT = 10  # Of the parameters' (P, P) matrices, held at once.
BYTES_PER_PARAMETER = 3000  # Its row in the result, as an object and as JSON.
BYTES_PER_OUTCOME_ROW = 200
MIN_BATCH_BYTES = 30e6  # The replicates that one thread fits together.

SECONDS_PER_SCORE = 2e-8  # For one row and one parameter.
SECONDS_PER_SCORE_PRODUCT = 6e-11
SECONDS_PER_CUBED_PARAMETER = 1e-9
STEPS_PER_REPLICATE = 100


def estimate_inference_bytes(spec: Analysis, shape: Shape, thread_count: int) -> float:
    if not (spec.inference and isinstance(method := spec.method, MixtureSpec)):
        return 0.0
    k, parameter_count = max(method.get_cluster_counts()), _count_parameters(method, shape)
    bytes_per_row = 8 * (2 * shape.d + 3 * k + 4 * _count_covariate_terms(shape))
    outcome_bytes = BYTES_PER_OUTCOME_ROW * shape.n * bool(spec.columns.distal_outcomes)
    error_bytes = parameter_count * (8 * MATRIX_COUNT * parameter_count + BYTES_PER_PARAMETER)
    error_bytes += bytes_per_row * shape.n + outcome_bytes
    if spec.inference.blrt_draws is None:
        return error_bytes
    batch_bytes = max(MIN_BATCH_BYTES, 2 * bytes_per_row * _count_replicate_rows(spec, shape))
    return max(error_bytes, thread_count * batch_bytes)  # The two stages are consecutive.


def estimate_standard_error_seconds(spec: Analysis, shape: Shape) -> float:
    """Return the time on one core of all but the bootstrap test, at the largest candidate."""
    if not (spec.inference and isinstance(method := spec.method, MixtureSpec)):
        return 0.0
    count, pass_count = _count_parameters(method, shape), 2 + len(spec.columns.distal_outcomes)
    seconds_per_row = count * (SECONDS_PER_SCORE * pass_count + SECONDS_PER_SCORE_PRODUCT * count)
    return shape.n * seconds_per_row + SECONDS_PER_CUBED_PARAMETER * count**3


def estimate_bootstrap_test_seconds(spec: Analysis, shape: Shape) -> float:
    if not (spec.inference and isinstance(method := spec.method, MixtureSpec)):
        return 0.0
    row_count = _count_replicate_rows(spec, shape)
    step_seconds = sum(
        method.estimate_step_seconds(shape, row_count, k)
        for k in method.get_cluster_counts()
        if k > 1
    )
    return (spec.inference.blrt_draws or 0) * STEPS_PER_REPLICATE * step_seconds


def _count_parameters(method: MixtureSpec, shape: Shape) -> int:
    component_count = max(method.get_cluster_counts()) + method.labels_noise()
    size = method.count_component_parameters(shape) + _count_covariate_terms(shape)
    return min(component_count, shape.n) * size


def _count_covariate_terms(shape: Shape) -> int:
    return sum(max(column.levels - 1, 1) for column in shape.auxiliary_columns)


def _count_replicate_rows(spec: Analysis, shape: Shape) -> int:
    is_expanded = shape.weighted and spec.columns.weight_type == "frequency"
    return max(shape.n, min(MAX_EXPANDED_ROWS, 100 * shape.n)) if is_expanded else shape.n
