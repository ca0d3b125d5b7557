"""Merge a mixture's components hierarchically, each time the pair that lowers the entropy most.

From Baudry, Raftery, Celeux, Lo and Gottardo (2010), "Combining mixture components for clustering".
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints

MIN_OVERLAP_ENTROPY = 0.1  # Components whose total entropy is lower are already separate clusters.


class ComponentHierarchy(NamedTuple):
    linkage: Floats  # (k - 1, 4), as SciPy's. A height is the entropy removed so far.
    entropies: Floats  # (k,), with 1 to k clusters.
    component_labels: Ints  # (k,), each component's cluster at the elbow of the entropies.


def combine_components(
    probabilities: Floats, weights: Floats, run: RunContext
) -> ComponentHierarchy:
    """Build the hierarchy from posterior probabilities (n, k) and row weights (n,)."""
    k = probabilities.shape[1]
    node_probabilities = dict(enumerate(probabilities.T))
    node_components = {node: [node] for node in range(k)}
    node_entropies = {node: float(entr(probabilities[:, node]) @ weights) for node in range(k)}
    reductions: dict[tuple[int, int], float] = {}

    def compute_entropy_reduction(pair: tuple[int, int]) -> float:
        a, b = pair
        merged_entropy = float(entr(node_probabilities[a] + node_probabilities[b]) @ weights)
        return max(node_entropies[a] + node_entropies[b] - merged_entropy, 0.0)

    entropies, merges = [sum(node_entropies.values())], []
    partitions = [list(node_components.values())]
    for node in range(k, 2 * k - 1):
        new_pairs = [pair for pair in combinations(node_components, 2) if pair not in reductions]
        reductions |= zip(new_pairs, run.map(compute_entropy_reduction, new_pairs), strict=True)
        a, b = max(combinations(node_components, 2), key=reductions.__getitem__)
        node_probabilities[node] = node_probabilities.pop(a) + node_probabilities.pop(b)
        node_components[node] = node_components.pop(a) + node_components.pop(b)
        node_entropies[node] = node_entropies[a] + node_entropies[b] - reductions[a, b]
        entropies.append(entropies[-1] - reductions[a, b])
        merges.append((a, b, entropies[0] - entropies[-1], len(node_components[node])))
        partitions.append(list(node_components.values()))
    ascending_entropies = np.maximum(entropies[::-1], 0.0)
    component_labels = np.empty(k, np.int64)
    for label, components in enumerate(partitions[k - _find_elbow(ascending_entropies)]):
        component_labels[components] = label
    linkage = np.array(merges, float).reshape(-1, 4)
    return ComponentHierarchy(linkage, ascending_entropies, component_labels)


def _find_elbow(entropies: Floats) -> int:
    """Return the cluster count at the breakpoint of the best two-piece linear fit to entropies."""
    k = len(entropies)
    if k < 3 or entropies[-1] < MIN_OVERLAP_ENTROPY:
        return k

    def compute_line_error(values: Floats) -> float:
        x = np.arange(len(values))
        return float(((np.polyval(np.polyfit(x, values, 1), x) - values) ** 2).sum())

    def compute_total_error(count: int) -> float:
        return compute_line_error(entropies[:count]) + compute_line_error(entropies[count - 1 :])

    return min(range(2, k), key=compute_total_error)
