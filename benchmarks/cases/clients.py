"""One call from a table to its labels, through curl and the SDK. `views.py` has the command."""

import json
import subprocess
import sys
from collections.abc import Iterator

from benchmarks import data
from benchmarks.bench import Bench
from benchmarks.case import CustomCase
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run

SDK = data.ROOT / "openapi" / "client"
METHOD = {"name": "kmeans", "k": 4}


def open_sdk_client(bench: Bench):
    sys.path.insert(0, str(SDK))
    from partita_client import Partita

    return Partita(bench.stack.url, trust_env=False)


def measure_clients(bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    import pandas

    frame, file = bench.generate(rows).frame, bench.directory / "table.csv"
    frame.write_csv(file)

    def run_curl() -> None:
        spec = json.dumps({"method": METHOD, "seed": next(bench.seeds)})
        url = f"{bench.stack.url}/jobs/upload?wait=60&include=labels"
        command = ["curl", "-sf", "--noproxy", "*", "-F", f"file=@{file}", "-F", f"spec={spec}"]
        response = subprocess.run([*command, url], check=True, capture_output=True)
        assert len(json.loads(response.stdout)["result"]["labels"]) == len(frame)

    run_curl()
    curl_seconds, _ = time_fastest_run(run_curl)
    tables = {"CSV file": file, "polars frame": frame, "pandas frame": pandas.read_csv(file)}
    with open_sdk_client(bench) as partita:
        for name, table in tables.items():
            bench.clear()
            seconds, job = time_fastest_run(
                lambda t=table: partita.cluster(t, METHOD, seed=next(bench.seeds))
            )
            yield ResultRow(
                f"SDK, k-means on a {name}, {rows.title}",
                seconds,
                "curl, on the CSV file",
                curl_seconds,
            )
        seconds, _ = time_fastest_run(lambda: partita.predict(job, frame))
        yield ResultRow(f"SDK, predict a polars frame, {rows.title}", seconds)


def measure_import(bench: Bench, module: str) -> Iterator[ResultRow]:
    def time_import(name: str) -> float:
        command = [sys.executable, "-c", f"import {name}"]
        return time_fastest_run(lambda: subprocess.run(command, cwd=SDK, check=True))[0]

    yield ResultRow(
        "SDK, starting Python and importing it",
        time_import(module),
        "httpx alone",
        time_import("httpx"),
    )


CASES = [
    CustomCase(
        "SDK and curl",
        measure_clients,
        small=data.make_overlapping(150, 4, k=4),
        large=data.make_overlapping(300_000, 10, k=4),
    ),
    CustomCase("SDK import", measure_import, small="partita_client"),
]
