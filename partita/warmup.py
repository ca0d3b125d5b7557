"""Compile the kernels before the first job by running examples, most frequently used first."""

import hashlib
import io
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from partita.algorithms.distances.space import MIN_PACKED_ROWS, MetricSpace
from partita.algorithms.fingerprint import describe_toolchain
from partita.algorithms.hierarchy.geometric import build_single_linkage
from partita.algorithms.hierarchy.matrix import MIN_LARGE_ROWS, build_matrix_linkage
from partita.algorithms.kernel_cache import CACHE_DIRECTORY, acquire_file_lock
from partita.algorithms.mixture.gaussian import GaussianParams
from partita.algorithms.partition.kmeans import KMeansObjective
from partita.algorithms.partition.search import search_centres
from partita.algorithms.run import RunContext
from partita.analysis.entry import run_analysis
from partita.analysis.outcome import Outcome
from partita.analysis.predict import predict_rows
from partita.methods import _gaussian, _nearest, kmeans
from partita.schemas.datasets import ReadOptions
from partita.schemas.methods import SPECS
from partita.schemas.methods.kmeans import KMeans
from partita.schemas.spec import Analysis
from partita.tables.limits import TableLimits
from partita.tables.plan import make_plan
from partita.tables.read import Dataset, read_file
from partita.tables.table import Column, Table
from partita.views.context import ViewContext

PACKAGE_DIRECTORY = Path(__file__).parent
NUMERIC_COLUMNS = {"use": ["age", "income", "spend", "visits"]}
# While one thread waits for a kernel that another process is compiling, the others continue.
COMPILE_THREAD_COUNT = 4


@dataclass(frozen=True)
class WarmupJob:
    spec: dict[str, Any]
    has_missing_values: bool = False
    has_vector: bool = False  # Whether the numeric columns are sent as one float32 vector.
    has_report: bool = False  # Compiles the dendrogram's kernels and builds the font cache.


def _make_numeric_job(name: str, **options: Any) -> WarmupJob:
    return WarmupJob({"columns": NUMERIC_COLUMNS, "method": {"name": name, "k": 3} | options})


def _list_jobs() -> list[WarmupJob]:
    """Return each method's example, and the jobs that call kernels which the examples do not."""
    examples = {name: WarmupJob(spec.example) for name, spec in SPECS.items()}
    linkages, metrics = ("average", "single", "centroid"), ("chebyshev", "canberra", "dtw")
    ordered_tree = _make_numeric_job("hierarchical", optimal_ordering=True)
    return [
        # The first two run at once. auto requires the mixture kernels, but compiles others first.
        examples.pop("auto"),
        examples.pop("gmm"),
        *(examples.pop(name) for name in ("mixed", "genie", "lumbermark")),  # auto calls these too.
        examples.pop("kmeans"),
        _make_numeric_job("kmeans", k=32),
        examples.pop("hierarchical"),
        *(_make_numeric_job("hierarchical", linkage=linkage) for linkage in linkages),
        *examples.values(),
        WarmupJob({}, has_vector=True),
        WarmupJob({"method": {"name": "kmeans", "k": 3, "metric": "cosine"}}, has_vector=True),
        WarmupJob(SPECS["kmeans"].example | {"prepare": {"reduction": {"method": "umap"}}}),
        *(replace(_make_numeric_job(name), has_missing_values=True) for name in ("gmm", "kmeans")),
        *(_make_numeric_job("kmedoids", metric=metric) for metric in metrics),
        *(
            replace(_make_numeric_job("hierarchical", metric=metric), has_missing_values=True)
            for metric in ("correlation", "spearman")
        ),
        _make_numeric_job("kmedoids", metric="minkowski", p=3),
        *(_make_numeric_job("kmeans", algorithm=name) for name in ("minibatch", "hartigan_wong")),
        *(_make_numeric_job(name, max_cluster_size=134) for name in ("kmeans", "kmedoids")),
        WarmupJob(ordered_tree.spec | {"stability": {"draws": 2, "branch_support": True}}),
        replace(_make_numeric_job("hierarchical"), has_report=True),
    ]


def load_common_kernels() -> None:
    """Load the k-means kernels, so that a new process's first job does not wait for that."""
    _wait_for_compiler()
    _run_job(WarmupJob(SPECS["kmeans"].example))


