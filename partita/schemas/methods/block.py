"""The spec and model of block clustering."""

from typing import Any, ClassVar, Literal, Self

from partita.errors import UnsuitableData
from partita.schemas.method import ClusterCount, Model
from partita.schemas.partition import IteratedModel, PartitionSpec
from partita.schemas.shape import Shape


class BlockModel(IteratedModel):
    """The column clusters and the block means. One iteration optimises rows, then columns."""

    name: Literal["block"]
    """The method."""
    column_labels: list[int]
    """The cluster of each used column, numbered from 0 by descending size."""
    block_means: list[list[float]]
    """For each cluster of rows, its mean in each cluster of columns, in prepared units."""
    cost: float
    """The sum of squared differences between the cells and their blocks' means."""


class Block(PartitionSpec):
    """Groups of rows and of columns at once, for many columns on one scale: ratings, genes."""

    name: Literal["block"] = "block"
    """The method."""
    column_k: ClusterCount | None = None
    """The number of column clusters. By default, that from 2 to 8 with the highest silhouette."""

    model_type: ClassVar[type[Model]] = BlockModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "block", "k": 3, "column_k": 2}}
    growth: ClassVar[str] = "Time n·(d + k)·column_k per iteration; memory n·column_k."
    assignment_rule: ClassVar[str | None] = "The cluster whose block means are nearest."

    def reads_rows_as_profiles(self) -> bool:
        """A block mean spans several columns, so they must keep their common scale."""
        return True

    def resolve(self, shape: Shape) -> Self:
        if (self.column_k or 1) > shape.d:
            raise UnsuitableData(
                f"column_k is {self.column_k}, but {shape.d} columns are used. Lower column_k."
            )
        return super().resolve(shape)

    def estimate_memory(self, shape: Shape) -> float:
        start_bytes = 32.0 * min(shape.n, max(8000, 160 * self.get_cluster_counts()[-1])) * shape.d
        bytes_per_row = 32 + 4 * min(self.column_k or 8, shape.d)
        return (
            start_bytes
            + self.estimate_search_memory(shape, bytes_per_row)
            + 16 * min(shape.d, 1000) ** 2
        )

    def estimate_seconds(self, shape: Shape) -> float:
        return self.estimate_search_seconds(
            shape, seconds_per_cell=3e-10, seconds_per_product=1e-11
        )
