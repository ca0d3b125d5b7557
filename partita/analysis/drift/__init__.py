"""Compare new rows with those that a model was fitted to: columns, shares and outlier scores.

Each comparison is of proportions. It reports drift if the difference is significant, which a
small sample rarely is by chance, and has a minimum effect size, which a large one rarely has.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from partita.analysis.drift.contrasts import Contrast, contrast_feature, run_test
from partita.analysis.drift.summaries import Baseline, RowWeights, summarise_features
from partita.arrays import NOISE, Floats, Labels
from partita.cluster_names import ClusterNames
from partita.schemas.base import Notice
from partita.schemas.drift import ClusterShare, ColumnDrift, Drift, OutlierDrift, ShareDrift
from partita.schemas.method import get_reference_sample_size
from partita.schemas.results import Result
from partita.schemas.spec import Analysis
from partita.tables.preparation import Preparation
from partita.tables.table import Table

# Cohen's small and medium effects. A model suits its own rows better than new ones, so its shares
# and scores differ a little without drift.
MIN_COLUMN_EFFECT_SIZE = 0.2
MIN_MODEL_EFFECT_SIZE = 0.5
MAX_OPTIMISM = 0.1  # In standard deviations of the outlier score: see `_estimate_optimism`.
SCORE_THRESHOLDS = np.array([0.5, 0.9, 0.99])
MIN_UNIT_RATIO = 2  # A larger change of a drifted column's median suggests another unit.
MAX_LISTED_COLUMNS = 10


@dataclass(frozen=True)
class FittedRows:
    """What a model knows of the rows that it was fitted to."""

    spec: Analysis
    result: Result
    result_indices: list[int]  # For each cluster index, its position in the arrays of `result`.
    preparation: Preparation
    baseline: Baseline | None


@dataclass(frozen=True)
class NewRows:
    spec: Analysis  # Names a weight column only if `frame` has it.
    frame: pl.DataFrame  # All the rows, from `Preparation.convert`.
    table: Table  # The m labelled rows.
    labels: Labels  # (m,): cluster indices.
    outlier_scores: Floats  # (m,)


def measure_drift(fitted: FittedRows, new: NewRows, names: ClusterNames) -> Drift:
    column_contrasts, medians = _contrast_columns(fitted, new)
    shares, outliers = _contrast_shares(fitted, new, names), _contrast_scores(fitted, new)
    test_count = shares.test_count + outliers.test_count
    test_count += sum(each.test_count for group in column_contrasts.values() for each in group)

    columns = [
        ColumnDrift(
            **dict(run_test(contrasts, test_count, MIN_COLUMN_EFFECT_SIZE)),
            name=name,
            **medians.get(name, {}),
        )
        for name, contrasts in column_contrasts.items()
    ]
    reason = _find_reason_not_to_test_model(fitted, new)
    min_effect_size = math.inf if reason else MIN_MODEL_EFFECT_SIZE
    labels = [*map(names.get_label, range(fitted.result.k)), NOISE]
    share_drift = ShareDrift(
        **dict(run_test([shares], test_count, min_effect_size)),
        clusters=[
            ClusterShare(label=label, fitted_share=fitted_share, share=share)
            for label, fitted_share, share in zip(labels, shares.fitted, shares.new, strict=True)
            if label != NOISE or fitted_share or share
        ],
    )
    outlier_drift = OutlierDrift(
        **dict(run_test([outliers], test_count, min_effect_size)),
        mean=float(new.outlier_scores.mean()),
        outlier_share=float(outliers.new[-1]),
    )
    notes = [f"Shares and outlier scores do not count as drift: {reason}."] * bool(reason)
    if fitted.baseline is None:
        notes.append(
            "Columns are not compared: the job's dataset had been deleted when this version was "
            "published."
        )
    return Drift(
        drifted=any(each.drifted for each in (*columns, share_drift, outlier_drift)),
        columns=sorted(columns, key=lambda each: (not each.drifted, -each.effect_size)),
        shares=share_drift,
        outlier_scores=outlier_drift,
        notes=notes,
    )


def build_drift_warnings(drift: Drift) -> list[Notice]:
    if not drift.drifted:
        return []
    columns = [column for column in drift.columns if column.drifted]
    sentences = ["The rows differ from those that the model was fitted to."]
    sentences += map(_describe_column, columns[:MAX_LISTED_COLUMNS])
    if len(columns) > MAX_LISTED_COLUMNS:
        sentences.append(f"result.drift lists {len(columns) - MAX_LISTED_COLUMNS:,} more columns.")
    sentences += [
        f"{test.description}." for test in (drift.shares, drift.outlier_scores) if test.drifted
    ]
    sentences.append("If the data is correct, refit the model.")
    return [Notice(code="drift", message=" ".join(sentences))]


def _describe_column(column: ColumnDrift) -> str:
    sentence = f"In {column.name!r}, {column.description}."
    ratio = (column.median or 0) / (column.fitted_median or math.inf)
    if ratio > 0 and abs(math.log(ratio)) > math.log(MIN_UNIT_RATIO):
        rounded = float(f"{ratio:.2g}")
        sentence += f" Its median is about {rounded:,g} times the fitted one: check its unit."
    return sentence


def _contrast_columns(
    fitted: FittedRows, new: NewRows
) -> tuple[dict[str, list[Contrast]], dict[str, dict[str, float | None]]]:
    """Return each column's contrasts, and the median fields of each numeric one."""
    if (baseline := fitted.baseline) is None:
        return {}, {}
    preparation, features = fitted.preparation, baseline["features"]
    cuts = {index: feature["cuts"] for index, feature in enumerate(features)}
    summaries = summarise_features(new.spec, preparation, new.frame, baseline["directions"], cuts)
    steps = (*preparation.steps, *preparation.other_steps)
    levels = {step.column.name: step.column.levels for step in steps}
    optional_names = {step.column.name for step in preparation.other_steps}
    contrasts, medians = defaultdict[str, list[Contrast]](list), {}
    for before, after in zip(features, summaries, strict=True):
        name = before["column"]
        if name in optional_names and not after["observed_size"]:
            continue
        contrasts[name] += contrast_feature(before, after, levels.get(name, ()))
        if before["kind"] == "number":
            medians[name] = {"fitted_median": before["median"], "median": after["median"]}
    return contrasts, medians


