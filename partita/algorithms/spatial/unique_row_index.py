"""A neighbour index of a table's unique rows. Duplicates become weights, which speeds up search."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import NeighbourIndex, build_index
from partita.algorithms.spatial.spanning import Edges, concatenate_edges
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints


@dataclass(frozen=True)
class UniqueRowIndex:
    """The m unique rows of a table of n rows, numbered as the points of `index`."""

    index: NeighbourIndex
    rows: Ints  # (m,): the first row at each point.
    weights: Floats  # (m,): the total weight of the rows at each point.
    inverse: Ints  # (n,): the point of each row.

    @classmethod
    def build(cls, space: MetricSpace, weights: Floats, run: RunContext) -> Self:
        """Index the unique rows of `space`, which have `weights` (n,)."""
        rows, total_weights, inverse = find_unique_rows(space.points, weights)
        index = build_index(space if len(rows) == space.n else space.take(rows), run)
        points = np.empty(len(rows), np.int64)
        points[index.rows] = np.arange(len(rows))
        return cls(index, rows[index.rows], total_weights[index.rows], points[inverse])

    @property
    def n(self) -> int:
        """The number of unique rows."""
        return len(self.rows)

    def expand_edges(self, edges: Edges, duplicate_lengths: Floats | float = 0.0) -> Edges:
        """Convert edges between points to edges between rows.

        An edge from each duplicate to its first row is prepended, with the length that
        `duplicate_lengths` (m,) gives for that point.
        """
        duplicates = np.flatnonzero(self.rows[self.inverse] != np.arange(len(self.inverse)))
        points = self.inverse[duplicates]
        lengths = np.broadcast_to(duplicate_lengths, self.n)[points]
        return concatenate_edges(
            Edges(self.rows[points], duplicates, lengths),
            Edges(self.rows[edges.a], self.rows[edges.b], edges.lengths),
        )
