"""Minimum-cost flow of rows between clusters, by successive shortest paths (Ahuja, Magnanti and
Orlin, 1993), on a graph that has only the k clusters and one sink as its nodes.

The arc from cluster a to b moves the row of a whose cost rises least. Each cluster passes between
`min_size` and `max_size` rows on to the sink. Every node has a price, and every row is in a cluster
where its cost plus the price is lowest, so the flow is optimal as soon as no node has an excess.
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import compact_kernel, kernel
from partita.arrays import Floats, Ints, Labels, Mask

NO_ROW = -1
MAX_QUEUE_LENGTH = 64


class Arcs(NamedTuple):
    """For each ordered pair of clusters, a short queue of the rows that are cheapest to move.

    A queue may still hold rows that have left. An empty one is refilled only when a path needs it.
    """

    bounds: Floats  # (k, k): a lower bound on the increase in cost from any move.
    thresholds: Floats  # (k, k): the same, for the rows that are not in the queue.
    lengths: Labels  # (k, k)
    rows: Labels  # (k, k, capacity), in descending order of their increases.
    increases: Floats  # (k, k, capacity)


class Flow(NamedTuple):
    """An assignment that is optimal for its own cluster sizes. Node k is the sink."""

    costs: Floats  # (n, k)
    labels: Labels  # (n,)
    prices: Floats  # (k + 1,)
    excesses: Ints  # (k + 1,): inflow minus outflow.
    quotas: Ints  # (k,): each cluster's flow to the sink.
    # (2, n + k): the next and previous entry in each cluster's circular list, whose head is n + c.
    links: Ints
    arcs: Arcs


def start_flow(costs: Floats, prices: Floats, min_size: int, max_size: int) -> Flow:
    """Assign each row of `costs` (n, k) to its cheapest cluster at `prices` (k,)."""
    n, k = costs.shape
    shape = k, k, min(1 + n // k**2, MAX_QUEUE_LENGTH)
    labels, links = np.empty(n, np.int32), np.empty((2, n + k), np.int64)
    bounds, excesses = np.full((k, k), np.inf), np.zeros(k + 1, np.int64)
    _assign_cheapest(costs, prices, labels, links, bounds, excesses)
    arcs = Arcs(
        bounds,
        bounds.copy(),
        np.zeros((k, k), np.int32),
        np.empty(shape, np.int32),
        np.empty(shape),
    )
    quotas = np.minimum(np.maximum(excesses[:k], min_size), max_size)
    quotas[prices > 0], quotas[prices < 0] = max_size, min_size
    excesses[:k] -= quotas
    excesses[k] = quotas.sum() - n
    return Flow(costs, labels, np.concatenate([prices, [0.0]]), excesses, quotas, links, arcs)


@kernel
def _assign_cheapest(
    costs: Floats, prices: Floats, labels: Labels, links: Ints, bounds: Floats, sizes: Ints
) -> None:
    """Fill `labels` and `links` of `Flow`, lower `bounds` of `Arcs`, and add to `sizes` (k,)."""
    n, k = costs.shape
    for head in range(n, n + k):
        links[0, head] = links[1, head] = head
    for row in range(n):
        label, lowest = 0, np.inf
        for cluster in range(k):
            priced_cost = costs[row, cluster] + prices[cluster]
            label = cluster if priced_cost < lowest else label
            lowest = priced_cost if priced_cost < lowest else lowest
        own_cost = costs[row, label]
        for cluster in range(k):
            increase, bound = costs[row, cluster] - own_cost, bounds[label, cluster]
            bounds[label, cluster] = increase if increase < bound else bound
        labels[row], last = label, links[1, n + label]
        sizes[label] += 1
        links[0, last] = links[1, n + label] = row
        links[0, row], links[1, row] = n + label, last


def augment_flow(flow: Flow, min_size: int, max_size: int, max_path_count: int) -> bool:
    """Send one unit along each of up to `max_path_count` paths. Return whether no excess is left.

    Each path is the shortest, by Dijkstra's algorithm, from an excess to any deficit.
    """
    node_count = len(flow.prices)
    buffers = (np.empty(node_count, dtype) for dtype in (float, np.int64, bool, np.int64))
    return _augment_flow(flow, min_size, max_size, max_path_count, *buffers)


@compact_kernel
def _augment_flow(
    flow: Flow,
    min_size: int,
    max_size: int,
    max_path_count: int,
    distances: Floats,
    parents: Ints,
    is_settled: Mask,
    moved_rows: Ints,
) -> bool:
    costs, labels, prices, excesses, quotas, links, arcs = flow
    (n, sink), bounds = costs.shape, arcs.bounds
    source = sink
    for _ in range(max_path_count):
        for node in range(sink + 1):
            distances[node], is_settled[node] = np.inf, False
            source = node if excesses[source] <= 0 else source
        if excesses[source] <= 0:
            return True
        node, distances[source] = source, 0.0
        while excesses[node] >= 0:
            is_settled[node], offset = True, distances[node] - prices[node]
            for other in range(sink + 1):
                if node == sink:
                    increase = 0.0 if other < sink and quotas[other] > min_size else np.inf
                elif other == sink:
                    increase = 0.0 if quotas[node] < max_size else np.inf
                else:
                    increase = bounds[node, other]
                distance = offset + increase + prices[other]
                if distance < distances[other] and not is_settled[other]:
                    distances[other], parents[other] = distance, node
            while True:  # Until the nearest node's arc has a row that attains its bound.
                lowest = np.inf
                for other in range(sink + 1):
                    if distances[other] < lowest and not is_settled[other]:
                        node, lowest = other, distances[other]
                if lowest == np.inf:
                    raise ValueError("The costs allow no assignment within the size limits.")
                parent = parents[node]
                if node == sink or parent == sink:
                    break
                bound = bounds[parent, node]
                moved_rows[node] = _find_cheapest_row(costs, labels, links, arcs, parent, node)
                if bounds[parent, node] <= bound:
                    break
                distances[node] = np.inf
                for other in range(sink + 1):
                    if is_settled[other] and (other < sink or quotas[node] > min_size):
                        increase = bounds[other, node] if other < sink else 0.0
                        distance = distances[other] - prices[other] + increase + prices[node]
                        if distance < distances[node]:
                            distances[node], parents[node] = distance, other
        for other in range(sink + 1):
            if is_settled[other]:
                prices[other] += distances[node] - distances[other]
        excesses[source] -= 1
        excesses[node] += 1
        while node != source:
            parent = parents[node]
            if node == sink:
                quotas[parent] += 1
            elif parent == sink:
                quotas[node] -= 1
            else:
                row, last = moved_rows[node], links[1, n + node]
                links[0, links[1, row]], links[1, links[0, row]] = links[0, row], links[1, row]
                links[0, last] = links[1, n + node] = row
                labels[row], links[0, row], links[1, row] = node, n + node, last
                for other in range(sink):
                    increase = costs[row, other] - costs[row, node]
                    if increase < arcs.thresholds[node, other]:
                        _enqueue_row(arcs, node, other, row, increase)
            node = parent
    return False


@compact_kernel
def _find_cheapest_row(
    costs: Floats, labels: Labels, links: Ints, arcs: Arcs, source: int, target: int
) -> int:
    """Return the row of cluster `source` that is cheapest to move, and make its bound exact."""
    bounds, thresholds, lengths, rows, increases = arcs
    last = lengths[source, target] - 1
    while last >= 0 and labels[rows[source, target, last]] != source:
        last -= 1
    lengths[source, target] = last + 1
    if last < 0:
        thresholds[source, target], row = np.inf, links[0, len(costs) + source]
        while row < len(costs):
            increase = costs[row, target] - costs[row, source]
            if increase < thresholds[source, target]:
                _enqueue_row(arcs, source, target, row, increase)
            row = links[0, row]
        last = lengths[source, target] - 1
    bounds[source, target] = increases[source, target, last] if last >= 0 else np.inf
    return int(rows[source, target, last]) if last >= 0 else NO_ROW


@compact_kernel
def _enqueue_row(arcs: Arcs, source: int, target: int, row: int, increase: float) -> None:
    """Insert `row` in order. A full queue drops its costliest row, which sets the threshold."""
    bounds, thresholds, lengths, rows, increases = arcs
    bounds[source, target], index = min(bounds[source, target], increase), lengths[source, target]
    if index < rows.shape[2]:
        lengths[source, target] += 1
        while index > 0 and increases[source, target, index - 1] < increase:
            rows[source, target, index] = rows[source, target, index - 1]
            increases[source, target, index] = increases[source, target, index - 1]
            index -= 1
    else:
        thresholds[source, target], index = max(increases[source, target, 0], increase), 0
        if increase >= increases[source, target, 0]:
            return
        while index + 1 < rows.shape[2] and increases[source, target, index + 1] > increase:
            rows[source, target, index] = rows[source, target, index + 1]
            increases[source, target, index] = increases[source, target, index + 1]
            index += 1
    rows[source, target, index], increases[source, target, index] = row, increase
