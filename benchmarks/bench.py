"""What every case works with: the running stack, a seed and a temporary directory."""

import io
import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import partita
from benchmarks.data import BenchmarkTable, TableGenerator
from benchmarks.table import ResultRow, format_bytes
from benchmarks.timing import time_fastest_run
from tests.stack import Client, Stack, wait_until

Json = dict[str, Any]


@dataclass(frozen=True)
class FinishedJob:
    """A job that succeeded. Its parts are fetched on demand, after the clock has stopped."""

    client: Client
    job: Json

    @property
    def path(self) -> str:
        return f"/jobs/{self.job['id']}"

    @property
    def result(self) -> Json:
        return self.job["result"]

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array(self.client.get_labels(self.job))

    def get(self, part: str) -> Json:
        return self.client.request_json("GET", f"{self.path}/{part}")

    def measure_download(self, part: str, description: str) -> ResultRow:
        """Time the download of a part, such as `labels.csv`."""
        url = f"{self.path}/{part}"
        seconds, response = time_fastest_run(lambda: self.client.get(url).raise_for_status())
        return ResultRow(f"{part}, {description}", seconds, fit=format_bytes(len(response.content)))


@dataclass(frozen=True)
class LibraryJob:
    """A result of `partita.cluster`, with the attributes of `FinishedJob` that `fits` reads."""

    clustering: partita.Clustering

    @property
    def result(self) -> Json:
        return self.clustering.result.model_dump(mode="json")

    @property
    def labels(self) -> np.ndarray:
        return self.clustering.labels

    def get(self, part: str) -> Json:
        return {"tree": {"linkage": self.clustering.linkage}}[part]


class Bench:
    def __init__(self, stack: Stack, seed: int, directory: Path) -> None:
        self.stack, self.client, self.seed, self.directory = stack, stack.client, seed, directory
        self.seeds = itertools.count(1000 * seed + 1)

    def generate(self, rows: TableGenerator) -> BenchmarkTable:
        return rows.generate(np.random.default_rng(self.seed))

    def upload(self, table: BenchmarkTable) -> Json:
        """Upload the table. Return the spec fields that use every column unscaled."""
        file = io.BytesIO()
        table.frame.write_parquet(file, compression="uncompressed")
        file.seek(0)
        dataset = self.client.request_json("POST", "/datasets", content=file)
        self.wait_for_log_rewrite()
        return {
            "dataset": {"id": dataset["id"]},
            "columns": {"use": table.frame.columns},
            "prepare": {"scale": "none"},
        }

    def run(self, spec: Json) -> FinishedJob:
        """Run one job, from POST to result, with an unused seed."""
        return self.finish("/jobs", spec | {"seed": next(self.seeds)})

    def run_in_library(self, table: BenchmarkTable, spec: Json) -> LibraryJob:
        """Run the same job through `partita.cluster`, on a frame in this process."""
        fields = {name: value for name, value in spec.items() if name != "dataset"}
        seed = next(self.seeds)
        return LibraryJob(partita.cluster(table.frame, **fields, seed=seed, progress=False))

    def finish(self, path: str, body: Json) -> FinishedJob:
        job = self.client.wait(
            self.client.request_json("POST", path, json=body, params={"wait": 60})
        )
        if job["status"] != "succeeded":
            raise RuntimeError(job["error"]["detail"])
        return FinishedJob(self.client, job)

    def clear(self) -> None:
        """Delete every job and dataset, so that no case runs beside what another stored."""
        for kind in ("jobs", "datasets"):
            while items := self.client.request_json("GET", f"/{kind}")["items"]:
                for item in items:
                    self.client.delete(f"/{kind}/{item['id']}")
        self.wait_for_log_rewrite()

    def wait_for_log_rewrite(self) -> None:
        """After large writes Redis compacts its log, on a core that the next timing needs."""
        with self.stack.connect_redis() as store:
            wait_until(lambda: not store.info("persistence")["aof_rewrite_in_progress"], 600)

    @contextmanager
    def start_new_stack(self, *arguments: str, **options: Any) -> Iterator[Bench]:
        """Yield a bench on a new stack, with other settings or new processes."""
        with (
            tempfile.TemporaryDirectory(dir=self.directory) as directory,
            Stack(Path(directory), *arguments, **options) as stack,
        ):
            yield Bench(stack, self.seed, Path(directory))
