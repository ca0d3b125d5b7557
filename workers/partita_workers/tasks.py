"""The Celery tasks: claim a job, load its data, run it, and commit its output."""

import logging
import time
from collections.abc import Callable

import polars as pl
from celery import Task
from redis.exceptions import RedisError

from partita.algorithms.run import RunCancelled, RunContext, WorkDistributor
from partita.analysis.batch import run_batch_prediction
from partita.analysis.entry import add_skipped_rows, run_analysis
from partita.analysis.outcome import Outcome
from partita.analysis.pipeline import select_candidate
from partita.errors import OverLimit, PartitaError
from partita.schemas.queries import Selection
from partita.schemas.results import Result
from partita.tables.levels import pin_presence_levels
from partita.tables.plan import get_required_columns, make_plan
from partita_workers import logs, publishing, queries, results
from partita_workers.admission import admit_clusters, admit_job
from partita_workers.distributed import Coordinator, SecondaryWorker
from partita_workers.lease import Lease
from partita_workers.queue import app
from partita_workers.settings import get_settings
from partita_workers.store import attempts, jobs, maintenance, models
from partita_workers.store.attempts import Attempt, AttemptSuperseded
from partita_workers.store.jobs import QUEUES, JobRecord
from partita_workers.store.objects import StoreUnavailable

MIN_DISTRIBUTED_SECONDS = 2.0  # A job with a lower estimate runs on one worker.
STORE_RETRY_SECONDS = 0.5
QUEUES_BY_ROUTING_KEY = {routing_key: queue for queue, routing_key in QUEUES.items()}

type JobOutput = tuple[dict[str, str], dict[str, bytes]]  # The record's fields, the blob's parts.


@app.task(name="partita.run", bind=True)  # type: ignore[untyped-decorator]
def run_next_job(task: Task, *_: object) -> None:
    """Run the next job of the message's queue. A format 1 message's arguments are ignored."""
    queue = QUEUES_BY_ROUTING_KEY[task.request.delivery_info["routing_key"]]
    attempt = attempts.claim_job(queue, task.request.hostname)
    if attempt is None:
        return
    job, start_time = attempt.job, time.monotonic()
    _set_log_context(job)
    try:
        with Lease(attempt) as lease:
            final_status = _run_attempt(attempt, lease)
    except RunCancelled, AttemptSuperseded:
        final_status = "stopped"
    except RedisError:
        final_status = "abandoned"  # Its lease expires, and the job is requeued.
    logs.log_event(
        f"job {final_status}",
        job_id=job.id,
        method=job.method,
        attempt=job.attempts,
        seconds=round(time.monotonic() - start_time, 4),
    )


@app.task(name="partita.assist")  # type: ignore[untyped-decorator]
def run_secondary_worker(job_id: str, token: str, stage: int) -> None:
    """Compute work items of another worker's job. That worker repeats any that fail here."""
    if attempt := attempts.join_attempt(job_id, token):
        _set_log_context(attempt.job)
        logs.log_event("assisting", job_id=job_id, stage=stage)
        distributor = SecondaryWorker(attempt, stage)
        try:
            with Lease(attempt) as lease, _create_run(attempt.job, lease, distributor) as run:
                _analyse_dataset(attempt.job, run)
        except RunCancelled, AttemptSuperseded, PartitaError, RedisError, MemoryError:
            return


def _set_log_context(job: JobRecord) -> None:
    logs.request_id.set(job.request_id)
    logs.traceparent.set(job.traceparent)


def _run_attempt(attempt: Attempt, lease: Lease) -> str:
    """Commit the job's output or its error, and return its final status."""
    try:
        output = _retry_store_errors(attempt.job, lease, lambda: _compute_output(attempt, lease))
        _retry_store_errors(attempt.job, lease, lambda: attempt.commit_output(*output))
        return "succeeded"
    except RunCancelled, AttemptSuperseded, RedisError:
        raise
    except PartitaError as raised_error:
        error = raised_error
    except MemoryError:
        error = OverLimit(
            "The worker ran out of memory. Use fewer rows, columns or candidates.",
            code="out_of_memory",
        )
    except Exception, pl.exceptions.PanicException:
        logs.log_event(
            "unexpected error", logging.ERROR, include_traceback=True, job_id=attempt.job.id
        )
        error = PartitaError(
            "The job failed with an internal error. The server's log has it under the job's id."
        )
    attempt.fail_job(error)
    return "failed"


