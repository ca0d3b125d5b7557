"""The spec and model of DBSCAN."""

import math
from typing import Any, ClassVar, Literal

from partita.schemas.density import NeighbourhoodSpec, Radius, RowCount
from partita.schemas.method import Model
from partita.schemas.shape import Shape

DEFAULT_MIN_POINTS = 5


class DbscanModel(Model):
    """The dense regions that DBSCAN found."""

    name: Literal["dbscan"]
    """The method."""
    eps: float
    """The radius used, in prepared units."""
    core_rows: list[int]
    """The number of core rows in each cluster; its other rows are border rows."""


class Dbscan(NeighbourhoodSpec):
    """Groups of any shape and of similar density, with sparse rows as noise. It finds k itself."""

    name: Literal["dbscan"] = "dbscan"
    """The method."""
    eps: Radius | None = None
    """The radius of a row's neighbourhood, in prepared units. By default it is estimated as
    a radius at which the large clusters are stable."""
    min_points: RowCount | None = None
    """A row is a core row when this many rows, itself included, are within `eps`. By default 5,
    or the base-2 logarithm of the number of rows if that is more and `eps` is omitted."""

    model_type: ClassVar[type[Model]] = DbscanModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["age", "income", "spend"]},
        "method": {"name": "dbscan"},
    }
    growth: ClassVar[str] = (
        "Time about n·log n in a few columns, rising to n²·d in many or under a metric with no "
        "index; memory linear in n, for any radius."
    )
    stores_rows: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = (
        "The cluster of the nearest core row if that is within eps, and otherwise noise."
    )

    def compute_default_min_points(self, n: int) -> int:
        """Return the default `min_points` for n rows."""
        return max(DEFAULT_MIN_POINTS, 0 if self.eps else round(math.log2(n)))

    def _estimate_neighbour_count(self, shape: Shape) -> int:
        return self.min_points or self.compute_default_min_points(shape.n + 1)

    def estimate_memory(self, shape: Shape) -> float:
        row_bytes = (110.0 if self.eps else 230.0) + 20 * self.count_coordinates(shape)
        return (
            self.estimate_neighbour_memory(shape, self._estimate_neighbour_count(shape))
            + row_bytes * shape.n
        )

    def estimate_seconds(self, shape: Shape) -> float:
        return (1.5 if self.eps else 4) * self.estimate_neighbour_seconds(
            shape, self._estimate_neighbour_count(shape)
        )
