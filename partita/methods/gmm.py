"""Gaussian mixtures."""

from dataclasses import replace
from functools import partial
from typing import Any, NotRequired, cast, get_args

import numpy as np
from scipy.spatial.distance import cdist

from partita.algorithms.mixture.collinearity import AffineMap, find_collinear_columns
from partita.algorithms.mixture.combine import combine_components
from partita.algorithms.mixture.features import Posterior
from partita.algorithms.mixture.gaussian import GaussianFamily, GaussianParams
from partita.algorithms.mixture.gaussian_encoding import GaussianEncoding
from partita.algorithms.mixture.initialisation import Initialiser, StartGenerator, encode_one_hot
from partita.algorithms.mixture.model_selection import MixtureSweep
from partita.algorithms.mixture.noise import add_noise_component, compute_log_box_extents
from partita.algorithms.mixture.prior import ConjugatePrior, compute_moments
from partita.algorithms.mixture.search import draw_rescaled_sample
from partita.algorithms.mixture.variable_selection import compute_peak_score, select_columns
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import PrioritySampler
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, Ints, SerializableDict
from partita.errors import UnsuitableData
from partita.methods import Fit, Prediction, Search, _gaussian, _mixture
from partita.methods._design import Design
from partita.methods._gaussian import GaussianState
from partita.methods._inference import MixtureDescription
from partita.schemas.base import Notice
from partita.schemas.init import GivenCentres, GivenLabels
from partita.schemas.methods.gmm import Combined, GaussianMixture, GaussianMixtureModel
from partita.schemas.mixture import DiagonalModel
from partita.tables.table import Table

MAX_SELECTION_ROWS = 5000
MAX_DIAGONAL_MATRIX_SIZE = 100  # Above it, a diagonal model reports only its variances.


class GaussianMixtureState(GaussianState):
    """What predict needs. All keys but `params` and `clusters` are also `Search.shared`."""

    columns: list[int]  # The indices of the modelled columns.
    collinear: NotRequired[AffineMap]  # If the other columns are functions of those.
    clusters: Ints | None  # (k,): each component's cluster, if `combine` is set.


def search(spec: GaussianMixture, table: Table, run: RunContext) -> Search:
    columns = list(range(len(table.columns)))
    shared: SerializableDict = {}
    design = Design.from_covariates(table)
    if spec.select_variables:
        columns = _select_variables(spec, table, design, run)
        spec = _adapt_models(spec, len(columns))
    elif spec.has_full_covariance() and (affine_map := find_collinear_columns(table.X)):
        columns, shared["collinear"] = affine_map["independent_columns"], affine_map
        spec = _adapt_models(spec, len(columns))
    sweep, encoding = _build_sweep(spec, table, columns, design, run)
    candidates = _mixture.fit_candidates(spec, table, sweep, spec.prior)
    shared |= _gaussian.build_shared_state(encoding, design) | {"columns": columns}
    return Search(candidates, shared)


def build_row_sweep(
    spec: GaussianMixture, shared: SerializableDict, table: Table, run: RunContext
) -> MixtureSweep:
    if not isinstance(spec.init, str):  # It suits only one k.
        spec = spec.model_copy(update={"init": "auto", "n_starts": GaussianMixture().n_starts})
    design = _gaussian.get_design(cast(GaussianState, shared))
    return _build_sweep(spec, table, shared["columns"], design, run)[0]


