"""Accept or reject a job from its spec and its table's summary, before any row is loaded."""

from dataclasses import dataclass
from typing import Any

from pydantic import ByteSize

from partita.errors import OverLimit
from partita.schemas.columns import PreparedColumn
from partita.schemas.cost import count_criterion_draws, estimate_analysis_seconds
from partita.schemas.datasets import ColumnInfo, TableInfo
from partita.schemas.inference_cost import estimate_inference_bytes
from partita.schemas.method import MethodSpec
from partita.schemas.spec import Analysis
from partita.tables.plan import Plan, make_plan
from partita_workers.resources import Estimate
from partita_workers.settings import get_settings

IDLE_WORKER_BYTES = 380e6  # Libraries, compiled kernels and the sample's distances.
BYTES_PER_CELL = 16  # The stored value and its prepared copy.
BYTES_PER_ROW = 64  # Weights, row indices and labels.
SECONDS_PER_CELL = 1e-8
SECONDS_PER_ROW = 2e-7
SECONDS_PER_COMPARISON = 2e-11  # Of one value of a new row with one of a model's.
MAX_INDEXED_COLUMNS = 16

# Measured peaks, rounded up. Centres and warnings are Python objects before they are JSON.
BYTES_PER_CLUSTER = 2000
BYTES_PER_CENTRE_VALUE = 300
BYTES_PER_PREDICTED_CELL = 40
BYTES_PER_PREDICTED_NUMBER = 55
BYTES_PER_WARNING = 500
BYTES_PER_PROBABILITY = 32
REPLY_BYTES_PER_NUMBER = 20
REPLY_BYTES_PER_WARNING = 70


@dataclass(frozen=True)
class AdmittedJob:
    plan: Plan[Analysis]
    estimate: Estimate
    timeout: float


def admit_job(spec: Analysis, info: TableInfo) -> AdmittedJob:
    plan, settings = make_plan(spec, info), get_settings()
    method, shape = plan.spec.method, plan.shape
    cell_count = shape.n * len(plan.needed)
    if (source := shape.unreduced or shape).vector_name:  # An element takes 4 bytes, not 8.
        cell_count += shape.n * source.d // (2 if plan.spec.keeps_float32() else 1)
    # Bootstrap samples are fitted concurrently, each on about two thirds of the rows.
    is_resampled = spec.stability or count_criterion_draws(plan.spec)
    concurrent_fits = 1 + (0.7 * settings.threads if is_resampled else 0)
    if spec.stability and spec.stability.branch_support:  # Its samples may have all the rows.
        concurrent_fits = max(concurrent_fits, settings.threads)
    estimate = Estimate(
        memory_bytes=round(
            IDLE_WORKER_BYTES
            + estimate_inference_bytes(plan.spec, shape, settings.threads)
            + 8 * cell_count * (spec.prepare.row_scale != "none")  # The rows before scaling.
            + concurrent_fits
            * (
                BYTES_PER_CELL * cell_count
                + BYTES_PER_ROW * shape.n
                + method.estimate_memory(shape)
            )
        ),
        seconds=SECONDS_PER_CELL * cell_count + estimate_analysis_seconds(plan.spec, shape),
    )
    description = f"{method.name} on {shape.n:,} rows and {shape.d:,} columns"
    hint = method.limit_hint
    if plan.spec.inference:
        description += ", with inference,"
        hint = "Try a lower maximum k, fewer columns, simpler models or fewer inference.blrt_draws."
    _check_memory(estimate.memory_bytes, description, hint)
    _check_time(estimate.seconds / settings.threads, description, hint)
    return AdmittedJob(plan, estimate, resolve_timeout(spec))


def resolve_timeout(spec: Analysis) -> float:
    max_seconds = get_settings().job_seconds
    return min(spec.timeout or max_seconds, max_seconds)


def admit_clusters(row_count: int, column_count: int, k: int) -> Estimate:
    """Return the cost of scoring and describing a partition into k clusters, or reject it.

    A worker also calls this once it has labels, since a height or a radius does not fix k.
    """
    memory_bytes = (
        IDLE_WORKER_BYTES
        + row_count * (BYTES_PER_ROW + BYTES_PER_CELL * column_count)
        + k * (BYTES_PER_CLUSTER + BYTES_PER_CENTRE_VALUE * column_count)
    )
    seconds = SECONDS_PER_CELL * row_count * column_count
    seconds += 1e-9 * k**2 * (8 + column_count)  # Davies-Bouldin compares all pairs of centres.
    description = f"A result with {k:,} clusters and {column_count:,} columns"
    hint = "Request fewer clusters: a lower k, or a greater height or radius."
    _check_memory(memory_bytes, description, hint)
    _check_time(seconds, description, hint)
    return Estimate(memory_bytes=round(memory_bytes), seconds=seconds)


