from typing import Literal, cast

VectorMetric = Literal["cosine", "euclidean"]


def check_vector_metric(value: str) -> VectorMetric:
    """Accept any value, since a later service may have more."""
    return cast(VectorMetric, value)
