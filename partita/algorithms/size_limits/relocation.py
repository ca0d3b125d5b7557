"""Local search for size limits: a high price marks a region with too few centres."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from partita.algorithms.multistart import HasCost
from partita.algorithms.size_limits.assignment import PricedAssignment

PRICE_NOISE = 0.5  # In standard deviations of the prices, so that a failed move is seldom repeated.
MIN_RELATIVE_IMPROVEMENT = 1e-3  # Of a move that counts as a success.


class PricedOptimum[Solution: HasCost](NamedTuple):
    """A local optimum, with its assignment."""

    solution: Solution
    assignment: PricedAssignment


def relocate_by_price[Solution: HasCost](
    best: PricedOptimum[Solution],
    move_centre: Callable[[PricedOptimum[Solution], int, int], PricedOptimum[Solution]],
    max_failures: int,
    rng: np.random.Generator,
) -> PricedOptimum[Solution]:
    """Move centres from clusters of low price to rows in clusters of high price.

    `move_centre(best, cluster, row)` returns the local optimum after a move.
    """
    failure_count = 0
    while failure_count < max_failures and np.ptp(best.assignment.prices) > 0:
        labels, prices = best.assignment
        ranked = np.argsort(prices + PRICE_NOISE * prices.std() * rng.normal(size=len(prices)))
        row = int(rng.choice(np.flatnonzero(labels == ranked[-1])))
        moved = move_centre(best, ranked[0], row)
        failure_count += moved.solution.cost >= best.solution.cost * (1 - MIN_RELATIVE_IMPROVEMENT)
        if moved.solution.cost < best.solution.cost:
            best = moved
    return best
