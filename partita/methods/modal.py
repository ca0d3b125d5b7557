"""Modal clustering."""

import math
from dataclasses import replace
from typing import TypedDict, cast

import numpy as np

from partita.algorithms.density.duplicates import estimate_effective_weights
from partita.algorithms.density.kernel_density import estimate_bandwidths
from partita.algorithms.density.modal import find_modes
from partita.algorithms.density.prominence import (
    compute_default_prominence,
    compute_prominence_reduction,
    estimate_curvilinearity,
)
from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.spanning import Edges
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, Ints, Labels, SerializableDict
from partita.errors import UnsuitableData
from partita.methods import Fit, Prediction, Search, _nearest
from partita.methods._density import compute_default_neighbour_count, count_weighted_rows
from partita.schemas.methods.modal import Modal, ModalModel
from partita.tables.table import Table


class ModalShared(TypedDict):
    labels: Labels  # (n,)
    bandwidths: Floats  # (d,)
    peaks: Ints  # (k,): the dataset index of each core's densest row.
    log_densities: Floats  # (k,), at those rows.
    core_sizes: Ints  # (k,)
    merges: SerializableDict  # The fields of the `Edges` between clusters.


class ModalState(_nearest.NearestRowState):
    """Its points are (X - origin) / bandwidths."""

    origin: Floats  # (d,)
    bandwidths: Floats  # (d,)


def search(spec: Modal, table: Table, run: RunContext) -> Search:
    weights, unit = _count_observations_per_row(table, run)
    row_count = min(round(weights.sum()), count_weighted_rows(table))
    default_size = unit * max(2, compute_default_neighbour_count(row_count) // 2)
    min_size = spec.min_cluster_size or default_size
    if spec.bandwidth is None:
        bandwidths = estimate_bandwidths(table.X, weights, run)
    else:
        bandwidths = np.broadcast_to(spec.bandwidth, len(table.columns)).astype(float)
    if (np.ptp(table.X, axis=0) > 1e100 * bandwidths).any():
        raise UnsuitableData("bandwidth is below 1e-100 times a column's range. Increase it.")
    scaled = _scale_by_bandwidths(table, table.X[0], bandwidths)
    unique = UniqueRowIndex.build(MetricSpace(scaled.X), weights, run)
    curvilinearity = estimate_curvilinearity(unique, run, subsample=True)
    if (prominence := spec.prominence) is None:
        prominence = compute_default_prominence(row_count, curvilinearity)
    max_reduction = compute_prominence_reduction(prominence, curvilinearity)
    modes = find_modes(unique, min_size / unit, prominence, max_reduction, run)
    log_volume = math.log(weights.sum()) + np.log(math.sqrt(2 * math.pi) * bandwidths).sum()
    shared = ModalShared(
        labels=modes.labels[unique.inverse],
        bandwidths=bandwidths,
        peaks=table.rows[unique.rows[modes.peaks]],
        log_densities=modes.log_kernel_sums[modes.peaks] - log_volume,
        core_sizes=np.bincount(modes.core_labels[unique.inverse] + 1)[1:],
        merges=modes.merges._asdict(),
    )
    resolved = {
        "bandwidth": bandwidths.tolist(),
        "min_cluster_size": min_size,
        "prominence": prominence,
    }
    return Search([Candidate(len(modes.peaks))], dict(shared), resolved=resolved)


def _count_observations_per_row(table: Table, run: RunContext) -> tuple[Floats, int]:
    """Return each row's effective weight (n,) divided by the unit of weight, and that unit."""
    ranges = np.ptp(table.X, axis=0)
    scaled = (table.X - table.X[0]) / np.where(ranges > 0, ranges, 1)
    unique = UniqueRowIndex.build(MetricSpace(scaled), table.weights, run)
    effective = estimate_effective_weights(unique, run)
    return effective.distribute_to_rows(unique, table.weights) / effective.unit, effective.unit


def finish(spec: Modal, table: Table, search: Search, candidate: Candidate, run: RunContext) -> Fit:
    shared = cast(ModalShared, search.shared)
    labels, bandwidths, merges = shared["labels"], shared["bandwidths"], Edges(**shared["merges"])

    def build_linkage(order: Ints) -> Floats:
        final_labels = np.argsort(order)
        return (
            Edges(final_labels[merges.a], final_labels[merges.b], merges.lengths).to_tree().linkage
        )

    def build_model(order: Ints) -> ModalModel:
        return ModalModel(
            name="modal",
            bandwidth=bandwidths.tolist(),
            modes=shared["peaks"][order].tolist(),
            log_densities=shared["log_densities"][order].tolist(),
            core_sizes=shared["core_sizes"][order].tolist(),
            tree=build_linkage(order).tolist(),
        )

    scaled = _scale_by_bandwidths(table, table.X[0], bandwidths)
    nearest_row_state = _nearest.build_nearest_row_state(spec, scaled, labels)
    state = ModalState(**nearest_row_state, origin=table.X[0], bandwidths=bandwidths)
    return Fit(labels, build_model, state, component_linkage=build_linkage)


def predict(spec: Modal, state: ModalState, table: Table, run: RunContext) -> Prediction:
    scaled = _scale_by_bandwidths(table, state["origin"], state["bandwidths"])
    return _nearest.predict(spec, state, scaled, run)


def _scale_by_bandwidths(table: Table, origin: Floats, bandwidths: Floats) -> Table:
    return replace(table, X=(table.X - origin) / bandwidths)
