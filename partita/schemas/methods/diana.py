"""The spec and model of divisive clustering."""

from typing import Any, ClassVar, Literal

from partita.schemas.cut import CutSpec
from partita.schemas.method import Model
from partita.schemas.shape import Shape


class DianaModel(Model):
    """The strength of the clustering structure in a divisive tree."""

    name: Literal["diana"]
    """The method."""
    coefficient: float
    """The divisive coefficient, from 0 to 1: the mean of 1 - (the diameter of a row's last cluster)
    / (the diameter of all rows). It increases with the number of rows."""


class Diana(CutSpec):
    """A tree built top-down, by repeatedly splitting the cluster with the largest diameter.

    Choose it when the few largest divisions matter most. A split's height is a cluster's diameter.
    """

    name: Literal["diana"] = "diana"
    """The method."""

    model_type: ClassVar[type[Model]] = DianaModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "diana", "k": 4}}
    growth: ClassVar[str] = "Memory n², time n² d."
    limit_hint: ClassVar[str] = (
        "Use method 'hierarchical' with linkage 'ward', which needs no distance matrix, "
        "or cluster a sample of the rows."
    )

    def estimate_memory(self, shape: Shape) -> float:
        return self.estimate_space_memory(shape) + 8.4 * shape.n**2 + 300 * shape.n

    def estimate_seconds(self, shape: Shape) -> float:
        return shape.n**2 * (self.estimate_pair_seconds(shape) + 1e-8)
