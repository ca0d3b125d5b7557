"""Trees on a matrix of distances, each metric, k-medoids and the additive methods."""

import numpy as np

from benchmarks import data, fits
from benchmarks.case import DEFAULT_TARGET, Case
from benchmarks.peer import Peer

METRICS = {
    "sqeuclidean": {},
    "manhattan": {},
    "chebyshev": {},
    "minkowski": {"p": 3},
    "canberra": {},
    "cosine": {},
    "correlation": {},
    "mahalanobis": {},
}


def make_tree_case(name, linkage, rows, headline=False, target=DEFAULT_TARGET, **metric):
    return Case(
        name,
        method={"name": "hierarchical", "linkage": linkage, "k": 6, **metric},
        small=data.make_overlapping(1000, 9, k=6),
        large=data.make_overlapping(rows, 9, k=6),
        peers=[Peer("fastcluster", "distances.py:fit_fastcluster_tree", linkage=linkage, **metric)],
        fit=fits.require_same_tree(),
        target=target,
        headline=headline,
    )


def make_curves(n, length):
    """Saito's cylinders, bells and funnels: one event of random onset and duration, in noise."""

    def generate(rng):
        groups, times = rng.integers(3, size=n), np.arange(length) / length
        onsets, durations = rng.uniform(1 / 8, 1 / 4, (n, 1)), rng.uniform(1 / 4, 3 / 4, (n, 1))
        progress = (times - onsets) / durations
        shapes = np.choose(groups[:, None], [1, progress, 1 - progress])
        events = rng.normal(6, 1, (n, 1)) * shapes * ((progress >= 0) & (progress <= 1))
        X = events + rng.normal(size=(n, length))
        return data.BenchmarkTable(data.build_numeric_frame(X), groups)

    return data.TableGenerator(f"{data.format_shape(n, length)} curves", generate)


CASES = [
    make_tree_case("average linkage", "average", 18_000, headline=True, target=8),
    make_tree_case("complete linkage", "complete", 18_000, headline=True),
    make_tree_case("weighted linkage", "weighted", 10_000),
    *(
        make_tree_case(f"average linkage, {metric}", "average", 10_000, metric=metric, **options)
        for metric, options in METRICS.items()
    ),
    Case(
        "average linkage, dtw",
        method={"name": "hierarchical", "linkage": "average", "metric": "dtw", "k": 3},
        small=make_curves(150, 128),
        large=make_curves(2000, 128),
        peers=[
            Peer("dtaidistance", "distances.py:fit_dtaidistance_tree", linkage="average"),
            Peer("aeon", "distances.py:fit_aeon_tree", linkage="average"),
        ],
        fit=fits.require_same_tree(),
        headline=True,
    ),
    Case(
        "average linkage, gower",
        method={"name": "hierarchical", "metric": "gower", "k": 6},
        small=data.make_mixed(1000, 5, 4, k=6),
        large=data.make_mixed(8000, 5, 4, k=6),
        peers=[Peer("R daisy and hclust", "distances.R:fit_gower_tree")],
        fit=fits.require_same_tree(),
    ),
    Case(
        "DIANA",
        method={"name": "diana", "k": 6},
        small=data.make_overlapping(300, 9, k=6),
        large=data.make_overlapping(2000, 9, k=6),
        peers=[Peer("R cluster", "distances.R:fit_diana")],
        fit=fits.require_same_tree(),
        target=100,
        headline=True,
    ),
    Case(
        "k-medoids, k=10",
        method={"name": "kmedoids", "k": 10},
        small=data.make_overlapping(1000, 9, k=10),
        large=data.make_overlapping(11_000, 9, k=10),
        peers=[Peer("kmedoids", "distances.py:fit_fasterpam", k=10)],
        fit=fits.compare_score(
            "cost", "lower", tolerance=1e-3
        ),  # Both end at a seed's local optimum.
        target=8,
        headline=True,
    ),
    Case(
        "k-medoids by sampling, k=10",
        method={"name": "kmedoids", "k": 10, "sample_size": 5000},
        large=data.make_overlapping(500_000, 9, k=10),
        peers=[Peer("R clara", "distances.R:fit_clara", k=10)],
        fit=fits.compare_score("cost", "lower"),
    ),
    Case(
        "additive tree",
        method={"name": "additive_tree", "k": 6},
        small=data.make_overlapping(200, 9, k=6),
        large=data.make_overlapping(2000, 9, k=6),
        peers=[Peer("R ape", "distances.R:fit_neighbour_joining")],
        fit=fits.compare_score("variance_explained", "higher"),
    ),
    Case(
        "additive clusters, k=5",
        method={"name": "additive_clusters", "k": 5},
        small=data.make_overlapping(100, 9, k=5),
        large=data.make_overlapping(2000, 9, k=5),
    ),
]
