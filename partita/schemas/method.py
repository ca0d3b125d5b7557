"""What every method's spec states. Each method's own spec is a module in `methods/`."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Discriminator, Field, StrictInt, Tag, model_validator

from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.auto import AutoChoice
from partita.schemas.base import Reply, Request
from partita.schemas.shape import NUMBERS, ColumnType, Shape

MAX_K = 10_000
MAX_KS = 100

ClusterCount = Annotated[StrictInt, Field(ge=1, le=MAX_K)]
Starts = Annotated[StrictInt, Field(ge=1, le=10_000)]
Iterations = Annotated[StrictInt, Field(ge=1, le=1_000_000)]

Criterion = Literal[
    "silhouette",
    "calinski_harabasz",
    "davies_bouldin",
    "gap",
    "elbow",
    "r_squared",
    "bic",
    "stability",
]
MixtureCriterion = Literal["bic", "icl", "aic", "stability"]


class ClusterRange(Request):
    """Every number of clusters from `min` to `max`."""

    min: ClusterCount = 1
    """The minimum number of clusters to try."""
    max: ClusterCount
    """The maximum number of clusters to try."""

    @model_validator(mode="after")
    def _validate_range(self) -> Self:
        if not 0 <= self.max - self.min < MAX_KS:
            raise ValueError(f"min must not exceed max, and the limit is {MAX_KS} values of k")
        return self


def _get_k_tag(k: Any) -> str:
    if isinstance(k, dict | ClusterRange):
        return "[range]"
    return "[list]" if isinstance(k, list) else "[number]"


# Tags in brackets are left out of the field path in an error message.
type ClusterCounts = Annotated[
    Annotated[ClusterCount, Tag("[number]")]
    | Annotated[list[ClusterCount], Field(min_length=1, max_length=MAX_KS), Tag("[list]")]
    | Annotated[ClusterRange, Tag("[range]")],
    Discriminator(_get_k_tag),
    Field(description="A number of clusters, a list of them, or a range."),
]


def expand_cluster_counts(k: ClusterCounts) -> list[int]:
    """Return the numbers of clusters to try, in increasing order."""
    if isinstance(k, ClusterRange):
        return list(range(k.min, k.max + 1))
    return sorted(set(k)) if isinstance(k, list) else [k]


def get_reference_sample_size(d: int) -> int:
    """Return the maximum number of rows of d columns that a result stores for outlier scores."""
    return min(1000, max(200, 200_000 // d))


class Model(Reply):
    """What a method fitted. Arrays with one entry a cluster are in label order."""

    name: str
    """The method."""
    auto: AutoChoice | None = None
    """What was tried and why this method won, if `auto` picked it."""


class MethodSpec(Request):
    """A method's options, and the facts that drive `GET /methods` and rejections at submission.

    A subclass's docstring tells callers when to choose the method.
    """

    name: str
    """The method."""

    model_type: ClassVar[type[Model]]
    example: ClassVar[dict[str, Any]]
    """A job spec without `dataset`, which runs on `examples/customers.csv` in under a second."""
    growth: ClassVar[str]
    """How time and memory grow with n rows, d columns and k clusters."""
    assignment_rule: ClassVar[str | None]
    """How predict labels a new row, or None where it has no meaning."""
    limit_hint: ClassVar[str] = "Cluster a sample of the rows."
    """What to do with a table that is too large for it."""
    takes_weights: ClassVar[bool] = False
    """Whether a row of weight w counts as w rows. If not, `columns.weight` is rejected."""
    stores_rows: ClassVar[bool] = False
    """Whether its result holds the prepared rows, and perhaps a tree of them."""
    builds_tree: ClassVar[bool] = False
    """Whether its result holds a tree whose leaves are the clustered items."""
    stores_probabilities: ClassVar[bool] = False
    """Whether its result holds a number for each row and cluster."""

    def get_column_types(self) -> frozenset[ColumnType]:
        """The types it can model. Without `numeric`, numbers in `use` are read as categories."""
        return NUMBERS

    def get_auxiliary_columns(self) -> list[str]:
        """Return required columns outside `use`, such as a response, for `Table.others`."""
        return []

    def resolve(self, shape: Shape) -> Self:
        """Resolve each default that depends on the table, and reject a spec that cannot work."""
        ks = self.get_cluster_counts()
        leaves = shape.d if self.clusters_columns() else shape.n
        if ks and ks[0] > leaves:
            raise UnsuitableData(
                f"k is {ks[0]}, but there are at most {leaves} distinct items to cluster. Lower k."
            )
        return self

    def validate_criterion(self, shape: Shape) -> None:
        """Reject a `criterion` that cannot be computed for this metric or these columns."""
        criterion = getattr(self, "criterion", None)
        if len(self.get_cluster_counts()) < 2 or criterion is None:
            return
        if criterion == type(self).model_fields["criterion"].default:  # Such as a mixture's BIC.
            return
        lacks_means = self.requires_raw_columns()
        if criterion == "gap" and lacks_means:
            cause = "requires random reference data, which cannot be sampled for this metric"
        elif criterion in ("davies_bouldin", "bic") and (lacks_means or shape.has_categories):
            cause = "requires the means of numeric columns, which this table or metric lacks"
        else:
            return
        raise InvalidRequest(f"method.criterion: {criterion} {cause}. Use silhouette or elbow.")

    def get_cluster_counts(self) -> list[int]:
        """The requested numbers of clusters; none where the method finds k itself."""
        k = getattr(self, "k", None)
        return [] if k is None else expand_cluster_counts(k)

    def scales_by_default(self) -> bool:
        """Whether its result depends on the columns' units, so that `scale: auto` scales them."""
        return True

    def reads_rows_as_profiles(self) -> bool:
        """Whether the columns are a series on one scale, not to be screened, scaled or clipped."""
        return getattr(self, "metric", None) == "cosine"

    def labels_noise(self) -> bool:
        """Whether it can label an outlying row as noise, so that no value needs clipping."""
        return False

    def supports_missing_values(self) -> bool:
        """Whether, once resolved, it uses the observed values of incomplete rows."""
        return False

    def requires_raw_columns(self) -> bool:
        """Whether columns are coordinates or distances: never scaled, and none excluded."""
        return False

    def clusters_columns(self) -> bool:
        """Whether the columns are what is clustered. The method then gets the table transposed."""
        return False

    def builds_column_tree(self) -> bool:
        """Whether the columns are the leaves of a tree, so that each must reach the method."""
        return False

    def build_refit_spec(self) -> Self:
        """Return the spec without the options that change neither the labels nor their tree."""
        return self

    def build_gap_reference_spec(self) -> Self:
        """Return the spec that the gap statistic fits to its tables without clusters."""
        return self

    def estimate_result_bytes(self, shape: Shape) -> int:
        """The approximate size of its stored result, in bytes."""
        stores_rows = self.stores_rows and not self.clusters_columns()
        floats_per_row = (7 + (2 if self.requires_raw_columns() else shape.d)) if stores_rows else 0
        floats_per_row += (
            max(self.get_cluster_counts(), default=10) if self.stores_probabilities else 0
        )
        return shape.n * (4 + 8 * floats_per_row) + 8 * shape.d * min(
            shape.n, get_reference_sample_size(shape.d)
        )

    def estimate_memory(self, shape: Shape) -> float:
        """Peak bytes beyond the prepared table: between one and two times the actual peak."""
        raise NotImplementedError

    def estimate_seconds(self, shape: Shape) -> float:
        """Approximate time on one core, for selecting the queue and rejecting overlong jobs."""
        raise NotImplementedError
