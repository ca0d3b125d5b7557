"""`auto`, the profile, each plot, the report and the command line."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import data
from benchmarks.bench import Bench, FinishedJob
from benchmarks.case import Case, CustomCase
from benchmarks.peer import Peer
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run

PLOTS = ("path", "scatter", "silhouette", "uncertainty", "density", "profile", "heatmap")


def measure_downloads(
    method: dict, parts: list[str], bench: Bench, rows: data.TableGenerator
) -> Iterator[ResultRow]:
    job = bench.run(bench.upload(bench.generate(rows)) | {"method": method})
    for part in parts:

        def fetch(part: str = part) -> None:
            bench.client.get(f"{job.path}/{part}").raise_for_status()

        yield ResultRow(f"{part}, {rows.title}", time_fastest_run(fetch)[0])


def measure_two_way_heatmap(
    linkage: str, bench: Bench, case: tuple[data.TableGenerator, float | None]
) -> Iterator[ResultRow]:
    """Time the job and its PNG heatmap together. Both trees must equal the peer's."""
    rows, target = case
    table = bench.generate(rows)
    method = {"name": "hierarchical", "axis": "both", "linkage": linkage, "k": 8}
    spec = bench.upload(table) | {"method": method}

    def fit_and_draw() -> FinishedJob:
        job = bench.run(spec)
        bench.client.get(f"{job.path}/plots/heatmap.png").raise_for_status()
        return job

    fit_and_draw()
    seconds, job = time_fastest_run(fit_and_draw)
    peer = Peer("seaborn with fastcluster", "views.py:draw_seaborn_clustermap", linkage=linkage)
    timing = peer.time_on_table(table, bench.seed, bench.directory)
    is_equal = all(
        np.allclose(np.array(job.get(f"tree?axis={axis}")["linkage"])[:, 2], heights, 1e-7, 0)
        for axis, heights in timing.answer.items()
    )
    fit = "same trees" if is_equal else "heights differ"
    title = f"two-way {linkage} tree and heatmap, {rows.title}"
    yield ResultRow(title, seconds, timing.name, timing.seconds, target, fit, is_equal)


def measure_command_line(bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    file = bench.directory / "table.csv"
    bench.generate(rows).frame.write_csv(file)
    command = [
        sys.executable,
        "-m",
        "partita_service",
        "run",
        file,
        "--quiet",
        "--out",
        bench.directory,
    ]
    subprocess.run(command, check=True)
    seconds, _ = time_fastest_run(lambda: subprocess.run(command, check=True))
    yield ResultRow(f"partita run with its report, {rows.title}", seconds)


CASES = [
    Case(
        "auto",
        method={"name": "auto"},
        spec={"prepare": {}},
        small=data.make_mixed(400, 4, 3, k=3),
        large=data.make_mixed(1_000_000, 4, 3, k=3),
    ),
    CustomCase(
        "profile, plots and report",
        partial(
            measure_downloads,
            {"name": "gmm", "k": [3, 4], "models": ["VVV"]},
            [
                *("profile", "rules", *(f"plots/{kind}.svg" for kind in PLOTS)),
                *("plots/scatter.png", "report", "report.xlsx"),
            ],
        ),
        small=data.make_overlapping(150, 4, k=3),
        large=data.make_overlapping(1_000_000, 4, k=3),
    ),
    CustomCase(
        "dendrogram",
        partial(measure_downloads, {"name": "hierarchical", "k": 5}, ["plots/dendrogram.svg"]),
        small=data.make_overlapping(150, 3, k=5),
        large=data.make_overlapping(100_000, 3, k=5),
    ),
    CustomCase(
        "two-way heatmap, average",  # seaborn's default linkage.
        partial(measure_two_way_heatmap, "average"),
        small=(data.make_overlapping(500, 20, k=8), None),
        large=(data.make_overlapping(20_000, 100, k=8), 4),
        headline=True,
    ),
    CustomCase(
        "two-way heatmap, ward",  # Partita's default linkage.
        partial(measure_two_way_heatmap, "ward"),
        small=(data.make_overlapping(500, 20, k=8), None),
        large=(data.make_overlapping(6000, 100, k=8), 2),
    ),
    CustomCase(
        "command line",
        measure_command_line,
        small=data.make_mixed(400, 4, 3, k=3),
        large=data.make_mixed(1_000_000, 4, 3, k=3),
    ),
]
