"""The spec of `auto`. Its result, model and resolved spec are those of the method that it picks."""

from typing import Any, ClassVar, Literal

from partita.schemas.method import ClusterCounts, MethodSpec, Model
from partita.schemas.methods.leiden import Leiden
from partita.schemas.shape import CATEGORIES, NUMBERS, ColumnType, Shape

MAX_SAMPLE_ROWS = 4000


class Auto(MethodSpec):
    """Runs the methods that suit the table, picks one and says why. It may find no clusters."""

    name: Literal["auto"] = "auto"
    """The method."""
    k: ClusterCounts | None = None
    """The numbers of clusters to choose among. By default, as many as the data show."""
    screen_columns: bool | None = None
    """Whether it may exclude used columns that do not discriminate between clusters. By default it
    may, unless the spec gives `columns.use`."""

    model_type: ClassVar[type[Model]] = Model
    example: ClassVar[dict[str, Any]] = {"method": {"name": "auto"}}
    growth: ClassVar[str] = (
        f"Candidates are compared on at most {MAX_SAMPLE_ROWS:,} rows. Only the winner is fitted "
        "to all rows."
    )
    stores_probabilities: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = "That of the method that it picks."
    takes_weights: ClassVar[bool] = True
    supports_float32: ClassVar[bool] = True  # On a vector column, it runs only methods that do.

    def get_column_types(self) -> frozenset[ColumnType]:
        return NUMBERS | CATEGORIES

    def supports_missing_values(self) -> bool:
        return True

    def estimate_result_bytes(self, shape: Shape) -> int:
        if shape.vector_name:
            return Leiden().estimate_result_bytes(shape)
        return super().estimate_result_bytes(shape)

    def estimate_memory(self, shape: Shape) -> float:
        if shape.vector_name:  # With weights, k-means copies the rows at unit length.
            return 5e7 + Leiden().estimate_memory(shape) + shape.weighted * 8 * shape.n * shape.d
        return 1e8 + 8.0 * shape.n * (3 * shape.d + 2 * max(self.get_cluster_counts(), default=10))

    def estimate_seconds(self, shape: Shape) -> float:
        if shape.vector_name:  # Its layers cost about as much as four values of k.
            return 0.2 + Leiden(k=[2, 3, 4, 5]).estimate_seconds(shape)
        ks = self.get_cluster_counts() or list(range(1, 11))
        return 0.6 + 1e-6 * shape.d * (
            min(shape.n, MAX_SAMPLE_ROWS) * sum(ks) + 0.2 * shape.n * ks[-1]
        )