def _contrast_shares(fitted: FittedRows, new: NewRows, names: ClusterNames) -> Contrast:
    result, k = fitted.result, fitted.result.k
    sizes = np.array(result.weighted_sizes or result.sizes, float)[fitted.result_indices]
    # A result has no weight for the noise, so its rows get the mean weight of the others.
    noise_share = result.noise / result.n
    fitted_shares = np.append((1 - noise_share) * sizes / (sizes.sum() or 1), noise_share)
    fitted_size = fitted.baseline["features"][0]["size"] if fitted.baseline else result.n
    totals = np.roll(np.bincount(new.labels + 1, new.table.weights, k + 1), -1)

    def describe_cluster(index: int) -> str:
        return f"rows are {f'in cluster {names.format_name(index)}' if index < k else 'noise'}"

    size = RowWeights(new.table.weights, new.spec.columns.weight is None).effective_size
    shares, expected = totals / totals.sum(), fitted_shares.copy()
    if fitted.spec.method.stores_rows:
        # In many dimensions the nearest fitted row is rarely noise, so clusters absorb some noise.
        absorbed = max(noise_share - shares[k], 0)
        expected[:k] = shares[:k].clip(fitted_shares[:k], fitted_shares[:k] + absorbed)
        expected[k] -= absorbed
    return Contrast(fitted_shares, fitted_size, shares, size, describe_cluster, True, expected)


def _contrast_scores(fitted: FittedRows, new: NewRows) -> Contrast:
    scores = new.outlier_scores
    return Contrast(
        1 - SCORE_THRESHOLDS,
        min(fitted.result.n, get_reference_sample_size(len(new.table.columns))),
        np.array([np.count_nonzero(scores > each) for each in SCORE_THRESHOLDS]) / len(scores),
        len(scores),
        lambda index: f"rows have an outlier score above {SCORE_THRESHOLDS[index]:g}",
    )


def _find_reason_not_to_test_model(fitted: FittedRows, new: NewRows) -> str | None:
    """Return any reason why new rows would get other shares or scores even without drift."""
    reduction = fitted.spec.prepare.reduction
    if reduction and reduction.method == "umap":
        return "UMAP positions new rows by another rule than the fitted ones"
    if fitted.preparation.other_steps and new.table.others is None:
        return "the rows lack the response or the covariates"
    if _estimate_optimism(fitted, new.table) > MAX_OPTIMISM:
        return "the model was fitted to few rows for its number of parameters"
    return None


def _estimate_optimism(fitted: FittedRows, table: Table) -> float:
    """Return how much higher new rows score than fitted ones, in standard deviations.

    With p parameters fitted to n rows, a new row's expected deviance is greater by 2 p / n (Akaike,
    1974). In d dimensions, a deviance has a variance of about 2 d.
    """
    result, d = fitted.result, len(table.columns)
    if fitted.spec.method.stores_rows:  # Its reference scores leave each row out.
        return 0
    parameter_count = getattr(result.model, "df", None) or result.k * d
    return float(2 * parameter_count / (result.n * math.sqrt(2 * d)))
