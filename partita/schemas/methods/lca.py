"""The spec and model of latent class analysis."""

from typing import Any, ClassVar, Literal

from partita.schemas.method import ClusterCounts, ClusterRange, Iterations, Model, Starts
from partita.schemas.mixture import (
    CovariateCoefficients,
    CovariateMixtureSpec,
    MixtureModel,
    Tolerance,
)
from partita.schemas.shape import CATEGORIES, ColumnType, Shape


class LatentClassModel(MixtureModel):
    """Latent classes."""

    name: Literal["lca"]
    """The method."""
    probabilities: dict[str, dict[str, list[float]]]
    """For each column and level, the probability of that level in each cluster."""
    g_squared: float | None
    """The likelihood-ratio statistic against the saturated model. Null with missing values or
    covariates, which define no single contingency table."""
    chi_squared: float | None
    """Pearson's statistic, empty cells included. Null as `g_squared` is, or if it overflows."""
    residual_df: int | None
    """The contingency table's cell count - 1 - `df`. Null with covariates, or above 2⁵³."""
    identified: bool
    """False if other parameters would fit any data equally well."""
    starts_at_best: int
    """The number of starts that converged to this fit."""
    coefficients: CovariateCoefficients


class LatentClass(CovariateMixtureSpec):
    """Groups in categorical columns such as survey answers, as R's poLCA. Missing answers are
    allowed, and covariates can predict the class."""

    name: Literal["lca"] = "lca"
    """The method."""
    k: ClusterCounts = ClusterRange(min=1, max=6)
    """The number of classes, or those to choose among."""
    n_starts: Starts = 20
    """EM starts per k. On a large table they run on a sample; the best continue on all rows."""
    max_iter: Iterations = 5000
    """The maximum number of EM steps in one run."""
    tol: Tolerance = 1e-9
    """EM stops when the relative change in log L of an extrapolated step is below this."""

    model_type: ClassVar[type[Model]] = LatentClassModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["region", "member", "plan"]},
        "method": {"name": "lca", "k": {"min": 1, "max": 3}},
    }
    growth: ClassVar[str] = "Time k × levels × distinct rows per step; memory n·(d + k)."

    def get_column_types(self) -> frozenset[ColumnType]:
        return CATEGORIES

    def count_component_parameters(self, shape: Shape) -> int:
        return 1 + sum(column.levels for column in shape.columns)

    def estimate_memory(self, shape: Shape) -> float:
        bytes_per_row = 10 * shape.d + 60 * len(self.covariates) + 8 * self._max_k
        return self._estimate_search_bytes(shape, self._count_features(shape), 1, bytes_per_row)

    def estimate_seconds(self, shape: Shape) -> float:
        return self._estimate_search_seconds(shape, self._count_features(shape), 1) * (
            3 if self.covariates else 1
        )

    def _count_features(self, shape: Shape) -> float:
        return self.count_component_parameters(shape) + len(self.covariates) ** 2
