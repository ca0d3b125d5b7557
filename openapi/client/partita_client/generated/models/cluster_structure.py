from typing import Literal, cast

ClusterStructure = Literal["distinct", "none", "overlapping"]


def check_cluster_structure(value: str) -> ClusterStructure:
    """Accept any value, since a later service may have more."""
    return cast(ClusterStructure, value)
