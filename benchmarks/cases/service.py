"""The service itself: its round trip, its polls, its start and a second worker."""

import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import psutil

from benchmarks import data, load
from benchmarks.baselines import bare, empty
from benchmarks.bench import Bench
from benchmarks.case import CustomCase
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run
from tests.stack import KMEANS, LONG_RUNNING_SPEC, PARTITA, build_environment, wait_until

LOAD_SECONDS = 1.0
LONG_JOBS = {
    "kmeans": LONG_RUNNING_SPEC["method"],
    "gmm": {"k": {"min": 10, "max": 30}},
    "hierarchical": {"k": 5, "linkage": "centroid"},
    "diana": {"k": 5},
}


@contextmanager
def run_process(*command: str, **options: Any) -> Iterator[None]:
    with subprocess.Popen(command, cwd=data.ROOT, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield
        finally:
            process.terminate()


def measure_round_trip(bench: Bench, trip_count: int) -> Iterator[ResultRow]:
    """Alternate between the two stacks, so that both run under the same disk and CPU load."""
    iris = data.BenchmarkTable(bench.generate(data.load_saved("iris.csv")).frame[:, :4])
    with bench.start_new_stack(serve=[*empty.COMMAND, "serve"], cwd=data.ROOT) as baseline:
        specs = {variant: variant.upload(iris) | KMEANS for variant in (bench, baseline)}
        times = {variant: [] for variant in specs}
        for _ in range(trip_count):
            for variant, spec in specs.items():
                times[variant].append(
                    time_fastest_run(lambda s=variant, spec=spec: s.run(spec), max_runs=1)[0]
                )
    partita_result, peer_result = map(statistics.median, times.values())
    title = "round trip of k-means on iris"
    yield ResultRow(
        title, partita_result, "an empty task", peer_result, 1 / 1.5, f"medians of {trip_count}"
    )


def measure_polls(bench: Bench, long_poll_count: int) -> Iterator[ResultRow]:
    """Every poll is of one job that stays queued, since its worker is frozen."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2 * long_poll_count)), hard))
    with bench.start_new_stack() as new_bench, socket.create_server(("127.0.0.1", 0)) as listener:
        stack, port = new_bench.stack, httpx.URL(new_bench.stack.url).port
        spec = new_bench.upload(new_bench.generate(data.make_uniform(150, 4))) | KMEANS
        fd, bare_port = listener.fileno(), listener.getsockname()[1]
        command = [sys.executable, "-m", bare.__name__, str(fd), stack.get_redis_url()]
        (worker := stack.find_process("quick")).suspend()
        try:
            path = f"/jobs/{new_bench.client.request_json('POST', '/jobs', json=spec)['id']}"
            with stack.connect_redis() as store:
                store.set(bare.KEY, new_bench.client.get(path).content)
            with (
                run_process(*command, pass_fds=[fd]),
                load.open_requests(port, f"{path}?wait=60", long_poll_count) as waiting,
            ):
                rounds = [
                    [
                        load.measure_request_rate(each, path, LOAD_SECONDS)
                        for each in (port, bare_port)
                    ]
                    for _ in range(3)
                ]
                stayed_open = not load.count_responses(waiting)
        finally:
            worker.resume()
    partita_result, peer_result = map(max, zip(*rounds, strict=True))
    title, fit = (
        f"a poll, with {long_poll_count:,} long polls open",
        f"{partita_result:,.0f} a second against {peer_result:,.0f}",
    )
    yield ResultRow(
        title, 1 / partita_result, "a bare FastAPI route", 1 / peer_result, 0.5, fit, stayed_open
    )


def measure_first_job(
    bench: Bench, method: dict, state: str, **settings: Any
) -> Iterator[ResultRow]:
    start_time = time.perf_counter()
    with bench.start_new_stack(warm_up=True, **settings) as new_bench:
        yield ResultRow(f"start-up, {state}", time.perf_counter() - start_time)
        spec = new_bench.upload(new_bench.generate(data.make_overlapping(400, 4, k=3))) | method
        seconds, _ = time_fastest_run(lambda: new_bench.run(spec), max_runs=1)
        yield ResultRow(f"first job ({method['method']['name']}), {state}", seconds)


def measure_startup(bench: Bench, method: dict) -> Iterator[ResultRow]:
    """Submit the job as soon as the service is ready. The default cache must be warm."""
    with tempfile.TemporaryDirectory(dir=bench.directory) as cache:
        yield from measure_first_job(bench, method, "after an install", cache_dir=cache)
    yield from measure_first_job(bench, method, "with kernels compiled")


def measure_second_worker(bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    with bench.start_new_stack("--threads", "1") as new_bench:
        spec = new_bench.upload(new_bench.generate(rows)) | {
            "method": {"name": "gmm"},
            "seed": bench.seed,
        }

        def sweep():
            runs = [
                time_fastest_run(lambda: new_bench.finish("/jobs", spec), max_runs=1)
                for _ in range(4)
            ]
            return min(runs, key=lambda run: run[0])

        single_seconds, single_job = sweep()
        settings = build_environment(redis_url=new_bench.stack.get_redis_url())
        worker = [*PARTITA, "worker", "--queue", "fit", "--threads", "1"]
        with run_process(*worker, env=settings, stderr=subprocess.DEVNULL):
            wait_until(lambda: 'workers{queue="fit"} 2' in new_bench.client.get("/metrics").text)
            paired_seconds, paired_job = sweep()
    same, title = (
        single_job.result == paired_job.result,
        f"mixture sweep on two workers, {rows.title}",
    )
    fit = "same result" if same else "different result"
    yield ResultRow(title, paired_seconds, "one worker", single_seconds, 1.7, fit, same)


def measure_cancellation(bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    """From a cancel, or a deadline, until the process that had the job is idle or gone."""
    spec = bench.upload(bench.generate(rows))
    for name, options in LONG_JOBS.items():
        for trigger, timeout in (("cancel", None), ("deadline", 2)):
            request = spec | {"method": {"name": name} | options, "timeout": timeout}
            job = bench.client.request_json("POST", "/jobs", json=request)
            wait_until(lambda job=job: bench.client.get_status(job) == "running")
            (process,) = bench.stack.find_process("fit").children()
            time.sleep(2)
            start_time = time.perf_counter()
            if timeout is None:
                bench.client.post(job["links"]["cancel"])
            while _is_busy(process):
                pass
            seconds = time.perf_counter() - start_time
            final_status = bench.client.wait(job)["status"]
            title = f"{trigger} of {name}, {rows.title}"
            yield ResultRow(
                title, seconds, fit=final_status, is_fit_acceptable=final_status != "succeeded"
            )
            wait_until(lambda: bench.stack.find_process("fit").children())


def _is_busy(process: psutil.Process) -> bool:
    try:
        return process.cpu_percent(0.05) > 20
    except psutil.NoSuchProcess:
        return False


CASES = [
    CustomCase("stopping", measure_cancellation, large=data.make_uniform(25_000, 40)),
    CustomCase("round trip", measure_round_trip, small=30, large=200, headline=True),
    CustomCase("polls", measure_polls, small=100, large=1000, headline=True),
    CustomCase(
        "start-up and first job", measure_startup, small=KMEANS, large={"method": {"name": "auto"}}
    ),
    CustomCase(
        "two workers",
        measure_second_worker,
        small=data.make_overlapping(5000, 5, k=4),
        large=data.make_overlapping(400_000, 10, k=5),
    ),
]
