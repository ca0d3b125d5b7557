"""The label and the name under which each cluster appears in every output.

Arrays are ordered by cluster index, from 0 to k - 1. A job's labels equal its indices, but those of
a published model may have gaps, so an output never shows an index itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from partita.arrays import NOISE, UNCLUSTERED, Labels
from partita.exports import join_columns
from partita.schemas.profile import ClusterProfile, Profile


@dataclass(frozen=True)
class ClusterNames:
    """Each method takes a cluster index, or -1 for the noise."""

    names: Mapping[int, str] = field(default_factory=dict)  # By label. See `schemas.annotations`.
    labels: Sequence[int] | None = None  # By index, increasing. None if they equal the indices.

    def get_label(self, index: int) -> int:
        return int(index if self.labels is None or index < 0 else self.labels[index])

    def get_labels(self, indices: Labels) -> Labels:
        """Convert the cluster index of each row to its label. A negative one is unchanged."""
        if self.labels is None:
            return indices
        return np.array([*self.labels, UNCLUSTERED, NOISE], np.int32)[indices]

    def get_indices(self, labels: Labels) -> Labels:
        """The inverse of `get_labels`."""
        if self.labels is None:
            return labels
        return np.where(labels < 0, labels, np.searchsorted(self.labels, labels)).astype(np.int32)

    def get_name(self, index: int) -> str | None:
        """Return the caller's name for the cluster, if it has one."""
        return self.names.get(self.get_label(index))

    def format_name(self, index: int) -> str:
        """Return "3: Loyal", "3" or "noise", for a legend, an axis or a table cell."""
        label, name = self.get_label(index), self.get_name(index)
        if label == NOISE:
            return name or "noise"
        return f"{label}: {name}" if name else str(label)

    def format_heading(self, index: int) -> str:
        """Return "Cluster 3: Loyal", "Cluster 3" or "Noise"."""
        if index == NOISE:
            return self.get_name(index) or "Noise"
        return f"Cluster {self.format_name(index)}"

    def add_name_column(self, frame: pl.DataFrame, labels: pl.Series) -> pl.DataFrame:
        """If any cluster has a name, append `cluster_name`: that of each of `labels`."""
        if not self.names:
            return frame
        names = labels.replace_strict(dict(self.names), default=None, return_dtype=pl.String)
        return join_columns(frame, names.to_frame("cluster_name"))

    def label_profile(self, profile: Profile) -> Profile:
        """Return the profile for a caller: with names, and labels in place of indices."""

        def label_cluster(cluster: ClusterProfile) -> ClusterProfile:
            label, name = self.get_label(cluster.label), self.get_name(cluster.label)
            return cluster.model_copy(update={"label": label, "name": name})

        clusters = list(map(label_cluster, profile.clusters))
        noise = profile.noise and label_cluster(profile.noise)
        return profile.model_copy(update={"clusters": clusters, "noise": noise})
