"""The spec and model of k-means."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Discriminator, Tag, model_validator

from partita.errors import InvalidRequest
from partita.schemas.init import GivenCentres, GivenLabels, get_init_tag
from partita.schemas.method import Model, Starts
from partita.schemas.partition import IteratedModel, PartitionSpec
from partita.schemas.shape import Shape
from partita.schemas.size_limits import SizeLimitedSpec

InitName = Literal["kmeans++", "random", "random_partition", "first", "ward"]

_MIN_EXCHANGE_K = 32  # As in algorithms/partition/kmeans.py, which loads numba.
_MAX_PLAIN_REFERENCE_K = 10


class KMeansModel(IteratedModel):
    """A k-means fit. Its sums of squares are among the result's `metrics`."""

    name: Literal["kmeans"]
    """The method."""


class KMeans(SizeLimitedSpec, PartitionSpec):
    """Compact groups of similar spread in numeric columns. The fastest choice for large tables."""

    name: Literal["kmeans"] = "kmeans"
    """The method."""
    metric: Literal["euclidean", "cosine"] = "euclidean"
    """`cosine` compares the directions of rows, as suits embeddings, and gives centres of length 1.
    It requires the algorithm `auto` or `lloyd`."""
    algorithm: Literal["auto", "hartigan_wong", "lloyd", "macqueen", "minibatch"] = "auto"
    """`auto` compares the starts on samples and relocates poorly placed centres. The next three
    are R's, and run every start to convergence. `minibatch` approximates from random batches."""
    init: Annotated[
        Annotated[InitName, Tag("[name]")]
        | Annotated[GivenCentres, Tag("[centres]")]
        | Annotated[GivenLabels, Tag("[labels]")],
        Discriminator(get_init_tag),
    ] = "kmeans++"
    """The initial centres: by `kmeans++`, `random` rows, the means of a `random_partition`, the
    `first` k distinct rows, a cut of the `ward` tree, or given centres or labels. The last four
    set `n_starts` to 1."""
    n_starts: Starts | None = None  # type: ignore[assignment]
    """Random starts for each k; the best is kept. By default 10, or 2 for `auto` without size
    limits if every k is at least 32, where merging and splitting clusters gains more."""

    model_type: ClassVar[type[Model]] = KMeansModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "kmeans", "k": 3}}
    growth: ClassVar[str] = "Time n·d·k per iteration; memory linear in n."
    assignment_rule: ClassVar[str | None] = (
        "The nearest centre. With size limits, a cluster's price adds to its squared distance."
    )
    supports_float32: ClassVar[bool] = True

    @model_validator(mode="after")
    def _check_algorithm_supports_metric(self) -> Self:
        if self.metric == "cosine" and self.algorithm not in ("auto", "lloyd"):
            raise ValueError(
                f"metric 'cosine' requires algorithm 'auto' or 'lloyd'; got {self.algorithm!r}"
            )
        return self

    @model_validator(mode="after")
    def _check_algorithm_supports_limits(self) -> Self:
        if self.has_size_limits() and self.algorithm not in ("auto", "lloyd"):
            raise ValueError(
                "min_cluster_size and max_cluster_size require algorithm 'auto' or 'lloyd'; "
                f"got {self.algorithm!r}"
            )
        return self

    def has_random_init(self) -> bool:
        """Whether `init` is random, so that several starts differ."""
        return self.init in ("kmeans++", "random", "random_partition")

    def get_start_count(self) -> int:
        if not self.has_random_init():
            return 1
        has_exchanges = (
            self.algorithm == "auto"
            and not self.has_size_limits()
            and self.get_cluster_counts()[0] >= _MIN_EXCHANGE_K
        )
        return self.n_starts or (2 if has_exchanges else 10)

    def resolve(self, shape: Shape) -> Self:
        resolved: dict[str, Any] = {"n_starts": self.get_start_count()}
        if not isinstance(self.init, str):
            self.init.check_shape(shape)
            resolved["k"] = k = self.init.k
            if self.get_cluster_counts() != [k] and self.k != KMeans.model_fields["k"].default:
                raise InvalidRequest(f"init gives {k} clusters. Set k to {k}, or omit it.")
        return super(KMeans, self.model_copy(update=resolved)).resolve(shape)

    def build_gap_reference_spec(self) -> Self:
        """Uniform rows have no poor optima for a few clusters, so relocation would gain little."""
        is_plain = self.metric == "euclidean" and not self.has_size_limits()
        has_few_clusters = self.get_cluster_counts()[-1] <= _MAX_PLAIN_REFERENCE_K
        if self.algorithm != "auto" or not (is_plain and has_few_clusters):
            return self
        start_count = (self.get_start_count() + 1) // 2
        return self.model_copy(update={"algorithm": "hartigan_wong", "n_starts": start_count})

    def estimate_memory(self, shape: Shape) -> float:
        copies_table = self.algorithm in ("hartigan_wong", "macqueen") or self.metric == "cosine"
        copies_table |= self.has_size_limits() and shape.vector_name is not None
        return (
            self.estimate_search_memory(shape, bytes_per_row=56)
            + copies_table * 8 * shape.n * shape.d
            + self.estimate_assignment_memory(shape.n, self.count_concurrent_starts(shape.n))
        )

    def estimate_seconds(self, shape: Shape) -> float:
        if self.has_size_limits():
            return self._estimate_limited_seconds(shape, seconds_per_product=3e-10)
        if self.algorithm == "auto" and self.has_random_init():
            return self.estimate_search_seconds(
                shape, seconds_per_cell=4e-10, seconds_per_product=2e-11
            )
        seconds_per_product = {"hartigan_wong": 1e-8, "macqueen": 1e-8, "minibatch": 4e-10}
        row_count = shape.n * self.get_start_count()
        if self.algorithm == "minibatch":  # Its starts are compared on a sample.
            row_count = min(row_count, shape.n + 16_000 * self.get_start_count())
        product_count = row_count * (shape.d + 10) * sum(k + 4 for k in self.get_cluster_counts())
        return product_count * seconds_per_product.get(self.algorithm, 2e-9)

    def _estimate_limited_seconds(self, shape: Shape, seconds_per_product: float) -> float:
        # With many clusters, the shortest paths between them take longer than the distances.
        seconds_per_product *= max(1, self.get_cluster_counts()[-1] / 100)
        if self.algorithm == "auto" and self.has_random_init():
            return self.estimate_search_seconds(shape, 1e-8, seconds_per_product)
        row_visits = 40 * self.get_start_count() * shape.n
        return row_visits * (shape.d + 10) * sum(self.get_cluster_counts()) * seconds_per_product
