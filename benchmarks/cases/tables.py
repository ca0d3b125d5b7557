"""Uploading each kind of file, against polars reading it and writing the table to disk."""

import gzip
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import data
from benchmarks.bench import Bench
from benchmarks.case import CustomCase
from benchmarks.peer import Peer
from benchmarks.table import ResultRow, format_bytes
from benchmarks.timing import time_fastest_run

Writer = Callable[[pl.DataFrame, Path], object]

SMALL_ROW_COUNT = 150
UPLOAD_TARGET = 1 / 3


def measure_upload(
    name: str, write: Writer, peer: Peer, bench: Bench, rows: int
) -> Iterator[ResultRow]:
    frame = bench.generate(data.make_mixed(rows, 10, 2, k=4)).frame
    write(frame.with_columns(pl.col(pl.Float64).round(6)), file := bench.directory / "table")

    def upload() -> dict:
        with file.open("rb") as body:
            return bench.client.request_json("POST", "/datasets", content=body)

    upload()
    bench.clear()
    seconds, dataset = time_fastest_run(upload)
    bench.clear()
    peer_result = peer.time_on_file(file, bench.directory)
    shape = [dataset["rows"], len(dataset["columns"])]
    work = f"upload of {name}, {data.format_shape(*shape)}, {format_bytes(file.stat().st_size)}"
    same = shape == list(peer_result.answer["shape"])
    target = UPLOAD_TARGET if rows > SMALL_ROW_COUNT else None
    yield ResultRow(
        work, seconds, peer.name, peer_result.seconds, target, "rows and columns counted", same
    )


def write_gzip(frame: pl.DataFrame, file: Path) -> None:
    file.write_bytes(gzip.compress(frame.write_csv().encode(), compresslevel=1))


def write_european(frame: pl.DataFrame, file: Path) -> None:
    frame.write_csv(file, separator=";", decimal_comma=True)


def write_excel(frame: pl.DataFrame, file: Path) -> None:
    with file.open("wb") as workbook:
        frame.write_excel(workbook)


def write_npy(frame: pl.DataFrame, file: Path) -> None:
    with file.open("wb") as array:
        np.save(array, frame.select(pl.col(pl.Float64)).to_numpy(order="c"))


def make_upload_case(
    name: str, write: Writer, reader: str, large: int, headline: bool = False, **options
):
    peer = Peer(
        "NumPy" if reader == "npy" else "polars", "tables.py:read_file", kind=reader, **options
    )
    rows = partial(measure_upload, name, write, peer)
    return CustomCase(
        f"upload of {name}", rows, small=SMALL_ROW_COUNT, large=large, headline=headline
    )


CASES = [
    make_upload_case("CSV", pl.DataFrame.write_csv, "csv", 940_000, headline=True),
    make_upload_case(
        "European CSV", write_european, "csv", 300_000, separator=";", decimal_comma=True
    ),
    make_upload_case("gzipped CSV", write_gzip, "csv", 300_000),
    make_upload_case("xlsx", write_excel, "excel", 20_000),
    make_upload_case("Parquet", pl.DataFrame.write_parquet, "parquet", 1_000_000),
    make_upload_case("JSON", pl.DataFrame.write_json, "json", 200_000),
    make_upload_case("JSON Lines", pl.DataFrame.write_ndjson, "ndjson", 200_000),
    make_upload_case("npy", write_npy, "npy", 1_000_000),
]
