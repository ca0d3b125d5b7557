"""The spec and model of Genie."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from partita.schemas.cut import CutSpec
from partita.schemas.density import NeighbourhoodSpec
from partita.schemas.method import Model
from partita.schemas.shape import Shape


class GenieModel(Model):
    """How unequal the clusters are."""

    name: Literal["genie"]
    """The method."""
    gini_index: float
    """The Gini index of the cluster weights: 0 if they are equal, and at most 1."""


class Genie(CutSpec, NeighbourhoodSpec):
    """Groups of any shape and of comparable size, from the minimum spanning tree.

    Unlike single linkage, it does not spend clusters on outliers. Every row gets a group.
    """

    name: Literal["genie"] = "genie"
    """The method."""
    gini_threshold: Annotated[float, Field(ge=0, le=1)] = 0.3
    """While the Gini index of the cluster sizes exceeds this, a smallest cluster must merge next.
    Raise it for groups of very different sizes; 1 gives single linkage."""

    model_type: ClassVar[type[Model]] = GenieModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["age", "income", "spend"]},
        "method": {"name": "genie", "k": 3},
    }
    growth: ClassVar[str] = (
        "Time about n·log n in a few columns, rising to n²·d in many or under a metric with no "
        "index; memory linear in n."
    )

    def estimate_memory(self, shape: Shape) -> float:
        return self.estimate_neighbour_memory(shape, 2) + 330.0 * shape.n

    def estimate_seconds(self, shape: Shape) -> float:
        return 2.5 * self.estimate_neighbour_seconds(shape, 4) + 1e-6 * shape.n
