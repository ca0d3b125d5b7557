"""The metrics that need a table of their own kind. `distances.py` has those on plain numbers."""

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist

from benchmarks import data, fits
from benchmarks.case import Case
from benchmarks.peer import Peer


def make_presences(n: int, d: int = 40) -> data.TableGenerator:
    def generate(rng: np.random.Generator) -> data.BenchmarkTable:
        return data.BenchmarkTable(
            data.build_numeric_frame((rng.random((n, d)) < 0.3).astype(float))
        )

    return data.TableGenerator(f"{data.format_shape(n, d)} presences", generate)


def make_coordinates(n: int) -> data.TableGenerator:
    def generate(rng: np.random.Generator) -> data.BenchmarkTable:
        degrees = {"latitude": rng.uniform(-60, 70, n), "longitude": rng.uniform(-180, 180, n)}
        return data.BenchmarkTable(pl.DataFrame(degrees))

    return data.TableGenerator(f"{data.format_shape(n, 2)} coordinates", generate)


def make_distance_matrix(n: int) -> data.TableGenerator:
    def generate(rng: np.random.Generator) -> data.BenchmarkTable:
        points = rng.normal(size=(n, 5))
        return data.BenchmarkTable(data.build_numeric_frame(cdist(points, points)))

    return data.TableGenerator(f"{n} × {n} distances", generate)


def make_tree_case(
    linkage: str,
    metric: str,
    small: data.TableGenerator,
    large: data.TableGenerator,
    peer: Peer | None,
    **options: float,
) -> Case:
    return Case(
        f"{linkage} linkage, {metric}",
        method={"name": "hierarchical", "linkage": linkage, "metric": metric, "k": 6},
        small=small,
        large=large,
        peers=[peer] if peer else [],
        fit=fits.require_same_tree(),
        **options,
    )


def make_binary_metric_case(metric: str) -> Case:
    """Counts tie, and under ties only single linkage has unique heights."""
    peer = Peer("fastcluster", "distances.py:fit_fastcluster_tree", linkage="single", metric=metric)
    return make_tree_case("single", metric, make_presences(1000), make_presences(6000), peer)


CASES = [
    make_binary_metric_case("hamming"),
    make_binary_metric_case("jaccard"),
    make_tree_case(
        "average",
        "haversine",
        make_coordinates(1000),
        make_coordinates(6000),
        Peer("fastcluster", "metrics.py:fit_haversine_tree"),
    ),
    make_tree_case(
        "average",
        "precomputed",
        make_distance_matrix(200),
        make_distance_matrix(2000),
        Peer("fastcluster", "metrics.py:fit_precomputed_tree"),
        target=2,
    ),
    make_tree_case(
        "average",
        "hennig_liao",
        data.make_mixed(1000, 5, 4, k=6),
        data.make_mixed(6000, 5, 4, k=6),
        None,
    ),
]
