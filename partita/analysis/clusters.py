"""Number a fit's clusters by decreasing size, and compute their centres."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from partita.algorithms.run import RunContext
from partita.algorithms.validity import compute_cluster_means
from partita.arrays import NOISE, UNCLUSTERED, Floats, Ints, Labels
from partita.methods import Fit
from partita.schemas.method import Model
from partita.schemas.results import Cell
from partita.tables.prepare import Prepared
from partita.tables.table import Table


@dataclass(frozen=True)
class ClusterOrder:
    order: Ints  # order[final label] is the method's label.
    sizes: Ints
    weights: Floats

    @classmethod
    def from_fit(cls, fit: Fit, table: Table) -> Self:
        k = count_clusters(fit)
        shifted_labels = fit.labels.astype(np.intp) + 1  # Noise goes to the bin that is dropped.
        sizes = np.bincount(shifted_labels, minlength=k + 1)[1:]
        weights = np.bincount(shifted_labels, table.weights, k + 1)[1:].astype(np.float64)
        first_rows = np.full(k + 1, table.n)
        if len(set(weights.tolist())) < k:
            np.minimum.at(first_rows, shifted_labels, np.arange(table.n))
        order = np.lexsort((first_rows[1:], -weights))
        return cls(order, sizes[order], weights[order])


def count_clusters(fit: Fit) -> int:
    """Count the clusters, including a mixture component that no row is assigned to."""
    return int(fit.labels.max()) + 1 if fit.probabilities is None else fit.probabilities.shape[1]


def renumber_labels(labels: Labels, order: Ints) -> Labels:
    # The two negative labels index the end of the lookup table, and so keep their values.
    return np.concatenate([np.argsort(order), [UNCLUSTERED, NOISE]]).astype(np.int32)[labels]


def compute_centres(
    fit: Fit, order: Ints, model: Model, prepared: Prepared, run: RunContext
) -> list[dict[str, Cell]]:
    """Return the centres in label order and in the units of the input."""
    if not len(order):
        return []
    table = prepared.unscaled
    if table is None:
        table = prepared.unreduced or prepared.table
        points = _compute_prepared_centres(fit, order, prepared, run)
    elif medoids := getattr(model, "medoids", None):
        points = table.X[table.rows.searchsorted(medoids)]
    else:  # Row scaling has no inverse.
        points = _compute_means_and_modes(fit.labels, len(order), table, run)[order]
    if not table.vector_name:
        preparation = prepared.preparation
        if preparation.row_scale:
            preparation = replace(preparation, row_scale=None)
        points = preparation.restore(points)
    return _build_records(table, points)


def compute_scaled_centres(
    fit: Fit, order: Ints, prepared: Prepared, run: RunContext
) -> list[dict[str, Cell]] | None:
    """Return the centres in the units of `prepare.row_scale`, or None without it."""
    if (row_scale := prepared.preparation.row_scale) is None:
        return None
    if not len(order):
        return []
    points = row_scale.undo_column_scaling(_compute_prepared_centres(fit, order, prepared, run))
    return _build_records(prepared.unreduced or prepared.table, points)


def _compute_prepared_centres(fit: Fit, order: Ints, prepared: Prepared, run: RunContext) -> Floats:
    """Return the centres (k, d) in label order, in the prepared columns before any reduction."""
    if fit.centres is not None and not prepared.unreduced:
        return fit.centres[order]
    table = prepared.unreduced or prepared.table
    return _compute_means_and_modes(fit.labels, len(order), table, run)[order]


def _build_records(table: Table, points: Floats) -> list[dict[str, Cell]]:
    if name := table.vector_name:
        return [{name: point.tolist() if np.isfinite(point).all() else None} for point in points]
    records: list[dict[str, Cell]] = []
    names, is_undefined = table.names, ~np.isfinite(points)
    categories = [table.columns[index] for index in table.categorical.nonzero()[0]]
    for point in np.asarray(points, np.float64).tolist():
        record = dict(zip(names, point, strict=True))
        for column in categories:
            if column.levels and math.isfinite(code := record[column.name]):
                record[column.name] = column.levels[round(code)]
        records.append(record)
    for cluster, index in zip(*is_undefined.nonzero(), strict=True):
        records[cluster][names[index]] = None
    return records


def _compute_means_and_modes(labels: Labels, k: int, table: Table, run: RunContext) -> Floats:
    points = compute_cluster_means(table.X, table.weights, labels, k, run)
    for column in table.categorical.nonzero()[0]:
        codes, levels = table.X[:, column], table.n_levels[column]
        is_counted = (labels >= 0) & ~np.isnan(codes)
        bins = labels[is_counted] * levels + codes[is_counted].astype(np.int64)
        counts = np.bincount(bins, table.weights[is_counted], k * levels).reshape(k, levels)
        points[:, column] = np.where(counts.any(axis=1), counts.argmax(axis=1), np.nan)
    return points
