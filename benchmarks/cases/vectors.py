"""Embeddings in one vector column."""

from collections.abc import Iterator

from benchmarks import data, fits
from benchmarks.bench import Bench
from benchmarks.case import Case, CustomCase
from benchmarks.cases.scale import get_peak_bytes, get_pool_processes
from benchmarks.peer import Peer
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run


def measure_scale(bench: Bench, rows: data.TableGenerator) -> Iterator[ResultRow]:
    """Upload and cluster once on a new stack. Peak memory is relative to the float32 vectors."""
    table, file = bench.generate(rows), bench.directory / "vectors.parquet"
    table.frame.write_parquet(file, compression="uncompressed")
    groups, size = table.groups, table.frame.estimated_size()
    del table

    def format_peak(processes: list) -> str:
        peak = get_peak_bytes(processes)
        return f"peak {peak / 1e6:,.0f} MB, {peak / size:.1f} times the vectors"

    with bench.start_new_stack() as new_bench, file.open("rb") as body:
        stack = new_bench.stack
        seconds, dataset = time_fastest_run(
            lambda: new_bench.client.request_json("POST", "/datasets", content=body), max_runs=1
        )
        yield ResultRow(
            f"upload, {rows.title}", seconds, fit=format_peak([stack.find_process("api")])
        )
        spec = {"dataset": {"id": dataset["id"]}}
        seconds, job = time_fastest_run(lambda: new_bench.run(spec), max_runs=1)
        ari = fits.compute_ari(groups, job.labels)
        fit = f"{format_peak(get_pool_processes(stack))}; ARI {ari:.3f}"
        yield ResultRow(f"no spec, {rows.title}", seconds, fit=fit)
    file.unlink()


CASES = [
    Case(
        "no spec",
        method={"name": "auto"},
        small=data.make_embeddings(3000, 384, k=10),
        large=data.make_embeddings(60_000, 384, k=40),
        peers=[Peer("EVoC", "vectors.py:fit_evoc")],
        fit=fits.compare_ari(),
        target=2,
        headline=True,
    ),
    *(
        CustomCase("upload and no spec", measure_scale, large=data.make_embeddings(n, 384, k=40))
        for n in (100_000, 1_000_000)
    ),
    Case(
        "k-means, k=200",
        method={"name": "kmeans", "k": 200},
        large=data.make_embeddings(120_000, 384, k=200),
        peers=[Peer("faiss", "partitions.py:fit_faiss_kmeans", k=200, starts=1)],
        fit=fits.compare_within_ss(),
        target=2,
        headline=True,
    ),
    Case(
        "Leiden",
        method={"name": "leiden"},
        small=data.make_embeddings(3000, 384, k=10),
        large=data.make_embeddings(60_000, 384, k=40),
    ),
]
