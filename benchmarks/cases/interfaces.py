"""One job per feature, from a Parquet file to its labels, through each of the four interfaces."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import polars as pl

import partita
from benchmarks import data
from benchmarks.bench import Bench, Json
from benchmarks.case import CustomCase
from benchmarks.cases.clients import open_sdk_client
from benchmarks.cases.distances import make_curves
from benchmarks.table import ResultRow, format_duration
from benchmarks.timing import time_fastest_run

SMALL_ROW_COUNT = 400


def measure_interfaces(
    name: str, spec: Json, bench: Bench, rows: data.TableGenerator
) -> Iterator[ResultRow]:
    file = bench.directory / "table.parquet"
    bench.generate(rows).frame.write_parquet(file, compression="uncompressed")
    spec = spec | {"seed": bench.seed}

    def run_over_http() -> list[int]:
        with file.open("rb") as content:
            form = {"files": {"file": content}, "data": {"spec": json.dumps(spec)}}
            job = bench.client.request_json("POST", "/jobs/upload?wait=60", **form)
        return bench.client.get_labels(bench.client.wait(job))

    def run_in_library() -> list[int]:
        return partita.cluster(file, **spec, progress=False).labels.tolist()

    def run_command() -> list[int]:
        options = ["--spec", json.dumps(spec), "--quiet", "--out", bench.directory]
        subprocess.run([sys.executable, "-m", "partita_service", "run", file, *options], check=True)
        return pl.read_csv(bench.directory / "labels.csv")["label"].to_list()

    expected_labels = run_in_library()  # Compiles any kernel that is missing from the cache.
    with open_sdk_client(bench) as client:
        interfaces = {
            "HTTP": run_over_http,
            "SDK": lambda: client.cluster(file, **spec).result.labels,
            "library": run_in_library,
            "command": run_command,
        }
        runs = {interface: time_fastest_run(run) for interface, run in interfaces.items()}
    is_equal = all(labels == expected_labels for _, labels in runs.values())
    http_seconds, _ = runs.pop("HTTP")
    texts = [f"{interface} {format_duration(run[0])}" for interface, run in runs.items()]
    texts.append("same labels" if is_equal else "labels differ")
    yield ResultRow(
        f"{name}, {rows.title}", http_seconds, fit=", ".join(texts), is_fit_acceptable=is_equal
    )


def make_case(
    name: str, tables: list[data.TableGenerator | None], method: Json, **spec
) -> CustomCase:
    measure = partial(measure_interfaces, name, spec | {"method": method})
    return CustomCase(name, measure, small=tables[0], large=tables[1])


def make_size_limit_case(name: str, n: int) -> CustomCase:
    rows = data.make_overlapping(n, 2, k=4)
    method = {"name": name, "k": 4, "max_cluster_size": int(0.3 * n)}
    tables = [rows, None] if n == SMALL_ROW_COUNT else [None, rows]
    return make_case(f"{name}, size limits", tables, method)


def make_groups(large: int, d: int) -> list[data.TableGenerator]:
    return [data.make_overlapping(n, d, k=4) for n in (SMALL_ROW_COUNT, large)]


MIXED = [data.make_mixed(n, 4, 3, k=3) for n in (SMALL_ROW_COUNT, 100_000)]
ITEMS = [data.make_categorical(n, 10, k=3) for n in (SMALL_ROW_COUNT, 50_000)]
VECTORS = [data.make_embeddings(n, 384, k=10) for n in (SMALL_ROW_COUNT, 20_000)]
KMEANS, TREE = {"name": "kmeans", "k": 4}, {"name": "hierarchical", "linkage": "average", "k": 3}
MIXTURE, CLASSES = {"name": "gmm", "k": 3, "models": ["VVV"]}, {"name": "lca", "k": 3}

CASES = [
    make_case("auto", MIXED, {"name": "auto"}),
    make_case("auto on vectors", VECTORS, {"name": "auto"}),
    make_case("leiden", VECTORS, {"name": "leiden"}),
    make_case("cosine k-means", VECTORS, KMEANS | {"metric": "cosine"}),
    *(
        make_case(f"{name} reduction", VECTORS, KMEANS, prepare={"reduction": {"method": name}})
        for name in ("pca", "umap")
    ),
    *(
        make_case(name, make_groups(100_000, 3), {"name": name, "k": 4})
        for name in ("genie", "lumbermark")
    ),
    make_case("standard errors", ITEMS, CLASSES, inference={}),
    make_case("distal outcome", ITEMS, CLASSES, columns={"distal_outcomes": ["c0"]}),
    make_case("covariates", make_groups(100_000, 5), MIXTURE | {"covariates": ["x0"]}),
    make_case("bootstrap test", make_groups(5000, 5), MIXTURE, inference={"blrt_draws": 99}),
    make_case("row scaling", make_groups(100_000, 24), KMEANS, prepare={"row_scale": "standard"}),
    make_case("spearman", make_groups(8000, 24), TREE | {"metric": "spearman"}),
    make_case(
        "dtw", [make_curves(n, 64) for n in (SMALL_ROW_COUNT, 2000)], TREE | {"metric": "dtw"}
    ),
    make_case("two-way tree", make_groups(8000, 50), TREE | {"axis": "both"}),
    make_case("optimal ordering", make_groups(2000, 9), TREE | {"optimal_ordering": True}),
    make_case("branch support", make_groups(2000, 9), TREE, stability={"branch_support": True}),
    make_case(
        "k by stability",
        make_groups(20_000, 4),
        KMEANS | {"k": {"min": 2, "max": 6}, "criterion": "stability"},
    ),
    *(make_size_limit_case(name, SMALL_ROW_COUNT) for name in ("kmeans", "kmedoids")),
    make_size_limit_case("kmeans", 100_000),
    make_size_limit_case("kmedoids", 10_000),
]
