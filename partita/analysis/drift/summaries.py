"""Summarise a table's columns as proportions. Those of the fitted rows are a model's baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self, TypedDict

import numpy as np
import polars as pl

from partita.arrays import Floats, Ints
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_numbers, encode_levels, parse_numbers, recode_levels
from partita.tables.preparation import Preparation
from partita.tables.scaling import draw_sample_rows
from partita.tables.vector_preparation import VectorInput

MAX_SAMPLE_ROWS = 20_000
MIN_SAMPLE_ROWS = 1000
MAX_SAMPLE_VALUES = 2_000_000
QUANTILES = np.array([0, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98, 1])
PROJECTION_COUNT = 32
# A value that passed through float32, or through a transform and back, still equals its cut point.
RELATIVE_TOLERANCE = 2e-7

type FeatureKind = Literal["number", "category", "norm", "projection"]


class FeatureSummary(TypedDict):
    """One column, or one number derived from a vector column. The keys are stored."""

    column: str
    kind: FeatureKind
    size: float  # The effective number of rows.
    missing: float  # The fraction of them without a valid value.
    observed_size: float  # The effective number of rows with one.
    median: float | None
    cuts: list[float]  # Increasing; empty for a category.
    # Of the valid values: the fractions below each cut and then above each; or the fraction with
    # each fitted level, and then with any other.
    proportions: list[float]


class Baseline(TypedDict):
    """What a model keeps of the fitted rows to measure drift. The keys are stored."""

    features: list[FeatureSummary]
    directions: np.ndarray | None  # For a vector: (projections, ceil(length / 8)), packed signs.


@dataclass(frozen=True)
class RowWeights:
    values: Floats  # (m,), non-negative.
    are_counts: bool  # Otherwise the effective size is Kish's.

    @classmethod
    def from_frame(cls, frame: pl.DataFrame, spec: Analysis, is_complete: bool) -> Self:
        """`is_complete` is whether `frame` has all the rows of its table, and not a sample."""
        columns = spec.columns
        if columns.weight is None:
            return cls(np.ones(frame.height), True)
        values = np.nan_to_num(convert_to_numbers(frame, columns.weight, spec)).clip(0)
        # Only a table of category patterns counts independent observations for certain.
        is_tabulated = all(columns.types[name] != "numeric" for name in columns.use or ())
        return cls(values, is_complete and is_tabulated and columns.weight_type == "frequency")

    def take(self, selection: np.ndarray) -> RowWeights:
        return RowWeights(self.values[selection], self.are_counts)

    @property
    def effective_size(self) -> float:
        if self.are_counts or not self.values.any():
            return float(self.values.sum())
        scaled = self.values / self.values.max()
        return float(scaled.sum() ** 2 / (scaled @ scaled))


def build_baseline(spec: Analysis, preparation: Preparation, frame: pl.DataFrame) -> Baseline:
    """Summarise the fitted rows. `frame` is from `preparation.convert`."""
    directions = None
    if vector := preparation.vector:
        shape = PROJECTION_COUNT, vector.length
        directions = np.packbits(np.random.default_rng(0).random(shape) < 0.5, axis=1)
    features = summarise_features(spec, preparation, frame, directions, {})
    return {"features": features, "directions": directions}


def summarise_features(
    spec: Analysis,
    preparation: Preparation,
    frame: pl.DataFrame,
    directions: np.ndarray | None,
    cuts: dict[int, list[float]],
) -> list[FeatureSummary]:
    """Summarise a sample of `frame`. A feature whose index is not in `cuts` gets its quantiles."""
    width = preparation.vector.length if preparation.vector else len(preparation.names)
    size = min(max(MAX_SAMPLE_VALUES // width, MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
    names = {*preparation.names, spec.columns.weight}
    sample = frame[[name for name in frame.columns if name in names]][
        draw_sample_rows(frame.height, size)
    ]
    weights = RowWeights.from_frame(sample, spec, sample.height == frame.height)
    features = (
        _iter_columns(preparation, sample)
        if preparation.vector is None or directions is None
        else _iter_vector_features(preparation.vector, sample, directions)
    )
    return [
        _summarise_feature(feature, weights, cuts.get(index))
        for index, feature in enumerate(features)
    ]


@dataclass(frozen=True)
class _Feature:
    column: str
    kind: FeatureKind
    values: Floats  # (m,), with NaN where invalid. For a category, the index of the level.
    level_count: int = 0  # Also the index of every level that was not fitted.


def _iter_columns(preparation: Preparation, frame: pl.DataFrame) -> Iterator[_Feature]:
    schema = frame.schema
    for step in (*preparation.steps, *preparation.other_steps):
        name, levels = step.column.name, step.column.levels
        column = frame[name] if name in schema else pl.Series([None] * frame.height, dtype=pl.Int64)
        if step.column.type == "numeric":
            yield _Feature(name, "number", parse_numbers(column, step.codes))
            continue
        indices, observed = encode_levels(column, step.codes)
        recoded: Ints = recode_levels(indices, observed, levels)
        values = np.where(indices < 0, np.nan, np.where(recoded < 0, len(levels), recoded))
        yield _Feature(name, "category", values, len(levels))


def _iter_vector_features(
    vector: VectorInput, frame: pl.DataFrame, directions: np.ndarray
) -> Iterator[_Feature]:
    """Yield fixed random projections, and the norm unless the model compares only directions.

    Fitted directions, such as principal axes, would vary more in the fitted rows than in new ones.
    """
    table = vector.select_valid_rows(*vector.read_matrix(frame))[0]
    X = table.X.astype(np.float64)
    norms = np.sqrt(np.einsum("ij,ij->i", X, X))
    signs = 2.0 * np.unpackbits(directions, axis=1, count=vector.length) - 1
    values = np.full((1 + len(signs), frame.height), np.nan)
    values[0, table.rows] = norms
    values[1:, table.rows] = signs @ X.T / (norms if vector.rejects_zero else 1)
    if not vector.rejects_zero:
        yield _Feature(vector.name, "norm", values[0])
    yield from (_Feature(vector.name, "projection", each) for each in values[1:])


def _summarise_feature(
    feature: _Feature, all_weights: RowWeights, cuts: list[float] | None
) -> FeatureSummary:
    is_observed = ~np.isnan(feature.values) & (all_weights.values > 0)
    values, weights = feature.values[is_observed], all_weights.take(is_observed)
    total, median = float(weights.values.sum()), None
    if not total:
        cuts, proportions = [], np.empty(0)
    elif feature.kind == "category":
        counts = np.bincount(values.astype(np.intp), weights.values, feature.level_count + 1)
        cuts, proportions = [], counts / total
    else:
        order = values.argsort()
        values, cumulative = values[order], np.append(0, weights.values[order].cumsum()) / total
        quantiles = values[(cumulative.searchsorted(QUANTILES) - 1).clip(0, len(values) - 1)]
        median = float(quantiles[len(QUANTILES) // 2])
        points = np.unique(quantiles) if cuts is None else np.array(cuts)
        below, above = _locate_cuts(values, points, feature.kind)
        cuts, proportions = points.tolist(), np.append(cumulative[below], 1 - cumulative[above])
    return {
        "column": feature.column,
        "kind": feature.kind,
        "size": all_weights.effective_size,
        "missing": max(1 - total / (float(all_weights.values.sum()) or 1), 0),
        "observed_size": weights.effective_size,
        "median": median,
        "cuts": cuts,
        "proportions": proportions.clip(0, 1).tolist(),
    }


def _locate_cuts(values: Floats, cuts: Floats, kind: FeatureKind) -> tuple[Ints, Ints]:
    """Return the counts of the sorted `values` that are below each cut, and not above each."""
    magnitudes = np.abs(cuts)
    # The norms of unit vectors differ only by their rounding, which may be to float16.
    tolerances = (1e-3 if kind == "norm" else RELATIVE_TOLERANCE) * magnitudes
    tolerances += 1e-12 * magnitudes.max(initial=0)
    return values.searchsorted(cuts - tolerances), values.searchsorted(cuts + tolerances, "right")
