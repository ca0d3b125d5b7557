"""Communities at a series of resolutions, and a score that compares them.

In many dimensions most of a distance is noise, and the ordinary silhouette hardly depends on the
partition. It is therefore measured after a few steps of diffusion over the graph, which average
that noise away and contract each cluster.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import ward

from partita.algorithms.agreement import build_contingency_table, compute_adjusted_rand_index
from partita.algorithms.graph.communities import NeighbourGraph, find_k_communities
from partita.algorithms.graph.leiden import compute_modularity, find_communities
from partita.algorithms.graph.neighbours import Singles, compute_group_means
from partita.algorithms.graph.projection import project_on_principal_axes
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Labels

RESOLUTIONS = tuple(float(f"{2 ** (step * 2 / 3):.2g}") for step in range(-6, 14))
BATCH_SIZE = 2  # Resolutions that are fitted in parallel.
FIRST_BATCH_SIZE = 8  # The search never stops for a declining score among these.
DIMENSION_COUNT = 64
DIFFUSION_STEPS = 5
MODULARITY_WEIGHT = 0.75
MIN_MEAN_SIZE = 5
MAX_SCORE_DECLINE = 0.3  # From the best so far. Finer layers are then not fitted.
SCORE_TEMPERATURE = 0.04


@dataclass(frozen=True)
class Layer:
    """A partition of the graph's m nodes into at least two communities."""

    resolution: float
    labels: Labels  # (m,)
    modularity: float  # At resolution 1.
    silhouette: float  # Of the diffused points.

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def score(self) -> float:
        return self.silhouette + MODULARITY_WEIGHT * self.modularity


class LayerScorer:
    """Measures the partitions of one graph."""

    def __init__(self, graph: NeighbourGraph, run: RunContext) -> None:
        self.graph, self._run = graph, run

    @cached_property
    def diffused_points(self) -> Singles:
        """The nodes (m, d) on their leading principal axes, after diffusion."""
        graph = self.graph
        points = project_on_principal_axes(graph.index["points"], DIMENSION_COUNT, self._run)
        matrix, volumes = graph.matrix.astype(np.float32), graph.edges.volumes.astype(np.float32)
        for _ in range(DIFFUSION_STEPS if len(points) > 1 else 0):
            points = matrix @ points / volumes[:, None]
        return points

    def build_layer(self, resolution: float, labels: Labels) -> Layer:
        modularity = compute_modularity(self.graph.edges, labels)
        silhouette = _compute_silhouette(self.diffused_points, labels)
        return Layer(resolution, labels, modularity, silhouette)


def find_layers(scorer: LayerScorer, run: RunContext) -> list[Layer]:
    """Return a layer for each of `RESOLUTIONS` that divides the graph, from coarse to fine."""

    def build_layer(fit: tuple[float, Labels]) -> Layer | None:
        return scorer.build_layer(*fit) if fit[1].any() else None

    layers: list[Layer] = []
    stops = range(FIRST_BATCH_SIZE, len(RESOLUTIONS) + BATCH_SIZE, BATCH_SIZE)
    for start, stop in itertools.pairwise([0, *stops]):
        run.report_progress("fitting", start, len(RESOLUTIONS))
        resolutions = RESOLUTIONS[start:stop]
        tasks: list[Callable[[], Any]] = [lambda: scorer.diffused_points]  # Computed only once.
        tasks += [partial(find_communities, scorer.graph.edges, each, run) for each in resolutions]
        fits = zip(resolutions, run.map(lambda task: task(), tasks)[1:], strict=True)
        for layer in filter(None, run.map(build_layer, list(fits))):
            if layer.k * MIN_MEAN_SIZE > len(layer.labels):
                return layers
            layers.append(layer)
        if start and layers and layers[-1].score < max(x.score for x in layers) - MAX_SCORE_DECLINE:
            break
    return layers


def merge_layer(scorer: LayerScorer, layer: Layer, run: RunContext) -> Layer:
    """Return a coarser layer, with k at the largest gap in Ward's tree of the communities' means.

    No resolution merges communities that have no edge between them. `layer.k` must exceed 2.
    """
    means = compute_group_means(scorer.graph.index["points"], layer.labels)
    heights = np.maximum(ward(means.astype(float))[::-1, 2], 1e-30)
    k = 2 + int((heights[:-1] / heights[1:])[: max(layer.k // 2 - 1, 1)].argmax())
    labels = find_k_communities(scorer.graph, k, layer.resolution, run)
    return scorer.build_layer(layer.resolution, labels)


def select_layer(layers: list[Layer]) -> Layer:
    """Return the layer that agrees most with the others, weighted by their scores.

    Neighbouring layers often score almost equally, and their medoid is the safer choice.
    """
    scores = np.array([layer.score for layer in layers])
    weights = np.exp((scores - scores.max()) / SCORE_TEMPERATURE)
    contenders = [layer for layer, weight in zip(layers, weights, strict=True) if weight > 0.01]
    agreements: Floats = np.eye(len(contenders))
    for (i, first), (j, second) in itertools.combinations(enumerate(contenders), 2):
        agreements[i, j] = agreements[j, i] = compute_layer_agreement(first, second)
    return contenders[int((agreements @ weights[weights > 0.01]).argmax())]


def compute_layer_agreement(first: Layer, second: Layer) -> float:
    """Return the adjusted Rand index of two layers of one graph."""
    codes = first.labels.astype(np.int64), second.labels.astype(np.int64)
    return compute_adjusted_rand_index(build_contingency_table(*codes, (first.k, second.k)))


def _compute_silhouette(points: Singles, labels: Labels) -> float:
    """Return the mean silhouette of `points` (m, d), by root-mean-square distances to clusters."""
    sizes, means = np.bincount(labels), compute_group_means(points, labels)
    if len(sizes) < 2:
        return 0.0
    own_squares = np.square(points - means[labels]).sum(axis=1)
    variances = np.bincount(labels, own_squares) / sizes
    offsets = (np.square(means).sum(axis=1) + variances).astype(np.float32)
    other_squares = np.square(points).sum(axis=1)
    for start in range(0, len(points), 1024):
        block = slice(start, start + 1024)
        squares = points[block] @ (-2 * means.T) + offsets
        np.put_along_axis(squares, labels[block, None], np.inf, axis=1)
        other_squares[block] += squares.min(axis=1)
    within = np.sqrt((own_squares + variances[labels]) * (sizes / np.maximum(sizes - 1, 1))[labels])
    between = np.sqrt(np.maximum(other_squares, 0))
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-30)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())
