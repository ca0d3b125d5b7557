"""The spec and model of Leiden clustering."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, StrictInt

from partita.schemas.method import ClusterCounts, Criterion, MethodSpec, Model
from partita.schemas.shape import Shape

DEFAULT_GRAPH_ROWS = 20_000
MAX_DEFAULT_NEIGHBOURS = 30
MAX_RESOLUTION = 1e6
MIN_COSINE_LENGTH = 16  # A shorter vector is more likely to hold coordinates than an embedding.


class LeidenModel(Model):
    """The communities of the neighbour graph."""

    name: Literal["leiden"]
    """The method."""
    modularity: float
    """Their modularity at resolution 1: the fraction of edge weight inside them, above chance."""
    graph_rows: int
    """The number of nodes, which are distinct rows. Other rows are labelled as by predict."""


class Leiden(MethodSpec):
    """Communities of the nearest-neighbour graph, for embeddings and other wide numeric tables."""

    name: Literal["leiden"] = "leiden"
    """The method."""
    resolution: Annotated[float, Field(ge=1e-6, le=MAX_RESOLUTION)] = 1.0
    """A higher resolution gives more, smaller clusters. With `k`, the search starts from it."""
    k: ClusterCounts | None = None
    """The number of clusters, or several to choose among. By default, `resolution` decides."""
    criterion: Criterion = "silhouette"
    """The criterion that selects among several k."""
    metric: Literal["euclidean", "cosine"] | None = None
    """The distance between rows. By default `cosine` for a vector column of at least 16 elements,
    and otherwise `euclidean`."""
    neighbours: Annotated[StrictInt, Field(ge=2, le=200)] | None = None
    """The number of nearest rows that each row is connected to. By default 30, or the square root
    of the row count if that is lower."""
    adapt_metric: bool = False
    """Partition a second time, after adding neighbours under a distance that gives less weight to
    the variation within the first partition's communities."""
    graph_rows: Annotated[StrictInt, Field(ge=100, le=10_000_000)] = DEFAULT_GRAPH_ROWS
    """A larger table is represented by a random sample of this many rows."""

    model_type: ClassVar[type[Model]] = LeidenModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "leiden", "k": 3}}
    growth: ClassVar[str] = "Time n·d·√`graph_rows`; memory linear in n."
    assignment_rule: ClassVar[str | None] = "A weighted vote of the nearest rows in the graph."
    limit_hint: ClassVar[str] = "Lower graph_rows, or cluster a sample of the rows."
    supports_float32: ClassVar[bool] = True

    def resolve(self, shape: Shape) -> Self:
        is_embedding = shape.vector_name is not None and shape.d >= MIN_COSINE_LENGTH
        default_neighbours = math.isqrt(min(shape.n, self.graph_rows))
        resolved = {
            "metric": self.metric or ("cosine" if is_embedding else "euclidean"),
            "neighbours": self.neighbours
            or min(max(default_neighbours, 2), MAX_DEFAULT_NEIGHBOURS),
        }
        return super().resolve(shape).model_copy(update=resolved)

    def estimate_result_bytes(self, shape: Shape) -> int:
        node_count = min(shape.n, self.graph_rows)
        return super().estimate_result_bytes(shape) + 4 * node_count * (shape.d + 1)

    def estimate_memory(self, shape: Shape) -> float:
        bytes_per_node = 150 * (self.neighbours or MAX_DEFAULT_NEIGHBOURS) + 20 * shape.d + 2000
        bytes_per_node *= 1 + self.adapt_metric
        bytes_per_row = 160 + 4 * len(self.get_cluster_counts())
        return 2e7 + min(shape.n, self.graph_rows) * bytes_per_node + shape.n * bytes_per_row

    def estimate_seconds(self, shape: Shape) -> float:
        node_count = min(shape.n, self.graph_rows)
        compared_count = node_count if node_count <= 8192 else 20 * math.isqrt(node_count)
        query_count = node_count + shape.n * (shape.n > node_count)
        edge_count = node_count * (self.neighbours or MAX_DEFAULT_NEIGHBOURS)
        run_count = 1 + 4 * len(self.get_cluster_counts())
        search_seconds = 3e-11 * query_count * compared_count * (shape.d + 50)
        return (search_seconds + 4e-7 * edge_count * run_count) * (1 + 2 * self.adapt_metric)
