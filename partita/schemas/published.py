"""The clusters of a published model, and how they changed from its previous version."""

from typing import Literal

from partita.schemas.base import Notice, Reply
from partita.schemas.columns import PreparedColumn
from partita.schemas.results import Cell

ClusterChangeKind = Literal["stayed", "split", "merged", "appeared", "disappeared"]


class ModelCluster(Reply):
    """One cluster of a model's version."""

    label: int
    """Its number, which it keeps in later versions. No other cluster of the model gets it."""
    name: str | None
    """The name that the job gave it, or else its name in the previous version."""
    job_label: int
    """Its label in the job that was published."""
    size: int
    """The number of fitted rows in it."""
    centre: dict[str, Cell]
    """Its centre, in the units of the input."""


class ClusterChange(Reply):
    """What became of some clusters of the previous version."""

    change: ClusterChangeKind
    """In a split or a merge, a label on both sides is that of the part that kept its number."""
    from_labels: list[int]
    """The labels in the previous version. Empty if the cluster appeared."""
    to_labels: list[int]
    """The labels in this version. Empty if the cluster disappeared."""


class VersionDescription(Reply):
    """What is computed when a version is published."""

    id_column: str | None
    """The column whose values predict returns as `ids`."""
    columns: list[PreparedColumn]
    """The columns that new rows require."""
    clusters: list[ModelCluster]
    """The clusters, by increasing label."""
    cluster_changes: list[ClusterChange]
    """The changes from `previous_version`. Empty if there is none."""
    stored_row_count: int
    """The number of fitted rows that the version holds, in prepared units."""
    warnings: list[Notice]
    """What to know before relying on the clusters' numbers."""
