from typing import Literal, cast

ColumnMetric = Literal[
    "canberra",
    "chebyshev",
    "correlation",
    "cosine",
    "euclidean",
    "hamming",
    "jaccard",
    "manhattan",
    "minkowski",
    "spearman",
    "sqeuclidean",
]


def check_column_metric(value: str) -> ColumnMetric:
    """Accept any value, since a later service may have more."""
    return cast(ColumnMetric, value)
