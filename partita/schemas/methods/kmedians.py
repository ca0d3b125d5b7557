"""The spec and model of k-medians."""

from typing import Any, ClassVar, Literal

from partita.schemas.method import Model
from partita.schemas.partition import IteratedModel, PartitionSpec
from partita.schemas.shape import Shape


class KMediansModel(IteratedModel):
    """A k-medians fit. The result's `centres` are each cluster's medians."""

    name: Literal["kmedians"]
    """The method."""
    cost: float
    """The sum of Manhattan distances from the rows to their centres, in prepared units."""


class KMedians(PartitionSpec):
    """Compact groups in numeric columns with outliers or heavy tails, which bias a mean."""

    name: Literal["kmedians"] = "kmedians"
    """The method."""

    metric: ClassVar[str] = "manhattan"
    model_type: ClassVar[type[Model]] = KMediansModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "kmedians", "k": 3}}
    growth: ClassVar[str] = "Time n·d·k per iteration, after one sort of each column; memory n·d."
    assignment_rule: ClassVar[str | None] = "The nearest centre in Manhattan distance."

    def estimate_memory(self, shape: Shape) -> float:
        return self.estimate_search_memory(shape, bytes_per_row=64, bytes_per_cell=4)

    def estimate_seconds(self, shape: Shape) -> float:
        return self.estimate_search_seconds(shape, seconds_per_cell=2e-9, seconds_per_product=1e-10)
