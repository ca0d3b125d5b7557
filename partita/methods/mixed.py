"""Mixtures on numeric, binary, ordinal and nominal columns."""

from functools import partial
from typing import cast

import numpy as np
from scipy.special import ndtr

from partita.algorithms.mixture.features import Posterior
from partita.algorithms.mixture.gaussian import GaussianFamily
from partita.algorithms.mixture.gaussian_encoding import GaussianEncoding
from partita.algorithms.mixture.initialisation import StartGenerator
from partita.algorithms.mixture.model_selection import MixtureSweep
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, Ints, SerializableDict
from partita.methods import Fit, Prediction, Search, _gaussian, _mixture
from partita.methods._design import Design
from partita.methods._gaussian import GaussianState
from partita.methods._inference import MixtureDescription
from partita.schemas.methods.mixed import Mixed, MixedModel
from partita.tables.table import Table


def search(spec: Mixed, table: Table, run: RunContext) -> Search:
    encoding = _gaussian.build_encoding(table, has_full_covariance=False)
    shared = _gaussian.build_shared_state(encoding, Design.from_covariates(table))
    sweep = build_row_sweep(spec, shared, table, run)
    return Search(_mixture.fit_candidates(spec, table, sweep), shared)


def build_row_sweep(
    spec: Mixed, shared: SerializableDict, table: Table, run: RunContext
) -> MixtureSweep:
    encoding = GaussianEncoding.from_dict(shared["layout"])
    design = _gaussian.get_design(cast(GaussianState, shared))
    build_family = partial(
        GaussianFamily,
        encoding,
        *_gaussian.encode_table(encoding, design, table, table.weights),
        tuple(spec.models),
        rounding_variances=_gaussian.estimate_rounding_variances(encoding, table),
    )
    strategies = _mixture.list_start_strategies(spec.n_starts, ("kmeans", "random"), ward_count=3)
    initialiser = StartGenerator(
        partial(_mixture.embed_rows, table), strategies, run, smoothing=0.02, rows_per_component=4
    )
    return _mixture.build_sweep(
        spec, table, build_family, initialiser, run, survivor_count=max(3, spec.n_starts // 4)
    )


def finish(spec: Mixed, table: Table, search: Search, candidate: Candidate, run: RunContext) -> Fit:
    state = cast(GaussianState, search.shared | {"params": candidate.params})
    encoding, params = GaussianEncoding.from_dict(state["layout"]), state["params"]
    probabilities = compute_posterior(spec, state, table, run).probabilities
    labels = _mixture.assign_labels(probabilities, candidate.k)

    def describe_model(order: Ints) -> MixedModel:
        numeric_count = len(encoding.numeric_columns)
        means = params["means"][order] * encoding.scales
        means[:, :numeric_count] += encoding.scaler.centres
        variances = params["covariances"][order] * encoding.scales**2
        names = [table.names[j] for j in (*encoding.numeric_columns, *encoding.ordinal_columns)]
        thresholds = dict(enumerate(encoding.thresholds, numeric_count))
        ordinal_probabilities = [
            _compute_level_probabilities(bounds, means[:, variable], variances[:, variable])
            for variable, bounds in thresholds.items()
        ]
        return MixedModel(
            name="mixed",
            model=candidate.model,
            means=dict(zip(names, means.T.tolist(), strict=True)),
            variances=dict(zip(names, variances.T.tolist(), strict=True)),
            thresholds={names[j]: bounds[1:-1].tolist() for j, bounds in thresholds.items()},
            probabilities=_mixture.group_probabilities_by_level(
                [table.columns[j] for j in (*encoding.ordinal_columns, *encoding.nominal_columns)],
                np.hstack([*ordinal_probabilities, params["probabilities"][order]]),
            ),
            coefficients=_mixture.describe_coefficients(_gaussian.get_design(state), params, order),
            **_mixture.build_common_fields(candidate, probabilities, table, order),
        )

    warnings = _mixture.get_common_warnings(candidate, labels, candidate.k)
    warnings += _gaussian.get_tight_component_warnings(encoding, candidate, table)
    return Fit(labels, describe_model, state, probabilities, warnings=warnings)


def _compute_level_probabilities(thresholds: Floats, means: Floats, variances: Floats) -> Floats:
    """Return an ordinal column's probabilities (k, levels), from its latent Gaussians (k,)."""
    return np.diff(ndtr((thresholds - means[:, None]) / np.sqrt(variances)[:, None]))


def predict(spec: Mixed, state: GaussianState, table: Table, run: RunContext) -> Prediction:
    posterior = compute_posterior(spec, state, table, run)
    return _mixture.build_prediction(posterior, len(state["params"]["weights"]))


def compute_posterior(
    spec: Mixed, state: GaussianState, table: Table, run: RunContext
) -> Posterior:
    return _gaussian.compute_posterior(state, table, run)


def describe_mixture(
    spec: Mixed, state: GaussianState, table: Table, run: RunContext
) -> MixtureDescription:
    columns = range(len(table.columns))
    return _gaussian.describe_mixture(state, spec.models[0], table, columns, None, run)
