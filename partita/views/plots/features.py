"""Prepared columns for plotting: on an axis in the input's units, or as a numeric matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axis import Axis

from partita.arrays import Floats, Ints, Labels
from partita.tables.steps import ColumnTransform
from partita.tables.table import Table
from partita.views.compared import get_compared_scale
from partita.views.context import ViewContext
from partita.views.formatting import format_count, format_exact_number

MAX_LEVELS = 12
MAX_COLUMNS = 20_000


@dataclass(frozen=True)
class AxisScale:
    """Maps one prepared numeric column to an axis."""

    transform: ColumnTransform
    name: str

    @classmethod
    def from_transform(cls, context: ViewContext, transform: ColumnTransform) -> Self:
        name = context.display_labels.format_column(transform.column.name, 36)
        return cls(transform, name + " (nonlinear scale)" * bool(transform.power))

    @classmethod
    def from_column(cls, context: ViewContext, column_index: int) -> Self:
        scale = cls.from_transform(context, context.prepared.preparation.steps[column_index])
        if not (compared := get_compared_scale(context)).is_relative:
            return scale
        column = scale.transform.column  # Scaling by row has no inverse for one column.
        name = context.display_labels.format_column(column.name, 36)
        return cls(ColumnTransform(column, (), 0.0), f"{name} ({compared.label.lower()})")

    @property
    def uses_input_units(self) -> bool:
        """Whether points are drawn in the units of the input. If not, the ticks may still be."""
        return self.transform.power is None and 1e-100 < self.transform.scale < 1e100

    def to_axis_units(self, prepared: Floats) -> Floats:
        return self.transform.inverse(prepared) if self.uses_input_units else prepared

    def set_ticks(self, axis: Axis) -> None:
        """Once the limits are known, put round values of the input on a transformed axis."""
        if self.uses_input_units:
            return
        low, high = axis.get_view_interval()
        with np.errstate(over="ignore"):
            values = self.transform.inverse(np.linspace(low, high, 9)[1::2])
        values = values[np.isfinite(values)]
        for digit_count in range(1, 16):
            rounded = np.array([float(f"{value:.{digit_count}g}") for value in values])
            tick_positions = self.transform.forward(rounded)
            if (np.abs(tick_positions - self.transform.forward(values)) < (high - low) / 24).all():
                break
        axis.set_ticks(tick_positions, list(map(format_exact_number, rounded)))


@dataclass(frozen=True)
class FeatureMatrix:
    """A number or an ordinal is one feature, as is a binary. Each level of a nominal is one."""

    X: Floats  # (n, m), NaN for a missing value.
    get_name: Callable[[int], str]
    sources: Ints  # (m,): the column that each came from.
    note: str  # What was omitted.


def encode_features(
    context: ViewContext, table: Table, max_columns: int | None = MAX_COLUMNS
) -> FeatureMatrix:
    """Encode the columns as numbers; above `max_columns`, only a strided sample of them."""
    d, note = len(table.columns), ""
    column_indices = np.arange(0, d, -(-d // (max_columns or d)))
    if len(column_indices) < d:
        note = f" It uses {len(column_indices):,} of the {d:,} dimensions."
    features: list[tuple[int, int]] = []  # (column, level), with level -1 for the value itself.
    omitted_count = 0
    for index in column_indices.tolist():
        if (column := table.columns[index]).type in ("numeric", "ordinal"):
            features.append((index, -1))
            continue
        codes = table.X[:, index]
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(column.levels))
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS]).tolist()
        features += [(index, level) for level in (kept[-1:] if len(counts) == 2 else kept)]
        omitted_count += len(counts) - len(kept)
    if omitted_count:
        note += f" It omits {format_count(omitted_count, 'rare level')} of the categories."
    sources, levels = np.transpose(features)
    X = np.asarray(table.X.take(sources, axis=1))
    codes = X[:, levels >= 0]
    X[:, levels >= 0] = np.where(np.isnan(codes), np.nan, codes == levels[levels >= 0])

    def get_name(feature: int) -> str:
        labels, column = context.display_labels, table.columns[sources[feature]]
        if levels[feature] < 0:
            return labels.format_column(column.name, 32)
        level = labels.format_level(column.name, column.levels[levels[feature]], 14)
        return f"{labels.format_column(column.name, 16)}: {level}"

    return FeatureMatrix(X, get_name, sources, note)


def exclude_noise(values: Floats, labels: Labels) -> Floats:
    """Return the rows that set a plot's scale: those in clusters, unless most are noise."""
    return values[labels >= 0] if (labels >= 0).sum() > max(1, len(labels) / 2) else values


def compute_mean_and_sd(X: Floats) -> tuple[Floats, Floats]:
    """Return each column's mean and sd over its observed values; an sd of 0 becomes 1."""
    observed_counts = np.maximum((~np.isnan(X)).sum(axis=0), 1)
    origin = np.nan_to_num(np.fmin.reduce(X))
    mean = origin + np.nansum(X - origin, axis=0) / observed_counts
    sd = np.sqrt(np.nansum((X - mean) ** 2, axis=0) / observed_counts)
    return mean, np.where(sd > 0, sd, 1.0)


def rank_columns_by_separation(X: Floats, labels: Labels) -> Ints:
    """Return the column indices of X (n, d) by decreasing between-cluster variance fraction."""
    X, groups = (
        exclude_noise(X, labels),
        exclude_noise(np.add(labels, 1, dtype=np.float64), labels).astype(int),
    )
    mean, sd = compute_mean_and_sd(X)
    sizes = np.maximum(np.bincount(groups), 1)
    sums = np.zeros((len(sizes), X.shape[1]))
    np.add.at(sums, groups, np.nan_to_num((X - mean) / sd))
    return np.argsort(-(sums**2 / sizes[:, None]).sum(axis=0).round(9), kind="stable")
