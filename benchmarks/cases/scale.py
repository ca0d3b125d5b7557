"""The largest jobs, once each: time, the worker's peak memory, and then their exports."""

import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks import data
from benchmarks.bench import Bench, Json
from benchmarks.case import CustomCase
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run
from tests.stack import Stack

WARM_UP_ROWS = 3000


def get_pool_processes(stack: Stack) -> list[psutil.Process]:
    return [child for queue in ("fit", "quick") for child in stack.find_process(queue).children()]


def get_peak_bytes(processes: list[psutil.Process]) -> int:
    """Return the largest peak resident memory. Only Linux records it."""
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return 1024 * max(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses)


def measure_large_job(
    name: str,
    method: Json,
    max_bytes: float | None,
    parts: tuple,
    bench: Bench,
    rows: data.TableGenerator,
) -> Iterator[ResultRow]:
    table, description = bench.generate(rows), f"{name}, {rows.title}"
    max_bytes = max_bytes or 3 * 8 * table.frame.height * table.frame.width + 500e6

    def build_spec(target: Bench, table: data.BenchmarkTable) -> Json:
        use = [name for name in table.frame.columns if name != method.get("response")]
        return target.upload(table) | {"method": method, "columns": {"use": use}}

    # Compiling takes memory too, so it is done on the other stack.
    bench.run(
        build_spec(
            bench, data.BenchmarkTable(table.frame[: min(WARM_UP_ROWS, table.frame.height // 5)])
        )
    )
    with bench.start_new_stack() as new_bench:
        spec = build_spec(new_bench, table)
        seconds, job = time_fastest_run(lambda: new_bench.run(spec), max_runs=1)
        peak = get_peak_bytes(get_pool_processes(new_bench.stack))
        estimate = job.job["estimate"]["memory_bytes"]
        allowed = f" of {max_bytes / 1e6:,.0f} allowed" if max_bytes < math.inf else ""
        peak_text = _mark_if_missed(f"peak {peak / 1e6:,.0f} MB{allowed}", peak <= max_bytes)
        estimate_text = _mark_if_missed(
            f"estimate {estimate / 1e6:,.0f} MB", peak <= estimate <= 2 * peak
        )
        yield ResultRow(description, seconds, fit=f"{peak_text}; {estimate_text}")
        for part in parts:
            if part in job.job["links"]:
                yield job.measure_download(part, description)


def _mark_if_missed(text: str, met: bool) -> str:
    return text if met else f"{text} **missed**"


def make_scale_case(
    name: str, method: Json, rows: partial, large: int, max_bytes: float | None = None
) -> CustomCase:
    run = partial(
        measure_large_job, name, method, max_bytes, ("labels", "tree", "profile", "report")
    )
    return CustomCase(name, run, small=rows(large // 10), large=rows(large))


def make_memory_case(
    name: str, rows: data.TableGenerator, matrix: bool = False, **options
) -> CustomCase:
    """A method that needs a `matrix` of distances has no allowance, only its estimate."""
    title = ", ".join([name, *(value for value in options.values() if isinstance(value, str))])
    run = partial(
        measure_large_job, title, {"name": name} | options, math.inf if matrix else None, ()
    )
    return CustomCase(f"memory of {title}", run, large=rows)


NUMBERS, POINTS = data.make_overlapping(1_000_000, 10, k=5), data.make_overlapping(500_000, 3, k=5)
MIXED, make_small_table = (
    data.make_mixed(1_000_000, 5, 5, k=4),
    partial(data.make_overlapping, d=9, k=5),
)


CASES = [
    make_scale_case(
        "k-means", {"name": "kmeans", "k": 8}, partial(data.make_overlapping, d=10, k=8), 10_000_000
    ),
    make_scale_case(
        "mixture sweep", {"name": "gmm"}, partial(data.make_overlapping, d=10, k=5), 1_000_000
    ),
    make_scale_case(
        "Ward",
        {"name": "hierarchical", "linkage": "ward", "k": 6},
        partial(data.make_overlapping, d=3, k=6),
        1_000_000,
        max_bytes=1e9,
    ),
    make_scale_case(
        "latent classes",
        {"name": "lca", "k": 4},
        partial(data.make_categorical, d=20, k=4),
        1_000_000,
    ),
    *(make_memory_case(name, NUMBERS, k=5) for name in ("kmedians", "kmedoids", "fuzzy", "block")),
    make_memory_case("regression", NUMBERS, k=3, response="x0"),
    *(make_memory_case(name, MIXED, k=4) for name in ("kprototypes", "mixed")),
    make_memory_case("auto", MIXED),
    make_memory_case("condorcet", data.make_categorical(1_000_000, 10, k=4)),
    *(
        make_memory_case(name, POINTS)
        for name in ("dbscan", "hdbscan", "density_linkage", "spectral", "genie", "lumbermark")
    ),
    *(
        make_memory_case("hierarchical", POINTS, k=5, linkage=each)
        for each in ("single", "centroid")
    ),
    make_memory_case("modal", data.make_overlapping(30_000, 3, k=5)),
    make_memory_case("hierarchical", make_small_table(20_000), matrix=True, k=5, linkage="average"),
    make_memory_case("diana", make_small_table(10_000), matrix=True, k=5),
    make_memory_case("additive_tree", make_small_table(5000), matrix=True, k=5),
    make_memory_case("additive_clusters", make_small_table(1000), matrix=True, k=5),
]
