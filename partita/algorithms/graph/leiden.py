"""The Leiden algorithm (Traag, Waltman and van Eck, 2019), which maximises modularity.

At resolution r, a community contributes its internal weight minus r * volume² / total volume. The
refinement is greedy: the limit of the paper's as its randomness θ tends to 0.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from partita.algorithms.graph.neighbours import Indices
from partita.algorithms.kernel import compact_kernel, kernel
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels

ITERATION_COUNT = 2
MIN_GAIN = 1e-10  # Over the node's volume, so that rounding error cannot cause a cycle of moves.


class Graph(NamedTuple):
    """A symmetric graph of m nodes in compressed rows, with positive weights and no loops."""

    offsets: Ints  # (m + 1,)
    targets: Indices  # (edges,)
    weights: Floats  # (edges,)
    volumes: Floats  # (m,): each node's weighted degree, including the edges merged into it.

    @classmethod
    def from_matrix(cls, matrix: sparse.csr_array) -> Self:
        offsets, targets = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
        return cls(offsets, targets, matrix.data.astype(float), matrix.sum(axis=1).astype(float))


def find_communities(graph: Graph, resolution: float, run: RunContext) -> Labels:
    """Return labels (m,) from 0. Every community is connected."""
    rng, penalty = run.make_rng("leiden"), resolution / (graph.volumes.sum() or 1.0)
    labels = np.arange(len(graph.volumes), dtype=np.int32)
    for _ in range(ITERATION_COUNT):
        level, level_labels, nodes = graph, labels, np.arange(len(labels), dtype=np.int32)
        while True:
            run.raise_if_cancelled()
            order = rng.permutation(len(level_labels))
            move_nodes(level, level_labels, penalty, order, True)
            groups = compact_labels(_refine_communities(level, level_labels, penalty, order))
            if groups.max() + 1 == len(groups):
                break
            group_labels = np.empty(groups.max() + 1, np.int32)
            group_labels[groups] = compact_labels(level_labels)
            level, level_labels, nodes = merge_nodes(level, groups), group_labels, groups[nodes]
        labels = nodes
    return labels


def compute_modularity(graph: Graph, labels: Labels, resolution: float = 1.0) -> float:
    """Return the modularity of `labels` (m,), which is 0 for a graph without edges."""
    if not (total := graph.volumes.sum()):
        return 0.0
    merged = merge_nodes(graph, labels)
    expected_fraction = ((merged.volumes / total) ** 2).sum()
    return float(1 - merged.weights.sum() / total - resolution * expected_fraction)


def compact_labels(labels: Labels) -> Labels:
    """Renumber `labels` as 0, 1, ... in the same order."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


@compact_kernel
def _sum_links(
    graph: Graph, node: int, labels: Labels, links: Floats, linked: Indices, count: int
) -> int:
    """Add the weights of `node`'s edges to `links`, by the label of their target.

    `labels` is (m,), and `links` is indexed by label. `linked[:count]` lists the labels with a
    non-zero link. Returns the new count.
    """
    offsets, targets, weights, _ = graph
    for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
        label = np.uint32(labels[np.uint32(targets[edge])])
        linked[np.uint32(count)] = label
        count += links[label] == 0
        links[label] += weights[edge]
    return count


