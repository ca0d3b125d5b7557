from typing import Literal, cast

ClusterChangeKind = Literal["appeared", "disappeared", "merged", "split", "stayed"]


def check_cluster_change_kind(value: str) -> ClusterChangeKind:
    """Accept any value, since a later service may have more."""
    return cast(ClusterChangeKind, value)
