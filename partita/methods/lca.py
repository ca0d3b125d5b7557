"""Latent class analysis."""

import math
from functools import partial
from typing import TypedDict, cast

import numpy as np

from partita.algorithms.mixture.encoding import LevelEncoding
from partita.algorithms.mixture.features import (
    NO_INDICATOR,
    FeatureRows,
    Posterior,
    build_column_pairs,
)
from partita.algorithms.mixture.inference.terms import CategoricalTerm
from partita.algorithms.mixture.initialisation import StartGenerator
from partita.algorithms.mixture.latent_class import (
    LatentClassFamily,
    LatentClassParams,
    compute_goodness_of_fit,
    is_identified,
)
from partita.algorithms.mixture.model_selection import MixtureSweep
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.algorithms.unique_rows import UniqueRows
from partita.arrays import Floats, Ints, SerializableDict
from partita.methods import Fit, Prediction, Search, _mixture
from partita.methods._design import Design, StoredDesign
from partita.methods._inference import MixtureDescription, build_description
from partita.schemas.base import Notice
from partita.schemas.methods.lca import LatentClass, LatentClassModel
from partita.tables.table import Table


class LatentClassState(TypedDict):
    """What predict needs. The first two keys are also `Search.shared`."""

    design: StoredDesign  # Of the covariates.
    seen: Ints  # The number of observed levels in each column.
    params: LatentClassParams


def search(spec: LatentClass, table: Table, run: RunContext) -> Search:
    design = Design.from_table(table.others)
    rows, patterns = _encode_patterns(table, design, table.weights)
    design.reject_collinear_terms(rows.values)
    levels = LevelEncoding.from_codes(rows.codes, table.n_levels)
    sweep = _build_sweep(spec, table, rows, patterns.rows, levels, run)
    candidates = _mixture.fit_candidates(spec, table, sweep, sweep_indices=patterns.inverse)
    return Search(candidates, {"design": design.to_dict(), "seen": levels.observed_level_counts})


def build_row_sweep(
    spec: LatentClass, shared: SerializableDict, table: Table, run: RunContext
) -> MixtureSweep:
    rows = _encode_rows(table, Design(**shared["design"]), table.weights)
    levels = LevelEncoding(table.n_levels, shared["seen"])
    return _build_sweep(spec, table, rows, np.arange(table.n), levels, run)


def _build_sweep(
    spec: LatentClass, table: Table, rows: FeatureRows, table_indices: Ints, levels: LevelEncoding,
    run: RunContext,
) -> MixtureSweep:  # fmt: skip
    """Return the sweep on `rows`, which encode the rows of the table at `table_indices`."""
    initialiser = StartGenerator(
        lambda indices: _mixture.embed_rows(table, table_indices[indices]),
        _mixture.list_start_strategies(spec.n_starts, ("kmeans", "random", "random")),
        run,
        smoothing=0.3,
    )
    build_family = partial(LatentClassFamily, rows, levels)
    return _mixture.build_sweep(spec, table, build_family, initialiser, run, spec.n_starts)


def _encode_rows(table: Table, design: Design, weights: Floats) -> FeatureRows:
    levels = LevelEncoding.from_level_counts(table.n_levels)
    codes = levels.encode_columns(table.X, np.arange(len(table.columns)))
    covariates = design.build_matrix(table.others, table.n)
    return FeatureRows(covariates, build_column_pairs(0), codes, levels.indicator_count, weights)


def _encode_patterns(
    table: Table, design: Design, weights: Floats
) -> tuple[FeatureRows, UniqueRows]:
    """Encode the distinct response patterns, each with the total weight of its rows."""
    patterns = _mixture.find_duplicate_rows(table, weights)
    rows = _encode_rows(table, design, weights)
    return rows.take_rows(patterns.rows, patterns.weights), patterns


