"""The spec and model of Condorcet's similarity aggregation."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StrictInt

from partita.schemas.method import MAX_K, Iterations, MethodSpec, Model, Starts
from partita.schemas.partition import IteratedModel
from partita.schemas.shape import CATEGORIES, ColumnType, Shape


class CondorcetModel(IteratedModel):
    """A similarity aggregation fit."""

    name: Literal["condorcet"]
    """The method."""
    criterion: float
    """Matching minus differing columns, summed over the pairs of rows in the same cluster."""


class Condorcet(MethodSpec):
    """Groups of rows that agree on most of their categories. It finds k itself."""

    name: Literal["condorcet"] = "condorcet"
    """The method."""
    n_starts: Starts = 10
    """Random row orders to try; the best is kept."""
    max_iter: Iterations = 100
    """The maximum number of iterations from one start."""
    max_clusters: Annotated[StrictInt, Field(ge=1, le=MAX_K)] = 1000
    """The maximum k. At this limit, a row joins its best cluster even if its score is negative."""

    metric: ClassVar[str] = "hamming"
    model_type: ClassVar[type[Model]] = CondorcetModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "condorcet"}}
    growth: ClassVar[str] = "Time n·d·k per iteration; memory n·d, and k for each level."
    assignment_rule: ClassVar[str | None] = "The cluster with the most matches minus mismatches."
    takes_weights: ClassVar[bool] = True

    def get_column_types(self) -> frozenset[ColumnType]:
        return CATEGORIES

    def supports_missing_values(self) -> bool:
        return True

    def estimate_memory(self, shape: Shape) -> float:
        max_k = min(self.max_clusters, shape.n)
        code_count = sum(column.levels + 1 for column in shape.columns)
        return 3e5 + shape.n * (86.0 + 20 * shape.d) + 48 * max_k * code_count + 16 * max_k**2

    def estimate_seconds(self, shape: Shape) -> float:
        """k is unknown, so this assumes a value between those of separated groups and of noise."""
        row_visits = 10 * shape.n + 20 * self.n_starts * min(shape.n, 2000)
        return 5e-10 * row_visits * shape.d * (20 + min(self.max_clusters, shape.n**0.4))
