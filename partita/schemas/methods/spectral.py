"""The spec and model of spectral clustering."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, StrictInt

from partita.errors import InvalidRequest
from partita.schemas.method import ClusterCounts, Criterion, MethodSpec, Model, Starts
from partita.schemas.shape import Shape


class SpectralModel(Model):
    """The neighbour graph that was partitioned."""

    name: Literal["spectral"]
    """The method."""
    eigenvalues: list[float]
    """The lowest of its normalised Laplacian. An eigengap after the kth suggests k clusters."""
    components: int
    """The number of connected components."""
    graph_rows: int
    """The number of nodes, which are distinct rows. Other rows take the nearest node's label."""


class Spectral(MethodSpec):
    """Groups of any shape, such as rings or crescents, with few neighbour edges between them."""

    name: Literal["spectral"] = "spectral"
    """The method."""
    k: ClusterCounts | None = None
    """The number of clusters, or several to choose among. By default, from the eigengap."""
    criterion: Criterion = "silhouette"
    """The criterion that selects among several k. All of them favour convex clusters."""
    metric: Literal["euclidean", "cosine"] = "euclidean"
    """The distance between rows. `cosine` compares their directions, as suits embeddings."""
    neighbours: Annotated[StrictInt, Field(ge=2, le=1000)] = 10
    """The number of nearest rows that each row is connected to."""
    graph_rows: Annotated[StrictInt, Field(ge=100, le=10_000_000)] = 4000
    """A table with over twice as many rows is represented by a sample of about this many."""
    n_starts: Starts = 10
    """Starts of the k-means that groups the eigenvectors' rows."""

    model_type: ClassVar[type[Model]] = SpectralModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "spectral", "k": 3}}
    growth: ClassVar[str] = "Linear in n beyond the graph, whose cost depends on `graph_rows`."
    stores_rows: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = "The label of the nearest row in the graph."

    def resolve(self, shape: Shape) -> Self:
        max_k = max(self.get_cluster_counts(), default=0)
        if self.graph_rows < min(shape.n, 10 * max_k):
            raise InvalidRequest(
                f"graph_rows is {self.graph_rows}, but must be at least 10 times k ({max_k}). "
                "Raise graph_rows, or lower k."
            )
        return super().resolve(shape)

    def _count_nodes(self, shape: Shape) -> int:
        return shape.n if shape.n <= 2 * self.graph_rows else self.graph_rows

    def estimate_memory(self, shape: Shape) -> float:
        vector_count = max(self.get_cluster_counts(), default=10)
        bytes_per_node = 110 * self.neighbours + 80 * vector_count + 30 * shape.d
        bytes_per_row = 80.0 + (28 if self.metric == "cosine" else 20) * shape.d
        return 1e6 + self._count_nodes(shape) * bytes_per_node + shape.n * bytes_per_row

    def estimate_seconds(self, shape: Shape) -> float:
        node_count, vector_count = (
            self._count_nodes(shape),
            max(self.get_cluster_counts(), default=10),
        )
        search_seconds = shape.n * min(2e-7 * 1.4 ** min(shape.d, 50), 6e-11 * node_count * shape.d)
        solver_seconds = node_count**1.2 * (3e-7 * self.neighbours + 2e-8 * vector_count**2)
        return float(
            search_seconds
            + solver_seconds
            + 2e-7 * node_count * sum(k * k for k in self.get_cluster_counts())
        )
