"""Queries on a finished job, and the options that add to any job. These have no peers."""

from collections.abc import Iterator
from functools import partial

from benchmarks import data
from benchmarks.bench import Bench, Json
from benchmarks.case import Case, CustomCase
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run

MIXTURE = {"name": "gmm", "k": [3, 4], "models": ["VVV"]}
WARD = {"name": "hierarchical", "linkage": "ward", "k": 5}
KMEANS = {"name": "kmeans", "k": [3, 4]}

MIXTURE_PARTS = [
    *("labels", "labels.csv", "labels.csv?rows=true", "labels.parquet"),
    *("probabilities", "probabilities.csv", "centres.csv", "path.csv", "profile.csv"),
]
TREE_PARTS = ["tree", "tree/hclust", "tree.newick", "plots/dendrogram.png"]


def measure_exports(
    method: Json, parts: list[str], bench: Bench, rows: data.TableGenerator
) -> Iterator[ResultRow]:
    job = bench.run(bench.upload(bench.generate(rows)) | {"method": method})
    return (job.measure_download(part, rows.title) for part in parts)


def measure_queries(method: Json, bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    table = bench.generate(rows)
    spec = bench.upload(table)
    job, description = bench.run(spec | {"method": method}), f"{method['name']}, {rows.title}"

    def measure_post(title: str, path: str, body: Json) -> ResultRow:
        seconds, _ = time_fastest_run(lambda: bench.client.post(path, json=body).raise_for_status())
        return ResultRow(f"{title}, {description}", seconds)

    predict = f"{job.path}/predict"
    yield measure_post("predict every row", predict, {"dataset": spec["dataset"]})
    yield measure_post(
        "predict one row", predict, {"dataset": {"records": table.frame[:1].to_dicts()}}
    )
    seconds, other = time_fastest_run(lambda: bench.finish(f"{job.path}/select", {"k": 3}))
    yield ResultRow(f"select, {description}", seconds)
    if method is KMEANS:  # A comparison sees only labels, so one method stands for all.
        sides = {"a": {"job": job.job["id"]}, "b": {"job": other.job["id"]}}
        yield measure_post("comparison", "/comparisons", sides)


def make_sizes(large: int) -> dict[str, data.TableGenerator]:
    return {
        "small": data.make_overlapping(150, 4, k=4),
        "large": data.make_overlapping(large, 4, k=4),
    }


CASES = [
    CustomCase(
        "exports of a mixture",
        partial(measure_exports, MIXTURE, MIXTURE_PARTS),
        **make_sizes(500_000),
    ),
    CustomCase(
        "exports of a tree", partial(measure_exports, WARD, TREE_PARTS), **make_sizes(100_000)
    ),
    CustomCase(
        "predict, select and compare, kmeans",
        partial(measure_queries, KMEANS),
        **make_sizes(500_000),
    ),
    CustomCase("predict and select, gmm", partial(measure_queries, MIXTURE), **make_sizes(500_000)),
    CustomCase(
        "predict and select, hierarchical", partial(measure_queries, WARD), **make_sizes(100_000)
    ),
    Case("k-means, k 2-8 by silhouette", method={"name": "kmeans"}, **make_sizes(100_000)),
    Case(
        "k-means, k 2-8 by gap", method={"name": "kmeans", "criterion": "gap"}, **make_sizes(20_000)
    ),
    Case(
        "k-means, k=4, stability over 100 draws",
        method={"name": "kmeans", "k": 4},
        spec={"stability": {}},
        **make_sizes(20_000),
    ),
]
