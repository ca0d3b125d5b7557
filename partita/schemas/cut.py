"""The base spec of the methods that build a tree from distances and cut it."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from partita.schemas.method import ClusterCounts, ClusterRange, Criterion
from partita.schemas.metric import MetricSpec
from partita.schemas.shape import Shape


def reject_k_with_height(k: ClusterCounts | None, height: float | None) -> None:
    """Raise a validation error if a spec defines the cut of its tree in both ways."""
    if k is not None and height is not None:
        raise ValueError("give k or height, not both")


class CutSpec(MetricSpec):
    """A method that cuts a tree of the rows into clusters."""

    k: ClusterCounts | None = None
    """The number of clusters, or several to select from. Without `height`, 2 to 8 by default."""
    height: Annotated[float, Field(ge=0)] | None = None
    """Cut at this height instead of by `k`: a subtree with no higher merge is one cluster."""
    criterion: Criterion = "silhouette"
    """The criterion that selects among several values of `k`."""

    stores_rows: ClassVar[bool] = True
    builds_tree: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = MetricSpec.NEAREST_ROW_RULE

    @model_validator(mode="after")
    def _check_k_or_height(self) -> Self:
        reject_k_with_height(self.k, self.height)
        return self

    def count_leaves(self, shape: Shape) -> int:
        return shape.d if self.clusters_columns() else shape.n

    def resolve(self, shape: Shape) -> Self:
        if self.k is None and self.height is None:
            max_k = max(1, min(8, self.count_leaves(shape)))
            default = ClusterRange(min=min(2, max_k), max=max_k)
            return self.model_copy(update={"k": default}).resolve(shape)
        return super().resolve(shape)
