"""DBSCAN."""

from typing import TypedDict, cast

import numpy as np

from partita.algorithms.density.dbscan import estimate_eps, fit_dbscan
from partita.algorithms.density.duplicates import estimate_effective_weights
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.sweep import Candidate
from partita.arrays import Ints, Labels, Mask
from partita.methods import Fit, Search
from partita.methods._density import (
    RadiusState,
    check_neighbour_limit,
    count_weighted_rows,
    predict_within_radius,
    require_row_count,
)
from partita.methods._metric import build_space, compute_metric_centres
from partita.methods._nearest import build_nearest_row_state
from partita.schemas.base import Notice
from partita.schemas.methods.dbscan import DEFAULT_MIN_POINTS, Dbscan, DbscanModel
from partita.tables.table import Table

predict = predict_within_radius


class DbscanShared(TypedDict):
    labels: Labels  # (n,)
    is_core: Mask  # (n,)
    eps: float


def search(spec: Dbscan, table: Table, run: RunContext) -> Search:
    unique = UniqueRowIndex.build(build_space(spec, table), table.weights, run)
    if spec.eps is None:
        eps, min_points = _estimate_parameters(spec, table, unique, run)
    else:
        eps = spec.eps
        min_points = spec.min_points or min(DEFAULT_MIN_POINTS, count_weighted_rows(table))
    check_neighbour_limit(unique, "min_points", min_points)
    result = fit_dbscan(unique, eps, min_points, run)
    return Search(
        [Candidate(int(result.labels.max()) + 1)],
        dict(DbscanShared(labels=result.labels, is_core=result.is_core, eps=eps)),
        resolved={"eps": eps, "min_points": min_points},
    )


def _estimate_parameters(
    spec: Dbscan, table: Table, unique: UniqueRowIndex, run: RunContext
) -> tuple[float, int]:
    """Return `eps` and `min_points`, estimated from the effective weights."""
    effective = estimate_effective_weights(unique, run)
    default = effective.unit * spec.compute_default_min_points(effective.count_observations())
    min_points = spec.min_points or min(default, count_weighted_rows(table))
    require_row_count(table, "min_points", min_points)
    check_neighbour_limit(unique, "min_points", min_points)
    return estimate_eps(unique, effective, min_points, run), min_points


def finish(
    spec: Dbscan, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    shared = cast(DbscanShared, search.shared)
    labels, is_core, eps = shared["labels"], shared["is_core"], shared["eps"]
    all_rows = build_nearest_row_state(spec, table, labels)
    stored_rows = np.flatnonzero(is_core) if candidate.k else slice(None)
    state = RadiusState(
        metric=all_rows["metric"],
        points=all_rows["points"][stored_rows],
        labels=labels[stored_rows],
        reach=np.full(candidate.k, eps),
    )

    def build_model(order: Ints) -> DbscanModel:
        core_rows = np.bincount(labels[is_core], minlength=candidate.k)[order]
        return DbscanModel(name="dbscan", eps=eps, core_rows=core_rows.tolist())

    message = (
        f"Every row is noise: none has min_points rows within eps ({eps:g}, in prepared units). "
        "Increase eps, or omit it to have it estimated."
    )
    warnings = [] if candidate.k else [Notice(code="all_noise", message=message)]
    centres = compute_metric_centres(spec, table, labels)
    return Fit(labels, build_model, state, centres=centres, warnings=warnings)
