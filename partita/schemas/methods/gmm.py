"""The spec and model of Gaussian mixtures."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Discriminator, Field, Tag

from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.base import Reply
from partita.schemas.init import GivenCentres, GivenLabels, get_init_tag
from partita.schemas.method import Model
from partita.schemas.mixture import (
    CovariateCoefficients,
    CovariateMixtureSpec,
    DiagonalModel,
    MixtureModel,
    MixtureSpec,
    reject_constant_columns,
    remove_duplicates,
)
from partita.schemas.shape import Shape

FullCovarianceModel = Literal["EEE", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV"]
CovarianceModel = Literal[DiagonalModel, FullCovarianceModel, "E", "V"]

MAX_FULL_COVARIANCE_COLUMNS = 50  # With more columns, the default models are diagonal.


class Combined(Reply):
    """How components were merged into clusters."""

    component_labels: list[int]
    """The cluster of each component. The job's tree has the components as its leaves."""
    entropies: list[float]
    """The entropy of the probabilities with 1, 2, ... clusters. The elbow is selected."""


class GaussianMixtureModel(MixtureModel):
    """A Gaussian mixture. With `combine`, its arrays have one entry per component."""

    name: Literal["gmm"]
    """The method."""
    model: CovarianceModel
    """The covariance model."""
    means: list[list[float]]
    """One list per component, over the used columns or else the selected ones."""
    covariances: list[list[list[float]]] | None
    """One full matrix per component; null for a diagonal model of more than 100 columns."""
    variances: list[list[float]] | None = None
    """The diagonal of each component's covariance matrix."""
    noise_weight: float | None = None
    """The mixing proportion of the noise component, if there is one."""
    selected_columns: list[str] | None = None
    """The columns that `select_variables` kept."""
    combined: Combined | None = None
    """The merges that `combine` made."""
    coefficients: CovariateCoefficients = None


class GaussianMixture(CovariateMixtureSpec):
    """Elliptical groups of any size, shape and orientation in numeric columns, with a probability
    for each row and k chosen by BIC, as R's mclust. Incomplete rows are used."""

    name: Literal["gmm"] = "gmm"
    """The method."""
    models: Annotated[list[CovarianceModel], Field(min_length=1, max_length=16)] | None = None
    """Covariance models: whether volume, shape and orientation are Equal, Varying or the Identity.
    By default all 14; `E` and `V` for one column; the six diagonal ones for over 50 columns, or
    for no more rows than columns."""
    init: Annotated[
        Annotated[Literal["auto", "ward", "kmeans", "random"], Tag("[name]")]
        | Annotated[GivenCentres, Tag("[centres]")]
        | Annotated[GivenLabels, Tag("[labels]")],
        Discriminator(get_init_tag),
    ] = "auto"
    """The initialisation: cuts of Ward trees, k-means, random rows, or (`auto`) all three. Given
    centres or labels mean one run of each model."""
    prior: bool = False
    """Use a weak conjugate prior, which keeps components from collapsing on tied values."""
    noise: bool = False
    """Add a uniform component for outliers. Its rows are labelled -1."""
    combine: bool = False
    """Merge overlapping components into clusters, for groups that are not Gaussian."""
    select_variables: bool = False
    """Cluster only on the columns that per stepwise search selects by BIC."""

    model_type: ClassVar[type[Model]] = GaussianMixtureModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["age", "income", "spend"]},
        "method": {"name": "gmm", "k": {"min": 1, "max": 4}},
    }
    growth: ClassVar[str] = (
        "Time n·k·d² per step, or n·k·d with only diagonal models; memory n·(d + k)."
    )

    def resolve(self, shape: Shape) -> Self:
        reject_constant_columns(shape)
        resolved: dict[str, Any] = {
            "models": remove_duplicates(self.models or self._get_default_models(shape))
        }
        if shape.d > 1 and not self.select_variables and {"E", "V"} & set(resolved["models"]):
            raise InvalidRequest(
                f"The models E and V require one column; got {shape.d}. Use EII and VII."
            )
        if not isinstance(self.init, str):
            self.init.check_shape(shape)
            resolved |= {"k": (k := self.init.k), "n_starts": 1}
            if self.get_cluster_counts() != [k] and self.k != MixtureSpec.model_fields["k"].default:
                raise InvalidRequest(f"init has {k} clusters. Set k to {k}, or omit k.")
        if self.select_variables and self.model_copy(update=resolved).get_cluster_counts() == [1]:
            raise InvalidRequest("select_variables requires a k above 1; got k = 1.")
        self.check_complete_row_count(shape.n - max(column.missing for column in shape.columns))
        return super(GaussianMixture, self.model_copy(update=resolved)).resolve(shape)

    def check_complete_row_count(self, max_count: int) -> None:
        if self.select_variables and max_count < 4:
            raise UnsuitableData(
                f"select_variables requires at least 4 complete rows; got at most {max_count}. "
                "Set it to false, or set prepare.missing to 'impute'."
            )

    def count_component_parameters(self, shape: Shape) -> int:
        return 1 + shape.d * (shape.d + 3) // 2 if self.has_full_covariance() else 1 + 2 * shape.d

    def labels_noise(self) -> bool:
        return self.noise

    def has_full_covariance(self) -> bool:
        return any(model in get_args(FullCovarianceModel) for model in self.models or ["VVV"])

    def estimate_memory(self, shape: Shape) -> float:
        d = shape.d
        copy_count = 1.3 + 2.5 * shape.has_missing_values + self.noise + self.select_variables
        posterior_copy_count = self.combine + shape.has_missing_values
        bytes_per_row = 8 * (d * copy_count + self._max_k * posterior_copy_count)
        bytes_per_row += 40 * len(self.covariates)
        covariance_bytes = 48 * self._max_k * d * d
        return (
            self._estimate_search_bytes(
                shape, self._count_features(shape), len(self.models or ()), bytes_per_row
            )
            + covariance_bytes
        )

    def estimate_seconds(self, shape: Shape) -> float:
        d, variant_count = shape.d, len(self.models or ())
        seconds = self._estimate_search_seconds(shape, self._count_features(shape), variant_count)
        if self.has_full_covariance():
            seconds += sum(self.get_cluster_counts()) * variant_count * self.n_starts * 3e-8 * d**3
            seconds *= 1 + shape.has_missing_values * d / 2
        seconds *= 3 if self.covariates else 1
        selection_seconds = d * min(d, 6) * 0.05 * len(self.get_cluster_counts())
        return seconds + self.select_variables * selection_seconds

    def _count_features(self, shape: Shape) -> float:
        products_per_column = (shape.d + 1) / 2 if self.has_full_covariance() else 1
        covariate_count = len(self.covariates) ** 2
        return 1 + shape.d * (1 + shape.has_missing_values + products_per_column) + covariate_count

    @staticmethod
    def _get_default_models(shape: Shape) -> list[str]:
        if shape.d == 1:
            return ["E", "V"]
        includes_full = shape.d <= MAX_FULL_COVARIANCE_COLUMNS and shape.d < shape.n
        return [*get_args(DiagonalModel), *get_args(FullCovarianceModel) * includes_full]
