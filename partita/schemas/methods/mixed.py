"""The spec and model of mixtures on columns of mixed types."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Field

from partita.schemas.method import Model
from partita.schemas.mixture import (
    CovariateCoefficients,
    CovariateMixtureSpec,
    DiagonalModel,
    MixtureModel,
    reject_constant_columns,
    remove_duplicates,
)
from partita.schemas.shape import CATEGORIES, NUMBERS, ColumnType, Shape


class MixedModel(MixtureModel):
    """A mixture on columns of mixed types."""

    name: Literal["mixed"]
    """The method."""
    model: DiagonalModel
    """The covariance model."""
    means: dict[str, list[float]]
    """One mean per cluster, for each numeric column and each ordinal column's latent variable."""
    variances: dict[str, list[float]]
    """The variances, with the same keys as `means`."""
    thresholds: dict[str, list[float]]
    """For each ordinal column, the values of its latent variable that separate the levels."""
    probabilities: dict[str, dict[str, list[float]]]
    """For each categorical column and level, its probability in each cluster."""
    coefficients: CovariateCoefficients = None


class Mixed(CovariateMixtureSpec):
    """Groups in numeric, binary, ordinal and nominal columns together, with a probability for
    each row and k chosen by BIC, as R's clustMD. Incomplete rows are used."""

    name: Literal["mixed"] = "mixed"
    """The method."""
    models: Annotated[list[DiagonalModel], Field(min_length=1, max_length=6)] = list(
        get_args(DiagonalModel)
    )
    """Covariance models of the numeric and ordinal columns: whether volume and shape are Equal,
    Varying or the Identity."""

    model_type: ClassVar[type[Model]] = MixedModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "mixed", "k": 3}}
    growth: ClassVar[str] = "Time n·k·(d + levels) per step; memory n·(d + k)."

    def get_column_types(self) -> frozenset[ColumnType]:
        return NUMBERS | CATEGORIES

    def resolve(self, shape: Shape) -> Self:
        reject_constant_columns(shape)
        return super(
            Mixed, self.model_copy(update={"models": remove_duplicates(self.models)})
        ).resolve(shape)

    def estimate_memory(self, shape: Shape) -> float:
        bytes_per_row = (14 + 8 * shape.has_missing_values) * shape.d + 40 * len(self.covariates)
        return self._estimate_search_bytes(
            shape, self._count_features(shape), len(self.models), bytes_per_row
        )

    def estimate_seconds(self, shape: Shape) -> float:
        variant_count = len(self.models) * (3 if self.covariates else 1)
        return self._estimate_search_seconds(shape, self._count_features(shape), variant_count)

    def _count_features(self, shape: Shape) -> float:
        return 1 + sum(column.levels + 2 for column in shape.columns) + len(self.covariates) ** 2
