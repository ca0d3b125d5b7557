"""What the specs and models of all mixtures share."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from partita.errors import UnsuitableData
from partita.schemas.method import (
    ClusterCounts,
    ClusterRange,
    Iterations,
    MethodSpec,
    MixtureCriterion,
    Model,
    Starts,
)
from partita.schemas.shape import Shape

MAX_TERM_COUNT = 500

Tolerance = Annotated[float, Field(ge=0, le=1)]
ColumnName = Annotated[str, Field(min_length=1, max_length=1000)]
DiagonalModel = Literal["EII", "VII", "EEI", "VEI", "EVI", "VVI"]
CovariateCoefficients = Annotated[
    dict[str, list[float]] | None,
    Field(
        description="With covariates: for the intercept and each term, each cluster's log-odds "
        "against cluster 0. A category has a term `column=level` for each level but its first."
    ),
]


class MixtureModel(Model):
    """A fitted mixture, in the prepared units."""

    log_likelihood: float
    """The log-likelihood of the returned parameters."""
    df: int
    """The number of free parameters."""
    bic: float
    """2 log L - df log n, where n is the sum of the row weights. Higher is better."""
    aic: float
    """2 log L - 2 df."""
    icl: float
    """BIC plus twice the sum of the logs of each row's highest probability."""
    weights: list[float]
    """The mixing proportion of each component."""
    relative_entropy: float | None
    """1 if every row's component is certain, 0 if all are equally likely. Null for k = 1."""
    iterations: int
    """The number of EM steps on all rows."""
    converged: bool
    """Whether `tol` was met within `max_iter`."""


class MixtureSpec(MethodSpec):
    """A method that is fitted by EM."""

    k: ClusterCounts = ClusterRange(min=1, max=9)
    """The number of components, or those to choose among."""
    criterion: MixtureCriterion = "bic"
    """How k and the model are selected. `icl` favours less overlap, and `aic` more clusters.
    `stability` selects k by resampling, and the model at each k by BIC."""
    n_starts: Starts = 12
    """EM starts per k. On a large table they run on a sample; the best continue on all rows."""
    max_iter: Iterations = 1000
    """The maximum number of EM steps in one run."""
    tol: Tolerance = 1e-8
    """EM stops when the relative change in log L of an extrapolated step is below this. Fits that
    are far below the best criterion at their k stop at a looser tolerance."""

    takes_weights: ClassVar[bool] = True
    stores_probabilities: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = (
        "The most probable cluster, given the row's observed values."
    )
    limit_hint: ClassVar[str] = "Try fewer values of k, models or starts, or a sample of the rows."

    def resolve(self, shape: Shape) -> Self:
        resolved = super().resolve(shape)
        if len(self.get_cluster_counts()) > 1:
            return resolved
        return resolved.model_copy(update={"criterion": self.get_likelihood_criterion()})

    def get_likelihood_criterion(self) -> str:
        """Return the criterion that compares the models at one k."""
        return "bic" if self.criterion == "stability" else self.criterion

    def scales_by_default(self) -> bool:
        return False

    def supports_missing_values(self) -> bool:
        return True

    def count_component_parameters(self, shape: Shape) -> int:
        """Return the most parameters that a component has, before constraints and covariates."""
        return 1 + sum(column.levels + 2 * (column.type != "nominal") for column in shape.columns)

    def estimate_step_seconds(self, shape: Shape, row_count: int, k: int) -> float:
        """Estimate the time of one EM step of one run."""
        return 5e-6 + k * row_count * _estimate_visit_seconds(self._count_features(shape))

    def _count_features(self, shape: Shape) -> float:
        """Return the length of a row's feature vector, or an equivalent in time."""
        raise NotImplementedError

    @property
    def _max_k(self) -> int:
        return max(self.get_cluster_counts())

    def _estimate_search_bytes(
        self, shape: Shape, feature_count: float, variant_count: int, bytes_per_row: float
    ) -> float:
        """Estimate the memory of the EM states, the starts, the rows and their probabilities."""
        k, concurrent_k_count = self._max_k, min(len(self.get_cluster_counts()), 2)
        em_run_count = concurrent_k_count * self.n_starts * variant_count
        state_bytes = 8 * 16 * em_run_count * k * feature_count
        dimension = shape.d + sum(column.levels for column in shape.columns)
        sample_size = min(shape.n, max(4000, 40 * k * dimension))
        start_bytes = 8 * 5 * dimension * (sample_size + dimension)
        return 12e6 + state_bytes + start_bytes + shape.n * (bytes_per_row + 8 * (k + 8))

    def _estimate_search_seconds(
        self, shape: Shape, feature_count: float, variant_count: int
    ) -> float:
        """Estimate the time of the E-steps, from the rows that they visit for each k."""
        ks = self.get_cluster_counts()
        sample_visits = min(shape.n, 4000) * self.n_starts * (25 if variant_count > 1 else 100)
        row_visits = variant_count * (sample_visits + 8 * shape.n) + 40 * shape.n
        return 0.02 * len(ks) + sum(ks) * row_visits * _estimate_visit_seconds(feature_count)


def _estimate_visit_seconds(feature_count: float) -> float:
    """Return the time of an E-step for one row and one component."""
    return 2e-9 + 1e-10 * feature_count


class CovariateMixtureSpec(MixtureSpec):
    """A mixture whose weights can depend on covariates."""

    covariates: Annotated[list[ColumnName], Field(max_length=100)] = []
    """Columns outside `use` that predict a row's cluster. Rows that lack one are excluded."""

    def get_auxiliary_columns(self) -> list[str]:
        return remove_duplicates(self.covariates)


def check_term_count(term_count: int) -> None:
    if term_count > MAX_TERM_COUNT:
        raise UnsuitableData(
            f"The predictors expand to {term_count} terms; the limit is {MAX_TERM_COUNT}. "
            "Use fewer columns, or categorical columns with fewer levels."
        )


def check_weight_total(total_weight: float, row_count: int) -> None:
    if total_weight <= 1 + 1e-9 < row_count:
        raise UnsuitableData(
            f"The row weights sum to {total_weight:g}, which BIC uses as the sample size. "
            "Set columns.weight_type to 'sampling'."
        )


def reject_constant_columns(shape: Shape) -> None:
    for column in shape.columns:
        if column.constant and column.type == "numeric":
            raise UnsuitableData(
                f"Column {column.name!r} is constant, so its variance is 0. "
                "Remove it from columns.use."
            )


def remove_duplicates[Name: str](names: Sequence[Name]) -> list[Name]:
    return list(dict.fromkeys(names))
