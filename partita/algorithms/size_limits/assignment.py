"""The assignment of rows to clusters of least total cost, with every cluster's size within limits.

This is a transportation problem (Bradley, Bennett and Demiriz, 2000). Its dual solution is a price
for each cluster: positive if the cluster is at its maximum size, and negative if at its minimum.
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.run import RunContext
from partita.algorithms.size_limits.flow import augment_flow, start_flow
from partita.arrays import Floats, Labels

OPERATIONS_PER_CALL = 10**8  # Between cancellation checks.
SAMPLE_STRIDE = 7  # Without prices, a large problem starts from those of every seventh row.
MIN_SAMPLE_ROWS_PER_CLUSTER = 20
PRICE_MARGIN = 1e-4  # As a fraction of the mean cost per row.
MARGIN_ITERATIONS = 100


class SizeLimits(NamedTuple):
    """The row counts that a cluster may have, in a table of `row_count` rows."""

    min_size: int
    max_size: int
    row_count: int

    def rescale(self, n: int, k: int) -> SizeLimits:
        """Return the proportional limits for n rows, widened if k clusters could not meet them."""
        min_size = min(self.min_size * n // self.row_count, n // k)
        max_size = max(-(-self.max_size * n // self.row_count), -(-n // k))
        return SizeLimits(max(min_size, 1), max_size, n)

    def are_met_by(self, labels: Labels, k: int) -> bool:
        """Whether each of k clusters of `labels` (n,) has a size within the limits."""
        sizes = np.bincount(labels, minlength=k)
        return bool(self.min_size <= sizes.min() and sizes.max() <= self.max_size)


class PricedAssignment(NamedTuple):
    """Each row is in a cluster where its cost plus the price is lowest."""

    labels: Labels  # (n,)
    prices: Floats  # (k,)


def assign_within_limits(
    costs: Floats, limits: SizeLimits, run: RunContext, prices: Floats | None = None
) -> PricedAssignment:
    """Minimise the sum of `costs` (n, k), where n >= k. An infinite cost forbids an assignment.

    `prices` (k,) from a similar problem make it faster.
    """
    n, k = costs.shape
    min_size, max_size, _ = limits.rescale(n, k)
    if prices is None:
        sample, prices = costs[::SAMPLE_STRIDE], np.zeros(k)
        if len(sample) >= MIN_SAMPLE_ROWS_PER_CLUSTER * k:
            sample = sample[np.isfinite(sample.max(axis=1))]
            prices = assign_within_limits(sample, limits, run).prices
    flow = start_flow(costs, prices, min_size, max_size)
    while not augment_flow(flow, min_size, max_size, 1 + OPERATIONS_PER_CALL // (k + 30) ** 2):
        run.raise_if_cancelled()
    # Only rounding error can give the wrong sign, which would mark a limit as binding.
    prices = flow.prices[:k] - flow.prices[k]
    prices *= flow.quotas == np.where(prices > 0, max_size, min_size)
    return PricedAssignment(flow.labels, prices)


def separate_tied_prices(costs: Floats, assignment: PricedAssignment) -> Floats:
    """Return slightly different prices (k,), at which each row's own cluster is strictly cheapest.

    The solver leaves some rows exactly on a boundary. A row stays there only if another assignment
    is optimal too, as when equal rows are in different clusters.
    """
    (labels, prices), k = assignment, costs.shape[1]
    increases = np.empty((k, k))
    for cluster in range(k):
        own_rows = costs[labels == cluster]
        increases[cluster] = (own_rows - own_rows[:, [cluster]]).min(axis=0)
    np.fill_diagonal(increases, np.inf)
    margin = PRICE_MARGIN * costs[np.arange(len(costs)), labels].mean()
    for _ in range(min(2 * k, MARGIN_ITERATIONS)):
        slacks = np.minimum(increases + prices - prices[:, None], margin)
        prices = prices + (slacks.min(axis=1) - slacks.min(axis=0)) / 3
    return prices
