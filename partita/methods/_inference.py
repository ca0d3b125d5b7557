"""What a mixture method provides for standard errors and for the bootstrap test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, cast

import numpy as np

from partita.algorithms.mixture.em import MixtureParams
from partita.algorithms.mixture.features import Posterior
from partita.algorithms.mixture.inference.information import FittedMixture
from partita.algorithms.mixture.inference.terms import DensityTerm
from partita.algorithms.mixture.model_selection import MixtureSweep
from partita.algorithms.run import RunContext
from partita.arrays import Floats, SerializableDict
from partita.methods import get_method
from partita.methods._design import Design
from partita.methods._mixture import get_logits
from partita.schemas.method import MethodSpec
from partita.tables.table import Table

type RatioField = Literal["odds_ratio", "rate_ratio"]


@dataclass(frozen=True)
class MixtureDescription:
    mixture: FittedMixture
    # (1 + q, 1 + q): from logits to the model's `coefficients`, if they are those of covariates.
    covariate_loadings: Floats | None
    independent_columns: Sequence[int]  # Those that are independent within a component.
    ratio_field: RatioField | None = "odds_ratio"  # What the exponential of a coefficient is.


class MixtureMethod(Protocol):
    """`state` is `Search.shared` with a candidate's `params`. `spec` is pinned to its model."""

    def compute_posterior(self, spec: Any, state: Any, table: Table, run: RunContext) -> Posterior:
        """Return the probabilities of the components, noise last."""

    def describe_mixture(
        self, spec: Any, state: Any, table: Table, run: RunContext
    ) -> MixtureDescription:
        """Return the mixture in the form that its derivatives need."""

    def build_row_sweep(
        self, spec: Any, shared: SerializableDict, table: Table, run: RunContext
    ) -> MixtureSweep:
        """Return a sweep whose families have one row for each row of the table."""


def get_mixture_method(spec: MethodSpec) -> MixtureMethod:
    return cast(MixtureMethod, get_method(spec))


def build_description(
    params: MixtureParams, table: Table, probabilities: Floats, k: int,
    terms: Sequence[DensityTerm], design: Design | None, independent_columns: Sequence[int],
) -> MixtureDescription:  # fmt: skip
    """`design` is that of the covariates, if the spec has any."""
    covariates = design.build_matrix(table.others, table.n) if design else np.empty((0, table.n))
    mixture = FittedMixture(
        probabilities, table.weights, table.has_sampling_weights, covariates, get_logits(params),
        k, terms,
    )  # fmt: skip
    loadings = design.build_loadings() if design else None
    return MixtureDescription(mixture, loadings, independent_columns)
