from typing import Literal, cast

Linkage = Literal["average", "centroid", "complete", "median", "single", "ward", "weighted"]


def check_linkage(value: str) -> Linkage:
    """Accept any value, since a later service may have more."""
    return cast(Linkage, value)
