"""The spec and model of k-medoids."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StrictInt

from partita.schemas.method import ClusterCounts, ClusterRange, Criterion, Model, Starts
from partita.schemas.metric import MetricSpec
from partita.schemas.shape import Shape
from partita.schemas.size_limits import SizeLimitedSpec


class KMedoidsModel(Model):
    """The medoids: one representative row per cluster."""

    name: Literal["kmedoids"]
    """The method."""
    medoids: list[int]
    """Each cluster's medoid, as a 0-based input row index."""
    cost: float
    """The sum of the distances from all rows to their medoids. R's `pam` prints the mean."""
    sampled_rows: int | None
    """The size of the seeded sample that was searched for medoids; null if all rows were."""


class KMedoids(SizeLimitedSpec, MetricSpec):
    """Clusters around k rows of the table, under any metric (PAM, and CLARA for large tables).

    Choose it for mixed columns, for data with outliers, or when each centre must be an actual row.
    """

    name: Literal["kmedoids"] = "kmedoids"
    """The method."""
    k: ClusterCounts = ClusterRange(min=2, max=8)
    """The number of clusters, or several to select from."""
    criterion: Criterion = "silhouette"
    """The criterion that selects among several values of `k`."""
    n_starts: Starts = 5
    """The number of starts; the lowest cost is kept. Up to 1,000 rows, the first is PAM."""
    sample_size: Annotated[StrictInt, Field(ge=100, le=1_000_000)] = 20_000
    """A table with more rows is searched on a seeded sample of this size, or of 5 rows for each
    medoid if that is more. Every row is then assigned. Time grows with its square."""

    model_type: ClassVar[type[Model]] = KMedoidsModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "kmedoids", "k": 4}}
    growth: ClassVar[str] = "Memory n + m k, time n k d + m² d, where m is n up to `sample_size`."
    assignment_rule: ClassVar[str | None] = (
        "The nearest medoid, by the job's metric. With size limits, each cluster's price is added "
        "to the distance."
    )
    limit_hint: ClassVar[str] = "Lower sample_size, or try fewer values of k."
    takes_weights: ClassVar[bool] = True

    def get_sample_size(self, n: int, k: int) -> int:
        """Return the number of rows, out of n, that are searched for k medoids."""
        return min(n, max(self.sample_size, 5 * k))

    def estimate_memory(self, shape: Shape) -> float:
        k, d = self.get_cluster_counts()[-1], self.count_coordinates(shape)
        search_bytes = self.get_sample_size(shape.n, k) * (17.0 * k + 16 * d + 400) + 2000 * k
        fit_bytes = 10.0 * min(shape.n, 1000) ** 2 + max(search_bytes, 40.0 * shape.n)
        if self.has_size_limits():
            fit_bytes += self.estimate_assignment_memory(shape.n, 1) + 8.0 * min(shape.n, 2500) ** 2
        return self.estimate_space_memory(shape) + 2 * fit_bytes  # Two fits run at once.

    def estimate_seconds(self, shape: Shape) -> float:
        distance_seconds = self.estimate_pair_seconds(shape)

        def estimate_fit_seconds(k: int) -> float:
            m, start_rows = self.get_sample_size(shape.n, k), min(shape.n, max(1000, 5 * k))
            start_seconds = self.n_starts * (2e-3 + 2e-8 * start_rows * start_rows)
            if self.has_size_limits():  # About 200 iterations for each start.
                limited_rows = min(m, max(2000, 20 * k))
                start_seconds += (
                    self.n_starts * k * (5e-3 + 2e-6 * limited_rows) + 2e-8 * k * shape.n
                )
            return start_seconds + (distance_seconds + 1e-9) * (
                2 * m * m + 300 * k * m + 3 * k * shape.n
            )

        return sum(map(estimate_fit_seconds, self.get_cluster_counts()))