def _build_sweep(
    spec: GaussianMixture, table: Table, columns: list[int], design: Design | None, run: RunContext
) -> tuple[MixtureSweep, GaussianEncoding]:
    """Return the sweep of the covariance models of `spec` on `columns` of the table."""
    initialiser = _build_initialiser(spec, table, columns, run)
    table = _take_columns(table, columns)
    encoding = _gaussian.build_encoding(table, spec.has_full_covariance())
    rows, intervals = _gaussian.encode_table(encoding, design, table, table.weights)
    models, has_given_start = tuple(spec.models or ()), not isinstance(spec.init, str)
    if spec.noise:
        log_extents = compute_log_box_extents(rows.values, encoding.scales)
        encoding = replace(encoding, noise_log_extents=log_extents)
        initialiser = add_noise_component(initialiser, rows.values, has_given_start)
    moments = compute_moments(rows, intervals.variables) if spec.prior else None
    rounding_variances = _gaussian.estimate_rounding_variances(encoding, table)

    def build_family(k: int) -> GaussianFamily:
        prior = moments and ConjugatePrior.from_moments(
            *moments, rows.pairs, encoding.scales, models, k
        )
        return GaussianFamily(encoding, rows, intervals, models, k, prior, rounding_variances)

    survivor_count = max(2 if len(models) > 2 else 3, spec.n_starts // 6)
    sweep = _mixture.build_sweep(
        spec, table, build_family, initialiser, run, survivor_count, has_given_start
    )
    return sweep, encoding


def _build_initialiser(
    spec: GaussianMixture, table: Table, columns: list[int], run: RunContext
) -> Initialiser:
    embed_rows = partial(_mixture.embed_rows, _take_columns(table, columns))
    match spec.init:
        case GivenLabels(labels=given_labels):
            labels = np.unique(given_labels, return_inverse=True)[1][table.rows]
        case GivenCentres(centres=given_centres):
            centres = table.prepare_points(np.array(given_centres))[:, columns]
            if not np.isfinite(centres).all():
                raise UnsuitableData(
                    "init.centres has a value outside the domain of prepare.transform."
                )
            labels = cdist(embed_rows(np.arange(table.n)), centres).argmin(axis=1)
        case name:
            count = min(spec.n_starts, 3) if name == "ward" else spec.n_starts
            strategies: list[str] = [name] * count
            if name == "auto":
                cycle = ("kmeans", "kmeans", "random")
                strategies = _mixture.list_start_strategies(count, cycle, ward_count=3)
            return StartGenerator(embed_rows, strategies, run, rows_per_component=len(columns) + 2)
    return lambda k, indices, weights: [encode_one_hot(labels[indices], k)]


def _select_variables(
    spec: GaussianMixture, table: Table, design: Design | None, run: RunContext
) -> list[int]:
    """Select columns on a sample of the complete rows, so that all BICs are on the same rows."""
    complete_rows = np.flatnonzero(~np.isnan(table.X).any(axis=1))
    spec.check_complete_row_count(len(complete_rows))
    if len(complete_rows) > MAX_SELECTION_ROWS:
        sampler = PrioritySampler(table.weights[complete_rows], run.make_rng("selection"))
        indices, weights = draw_rescaled_sample(sampler, MAX_SELECTION_ROWS)
        sample = replace(table.take(complete_rows[indices]), weights=weights)
    else:
        sample = table.take(complete_rows)
    cheaper_options = {
        "k": [k for k in spec.get_cluster_counts() if k > 1],
        "init": "auto",
        "n_starts": min(spec.n_starts, 4),
        "criterion": "bic",
        "tol": max(spec.tol, 1e-5),
    }
    spec = spec.model_copy(update=cheaper_options)

    def compute_clustering_bic(columns: list[int]) -> float:
        if not np.ptp(sample.X[:, columns], axis=0).all():
            return -np.inf
        sweep, _ = _build_sweep(_adapt_models(spec, len(columns)), sample, columns, design, run)
        return compute_peak_score(sweep, spec.get_cluster_counts())

    return select_columns(sample.X, sample.weights, compute_clustering_bic, run)


def _adapt_models(spec: GaussianMixture, d: int) -> GaussianMixture:
    """Rename the covariance models for d columns. With one column, only the volume remains."""
    names = [model[0] if d == 1 else model.ljust(3, "I") for model in spec.models or ()]
    return spec.model_copy(update={"models": list(dict.fromkeys(names))})


def _take_columns(table: Table, columns: list[int]) -> Table:
    if len(columns) == len(table.columns):
        return table
    selected = tuple(table.columns[index] for index in columns)
    return replace(table, columns=selected, X=table.X.take(columns, axis=1))


def finish(
    spec: GaussianMixture, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    k, params = candidate.k, cast(GaussianParams, candidate.params)
    state = cast(GaussianMixtureState, search.shared | {"params": params, "clusters": None})
    encoding = GaussianEncoding.from_dict(state["layout"])
    component_probabilities = compute_posterior(spec, state, table, run).probabilities
    probabilities = component_probabilities
    hierarchy = None
    if spec.combine:
        hierarchy = combine_components(component_probabilities[:, :k], table.weights, run)
        state["clusters"] = hierarchy.component_labels
        probabilities = _sum_by_cluster(component_probabilities, hierarchy.component_labels)
    cluster_count = probabilities.shape[1] - spec.noise
    labels = _mixture.assign_labels(probabilities, cluster_count)
    means = encoding.scaler.centres + encoding.scales * params["means"]
    warnings = _mixture.get_common_warnings(candidate, labels, cluster_count)
    warnings += _gaussian.get_tight_component_warnings(encoding, candidate, table)
    if affine_map := state.get("collinear"):
        means = means @ affine_map["slopes"] + affine_map["intercepts"]
        warnings.append(_build_collinearity_warning(table, state["columns"]))

    def describe_model(order: Ints) -> GaussianMixtureModel:
        optional_fields: dict[str, Any] = {}
        if hierarchy:
            optional_fields["combined"] = Combined(
                component_labels=np.argsort(order)[hierarchy.component_labels].tolist(),
                entropies=hierarchy.entropies.tolist(),
            )
            order = np.arange(k)
        if spec.noise:
            optional_fields["noise_weight"] = params["weights"][k]
        if spec.select_variables:
            optional_fields["selected_columns"] = [table.names[j] for j in state["columns"]]
        packed, covariances = params["covariances"][order], None
        variances = packed[:, np.equal(*encoding.pairs.T)] * encoding.scales**2
        is_diagonal = candidate.model in get_args(DiagonalModel) and not affine_map
        if encoding.d <= MAX_DIAGONAL_MATRIX_SIZE or not is_diagonal:
            scale_products = np.outer(encoding.scales, encoding.scales)
            matrices = encoding.unpack_covariances(packed) * scale_products
            if affine_map:
                matrices = affine_map["slopes"].T @ matrices @ affine_map["slopes"]
                variances = np.einsum("kii->ki", matrices)
            covariances = matrices.tolist()
        return GaussianMixtureModel(
            name="gmm",
            model=candidate.model,
            means=means[order].tolist(),
            covariances=covariances,
            variances=variances.tolist(),
            coefficients=_mixture.describe_coefficients(_gaussian.get_design(state), params, order),
            **_mixture.build_common_fields(candidate, component_probabilities, table, order),
            **optional_fields,
        )

    return Fit(
        labels,
        describe_model,
        state,
        probabilities[:, :cluster_count],
        centres=None if hierarchy or spec.select_variables else means,
        component_linkage=(lambda _: hierarchy.linkage) if hierarchy and k > 1 else None,
        warnings=warnings,
    )


def _build_collinearity_warning(table: Table, independent_columns: list[int]) -> Notice:
    names = [name for index, name in enumerate(table.names) if index not in independent_columns]
    message = (
        f"These columns are exact linear functions of earlier ones: {', '.join(map(repr, names))}. "
        "The covariance model and the likelihood are those of the other columns."
    )
    return Notice(code="collinear_columns", message=message)


def predict(
    spec: GaussianMixture, state: GaussianMixtureState, table: Table, run: RunContext
) -> Prediction:
    probabilities, log_densities = compute_posterior(spec, state, table, run)
    if state["clusters"] is not None:
        probabilities = _sum_by_cluster(probabilities, state["clusters"])
    cluster_count = probabilities.shape[1] - spec.noise
    return _mixture.build_prediction(Posterior(probabilities, log_densities), cluster_count)


def compute_posterior(
    spec: GaussianMixture, state: GaussianMixtureState, table: Table, run: RunContext
) -> Posterior:
    return _gaussian.compute_posterior(state, _take_columns(table, state["columns"]), run)


def describe_mixture(
    spec: GaussianMixture, state: GaussianMixtureState, table: Table, run: RunContext
) -> MixtureDescription:
    (model_name,), columns = spec.models or [], state["columns"]
    slopes = state["collinear"]["slopes"] if "collinear" in state else None
    table = _take_columns(table, columns)
    return _gaussian.describe_mixture(state, model_name, table, columns, slopes, run)


def _sum_by_cluster(probabilities: Floats, component_labels: Ints) -> Floats:
    """Sum probabilities (n, ≥ k) over each cluster's components. A noise column stays last."""
    count = int(component_labels.max()) + 1
    if probabilities.shape[1] > len(component_labels):
        component_labels, count = np.append(component_labels, count), count + 1
    return probabilities @ encode_one_hot(component_labels, count).T
