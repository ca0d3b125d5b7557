"""What the mixture methods share: the sweep over k, labels, result fields and warnings."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from scipy.special import entr

from partita.algorithms.mixture.candidates import RunSummary, compute_relative_entropy
from partita.algorithms.mixture.em import MixtureFamily, MixtureParams
from partita.algorithms.mixture.features import CHUNK_ROW_COUNT, Posterior
from partita.algorithms.mixture.initialisation import Initialiser
from partita.algorithms.mixture.model_selection import (
    MixtureSweep,
    compute_design_effect,
    fit_mixture_path,
    resolve_objections,
)
from partita.algorithms.mixture.search import SearchOptions
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.algorithms.unique_rows import UniqueRows, find_first_unique_rows, find_unique_rows
from partita.arrays import NOISE, UNCLUSTERED, Floats, Ints, Labels
from partita.methods import Prediction
from partita.methods._design import Design
from partita.schemas.base import Notice
from partita.schemas.mixture import MixtureSpec, check_weight_total
from partita.tables.table import Column, Table


def build_sweep(
    spec: MixtureSpec, table: Table, build_family: Callable[[int], MixtureFamily],
    initialiser: Initialiser, run: RunContext, survivor_count: int, has_given_start: bool = False,
) -> MixtureSweep:  # fmt: skip
    """Return the sweep of `build_family`, in which a k above the distinct row count fails."""
    check_weight_total(table.weights.sum(), table.n)
    criterion = spec.get_likelihood_criterion()
    options = SearchOptions(
        criterion, spec.tol, spec.max_iter, survivor_count, has_given_start, spec.n_starts
    )
    max_k = max(spec.get_cluster_counts())
    unique_count = len(find_first_unique_rows(*_get_all_columns(table), max_count=max_k))

    def build_checked_family(k: int) -> MixtureFamily:
        if k > unique_count:
            raise DegenerateFit(f"k is {k}, but there are {unique_count} distinct rows; lower k")
        return build_family(k)

    return MixtureSweep(build_checked_family, initialiser, options, run)


def fit_candidates(
    spec: MixtureSpec, table: Table, sweep: MixtureSweep, has_prior: bool = False,
    sweep_indices: Ints | None = None,
) -> list[Candidate]:  # fmt: skip
    """Fit each k in `spec`. One k gets its maximum-likelihood fit, with no corrections.

    sweep_indices (n,) map the table's rows to those of the sweep, if they differ.
    """
    ks, weights = spec.get_cluster_counts(), table.weights
    if len(ks) == 1:
        candidates = sweep.fit_candidates(ks)
    else:
        unique_rows, design_effect = None, 1.0
        if table.has_sampling_weights and np.ptp(weights):
            design_effect = compute_design_effect(weights)
        elif "numeric" in spec.get_column_types() and not table.categorical.all():
            unique_rows = find_duplicate_rows(table, weights)
        candidates = fit_mixture_path(
            sweep, ks, unique_rows=unique_rows, design_effect=design_effect, has_prior=has_prior
        )
    candidates = resolve_objections(sweep, candidates)
    for candidate in candidates:
        candidate.params.pop("em_state", None)
        if sweep_indices is not None and "excluded_rows" in candidate.params:
            is_excluded = np.isin(sweep_indices, candidate.params["excluded_rows"])
            candidate.params["excluded_rows"] = np.flatnonzero(is_excluded)
    return candidates


def find_duplicate_rows(table: Table, weights: Floats) -> UniqueRows:
    """Group the rows that are equal in all used and auxiliary columns."""
    arrays = _get_all_columns(table)
    return find_unique_rows(np.hstack(arrays) if len(arrays) > 1 else table.X, weights)


def _get_all_columns(table: Table) -> list[Floats]:
    return [table.X] if table.others is None else [table.X, table.others.X]


def list_start_strategies(count: int, cycle: Sequence[str], ward_count: int = 0) -> list[str]:
    """Return `count` strategies that repeat `cycle`, with the Ward starts after the first."""
    strategies = [cycle[index % len(cycle)] for index in range(count)]
    return [*strategies[:1], *["ward"] * ward_count, *strategies[1:]][:count]


def embed_rows(table: Table, indices: Ints) -> Floats:
    """Return coordinates for the starts: nominal columns one-hot, missing values at the mean."""
    blocks = []
    for column, values in zip(table.columns, table.X[indices].T, strict=True):
        block = values[:, None].copy()
        if column.levels and column.type != "ordinal":
            block = (block == np.arange(len(column.levels))) * 1.0
        is_missing = np.isnan(values)
        block[is_missing] = 0.0 if is_missing.all() else block[~is_missing].mean(axis=0)
        blocks.append(block)
    return np.hstack(blocks)


def assign_labels(probabilities: Floats, k: int) -> Labels:
    """Label each row of probabilities (n, ≥ k) by its maximum. Column k is the noise component."""
    labels = np.empty(len(probabilities), np.int32)
    for start in range(0, len(labels), CHUNK_ROW_COUNT):
        chunk = slice(start, start + CHUNK_ROW_COUNT)
        labels[chunk] = probabilities[chunk].argmax(axis=1)
    labels[labels == k] = NOISE
    return labels


def build_prediction(posterior: Posterior, k: int) -> Prediction:
    labels = assign_labels(posterior.probabilities, k)
    is_finite = np.isfinite(posterior.log_densities)
    outlier_scores, probabilities = -posterior.log_densities, posterior.probabilities[:, :k]
    if not is_finite.all():
        labels[~is_finite], outlier_scores[~is_finite] = UNCLUSTERED, np.finfo(float).max
        probabilities = np.nan_to_num(probabilities)
    return Prediction(labels, outlier_scores, probabilities)


def build_common_fields(
    candidate: Candidate, probabilities: Floats, table: Table, order: Ints
) -> dict[str, Any]:
    """Return the fields of `MixtureModel`, with the components in `order`."""
    relative_entropy = candidate.scores.get("relative_entropy")
    # A candidate that an earlier version stored lacks the score.
    if relative_entropy is None and (component_count := probabilities.shape[1]) > 1:
        chunks = (slice(i, i + CHUNK_ROW_COUNT) for i in range(0, table.n, CHUNK_ROW_COUNT))
        entropy = sum((table.weights[chunk] @ entr(probabilities[chunk])).sum() for chunk in chunks)
        relative_entropy = compute_relative_entropy(entropy, table.weights.sum(), component_count)
    summary = _get_run_summary(candidate)
    return candidate.scores | {
        "weights": candidate.params["weights"][order].tolist(),
        "relative_entropy": relative_entropy,
        "iterations": summary["iterations"],
        "converged": summary["converged"],
    }


def get_logits(params: MixtureParams) -> Floats:
    """Return the logits (k, 1 + q) of the mixing weights. Without covariates, q is 0."""
    return cast(Floats, params.get("logits", np.log(params["weights"])[:, None]))


def describe_coefficients(
    design: Design | None, params: MixtureParams, order: Ints
) -> dict[str, list[float]] | None:
    """Return each component's log-odds against the first in `order`, if there are covariates."""
    logits = get_logits(params)[order]
    return design.unscale_coefficients(logits - logits[0]) if design else None


