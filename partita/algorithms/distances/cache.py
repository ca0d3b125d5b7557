"""All distances of a space with a slow formula, computed once for every stage of a job."""

from dataclasses import replace

import numpy as np

from partita.algorithms.distances.space import MetricSpace
from partita.algorithms.run import RunContext


class DistanceCache:
    """It is keyed on the points' values, so it serves any subset of them, and no other points."""

    def __init__(self, space: MetricSpace, run: RunContext) -> None:
        self._formula, self._parameters = space.formula, space.parameters
        self._indices = {point.tobytes(): index for index, point in enumerate(space.points)}
        self._lookup = space.precompute_distances(run)

    def attach_to(self, space: MetricSpace) -> MetricSpace:
        """Return `space` with its `lookup` set, if the cache has its formula and all its points."""
        space = replace(space, lookup=None)
        if space.formula != self._formula or not np.array_equal(space.parameters, self._parameters):
            return space
        try:
            indices = np.array([self._indices[point.tobytes()] for point in space.points], np.int64)
        except KeyError:
            return space
        return replace(space, lookup=self._lookup.take(indices))
