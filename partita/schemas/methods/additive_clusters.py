"""The spec and model of additive clusters."""

from typing import Any, ClassVar, Literal

from pydantic import field_validator

from partita.schemas.method import ClusterCounts, ClusterRange, Model, Starts, expand_cluster_counts
from partita.schemas.metric import MetricSpec
from partita.schemas.shape import Shape

MAX_CLUSTERS = 50


class AdditiveClustersModel(Model):
    """The similarity of two rows (the maximum distance minus their distance) is fitted as
    `constant` plus the weights of the clusters that contain both."""

    name: Literal["additive_clusters"]
    """The method."""
    memberships: list[list[int]]
    """Each cluster's members, as 0-based input row indices. A row may be in several or in none."""
    weights: list[float]
    """The similarity that each cluster adds to every pair of its members."""
    constant: float
    """The similarity of two rows that share no cluster."""
    variance_explained: float
    """The fraction of the similarities' variance that the model explains."""


class AdditiveClusters(MetricSpec):
    """Overlapping clusters whose weights sum to the pairwise similarities (ADCLUS).

    Choose it when a row can belong to several groups at once. A row's label is its cluster with
    the largest weight, or noise if it has none; the model lists all of its clusters.
    """

    name: Literal["additive_clusters"] = "additive_clusters"
    """The method."""
    k: ClusterCounts = ClusterRange(min=1, max=8)
    """The number of clusters, at most 50, or several to select from."""
    criterion: Literal["bic", "r_squared"] = "bic"
    """The criterion that selects among several values of `k`, by the fit to the similarities.
    `bic` keeps each cluster that explains more than noise; `r_squared` keeps the large ones."""
    n_starts: Starts = 4
    """The number of random starts; the one that explains the most variance is kept."""

    model_type: ClassVar[type[Model]] = AdditiveClustersModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "additive_clusters", "k": 3}}
    growth: ClassVar[str] = "Memory n², time n² (d + k) + n k³."
    stores_rows: ClassVar[bool] = True
    stores_probabilities: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = MetricSpec.NEAREST_ROW_RULE

    @field_validator("k")
    @classmethod
    def _check_cluster_limit(cls, k: ClusterCounts) -> ClusterCounts:
        if expand_cluster_counts(k)[-1] > MAX_CLUSTERS:
            raise ValueError(f"k must be at most {MAX_CLUSTERS} for additive_clusters")
        return k

    def estimate_memory(self, shape: Shape) -> float:
        n, k = shape.n, self.get_cluster_counts()[-1]
        return self.estimate_space_memory(shape) + 8.4 * n * n + n * k * (200 + self.n_starts * k)

    def estimate_seconds(self, shape: Shape) -> float:
        n, k = shape.n, self.get_cluster_counts()[-1]
        attempt_count = 30 * k * self.n_starts
        return n * n * self.estimate_pair_seconds(shape) + attempt_count * (
            1e-4 + 5e-10 * n * n + 2e-8 * n * k * k
        )
