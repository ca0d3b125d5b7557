"""The option types and resource estimates of the density methods."""

import math
from typing import Annotated, ClassVar

from pydantic import Field, StrictInt

from partita.schemas.metric import ANGULAR_METRICS, MetricSpec
from partita.schemas.shape import Shape

MAX_NEIGHBOURS = 10_000  # Unique rows in a neighbourhood, which only the worker can count.

RowCount = Annotated[StrictInt, Field(ge=1, le=10**15)]  # A total weight.
Radius = Annotated[float, Field(ge=1e-150, le=1e150)]
Height = Annotated[float, Field(ge=0, le=1e300)]
Prominence = Annotated[float, Field(ge=0, le=1000)]

# The non-Euclidean metrics that a k-d tree can search.
_KDTREE_METRICS = ANGULAR_METRICS | {"sqeuclidean", "haversine"}


def estimate_search_seconds(n: int, d: int, neighbour_count: float) -> float:
    """Estimate the time to find `neighbour_count` neighbours of each row in a k-d tree."""
    neighbour_count = min(neighbour_count, n, MAX_NEIGHBOURS)
    visited_rows = min(n, 8 * 2 ** min(0.8 * d, 40) * math.sqrt(neighbour_count))
    return n * (
        1e-7 * (neighbour_count + 3) + 6e-10 * neighbour_count**2 + 6e-11 * (d + 4) * visited_rows
    )


def estimate_index_memory(n: int, d: int, neighbour_count: float) -> float:
    """Estimate the bytes of a k-d tree and one batch of search results."""
    return 3e5 + 18.0 * n * d + 34 * min(n * min(neighbour_count, n), 2**18)


class NeighbourhoodSpec(MetricSpec):
    """A method that links neighbouring rows and labels those in sparse regions as noise."""

    takes_weights: ClassVar[bool] = True

    def labels_noise(self) -> bool:
        return True

    def _uses_kdtree(self, shape: Shape) -> bool:
        if self.uses_pairwise_columns(shape):
            return False
        return self.is_euclidean() or self.metric in _KDTREE_METRICS

    def estimate_neighbour_seconds(self, shape: Shape, neighbour_count: float) -> float:
        """Estimate the time to find `neighbour_count` neighbours of each row."""
        if self._uses_kdtree(shape):
            return estimate_search_seconds(shape.n, self.count_coordinates(shape), neighbour_count)
        neighbour_count = min(neighbour_count, shape.n, MAX_NEIGHBOURS)
        scan_seconds = shape.n * self.estimate_pair_seconds(shape)
        return shape.n * (1e-7 * neighbour_count + 6e-10 * neighbour_count**2 + scan_seconds)

    def estimate_neighbour_memory(self, shape: Shape, neighbour_count: float) -> float:
        """Estimate the bytes of the space, its index, and the spanning tree's neighbour cache."""
        d = self.count_coordinates(shape)
        cached_count = min(max(d, 2), 8) if self._uses_kdtree(shape) else 16
        return (
            self.estimate_space_memory(shape)
            + estimate_index_memory(shape.n, d, neighbour_count)
            + 32 * cached_count * shape.n
        )
