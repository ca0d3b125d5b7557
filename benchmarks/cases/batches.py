"""A published model labels many rows, against pandas reading them and scikit-learn's `predict`."""

import io
import os
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

import partita
from benchmarks import data
from benchmarks.bench import Bench, FinishedJob, Json
from benchmarks.case import CustomCase
from benchmarks.peer import Peer
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run

K = 5
FITTED_ROW_COUNT = 5000
TARGET = 2
MIN_AGREEMENT = 0.95
MODEL_PATH = "/models/batch"


def measure_batch(method: Json, bench: Bench, size: tuple[int, int]) -> Iterator[ResultRow]:
    (row_count, width), client = size, bench.client
    make_rows = data.make_overlapping if width < 64 else data.make_embeddings
    frame = bench.generate(make_rows(FITTED_ROW_COUNT + row_count, width, K)).frame
    fitted, rows = data.BenchmarkTable(frame[:FITTED_ROW_COUNT]), frame[FITTED_ROW_COUNT:]
    job = bench.run(bench.upload(fitted) | {"method": method})
    client.request_json("PUT", MODEL_PATH, json={"job": job.job["id"]})
    if width < 64:
        rows.write_csv(file := bench.directory / "rows.csv", float_precision=4)
    else:
        rows.write_parquet(file := bench.directory / "rows.parquet", compression="uncompressed")
    X = fitted.X.astype(np.float64 if width < 64 else np.float32)
    np.savez(fitted_path := bench.directory / "fitted.npz", X=X, labels=job.labels)
    del frame, rows

    options = {"method": method["name"], "fitted_path": str(fitted_path)}
    peer = Peer("pandas and scikit-learn", "prediction.py:predict_file", **options).time_on_file(
        file, bench.directory, os.environ.get("BENCH_PYTHON")
    )

    def build_row(title: str, seconds: float, labels: np.ndarray) -> ResultRow:
        # The peer has no rule for noise: it repeats the label of the nearest fitted row.
        agreement = (labels == peer.answer["labels"])[labels >= 0].mean()
        return ResultRow(
            f"{title}, {method['name']}, {data.format_shape(row_count, width)}",
            seconds,
            peer.name,
            peer.seconds,
            TARGET if row_count >= 1_000_000 else None,
            f"{agreement:.1%} of labels equal",
            agreement >= MIN_AGREEMENT,
        )

    def upload_file() -> Json:
        with file.open("rb") as content:
            return {"id": client.request_json("POST", "/datasets", content=content)["id"]}

    def predict_dataset(dataset: Json) -> np.ndarray:
        batch: FinishedJob = bench.finish(f"{MODEL_PATH}/batch-predict", {"dataset": dataset})
        content = client.get(f"{batch.path}/labels.parquet").raise_for_status().content
        return pl.read_parquet(io.BytesIO(content), columns=["label"])["label"].to_numpy()

    predict_dataset(bench.upload(fitted)["dataset"])
    dataset = upload_file()
    yield build_row("stored rows", *time_fastest_run(lambda: predict_dataset(dataset)))
    bench.clear()
    yield build_row("with the upload", *time_fastest_run(lambda: predict_dataset(upload_file())))

    model_file = bench.directory / "model.partita"
    model_file.write_bytes(client.get(f"{MODEL_PATH}/export").raise_for_status().content)
    client.delete(MODEL_PATH)
    bench.clear()
    predict = partial(partita.load_model(model_file).predict, progress=False)
    predict(fitted.frame)
    yield build_row("the library, from the file", *time_fastest_run(lambda: predict(file).labels))
    file.unlink()


CASES = [
    CustomCase(
        f"batch-predict, {method['name']}, {'4 columns' if width == 4 else 'a vector of 384'}",
        partial(measure_batch, method),
        small=(10_000, width),
        large=(1_000_000, width),
        headline=True,
    )
    for width in (4, 384)
    for method in (
        {"name": "kmeans", "k": K},
        {"name": "gmm", "k": K, "models": ["VVV" if width == 4 else "VVI"]},
        {"name": "hdbscan"},
    )
]
