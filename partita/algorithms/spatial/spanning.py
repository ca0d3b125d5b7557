"""Minimum spanning trees: of an index (Borůvka, 1926), or of given edges (Kruskal, 1956)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.disjoint_sets import Parents, find_root, make_disjoint_sets, union_sets
from partita.algorithms.kernel import compact_kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import NeighbourIndex
from partita.algorithms.spatial.kdtree import NO_NEIGHBOUR
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints, Mask

type NeighbourLists = NDArray[np.int32]  # (n, count), with NO_NEIGHBOUR for an absent entry.


class Edges(NamedTuple):
    """A weighted edge list: edge i joins vertices a[i] and b[i]."""

    a: Ints
    b: Ints
    lengths: Floats

    @classmethod
    def allocate(cls, count: int) -> Edges:
        """Return `count` uninitialised edges."""
        return cls(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count))

    def take(self, selection: Ints | Mask | slice) -> Edges:
        """Return the edges at `selection`; views, if it is a slice."""
        return Edges(self.a[selection], self.b[selection], self.lengths[selection])

    def sort_by_length(self) -> Edges:
        """Return the edges in ascending order of length. Ties keep their order."""
        return self.take(argsort_stable(self.lengths))

    def to_tree(self) -> Tree:
        """Return the dendrogram that merges along these spanning tree edges, in their order."""
        return Tree.from_edges(self.a, self.b, self.lengths, len(self.a) + 1)


def argsort_stable(values: Floats) -> Ints:
    """Equal to `np.argsort(values, kind="stable")`, but faster.

    A SIMD sort of the leading bits, with the index in the others, leaves Timsort almost no work.
    """
    index_mask = (1 << len(values).bit_length()) - 1
    keys = (values + 0.0).view(np.int64) & ~index_mask | np.arange(len(values))  # -0 becomes 0.
    keys.sort()
    keys &= index_mask
    return keys.take(np.argsort(values.take(keys), kind="stable"))


def concatenate_edges(*edge_lists: Edges) -> Edges:
    return Edges(*(np.concatenate(arrays) for arrays in zip(*edge_lists, strict=True)))


def build_spanning_forest(batches: Iterable[Edges], n: int) -> Edges:
    """Return the minimum spanning forest of a graph on n vertices, sorted by length.

    The edges arrive in `batches`, and O(n) of them are retained between batches.
    """

    def run_kruskal(edges: Edges) -> Edges:
        edges = edges.sort_by_length()
        return edges.take(_merge_components(np.arange(n), edges)[0])

    forests = [Edges.allocate(0)]
    for batch in batches:
        forests.append(run_kruskal(batch))
        if sum(len(forest.a) for forest in forests) > 2 * n:
            forests = [run_kruskal(concatenate_edges(*forests))]
    return run_kruskal(concatenate_edges(*forests))


def build_spanning_tree(
    index: NeighbourIndex,
    run: RunContext,
    min_costs: Floats | float = 0.0,
    known_neighbours: NeighbourLists | None = None,
) -> Edges:
    """Return the minimum spanning tree of the index's points, unsorted, with distances as lengths.

    With the core costs as `min_costs` (n,), the metric is mutual reachability.
    """
    a, b, costs = connect_components(index, np.arange(index.n), run, min_costs, known_neighbours)
    return Edges(a, b, index.convert_to_distances(costs))


def find_connecting_edges(index: NeighbourIndex, forest: Edges, run: RunContext) -> Edges:
    """Return the shortest edges that extend `forest` to a spanning tree, sorted by length."""
    if len(forest.a) == index.n - 1:
        return Edges.allocate(0)
    a, b, costs = connect_components(index, _merge_components(np.arange(index.n), forest)[1], run)
    return Edges(a, b, index.convert_to_distances(costs)).sort_by_length()


def connect_components(
    index: NeighbourIndex,
    components: Ints,
    run: RunContext,
    min_costs: Floats | float = 0.0,
    known_neighbours: NeighbourLists | None = None,
    cost_limit: float = np.inf,
) -> Edges:
    """Join components by Borůvka's algorithm. Return the edges unsorted, with costs as lengths.

    `components` (n,) labels the index's points from 0, and is updated in place. An edge costs at
    least the `min_costs` of both its ends. Only edges that cost less than `cost_limit` are used,
    so several components may remain. `known_neighbours` are within each point's `min_costs`, and
    save searches.
    """
    n, component_count = index.n, int(components.max()) + 1
    # Each point caches its nearest neighbours outside its component, in descending order of cost.
    # The first is a lower bound for the neighbours that are not cached.
    costs = np.empty((n, index.batch_neighbour_count))
    neighbours, bounds = np.empty(costs.shape, np.int32), np.full(n, min_costs)
    cached, cached_count = np.arange(n), 0  # A prefix lists the points with outgoing entries.
    if known_neighbours is not None:
        _cache_known_neighbours(known_neighbours, bounds, costs, neighbours)
        cached_count = n
    candidates, forests = np.empty(n, np.int64), [Edges.allocate(0)]
    while component_count > 1:
        run.report_progress("spanning", n - component_count, n - 1)
        index.set_constraints(min_costs, components)
        a, b = np.full((2, component_count), NO_NEIGHBOUR)
        best = Edges(a, b, np.full(component_count, cost_limit))
        state = costs, neighbours, components, *best
        cached_count = _update_best_edges(cached[:cached_count], *state)
        are_components_large = component_count * 200 < n
        if are_components_large or cost_limit < np.inf:
            # The largest component need not search: its edges are found from their other ends.
            largest = np.bincount(components).argmax()
            best.a[largest], best.lengths[largest] = NO_NEIGHBOUR, 0.0
        # Searching from a strided subset first gives the remaining points a tight bound.
        for stride in (512, 24, 1) if are_components_large else (1,):
            count = _select_queries(bounds, components, best.lengths, stride, candidates)
            if not count:
                continue
            queries = candidates[:count]
            limits = best.lengths[components[queries]]
            results = index.find_neighbours(queries, costs.shape[1], run, limits)
            added = cached[cached_count:]
            count = _cache_neighbours(queries, *results, costs, neighbours, bounds, added)
            cached_count += _update_best_edges(added[:count], *state)
        is_added, components[:] = _merge_components(components, best)
        forests.append(best.take(np.flatnonzero(is_added)))
        if not len(forests[-1].a):
            break
        component_count -= len(forests[-1].a)
    return concatenate_edges(*forests)


def _merge_components(components: Ints, edges: Edges) -> tuple[Mask, Ints]:
    """Add `edges` (m,) in order between `components` (n,), skipping any whose `a` is NO_NEIGHBOUR.

    Returns which edges closed no cycle, and the new components, numbered by their lowest old ones.
    """
    parents, is_added = (
        make_disjoint_sets(int(components.max(initial=0)) + 1),
        np.empty(len(edges.a), bool),
    )
    labels = np.full(len(parents), -1)
    _union_edges(
        components,
        np.ascontiguousarray(edges.a),
        np.ascontiguousarray(edges.b),
        parents,
        is_added,
        labels,
    )
    return is_added, labels.take(components)


@compact_kernel
def _union_edges(
    components: Ints, a: Ints, b: Ints, parents: Parents, is_added: Mask, labels: Ints
) -> None:
    """Union the components of each edge's ends, then number the sets in `labels`, which is -1."""
    for edge in range(len(a)):
        is_added[edge] = a[edge] != NO_NEIGHBOUR and union_sets(
            parents, components[a[edge]], components[b[edge]]
        )
    set_count = 0
    for item in range(len(parents)):
        root = find_root(parents, item)
        if labels[root] < 0:
            labels[root] = set_count
            set_count += 1
        labels[item] = labels[root]


