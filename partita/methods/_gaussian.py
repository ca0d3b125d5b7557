"""What `gmm` and `mixed` share, as both fit a `GaussianFamily`."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict, cast

import numpy as np

from partita.algorithms.mixture.covariances import (
    IDENTITY,
    MIN_RELATIVE_VARIANCE,
    parse_constraints,
)
from partita.algorithms.mixture.encoding import (
    CensoringIntervals,
    estimate_rounding_variance,
    get_sample_slice,
)
from partita.algorithms.mixture.features import FeatureRows, Posterior
from partita.algorithms.mixture.gaussian import GaussianFamily, GaussianParams
from partita.algorithms.mixture.gaussian_encoding import GaussianEncoding, StoredGaussianEncoding
from partita.algorithms.mixture.inference.gaussian_terms import (
    DiagonalGaussianTerm,
    FullGaussianTerm,
)
from partita.algorithms.mixture.inference.terms import CategoricalTerm, DensityTerm
from partita.algorithms.mixture.spurious import SMALL_SIZE_FACTOR, get_min_reliable_size
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, SerializableDict
from partita.errors import UnsuitableData
from partita.methods._derived import get_derived_value
from partita.methods._design import Design, StoredDesign
from partita.methods._inference import MixtureDescription, build_description
from partita.schemas.base import Notice
from partita.tables.table import Table

# Standardised variances below which a small component, and any component, get a warning.
SMALL_COMPONENT_WARNING_VARIANCE = 0.002
WARNING_VARIANCE = 1e-6


class GaussianState(TypedDict):
    """What predict needs. All keys but `params` are also `Search.shared`."""

    layout: StoredGaussianEncoding
    design: NotRequired[StoredDesign]  # Of the covariates.
    params: GaussianParams


def build_shared_state(encoding: GaussianEncoding, design: Design | None) -> SerializableDict:
    return {"layout": encoding.to_dict()} | ({"design": design.to_dict()} if design else {})


def get_design(state: GaussianState) -> Design | None:
    return Design(**state["design"]) if "design" in state else None


def encode_table(
    encoding: GaussianEncoding, design: Design | None, table: Table, weights: Floats
) -> tuple[FeatureRows, CensoringIntervals]:
    """Encode the rows, with the terms of `design` if the table has the covariate columns."""
    terms = design.build_matrix(table.others, table.n) if design and table.others else None
    return encoding.encode_rows(table.X, weights, terms)


def build_encoding(table: Table, has_full_covariance: bool) -> GaussianEncoding:
    _reject_constant_columns(table)
    is_ordered = np.array([column.type == "ordinal" for column in table.columns])
    return GaussianEncoding.from_columns(
        table.X, table.weights, table.n_levels, is_ordered, has_full_covariance
    )


def _reject_constant_columns(table: Table) -> None:
    """Reject a numeric column that became constant when rows were dropped after submission."""

    def is_constant(values: Floats) -> bool:
        return not np.fmin.reduce(values) < np.fmax.reduce(values)

    for column, values in zip(table.columns, table.X.T, strict=True):
        if not column.levels and is_constant(values[:64]) and is_constant(values):
            raise UnsuitableData(
                f"Column {column.name!r} has only one distinct value in the rows used, so its "
                "variance is 0. Add it to columns.ignore."
            )


def estimate_rounding_variances(encoding: GaussianEncoding, table: Table) -> Floats | None:
    """Return the numeric columns' standardised rounding variances, or None if all are near 0."""
    rows = get_sample_slice(table.n)
    values = encoding.scaler.standardise_columns(table.X[rows], encoding.numeric_columns)
    variances = np.array([estimate_rounding_variance(row, table.weights[rows]) for row in values])
    return variances if (variances > MIN_RELATIVE_VARIANCE).any() else None


def compute_posterior(state: GaussianState, table: Table, run: RunContext) -> Posterior:
    """If the rows lack the covariate columns, the mean mixing weights apply."""
    encoding = get_derived_value(
        state, "encoding", lambda: GaussianEncoding.from_dict(state["layout"])
    )
    rows, intervals = encode_table(encoding, get_design(state), table, np.ones(table.n))
    family, params = GaussianFamily(encoding, rows, intervals), state["params"]
    with np.errstate(all="ignore"):
        if len(intervals.variables) or rows.covariates.size:  # The features depend on the rows.
            return family.compute_posterior(params, run)
        coefficients = get_derived_value(
            state, "coefficients", lambda: family.build_coefficients(params)
        )
        return rows.compute_posterior(coefficients, run)


def describe_mixture(
    state: GaussianState, model_name: str, table: Table, columns: Sequence[int],
    slopes: Floats | None, run: RunContext,
) -> MixtureDescription:  # fmt: skip
    """`table` has only `columns` of the job's table. slopes (d, all) give the others from them."""
    encoding, params = GaussianEncoding.from_dict(state["layout"]), state["params"]
    means, covariances = params["means"], params["covariances"]
    values = encoding.scaler.standardise_columns(table.X, encoding.numeric_columns)
    loadings = np.diag(encoding.scales) if slopes is None else slopes.T * encoding.scales
    terms: list[DensityTerm] = []
    if parse_constraints(model_name)[2] != IDENTITY:
        matrices, columns = encoding.unpack_covariances(covariances), []
        terms += [FullGaussianTerm(values, means, matrices, encoding.scales, model_name, loadings)]
    elif encoding.d:
        levels = table.X[:, encoding.ordinal_columns].T
        is_missing, level_counts = np.isnan(levels), table.n_levels[encoding.ordinal_columns, None]
        term = DiagonalGaussianTerm(
            values=values,
            ordinal_levels=np.where(is_missing, level_counts, levels).astype(np.int64),
            thresholds=[bounds[1:-1] for bounds in encoding.thresholds],
            observed_weights=~is_missing @ table.weights,
            means=means,
            variances=covariances[:, : encoding.d],
            model_name=model_name,
            loadings=loadings,
        )
        terms.append(term)
    if len(encoding.nominal_columns):
        codes = encoding.levels.encode_columns(table.X, encoding.nominal_columns)
        terms.append(CategoricalTerm(codes, encoding.levels, params["probabilities"]))
    probabilities, design = compute_posterior(state, table, run).probabilities, get_design(state)
    return build_description(params, table, probabilities, len(means), terms, design, columns)


def get_tight_component_warnings(
    encoding: GaussianEncoding, candidate: Candidate, table: Table
) -> list[Notice]:
    """Warn of a component that is close to collapse, where the likelihood is unbounded."""
    d, k = len(encoding.numeric_columns), candidate.k
    if not d or k == 1 or "V" not in str(candidate.model):
        return []
    params = cast(GaussianParams, candidate.params)
    variances = params["covariances"]
    if encoding.has_full_covariance:
        variances = np.linalg.eigvalsh(encoding.unpack_covariances(variances)).astype(float)
    min_variances = variances[:, :d].min(axis=1)
    sizes = params["weights"][:k] * max(table.n, table.weights.sum())
    min_size = get_min_reliable_size(d, encoding.has_full_covariance)
    is_small = sizes < SMALL_SIZE_FACTOR * min_size
    max_variances = np.where(is_small, SMALL_COMPONENT_WARNING_VARIANCE, WARNING_VARIANCE)
    is_flagged = (sizes < min_size) | (min_variances < max_variances)
    if not is_flagged.any():
        return []
    message = (
        f"A component of about {sizes[is_flagged].min():.0f} rows has very few rows or a very "
        "small variance. It may fit tied values or a chance alignment. Compare with a lower k, "
        "or with gmm's prior."
    )
    return [Notice(code="tight_component", message=message)]
