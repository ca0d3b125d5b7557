"""Time a peer in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import timing
from benchmarks.data import ROOT, BenchmarkTable
from partita_workers.host_limits import get_available_cores

WARM_UP_ROWS = 300
TIMEOUT_SECONDS = 900
THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)

PeerResult = dict[str, Any]
"""What a peer returned: numbers and arrays, by name."""


@dataclass(frozen=True)
class PeerTiming:
    name: str
    seconds: float
    answer: PeerResult


class Peer:
    """`Peer("faiss", "partitions.py:fit_faiss_kmeans", k=8)` names a function and its options."""

    def __init__(self, name: str, function: str, /, **options: Any) -> None:
        self.name, self.options = name, options
        self.file, self.function = function.split(":")

    def time_on_table(self, table: BenchmarkTable, seed: int, directory: Path) -> PeerTiming:
        if self.file.endswith(".R"):
            table.frame.write_csv(rows := directory / "rows.csv")
        else:
            table.frame.write_ipc(rows := directory / "rows.arrow")
        return self._run(str(rows), WARM_UP_ROWS, seed, directory, os.environ.get("BENCH_PYTHON"))

    def time_on_file(self, file: Path, directory: Path, python: str | None = None) -> PeerTiming:
        """For a peer that reads a file: it is given the path, and by default has our own polars."""
        return self._run(str(file), 0, 0, directory, python)

    def _run(
        self, rows: str, warm_up_rows: int, seed: int, directory: Path, python: str | None = None
    ) -> PeerTiming:
        request = {
            "file": str(ROOT / "benchmarks" / "peers" / self.file),
            "name": self.function,
            "options": self.options,
            "rows": rows,
            "warm_up_rows": warm_up_rows,
            "seed": seed,
            "max_runs": timing.MAX_RUNS,
            "min_total_seconds": timing.MIN_TOTAL_SECONDS,
            "reply": str(response := directory / "reply.json"),
        }
        if self.file.endswith(".R"):
            rscript = os.environ.get("BENCH_RSCRIPT", "Rscript")
            (directory / "request.R").write_text(_format_r_literal(request))
            command = [rscript, "benchmarks/peers/main.R", str(directory / "request.R")]
        else:
            command = [python or sys.executable, "-m", "benchmarks.peers.main", json.dumps(request)]
        process = subprocess.run(
            command,
            cwd=ROOT,
            env=os.environ | dict.fromkeys(THREAD_VARIABLES, str(get_available_cores())),
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        if process.returncode:
            raise RuntimeError(f"{self.name} failed: {process.stderr[-1500:]}")
        seconds, answer = json.loads(response.read_text())
        return PeerTiming(self.name, seconds, {name: np.array(v)[()] for name, v in answer.items()})


def _format_r_literal(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"`{name}` = {_format_r_literal(item)}" for name, item in value.items())
        return f"list({', '.join(entries)})"
    if isinstance(value, list | tuple | range):
        return f"c({', '.join(map(_format_r_literal, value))})"
    return json.dumps(value) if isinstance(value, str) else str(value).upper()