@compact_kernel
def _update_best_edges(
    points: Ints,
    costs: Floats,
    neighbours: NeighbourLists,
    components: Ints,
    best_a: Ints,
    best_b: Ints,
    best_costs: Floats,
) -> int:
    """Update each component's minimum outgoing edge `best_*` (c,) from the cache of `points`.

    `costs` and `neighbours` (n, batch) are the cache, in which a point stands for an absent
    neighbour of its own. Moves the points with an outgoing entry to the front, and counts them.
    """
    kept_count = 0
    for position in range(len(points)):
        point = np.uint64(points[position])
        component, rank = np.uint64(components[point]), -1
        for each in range(costs.shape[1]):  # Conditional moves: a branch would be unpredictable.
            other = np.uint64(components[np.uint64(neighbours[point, each])])
            rank = max(rank, (each + 1) * (other != component) - 1)
        points[np.uint64(kept_count)] = point
        kept_count += rank >= 0
        if (rank >= 0) & (costs[point, rank] < best_costs[component]):
            best_a[component], best_b[component] = point, neighbours[point, rank]
            best_costs[component] = costs[point, rank]
    return kept_count


@compact_kernel
def _select_queries(
    bounds: Floats, components: Ints, best_costs: Floats, stride: int, queries: Ints
) -> int:
    """Of every `stride`-th point, list those that could improve on their component's best cost."""
    count = 0
    for point in range(0, len(bounds), stride):
        queries[np.uint64(count)] = point
        count += bounds[point] < best_costs[np.uint64(components[point])]
    return count


@compact_kernel
def _cache_known_neighbours(
    known: NeighbourLists, min_costs: Floats, costs: Floats, neighbours: NeighbourLists
) -> None:
    """Cache (n, batch) those of `known` (n, count) that cost a point's `min_costs` (n,)."""
    for point in range(len(known)):
        rank, min_cost = costs.shape[1] - 1, min_costs[point]
        for position in range(known.shape[1] - 1, -1, -1):  # The farthest stay outgoing longest.
            if rank < 0:
                break
            neighbours[point, rank] = other = known[point, position]
            rank -= (other != NO_NEIGHBOUR) & (min_costs[other] <= min_cost)
        for each in range(costs.shape[1]):
            costs[point, each] = min_cost
            neighbours[point, each] = point if each <= rank else neighbours[point, each]


@compact_kernel
def _cache_neighbours(
    points: Ints,
    new_costs: Floats,
    new_neighbours: Ints,
    costs: Floats,
    neighbours: NeighbourLists,
    bounds: Floats,
    cached: Ints,
) -> int:
    """Store the search results (m, batch) of `points` (m,). List and count those not empty."""
    count = 0
    for i in range(len(points)):
        point = points[i]
        bounds[point] = new_costs[i, 0]
        if new_neighbours[i, costs.shape[1] - 1] != NO_NEIGHBOUR:
            cached[count], count = point, count + 1
            for rank in range(costs.shape[1]):
                other, costs[point, rank] = new_neighbours[i, rank], new_costs[i, rank]
                neighbours[point, rank] = point if other == NO_NEIGHBOUR else other
    return count
