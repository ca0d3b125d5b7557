"""The spec and model of agglomerative clustering."""

from typing import Any, ClassVar, Literal, Self, get_args

from pydantic import model_validator

from partita.errors import UnsuitableData
from partita.schemas.cut import CutSpec
from partita.schemas.method import ClusterCount, Model
from partita.schemas.metric import CORRELATION_METRICS, Metric
from partita.schemas.shape import NUMBERS, ColumnType, Shape

Linkage = Literal["single", "complete", "average", "weighted", "centroid", "median", "ward"]
ColumnMetric = Literal[
    "euclidean",
    "sqeuclidean",
    "manhattan",
    "chebyshev",
    "minkowski",
    "canberra",
    "cosine",
    "correlation",
    "spearman",
    "hamming",
    "jaccard",
]

CENTROID_LINKAGES = ("ward", "centroid", "median")
COPHENETIC_SAMPLE_SIZE = 2000
SECONDS_PER_ORDERED_TRIPLE = 3e-11


class HierarchicalModel(Model):
    """How well a tree describes the distances. Each leaf counts once, regardless of weight."""

    name: Literal["hierarchical"]
    """The method."""
    coefficient: float
    """The agglomerative coefficient, from 0 to 1: the mean of 1 - (the height at which a leaf first
    merges) / (the maximum height). It increases with the number of rows."""
    cophenetic_correlation: float | None
    """Pearson's r between the distances and the heights at which pairs first share a cluster. Null
    if either is constant."""
    cophenetic_sample: int | None
    """The size of the seeded sample of leaves used for that correlation; null if all were used."""
    column_labels: list[int] | None = None
    """With `axis: both`, the cluster of each used column, numbered from 0 by descending size."""