def group_probabilities_by_level(
    columns: Sequence[Column], probabilities: Floats
) -> dict[str, dict[str, list[float]]]:
    """Key probabilities (k, levels of all `columns`) by column name, then by level."""
    values = iter(np.where(probabilities < 1e-60, 0.0, probabilities).T.tolist())
    return {column.name: {level: next(values) for level in column.levels} for column in columns}


def get_common_warnings(candidate: Candidate, labels: Labels, k: int) -> list[Notice]:
    warnings, summary = [], _get_run_summary(candidate)
    if excluded_count := summary.get("excluded_row_count"):
        message = (
            f"{excluded_count} of the rows would have formed clusters of one or two rows. They are "
            "excluded from the parameters and the criteria, and get their most probable cluster. "
            "Set k to one value to fit all rows."
        )
        warnings.append(Notice(code="isolated_rows", message=message))
    if cause := summary.get("k_limit_cause"):
        message = (
            f"A larger k had a better criterion only because of {cause}, and was rejected. "
            "Set k to that value to fit it."
        )
        warnings.append(Notice(code="inflated_criterion", message=message))
    if not summary["converged"]:
        message = "EM reached max_iter before it converged. Raise max_iter."
        warnings.append(Notice(code="not_converged", message=message))
    if empty_count := int((np.bincount(labels + 1, minlength=k + 1)[1:] == 0).sum()):
        message = (
            f"No row has its highest probability in {empty_count} of the {k} clusters. Lower k."
        )
        warnings.append(Notice(code="cluster_without_rows", message=message))
    return warnings


def get_replication_warnings(spec: MixtureSpec, candidate: Candidate) -> list[Notice]:
    if spec.n_starts == 1 or count_starts_at_best(spec, candidate) > 1:
        return []
    message = "Only one start reached this fit, so a better one may exist. Raise n_starts."
    return [Notice(code="best_fit_not_repeated", message=message)]


def count_starts_at_best(spec: MixtureSpec, candidate: Candidate) -> int:
    """Count the starts that reached the candidate's optimum. With k = 1, all of them do."""
    return spec.n_starts if candidate.k == 1 else int(_get_run_summary(candidate)["starts_at_best"])


def _get_run_summary(candidate: Candidate) -> RunSummary:
    return cast(RunSummary, candidate.params)
