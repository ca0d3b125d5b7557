"""Shared by the methods that take `min_cluster_size` and `max_cluster_size`."""

from partita.algorithms.run import RunContext
from partita.algorithms.size_limits.assignment import (
    SizeLimits,
    assign_within_limits,
    separate_tied_prices,
)
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats, Labels
from partita.schemas.size_limits import SizeLimitedSpec
from partita.tables.table import Table


def get_size_limits(spec: SizeLimitedSpec, table: Table, k: int) -> SizeLimits | None:
    """Return the spec's limits, if any. Those of a sample are in proportion to its rows.

    Raises `DegenerateFit` if k clusters cannot meet them.
    """
    if not spec.has_size_limits():
        return None
    n = table.source_row_count or table.n
    if reason := spec.describe_infeasibility(k, n, n):
        raise DegenerateFit(reason)
    limits = SizeLimits(spec.min_cluster_size or 1, min(spec.max_cluster_size or n, n), n)
    return limits.rescale(table.n, k)


def assign_with_prices(
    costs: Floats, weights: Floats, limits: SizeLimits, run: RunContext
) -> tuple[Labels, Floats]:
    """Return the optimal labels (n,) for weighted `costs` (n, k), and the prices for predict (k,).

    A new row counts as one of the mean weight.
    """
    assignment = assign_within_limits(costs, limits, run)
    return assignment.labels, separate_tied_prices(costs, assignment) / weights.mean()
