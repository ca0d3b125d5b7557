"""The spec and model of Lumbermark."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from partita.schemas.density import NeighbourhoodSpec, RowCount
from partita.schemas.method import ClusterCounts, ClusterRange, Criterion, Model
from partita.schemas.metric import MetricSpec
from partita.schemas.shape import Shape


class LumbermarkModel(Model):
    """The edges of the spanning tree that were cut."""

    name: Literal["lumbermark"]
    """The method."""
    cut_lengths: list[float]
    """Their mutual reachability distances in prepared units, in the order of the cuts."""


class Lumbermark(NeighbourhoodSpec):
    """Groups of any shape and size, cut apart where the spanning tree is sparsest.

    It resists outliers and thin bridges between groups. Every row gets a group.
    """

    name: Literal["lumbermark"] = "lumbermark"
    """The method."""
    k: ClusterCounts = ClusterRange(min=2, max=8)
    """The number of clusters, or several to choose among."""
    criterion: Criterion = "silhouette"
    """What chooses among several values of `k`. Every criterion favours round clusters."""
    min_points: RowCount = 6
    """A row's core distance is the radius that holds this many rows, itself included."""
    min_cluster_size: RowCount = 10
    """The fewest rows that a cut may separate, unless no edge qualifies."""
    min_cluster_factor: Annotated[float, Field(ge=0, le=1)] = 0.25
    """The same bound as a fraction of the mean cluster size. The larger bound applies."""

    model_type: ClassVar[type[Model]] = LumbermarkModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["age", "income", "spend"]},
        "method": {"name": "lumbermark", "k": 3},
    }
    growth: ClassVar[str] = (
        "Time about n·(log n + k) in a few columns, rising to n²·d in many or under a metric with "
        "no index; memory linear in n."
    )
    stores_rows: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = MetricSpec.NEAREST_ROW_RULE

    def estimate_memory(self, shape: Shape) -> float:
        return self.estimate_neighbour_memory(shape, self.min_points) + 200.0 * shape.n

    def estimate_seconds(self, shape: Shape) -> float:
        cutting = 1e-8 * shape.n * self.get_cluster_counts()[-1]
        return 2.5 * self.estimate_neighbour_seconds(shape, self.min_points) + cutting