def load_prediction_kernels() -> None:
    """Load the kernels with which the most common methods predict. Nothing is fitted."""
    _wait_for_compiler()
    X, run = np.arange(3.0)[:, None], RunContext()
    table = Table((Column("x", "numeric"),), X, np.ones(len(X)), np.arange(len(X)))
    for each in (table, replace(table, X=X.astype(np.float32))):
        kmeans.predict(KMeans(metric="euclidean"), {"centres": X}, each, run)
    rows = _nearest.build_nearest_row_state(KMeans(), table, np.zeros(len(X), np.int32))
    _nearest.assign_nearest_rows(rows, table, run)
    params: GaussianParams = {
        "weights": np.ones(1),
        "means": np.zeros((1, 1)),
        "covariances": np.ones((1, 1)),
        "probabilities": np.ones((1, 0)),
    }
    layout = _gaussian.build_encoding(table, has_full_covariance=True).to_dict()
    _gaussian.compute_posterior({"layout": layout, "params": params}, table, run)


def get_marker_path() -> Path:
    """Return the file whose presence means that this source is compiled for this toolchain."""
    digest = hashlib.sha256(describe_toolchain().encode())
    for path in sorted(PACKAGE_DIRECTORY.rglob("*.py")):
        digest.update(path.read_bytes())
    return CACHE_DIRECTORY / "kernels" / f"warm-{digest.hexdigest()[:16]}"


def compile_all_kernels(executor: Executor) -> None:
    """Run the jobs on `executor`, a process pool, since numba compiles on one thread at a time."""
    marker_path = get_marker_path()
    if marker_path.exists():
        return
    results = executor.map(_compile_job_kernels, _list_jobs())
    with ExitStack() as locks:  # After the fork, so that only this process holds the lock.
        acquire_file_lock(marker_path, locks, blocking=False)
        executor.submit(_compile_large_table_kernels).result()
        list(results)
        with suppress(OSError):  # A read-only cache holds no kernels either.
            marker_path.touch()


def _wait_for_compiler() -> None:
    """Wait while another process runs `compile_all_kernels`, whose order is the most useful."""
    if not (marker_path := get_marker_path()).exists():
        with ExitStack() as locks:
            acquire_file_lock(marker_path, locks, blocking=True)


def _compile_large_table_kernels() -> None:
    """Compile the tree, neighbour and k-means kernels for tables that are unlike the example."""
    X, run = np.random.default_rng(0).normal(size=(MIN_LARGE_ROWS, 40)), RunContext()
    weights = np.ones(len(X))
    build_matrix_linkage(MetricSpace(X[:, :2].copy()), weights, "average", run)
    build_single_linkage(MetricSpace(X), weights, run)
    for dtype in (np.float64, np.float32):
        search_centres(KMeansObjective(X[:400].astype(dtype), weights[:400], 10), 32, 1, run)
    codes = MetricSpace(np.eye(MIN_PACKED_ROWS), "matching", np.ones((3, MIN_PACKED_ROWS)))
    codes.compute_square_matrix(run)


def _compile_job_kernels(job: WarmupJob) -> None:
    outcome, dataset = _run_job(job, COMPILE_THREAD_COUNT)
    if outcome.predictor:
        rows = replace(dataset, frame=dataset.frame.head())
        predict_rows(outcome.spec.method, outcome.predictor, rows, RunContext())
    if job.has_report:
        from partita.views.report import render_report

        render_report(ViewContext(outcome, lambda: dataset, None, RunContext()))


def _run_job(job: WarmupJob, thread_count: int = 1) -> tuple[Outcome, Dataset]:
    frame = pl.read_csv(PACKAGE_DIRECTORY / "customers.csv")
    if job.has_missing_values:
        frame = frame.with_columns(frame["spend"].scatter([0], None))
    file = io.BytesIO()
    if job.has_vector:
        vector = pl.concat_arr(pl.col(NUMERIC_COLUMNS["use"]).cast(pl.Float32)).alias("vector")
        frame.select(vector).write_parquet(file)
    else:
        frame.write_csv(file)
    dataset = read_file(file.getvalue(), ReadOptions(), TableLimits())
    plan = make_plan(Analysis.model_validate(job.spec), dataset.info)
    with RunContext(threads=thread_count) as run:
        return run_analysis(plan, dataset, run), dataset