def admit_batch(
    spec: Analysis, k: int, width: int, predictor_bytes: int, info: TableInfo
) -> tuple[Estimate, int]:
    """Return the cost of a batch prediction and the size of its output, or reject it.

    `width` is the number of values that the model reads from each row.
    """
    method, n = spec.method, info.rows
    has_probabilities = method.stores_probabilities
    described = admit_clusters(n, width, k)
    memory_bytes = described.memory_bytes + 3 * predictor_bytes
    memory_bytes += n * (BYTES_PER_ROW + BYTES_PER_PROBABILITY * k * has_probabilities)
    # A row is compared with each stored number at most, and a spatial index skips most of them.
    stored_count = predictor_bytes / 8
    compared_count = stored_count if width > MAX_INDEXED_COLUMNS else width * stored_count**0.5
    seconds = described.seconds + n * (SECONDS_PER_ROW + SECONDS_PER_COMPARISON * compared_count)
    description = f"Predicting {n:,} rows for {k:,} clusters"
    hint = "Send the rows in smaller batches."
    _check_memory(memory_bytes, description, hint)
    _check_time(seconds / get_settings().threads, description, hint)
    output_bytes = n * (8 + 8 * k * has_probabilities) + REPLY_BYTES_PER_NUMBER * k * width
    return Estimate(memory_bytes=memory_bytes, seconds=seconds), output_bytes


def admit_prediction(
    method: MethodSpec, result: dict[str, Any], predictor_bytes: int, info: TableInfo
) -> int:
    """Return the estimated size of the reply for the rows of `info`, or reject the request."""
    columns = [PreparedColumn.model_validate(column) for column in result["columns"]]
    # Except by the nearest row, a row gets a distance or a probability per cluster, or both.
    matrix_count = 0 if method.stores_rows else 1 + method.stores_probabilities
    number_count = info.rows * (2 + matrix_count * int(result["k"]))
    info_by_name = {column.name: column for column in info.columns}
    warning_count = sum(
        _estimate_warning_count(column, info_by_name[column.name], info.rows)
        for column in columns
        if column.name in info_by_name
    )
    _check_memory(
        IDLE_WORKER_BYTES
        + 3 * predictor_bytes  # As stored, as decoded, and its spatial index.
        + info.rows * (BYTES_PER_ROW + BYTES_PER_PREDICTED_CELL * len(columns))
        + info.rows * BYTES_PER_CELL * sum(column.length or 0 for column in columns)
        + BYTES_PER_PREDICTED_NUMBER * number_count
        + BYTES_PER_WARNING * warning_count,
        f"Predicting {info.rows:,} rows for {result['k']:,} clusters",
        "Send the rows in smaller batches.",
    )
    return REPLY_BYTES_PER_NUMBER * number_count + REPLY_BYTES_PER_WARNING * warning_count


def _estimate_warning_count(fitted: PreparedColumn, new: ColumnInfo, row_count: int) -> int:
    """Estimate the missing, non-numeric and unseen values of a column from its summary."""
    if fitted.levels is None:
        is_numeric = new.min is not None
        return new.missing + (new.stray.count if new.stray else 0) if is_numeric else row_count
    if new.levels is None:
        return row_count
    return row_count - sum(new.levels.get(level, 0) for level in fitted.levels)


def _check_memory(required_bytes: float, description: str, hint: str) -> None:
    if required_bytes > (limit := get_settings().job_memory):
        raise OverLimit(
            f"{description} needs about {ByteSize(required_bytes).human_readable()} of memory, "
            f"and the limit is {limit.human_readable()} (PARTITA_JOB_MEMORY). {hint}",
            code="memory_limit",
        )


def _check_time(required_seconds: float, description: str, hint: str) -> None:
    if required_seconds > (limit := get_settings().job_seconds):
        raise OverLimit(
            f"{description} would take about {required_seconds:,.0f} s, and the limit is "
            f"{limit:,.0f} s (PARTITA_JOB_SECONDS). {hint}",
            code="time_limit",
        )
