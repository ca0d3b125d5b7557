"""The spec and model of HDBSCAN."""

from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from partita.schemas.cut import reject_k_with_height
from partita.schemas.density import Height, NeighbourhoodSpec, RowCount
from partita.schemas.method import ClusterCount, Model
from partita.schemas.shape import Shape


class HdbscanModel(Model):
    """The clusters that HDBSCAN selected from its condensed tree."""

    name: Literal["hdbscan"]
    """The method."""
    radii: list[float]
    """The smallest radius, in prepared units, at which each cluster's rows are connected."""
    stabilities: list[float] | None
    """Each cluster's excess of mass, as R's `cluster_scores`. Null for a cut at one radius."""


class Hdbscan(NeighbourhoodSpec):
    """Groups of any shape and differing density, with sparse rows as noise. It finds k itself."""

    name: Literal["hdbscan"] = "hdbscan"
    """The method."""
    min_cluster_size: RowCount | None = None
    """The minimum rows in a cluster. By default the square root of the row count, at least 5."""
    min_points: RowCount | None = None
    """A row's core distance is the radius that contains this many rows, itself included. By
    default `min_cluster_size` (up to 1,000) if you give that, and otherwise from 5 to 10."""
    selection: Literal["excess_of_mass", "leaf"] = "excess_of_mass"
    """Select the most stable clusters of the condensed tree, or its leaves."""
    k: ClusterCount | None = None
    """If the selection has another number of clusters, cut at the largest radius that gives k."""
    height: Height | None = None
    """Cut at this radius instead: DBSCAN without border rows or small clusters."""

    model_type: ClassVar[type[Model]] = HdbscanModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["age", "income", "spend"]},
        "method": {"name": "hdbscan"},
    }
    builds_tree: ClassVar[bool] = True
    growth: ClassVar[str] = (
        "Time about n·log n in a few columns, rising to n²·d in many or under a metric with no "
        "index; memory linear in n."
    )
    stores_rows: ClassVar[bool] = True
    stores_probabilities: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = (
        "The label of the nearest fitted row, or noise if that row is farther away than its "
        "cluster's radius."
    )

    @model_validator(mode="after")
    def _check_k_or_height(self) -> Self:
        reject_k_with_height(self.k, self.height)
        return self

    def _estimate_neighbour_count(self) -> int:
        return self.min_points or min(self.min_cluster_size or 10, 1000)

    def estimate_memory(self, shape: Shape) -> float:
        return (
            self.estimate_neighbour_memory(shape, self._estimate_neighbour_count())
            + 330.0 * shape.n
        )

    def estimate_seconds(self, shape: Shape) -> float:
        return 2.5 * self.estimate_neighbour_seconds(shape, self._estimate_neighbour_count())