def finish(
    spec: LatentClass, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    state = cast(LatentClassState, search.shared | {"params": candidate.params})
    k, params, design = candidate.k, state["params"], Design(**state["design"])
    rows, patterns = _encode_patterns(table, design, table.weights)
    levels = LevelEncoding(table.n_levels, state["seen"])
    posterior = LatentClassFamily(rows, levels, k).compute_posterior(params, run)
    probabilities = posterior.probabilities[patterns.inverse]
    labels = _mixture.assign_labels(posterior.probabilities, k)[patterns.inverse]
    identified = is_identified(levels.observed_level_counts, k, run.make_rng("identification"))
    # Computed here, so that the closure below does not keep the patterns in memory.
    g_squared = chi_squared = None
    if not spec.covariates and rows.codes.min() != NO_INDICATOR:
        g_squared, chi_squared = compute_goodness_of_fit(rows.weights, posterior.log_densities)

    def describe_model(order: Ints) -> LatentClassModel:
        residual_df = coefficients = None
        if spec.covariates:
            coefficients = _mixture.describe_coefficients(design, params, order)
        else:
            saturated_df = math.prod(np.maximum(levels.observed_level_counts, 1).tolist()) - 1
            if saturated_df < 2**53:
                residual_df = saturated_df - int(candidate.scores["df"])
        return LatentClassModel(
            name="lca",
            probabilities=_mixture.group_probabilities_by_level(
                table.columns, params["probabilities"][order]
            ),
            g_squared=g_squared,
            chi_squared=None if chi_squared == np.inf else chi_squared,
            residual_df=residual_df,
            identified=identified,
            starts_at_best=_mixture.count_starts_at_best(spec, candidate),
            coefficients=coefficients,
            **_mixture.build_common_fields(candidate, probabilities, table, order),
        )

    warnings = _mixture.get_common_warnings(candidate, labels, k)
    warnings += _mixture.get_replication_warnings(spec, candidate)
    if not identified:
        message = (
            f"These columns cannot identify {k} classes: other parameters would fit equally "
            "well. Lower k, or use more columns."
        )
        warnings.append(Notice(code="not_identified", message=message))
    column_blocks = np.split(params["probabilities"], levels.offsets[1:], axis=1)
    modes = np.column_stack([block.argmax(axis=1) for block in column_blocks]).astype(float)
    return Fit(labels, describe_model, state, probabilities, modes, warnings=warnings)


def predict(
    spec: LatentClass, state: LatentClassState, table: Table, run: RunContext
) -> Prediction:
    posterior = compute_posterior(spec, state, table, run)
    return _mixture.build_prediction(posterior, len(state["params"]["weights"]))


def describe_mixture(
    spec: LatentClass, state: LatentClassState, table: Table, run: RunContext
) -> MixtureDescription:
    params, levels = state["params"], LevelEncoding(table.n_levels, state["seen"])
    columns = range(len(table.columns))
    codes = levels.encode_columns(table.X, np.array(columns))
    terms = [CategoricalTerm(codes, levels, params["probabilities"])]
    probabilities = compute_posterior(spec, state, table, run).probabilities
    design = Design(**state["design"]) if spec.covariates else None
    k = len(params["weights"])
    return build_description(params, table, probabilities, k, terms, design, columns)


def compute_posterior(
    spec: LatentClass, state: LatentClassState, table: Table, run: RunContext
) -> Posterior:
    """If the rows lack the covariate columns, the mean class weights apply."""
    params, design = state["params"], Design(**state["design"])
    if spec.covariates and table.others is None:
        params = params | {"logits": np.log(params["weights"])[:, None]}
        design = Design.from_table(None)
    rows, patterns = _encode_patterns(table, design, np.ones(table.n))
    family = LatentClassFamily(
        rows, LevelEncoding(table.n_levels, state["seen"]), len(params["weights"])
    )
    probabilities, log_densities = family.compute_posterior(params, run)
    return Posterior(probabilities[patterns.inverse], log_densities[patterns.inverse])
