"""The spec and model of k-prototypes."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from partita.schemas.method import Model
from partita.schemas.partition import IteratedModel, PartitionSpec
from partita.schemas.shape import CATEGORIES, NUMBERS, ColumnType, Shape


class KPrototypesModel(IteratedModel):
    """A k-prototypes fit. The result's `centres` are each cluster's means and modes."""

    name: Literal["kprototypes"]
    """The method."""
    cost: float
    """The sum of squared distances to the centres, plus `category_weight` per mismatch."""
    category_weight: float
    """The cost of one mismatch."""


class KPrototypes(PartitionSpec):
    """k-means for large tables of numbers and categories. With categories alone it is k-modes."""

    name: Literal["kprototypes"] = "kprototypes"
    """The method."""
    category_weight: Annotated[float, Field(gt=0, le=1e300)] | None = None
    """The cost of one mismatch, in squared prepared units. By default, the mean variance of the
    numeric columns over the mean Gini impurity of the categories."""

    metric: ClassVar[str] = "gower"
    model_type: ClassVar[type[Model]] = KPrototypesModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "kprototypes", "k": 3}}
    growth: ClassVar[str] = "Time n·d·k per iteration; memory linear in n."
    assignment_rule: ClassVar[str | None] = "The centre of lowest cost."

    def get_column_types(self) -> frozenset[ColumnType]:
        return NUMBERS | CATEGORIES

    def estimate_memory(self, shape: Shape) -> float:
        max_levels = max(column.levels for column in shape.columns)
        count_bytes = 8.0 * self.get_cluster_counts()[-1] * max_levels
        return self.estimate_search_memory(shape, bytes_per_row=64) + count_bytes

    def estimate_seconds(self, shape: Shape) -> float:
        return self.estimate_search_seconds(shape, seconds_per_cell=1e-9, seconds_per_product=1e-10)