@kernel
def move_nodes(
    graph: Graph, labels: Labels, penalty: float, order: Ints, may_change_count: bool
) -> None:
    """Move single nodes between the communities `labels` (m,) while modularity rises.

    `penalty` is the resolution over the total volume, and `order` (m,) the initial queue.
    """
    m = len(labels)
    volumes, sizes = np.zeros(m), np.zeros(m, np.int32)
    for node in range(m):
        volumes[labels[node]] += graph.volumes[node]
        sizes[labels[node]] += 1
    empty_labels, empty_count = np.empty(m, np.int32), 0
    for label in range(m):
        empty_labels[empty_count] = label
        empty_count += sizes[label] == 0
    links, linked = np.zeros(m), np.empty(m + 1, np.int32)
    queue, is_queued, head, queued_count = order.copy(), np.ones(m, np.bool_), 0, m
    while queued_count:
        node = queue[head]
        head = head + 1 if head + 1 < m else 0
        queued_count, is_queued[node] = queued_count - 1, False
        current, volume = labels[node], graph.volumes[node]
        if sizes[current] == 1 and not may_change_count:
            continue
        count = _sum_links(graph, node, labels, links, linked, 0)
        volumes[current] -= volume
        best = current
        best_gain = links[current] - penalty * volume * volumes[current] + MIN_GAIN * volume
        for index in range(count):
            label = linked[index]
            gain = links[label] - penalty * volume * volumes[label]
            if gain > best_gain:
                best, best_gain = label, gain
            links[label] = 0
        if best_gain < 0 and sizes[current] > 1 and may_change_count:
            empty_count -= 1
            best = empty_labels[empty_count]
        volumes[best] += volume
        if best == current:
            continue
        labels[node] = best
        sizes[best] += 1
        sizes[current] -= 1
        if sizes[current] == 0:
            empty_labels[empty_count] = current
            empty_count += 1
        for edge in range(np.uint64(graph.offsets[node]), np.uint64(graph.offsets[node + 1])):
            target, tail = np.uint32(graph.targets[edge]), head + queued_count
            is_added = (labels[target] != best) & (not is_queued[target])
            # At most m - 1 nodes are queued, so the tail is a free entry.
            queue[np.uint64(tail if tail < m else tail - m)] = target
            is_queued[target] |= is_added
            queued_count += is_added


@kernel
def _refine_communities(graph: Graph, labels: Labels, penalty: float, order: Ints) -> Labels:
    """Return well-connected groups (m,), each within one community, merged from single nodes."""
    m = len(labels)
    groups, volumes = np.arange(m, dtype=np.int32), graph.volumes.copy()
    community_volumes, is_single = np.zeros(m), np.ones(m, np.bool_)
    cuts = np.zeros(m)  # The weight from each group to the rest of its community.
    for node in range(m):
        community_volumes[labels[node]] += volumes[node]
        label, cut = labels[node], 0.0
        for edge in range(np.uint64(graph.offsets[node]), np.uint64(graph.offsets[node + 1])):
            cut += graph.weights[edge] * (labels[np.uint32(graph.targets[edge])] == label)
        cuts[node] = cut
    links, linked = np.zeros(m), np.empty(m + 1, np.int32)
    for node in order:
        volume, total = volumes[node], community_volumes[labels[node]]
        if not is_single[node] or cuts[node] < penalty * volume * (total - volume):
            continue
        best, best_gain, best_link = node, 0.0, 0.0
        for index in range(_sum_links(graph, node, groups, links, linked, 0)):
            group = linked[index]
            gain = links[group] - penalty * volume * volumes[group]
            is_connected = cuts[group] >= penalty * volumes[group] * (total - volumes[group])
            if gain > best_gain and labels[group] == labels[node] and is_connected:
                best, best_gain, best_link = group, gain, links[group]
            links[group] = 0
        if best != node:
            groups[node], is_single[node], is_single[best] = best, False, False
            volumes[best] += volume
            cuts[best] += cuts[node] - 2 * best_link
    return groups


@kernel
def merge_nodes(graph: Graph, groups: Labels) -> Graph:
    """Return the graph with one node for each of `groups` (m,), which are numbered from 0."""
    m, group_count = len(groups), groups.max() + 1
    first_members, next_members = np.full(group_count, -1, np.int32), np.empty(m, np.int32)
    volumes = np.zeros(group_count)
    for node in range(m):
        next_members[node], first_members[groups[node]] = first_members[groups[node]], node
        volumes[groups[node]] += graph.volumes[node]
    offsets, edge_count = np.zeros(group_count + 1, np.int64), 0
    targets, weights = np.empty_like(graph.targets), np.empty_like(graph.weights)
    links, linked = np.zeros(group_count), np.empty(group_count + 1, np.int32)
    for group in range(group_count):
        node, count = first_members[group], 0
        while node >= 0:
            count = _sum_links(graph, node, groups, links, linked, count)
            node = next_members[node]
        for index in range(count):
            target = linked[index]
            if target != group:
                targets[edge_count], weights[edge_count] = target, links[target]
                edge_count += 1
            links[target] = 0
        offsets[group + 1] = edge_count
    return Graph(offsets, targets[:edge_count], weights[:edge_count], volumes)
