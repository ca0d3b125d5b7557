"""What work costs Redis itself. One thread does all of it, so this bounds a whole deployment."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks import data
from benchmarks.bench import Bench
from benchmarks.case import CustomCase
from benchmarks.table import ResultRow, format_bytes
from tests.stack import KMEANS

CALLER_COUNT = 8


def measure_redis_usage(bench: Bench, function: Callable[[], object]) -> tuple[float, int]:
    """Redis's processor time, and the growth of its memory."""
    with bench.stack.connect_redis() as store:
        before = store.info()
        function()
        after = store.info()
    system, user, memory = (
        after[name] - before[name] for name in ("used_cpu_sys", "used_cpu_user", "used_memory")
    )
    return system + user, memory


def measure_small_jobs(bench: Bench, count: int) -> Iterator[ResultRow]:
    spec = bench.upload(bench.generate(data.make_uniform(150, 4))) | KMEANS
    with ThreadPoolExecutor(CALLER_COUNT) as callers:

        def run(jobs: int) -> None:
            list(callers.map(lambda _: bench.run(spec), range(jobs)))

        run(10 * CALLER_COUNT)
        start_time = time.perf_counter()
        seconds, stored_bytes = measure_redis_usage(bench, lambda: run(count))
        rate = count / (time.perf_counter() - start_time)
    details = f"{format_bytes(stored_bytes // count)} stored per job; "
    details += f"{CALLER_COUNT} callers got {rate:,.0f} jobs per second"
    yield ResultRow("Redis's time for a k-means job on 150 rows", seconds / count, fit=details)


def measure_large_table(bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    table, spec = bench.generate(rows), {}
    seconds, stored_bytes = measure_redis_usage(bench, lambda: spec.update(bench.upload(table)))
    yield ResultRow(
        f"Redis's time to store {rows.title}", seconds, fit=f"{format_bytes(stored_bytes)} kept"
    )
    seconds, stored_bytes = measure_redis_usage(bench, lambda: bench.run(spec | KMEANS))
    yield ResultRow(
        "Redis's time for a k-means job on it", seconds, fit=f"{format_bytes(stored_bytes)} kept"
    )


CASES = [
    CustomCase("small jobs", measure_small_jobs, large=1000),
    CustomCase(
        "a large table", measure_large_table, large=data.make_overlapping(1_000_000, 10, k=3)
    ),
]