def _retry_store_errors[Value](
    job: JobRecord, lease: Lease, operation: Callable[[], Value]
) -> Value:
    """Repeat `operation` while the object store is unavailable, until the job's lease is lost."""
    while True:
        try:
            return operation()
        except StoreUnavailable:
            if job.kind == "query":  # Its caller is waiting, and can retry.
                raise
        lease.report_progress("waiting for the object store", 0, 1)
        if lease.lost.wait(STORE_RETRY_SECONDS):
            raise RunCancelled


def _compute_output(attempt: Attempt, lease: Lease) -> JobOutput:
    job = attempt.job
    if job.kind == "query":
        with RunContext(threads=get_settings().threads, cancellation=lease.lost) as run:
            return {}, {"reply": queries.run_query(job, run)}
    with _create_run(job, lease, _create_coordinator(attempt)) as run:
        outcome, ids = (_predict_batch if job.kind == "batch" else _analyse_dataset)(job, run)
    lease.report_progress("saving", 0, 1)
    fields = results.build_record_fields(outcome, str(job.dataset_id))
    return fields, results.serialize_parts(outcome, ids)


def _create_run(job: JobRecord, lease: Lease, distributor: WorkDistributor | None) -> RunContext:
    threads = get_settings().threads
    return RunContext(
        job.spec.seed, threads, lease.report_progress, lease.lost, distributor, admit_clusters
    )


def _create_coordinator(attempt: Attempt) -> Coordinator | None:
    if attempt.job.kind == "batch" or attempt.job.estimate.seconds < MIN_DISTRIBUTED_SECONDS:
        return None
    secondary_count = len(set(maintenance.list_workers("fit")) - {attempt.job.worker})
    return Coordinator(attempt, secondary_count) if secondary_count else None


def _analyse_dataset(job: JobRecord, run: RunContext) -> tuple[Outcome, pl.Series | None]:
    """Return the job's outcome, and the id of each labelled row or column, if there are ids."""
    run.report_progress("loading", 0, 1)
    record, spec = job.get_dataset(), job.spec
    names = [*get_required_columns(spec), *filter(None, (spec.columns.id, spec.columns.truth))]
    names += spec.columns.distal_outcomes
    if job.kind == "select":
        dataset = record.load(names).apply_roles(spec.columns)
        parent = jobs.get_job(job.owner, str(job.parent_id))
        search = results.load_search(parent)
        spec = pin_presence_levels(spec, Result.model_validate(parent.read_result()))
        selection = Selection.model_validate_json(job.request_json)
        outcome = select_candidate(
            make_plan(spec, record.info), dataset.frame, search, selection, run
        )
        outcome = add_skipped_rows(outcome, record.info)
    else:
        dataset = record.load_for_fit(spec, names).apply_roles(spec.columns)
        outcome = run_analysis(admit_job(spec, dataset.info).plan, dataset, run)
    if spec.method.clusters_columns():
        return outcome, pl.Series("column", [column.name for column in outcome.result.columns])
    return outcome, dataset.frame[spec.columns.id] if spec.columns.id else None


def _predict_batch(job: JobRecord, run: RunContext) -> tuple[Outcome, pl.Series | None]:
    run.report_progress("loading", 0, 1)
    model = publishing.load_model(models.get_version_by_id(str(job.model_version_id)))
    record, spec = job.get_dataset(), job.spec
    available = {column.name for column in record.info.columns}
    optional = (*get_required_columns(spec), spec.columns.id, spec.columns.truth)
    dataset = record.load_matching({*(spec.columns.use or ()), *available.intersection(optional)})
    outcome = run_batch_prediction(model, spec, dataset, run)
    return outcome, dataset.get_source_values(spec.columns.id) if spec.columns.id else None
