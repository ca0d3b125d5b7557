"""The spec and model of mixtures of regressions."""

from typing import Any, ClassVar, Literal, Self

import numpy as np

from partita.arrays import Floats
from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.method import ClusterCounts, ClusterRange, Model
from partita.schemas.mixture import ColumnName, MixtureModel, MixtureSpec, reject_constant_columns
from partita.schemas.shape import CATEGORIES, NUMBERS, ColumnType, Shape

EXPECTED_RESPONSES = {
    "gaussian": "finite numbers",
    "poisson": "counts (integers from 0)",
    "binomial": "0 and 1, or two levels",
}


class RegressionModel(MixtureModel):
    """A mixture of regressions."""

    name: Literal["regression"]
    """The method."""
    coefficients: dict[str, list[float]]
    """For `(intercept)` and each term, one per cluster, on the scale of the link. A category has a
    term `column=level` for each level but its first."""
    sigmas: list[float] | None
    """Each cluster's residual standard deviation. Null unless the family is `gaussian`."""
    starts_at_best: int
    """The number of starts that converged to this fit."""


class Regression(MixtureSpec):
    """Groups in which a response depends differently on the used columns, as R's flexmix."""

    name: Literal["regression"] = "regression"
    """The method."""
    k: ClusterCounts = ClusterRange(min=1, max=5)
    """The number of regressions, or those to choose among."""
    response: ColumnName | None = None
    """The dependent variable: a column outside `use`. Required."""
    family: Literal["gaussian", "poisson", "binomial"] = "gaussian"
    """For a measurement, a count (log link), or a response of two values (logit link)."""

    model_type: ClassVar[type[Model]] = RegressionModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["income"]},
        "method": {"name": "regression", "response": "spend", "k": 2},
    }
    growth: ClassVar[str] = "Time n·k·d² per step; memory n·(d + k)."
    assignment_rule: ClassVar[str | None] = (
        "The most probable cluster, given the response. Without the response column, the "
        "probabilities are the mixing weights, and the label is that of the largest cluster."
    )

    def get_column_types(self) -> frozenset[ColumnType]:
        return NUMBERS | CATEGORIES

    def get_auxiliary_columns(self) -> list[str]:
        return [self.response] if self.response else []

    def supports_missing_values(self) -> bool:
        return False

    def resolve(self, shape: Shape) -> Self:
        if self.response is None:
            raise InvalidRequest("regression requires method.response, the dependent column.")
        reject_constant_columns(shape)
        return super().resolve(shape)

    def check_response_values(self, values: Floats) -> None:
        """Reject the first of the response's values that is outside the family's domain."""
        is_valid = np.isfinite(values)
        if self.family != "gaussian":
            max_count = 1 if self.family == "binomial" else 2**53
            is_valid &= (values >= 0) & (values <= max_count) & (values == np.rint(values))
        if not is_valid.all():
            raise self.build_response_error(values[~is_valid].item(0))

    def build_response_error(self, value: float | str) -> UnsuitableData:
        text = repr(value[:60]) if isinstance(value, str) else f"{value:.15g}"
        return UnsuitableData(
            f"The {self.family} family requires {EXPECTED_RESPONSES[self.family]} in the response "
            f"{self.response!r}, which holds {text}. Choose another family or response."
        )

    def build_constant_response_error(self) -> UnsuitableData:
        return UnsuitableData(
            f"The response {self.response!r} has only one distinct value. Choose another response."
        )

    def count_component_parameters(self, shape: Shape) -> int:
        return self._count_terms(shape) + 2

    def estimate_memory(self, shape: Shape) -> float:
        term_count = self._count_terms(shape)
        return self._estimate_search_bytes(shape, term_count**2 / 4, 1, 24 * term_count)

    def estimate_seconds(self, shape: Shape) -> float:
        term_count = self._count_terms(shape)
        solver_seconds = sum(self.get_cluster_counts()) * self.n_starts * 3e-9 * term_count**3
        return self._estimate_search_seconds(shape, self._count_features(shape), 1) + solver_seconds

    def estimate_step_seconds(self, shape: Shape, row_count: int, k: int) -> float:
        return 5e-5 + super().estimate_step_seconds(shape, row_count, k)

    def _count_features(self, shape: Shape) -> float:
        return 100 + self._count_terms(shape) ** 2 / 3

    def _count_terms(self, shape: Shape) -> int:
        return 1 + sum(max(column.levels - 1, 1) for column in shape.columns)
