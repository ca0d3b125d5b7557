"""The spec and model of fuzzy c-means."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from partita.schemas.method import Model
from partita.schemas.partition import IteratedModel, PartitionSpec
from partita.schemas.shape import Shape


class FuzzyModel(IteratedModel):
    """A fuzzy c-means fit. The job's probabilities are the memberships."""

    name: Literal["fuzzy"]
    """The method."""
    cost: float
    """Over rows and centres, the sum of membership to the power `fuzziness` × squared distance."""
    partition_coefficient: float
    """The mean sum of a row's squared memberships: 1 if crisp, 1/k if all are equal."""


class Fuzzy(PartitionSpec):
    """Overlapping groups: k-means in which a row has a degree of membership in each cluster."""

    name: Literal["fuzzy"] = "fuzzy"
    """The method."""
    fuzziness: Annotated[float, Field(gt=1, le=10)] | None = None
    """The exponent m. Near 1 it is k-means; higher values give more uniform memberships. By default
    2, or lower if the columns are so many that the centres would coincide at 2."""

    model_type: ClassVar[type[Model]] = FuzzyModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "fuzzy", "k": 3}}
    growth: ClassVar[str] = "Time n·d·k per iteration; memory n·k."
    stores_probabilities: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = "The highest membership, which is the nearest centre."

    def estimate_memory(self, shape: Shape) -> float:
        return (
            self.estimate_search_memory(shape, bytes_per_row=32)
            + 8.0 * shape.n * self.get_cluster_counts()[-1]
        )

    def estimate_seconds(self, shape: Shape) -> float:
        power_seconds = 0 if self.fuzziness in (None, 2) else 1e-8 / (shape.d + 10)
        return self.estimate_search_seconds(
            shape, seconds_per_cell=2e-10, seconds_per_product=1e-10 + power_seconds
        )
