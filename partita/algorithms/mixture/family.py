"""The base class of the mixture families."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self, cast

from partita.algorithms.mixture.class_logit import ClassLogit
from partita.algorithms.mixture.features import FeatureRows
from partita.arrays import Floats


class FeatureFamily:
    """The part of a `MixtureFamily` that depends only on its `rows`."""

    rows: FeatureRows
    has_linear_log_density: ClassVar[bool] = True

    @property
    def row_weights(self) -> Floats:
        return self.rows.weights

    @cached_property
    def total_weight(self) -> float:
        return float(self.row_weights.sum())

    @property
    def class_logit(self) -> ClassLogit | None:
        return None

    def allow_rounding_error(self, max_error: float) -> Self:
        if self.class_logit:  # Its E-step has further terms.
            return self
        family: Any = self  # Every family is a dataclass.
        return cast(Self, replace(family, rows=replace(self.rows, max_error=max_error)))
