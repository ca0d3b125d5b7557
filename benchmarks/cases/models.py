"""A published model labels one row: against scikit-learn, `/healthz`, and a queue full of fits."""

import os
import socket
import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

import httpx
import numpy as np
import orjson

from benchmarks import data, load
from benchmarks.bench import Bench, Json
from benchmarks.case import CustomCase
from benchmarks.cases.service import run_process
from benchmarks.table import ResultRow, format_duration
from tests.stack import LONG_RUNNING_SPEC, wait_until

K = 5
NEW_ROW_COUNT = 100
ROUND_COUNT = 7
QUEUED_FIT_COUNT = 30
MAX_QUEUED_SECONDS = 0.25
PEERS = {"/def": "scikit-learn, `def` route", "/async-def": "scikit-learn, `async def` route"}


def measure_one_row(method: Json, bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    frame = bench.generate(rows).frame
    fitted, title = frame[NEW_ROW_COUNT:], f"one row, {method['name']}, {rows.title}"
    job = bench.run(bench.upload(data.BenchmarkTable(fitted)) | {"method": method})
    bench.client.request_json("PUT", "/models/benchmark", json={"job": job.job["id"]})
    bodies = [
        orjson.dumps({"dataset": {"records": [record]}})
        for record in frame[:NEW_ROW_COUNT].to_dicts()
    ]
    port = httpx.URL(bench.stack.url).port
    predict = partial(load.measure_latencies, port, "/models/benchmark/predict")

    X = fitted.to_numpy() if fitted.width > 1 else fitted.to_series().to_numpy()
    np.savez(rows_path := bench.directory / "rows.npz", X=X, labels=job.labels)
    python = os.environ.get("BENCH_PYTHON", sys.executable)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        fd, peer_port = listener.fileno(), listener.getsockname()[1]
        command = [python, "-m", "benchmarks.baselines.sklearn_route", str(fd), method["name"]]
        with run_process(*command, str(rows_path), pass_fds=[fd]):
            rounds = [
                (
                    median(predict(bodies)),
                    median(load.measure_latencies(port, "/healthz", [None] * len(bodies))),
                    *(median(load.measure_latencies(peer_port, path, bodies)) for path in PEERS),
                )
                for _ in range(ROUND_COUNT)
            ]
    seconds, health_seconds, *all_peer_seconds = map(median, zip(*rounds, strict=True))
    for peer, peer_seconds in zip(PEERS.values(), all_peer_seconds, strict=True):
        yield ResultRow(title, seconds, peer, peer_seconds, 1)
    if fitted.width > 1:
        yield ResultRow(title, seconds, "/healthz", health_seconds, 1 / 3)

    spec = bench.upload(bench.generate(data.make_uniform(20_000, 8))) | LONG_RUNNING_SPEC
    fits = [bench.client.request_json("POST", "/jobs", json=spec) for _ in range(QUEUED_FIT_COUNT)]
    wait_until(lambda: bench.client.get_status(fits[0]) == "running")
    latencies = predict(bodies[:20])
    for fit in reversed(fits):
        bench.client.delete(f"/jobs/{fit['id']}")
    bench.client.delete("/models/benchmark")
    yield ResultRow(
        f"{title}, behind {QUEUED_FIT_COUNT} fits",
        max(latencies),
        "the limit",
        MAX_QUEUED_SECONDS,
        1,
        f"median {format_duration(median(latencies))}",
    )


def make_case(method: Json, is_vector: bool) -> CustomCase:
    def make_rows(row_count: int) -> data.TableGenerator:
        if is_vector:
            return data.make_embeddings(row_count, 384, K)
        return data.make_overlapping(row_count, 4, K)

    return CustomCase(
        f"one row, {method['name']}, {'a vector of 384' if is_vector else '4 columns'}",
        partial(measure_one_row, method),
        small=make_rows(1000),
        large=make_rows(10_000 if is_vector else 100_000),
        headline=True,
    )


CASES = [
    make_case(method, is_vector)
    for is_vector in (False, True)
    for method in (
        {"name": "kmeans", "k": K},
        {"name": "gmm", "k": K, "models": ["VVI" if is_vector else "VVV"]},
        {"name": "hdbscan"},
    )
]
