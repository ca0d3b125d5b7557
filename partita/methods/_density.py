"""Shared by the density methods: defaults that depend on the total weight, and prediction."""

import math

import numpy as np

from partita.algorithms.run import RunContext
from partita.algorithms.spatial.neighbours import WEIGHT_TOLERANCE_FACTOR
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.arrays import NOISE, Floats
from partita.errors import OverLimit
from partita.methods import Prediction
from partita.methods._nearest import NearestRowState, assign_nearest_rows
from partita.schemas.density import MAX_NEIGHBOURS
from partita.schemas.method import MethodSpec
from partita.tables.checks import check_density_weight_total, check_row_count
from partita.tables.table import Table


class RadiusState(NearestRowState):
    reach: Floats  # (k,): the largest distance at which a new row joins each cluster.


def count_weighted_rows(table: Table) -> int:
    """Return the total weight, rounded down: a row of weight w counts as w rows."""
    total = float(table.weights.sum()) / WEIGHT_TOLERANCE_FACTOR
    check_density_weight_total(total, table.n)
    return int(total)


def compute_default_neighbour_count(row_count: int) -> int:
    """Return a neighbour count that balances the variance and the bias of a density estimate."""
    return min(row_count, max(2, round(min(math.sqrt(row_count), 1.5 * math.log2(row_count)))))


def require_row_count(table: Table, option: str, count: int) -> None:
    """Raise `UnsuitableData` if `count`, the value of `option`, exceeds the total weight."""
    check_row_count(option, count, count_weighted_rows(table))


def check_neighbour_limit(unique: UniqueRowIndex, option: str, count: int) -> None:
    """Raise `OverLimit` if a weight of `count`, the value of `option`, spans too many points."""
    if min(count / max(unique.weights.mean(), 1), unique.n) > MAX_NEIGHBOURS:
        raise OverLimit(
            f"{option} is {count:,}, but the limit is {MAX_NEIGHBOURS:,} distinct rows in a "
            f"neighbourhood. Lower {option}."
        )


def predict_within_radius(
    spec: MethodSpec, state: RadiusState, table: Table, run: RunContext
) -> Prediction:
    """Label each new row as its nearest stored row, or as noise beyond that cluster's radius."""
    prediction, distances = assign_nearest_rows(state, table, run)
    # The two negative labels index the last two entries, and so keep their values.
    radii = np.concatenate([state["reach"], (np.inf, np.inf)])[prediction.labels]
    prediction.labels[distances > radii * (1 + 1e-12)] = NOISE
    return prediction