class Hierarchical(CutSpec):
    """A tree of nested clusters, built by repeatedly merging the two nearest.

    Choose it to see the structure at every scale, or to cut again without a new fit.
    """

    name: Literal["hierarchical"] = "hierarchical"
    """The method."""
    linkage: Linkage | None = None
    """The distance between clusters. By default `ward` (R's `ward.D2`), or `average` where the
    metric is not Euclidean. `weighted` is R's `mcquitty`."""
    axis: Literal["rows", "columns", "both"] = "rows"
    """What to cluster. For `columns` the default metric is `correlation`. `both` labels the rows,
    and adds a tree of the columns with the same linkage."""
    column_k: ClusterCount | None = None
    """With `axis: both`, the number of column clusters. By default, that from 2 to 8 with the
    highest silhouette."""
    column_metric: ColumnMetric | None = None
    """With `axis: both`, the distance between columns. By default `metric` if it is one of these,
    and otherwise `euclidean`."""
    optimal_ordering: bool = False
    """Whether to order the leaves so that the sum of the distances between neighbours is least.
    It takes memory n² and time n³, and changes no cluster."""

    model_type: ClassVar[type[Model]] = HierarchicalModel
    example: ClassVar[dict[str, Any]] = {
        "method": {"name": "hierarchical", "linkage": "ward", "k": 4}
    }
    growth: ClassVar[str] = (
        "Ward, single, centroid and median on Euclidean distances: memory n d, and time from "
        "n log n with few columns to n² d with many. Otherwise: memory n², time n² d. "
        "With optimal_ordering: memory n², time n³."
    )
    limit_hint: ClassVar[str] = (
        "Use linkage 'ward' on Euclidean distances without optimal_ordering, which needs no "
        "distance matrix, or cluster a sample of the rows."
    )
    takes_weights: ClassVar[bool] = True

    @model_validator(mode="after")
    def _check_column_options(self) -> Self:
        if self.axis != "both" and (self.column_k or self.column_metric):
            raise ValueError(
                "column_k and column_metric require axis 'both': set it, or remove them"
            )
        return self

    def clusters_columns(self) -> bool:
        return self.axis == "columns"

    def builds_column_tree(self) -> bool:
        return self.axis != "rows"

    def reads_rows_as_profiles(self) -> bool:
        return self.axis == "both" or super().reads_rows_as_profiles()

    def supports_missing_values(self) -> bool:
        return super().supports_missing_values() and (
            self.axis != "both" or (self.column_metric or self.metric) in CORRELATION_METRICS
        )

    def build_refit_spec(self) -> Self:
        axis = "rows" if self.axis == "both" else self.axis
        return self.model_copy(update={"axis": axis, "optimal_ordering": False})

    def build_column_spec(self) -> Hierarchical:
        """Return the spec with `axis: columns` that builds the column tree of `axis: both`."""
        return Hierarchical(
            axis="columns",
            k=self.column_k or 1,
            metric=self.column_metric,
            p=(self.p or 2.0) if self.column_metric == "minkowski" else None,
            linkage=self.linkage,
            optimal_ordering=self.optimal_ordering,
        )

    def get_column_types(self) -> frozenset[ColumnType]:
        if self.axis != "rows" or (self.metric is None and self.linkage in CENTROID_LINKAGES):
            return NUMBERS
        return super().get_column_types()

    def get_default_metric(self, shape: Shape) -> Metric:
        return "correlation" if self.clusters_columns() else super().get_default_metric(shape)

    def resolve(self, shape: Shape) -> Self:
        if self.axis != "rows" and shape.weighted:
            raise UnsuitableData(f"Axis {self.axis!r} takes no weights. Remove columns.weight.")
        if self.axis != "rows" and self.requires_raw_columns():
            raise UnsuitableData(
                f"The {self.metric} metric requires axis 'rows'. Set that, or change metric."
            )
        spec = super().resolve(shape)
        default = "ward" if spec.is_euclidean() else "average"
        spec = spec.model_copy(update={"linkage": spec.linkage or default})
        return spec._resolve_column_options(shape) if spec.axis == "both" else spec

    def _resolve_column_options(self, shape: Shape) -> Self:
        if shape.d < 2:
            raise UnsuitableData(
                "Axis 'both' requires two or more numeric columns, but one is used."
            )
        if (self.column_k or 1) > shape.d:
            raise UnsuitableData(
                f"column_k is {self.column_k}, but {shape.d} columns are used. Lower column_k."
            )
        default = self.metric if self.metric in get_args(ColumnMetric) else "euclidean"
        return self.model_copy(update={"column_metric": self.column_metric or default})

    def is_geometric(self) -> bool:
        """Return whether the resolved spec works on coordinates, without a distance matrix."""
        return self.is_euclidean() and self.linkage in (*CENTROID_LINKAGES, "single")

    def estimate_memory(self, shape: Shape) -> float:
        n = self.count_leaves(shape)
        d = self.count_coordinates(shape)
        fit_bytes = n * (260.0 + 40 * d if self.is_geometric() else 4.0 * n + 8 * d + 200)
        sample_size = min(n, COPHENETIC_SAMPLE_SIZE)
        cophenetic_bytes = sample_size * (10.0 * sample_size + 8 * d)
        ordering_bytes = 14.0 * n * n * self.optimal_ordering
        peak_bytes = max(1.05 * fit_bytes, cophenetic_bytes + 150 * n, ordering_bytes)
        peak_bytes += self.estimate_space_memory(shape)
        if self.axis != "both":
            return peak_bytes
        transposed_bytes = shape.n * (8.0 * shape.d + 200)
        return max(peak_bytes, transposed_bytes + self.build_column_spec().estimate_memory(shape))

    def estimate_seconds(self, shape: Shape) -> float:
        n, seconds = self.count_leaves(shape), self._estimate_linkage_seconds(shape)
        if self.optimal_ordering:
            seconds += n * (5e-5 + n * self.estimate_pair_seconds(shape))
            seconds += SECONDS_PER_ORDERED_TRIPLE * n**3
        if self.axis == "both":
            seconds += self.build_column_spec().estimate_seconds(shape)
        return seconds

    def _estimate_linkage_seconds(self, shape: Shape) -> float:
        n, d = self.count_leaves(shape), self.count_coordinates(shape)
        if not self.is_geometric():
            return n * n / 2 * (self.estimate_pair_seconds(shape) + 1.8e-8)
        visited_rows = min(n, 60 * 1.7 ** min(d, 40))  # Per k-d tree search.
        return n * (3e-6 + 2e-10 * (d + 4) * visited_rows)
