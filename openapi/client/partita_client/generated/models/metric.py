from typing import Literal, cast

Metric = Literal[
    "canberra",
    "chebyshev",
    "correlation",
    "cosine",
    "dtw",
    "euclidean",
    "gower",
    "hamming",
    "haversine",
    "hennig_liao",
    "jaccard",
    "mahalanobis",
    "manhattan",
    "minkowski",
    "precomputed",
    "spearman",
    "sqeuclidean",
]


def check_metric(value: str) -> Metric:
    """Accept any value, since a later service may have more."""
    return cast(Metric, value)
