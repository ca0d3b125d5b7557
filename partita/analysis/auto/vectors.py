"""`auto` for a vector column: choose one layer of the neighbour graph's communities."""

import math
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from partita.algorithms.graph.communities import NeighbourGraph
from partita.algorithms.graph.gaussian_null import compute_cut_ratio
from partita.algorithms.graph.layers import (
    MIN_MEAN_SIZE,
    Layer,
    LayerScorer,
    compute_layer_agreement,
    find_layers,
    merge_layer,
    select_layer,
)
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.analysis.auto.explanation import describe_structure
from partita.analysis.outcome import Outcome
from partita.analysis.pipeline import Pipeline, fit_plan
from partita.errors import UnsuitableData
from partita.methods import leiden
from partita.schemas.auto import Alternative, AutoChoice, ClusterStructure, Tried
from partita.schemas.methods.kmeans import KMeans
from partita.schemas.methods.leiden import MAX_DEFAULT_NEIGHBOURS, MAX_RESOLUTION, Leiden
from partita.schemas.queries import Selection
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.plan import make_plan

MAX_CUT_RATIO = 0.7
MIN_MODULARITY = 0.2  # For the cut ratio to count. Below it, a layer only isolates a few rows.
# One population's diffused silhouette stays below the first plus the second over √nodes.
NULL_SILHOUETTE, NULL_SILHOUETTE_ERROR = 0.55, 1.3
DISTINCT_SILHOUETTE = 0.7
MAX_ALTERNATIVE_ARI = 0.85
MIN_K_FACTOR = 1.5  # Between an alternative's k and that of any layer already listed.
MAX_ALTERNATIVE_COUNT = 3


class LayerSearch(NamedTuple):
    pipeline: Pipeline
    scorer: LayerScorer
    layers: list[Layer]
    best: Layer | None  # None if the graph is too small to divide.
    has_structure: bool


def run_vector_auto(
    spec: Analysis, dataset: Dataset, run: RunContext
) -> tuple[Outcome, AutoChoice]:
    """Return the job of the chosen layer, and the explanation to attach to it."""
    pipeline, scorer, layers, best, has_structure = _search_layers(spec, dataset, run)
    graph, ks = scorer.graph, spec.method.get_cluster_counts()
    method = cast(Leiden, pipeline.spec)
    if best and has_structure and not ks:
        layer = best
    elif not has_structure and (not ks or 1 in ks):
        layer = scorer.build_layer(1.0, np.zeros(len(graph.rows), np.int32))
    else:
        method = method.model_copy(update={"adapt_metric": True})
        layer = _fit_given_k(method, scorer, layers, best, ks, run)
    structure: ClusterStructure = "none"
    if has_structure:
        structure = "distinct" if layer.silhouette >= DISTINCT_SILHOUETTE else "overlapping"

    alternatives = []
    method = method.model_copy(update={"resolution": layer.resolution})
    if spec.columns.weight:  # Leiden takes no weights.
        kmeans = KMeans(k=layer.k, metric=method.metric or "euclidean")
        plan = make_plan(spec.model_copy(update={"method": kmeans}), dataset.info)
        outcome = fit_plan(plan, dataset.frame, run)
    else:
        candidate = Candidate(layer.k, params={"labels": layer.labels})
        pipeline.spec = method
        search = leiden.label_rows(graph, [candidate], pipeline.table, run)
        outcome = pipeline.select(search, Selection(k=layer.k))
        is_coarsest = bool(layers) and layers[0].k * MIN_K_FACTOR > layer.k > 2
        coarser = [merge_layer(scorer, layer, run)] if is_coarsest else []
        alternatives = [
            _describe_alternative(outcome, other)
            for other in _select_alternatives(coarser + layers, layer)
        ]
    return outcome, _explain_choice(outcome, graph, len(layers), structure, alternatives)


def _prepare_leiden_job(spec: Analysis, dataset: Dataset, run: RunContext) -> Pipeline:
    """Prepare the table for Leiden with its default options, and without row weights."""
    columns = spec.columns.model_copy(update={"weight": None, "weight_type": "auto"})
    if weight := spec.columns.weight:
        columns = columns.model_copy(update={"ignore": [*columns.ignore, weight]})
    job = spec.model_copy(update={"method": Leiden(), "columns": columns})
    return Pipeline(make_plan(job, dataset.info), dataset.frame, run)


def _search_layers(spec: Analysis, dataset: Dataset, run: RunContext) -> LayerSearch:
    pipeline = _prepare_leiden_job(spec, dataset, run)
    method = cast(Leiden, pipeline.spec)
    scorer = LayerScorer(leiden.build_graph(method, pipeline.table, run), run)
    layers = find_layers(scorer, run)
    best = select_layer(layers) if layers else None
    if spec.prepare.reduction:  # It can create clusters, so the test is on the vectors themselves.
        prepare = spec.prepare.model_copy(update={"reduction": None})
        unreduced = _search_layers(spec.model_copy(update={"prepare": prepare}), dataset, run)
        return LayerSearch(pipeline, scorer, layers, best, unreduced.has_structure)
    has_structure, node_count = (
        _has_structure(method, scorer.graph, best, run),
        len(scorer.graph.rows),
    )
    mean_copy_count = min(pipeline.table.n, method.graph_rows) / node_count
    if not has_structure and node_count > 1 and mean_copy_count >= max(node_count, MIN_MEAN_SIZE):
        # The graph ignores duplicates, but a few vectors with many copies are themselves clusters.
        best = scorer.build_layer(MAX_RESOLUTION, np.arange(node_count, dtype=np.int32))
        best, has_structure = replace(best, silhouette=1.0), True
    return LayerSearch(pipeline, scorer, layers, best, has_structure)


def _has_structure(
    method: Leiden, graph: NeighbourGraph, layer: Layer | None, run: RunContext
) -> bool:
    if layer is None:
        return False
    if layer.silhouette > NULL_SILHOUETTE + NULL_SILHOUETTE_ERROR / math.sqrt(len(graph.rows)):
        return True
    neighbour_count = method.neighbours or MAX_DEFAULT_NEIGHBOURS
    return (
        layer.modularity >= MIN_MODULARITY
        and compute_cut_ratio(graph, layer, neighbour_count, run) < MAX_CUT_RATIO
    )


def _fit_given_k(
    method: Leiden,
    scorer: LayerScorer,
    layers: list[Layer],
    best: Layer | None,
    ks: list[int],
    run: RunContext,
) -> Layer:
    """Return a partition for the value in `ks` that is nearest to the k of `best`."""
    node_count, best_k = len(scorer.graph.rows), best.k if best else 1
    if ks[0] > node_count:
        raise UnsuitableData(
            f"k is {ks[0]}, but there are only {node_count} distinct vectors to cluster. Lower k."
        )
    k = min((k for k in ks if k <= node_count), key=lambda k: abs(math.log(k / best_k)))
    nearest = min([best, *layers], key=lambda x: abs(math.log(x.k / k))) if best else None
    method = method.model_copy(update={"resolution": nearest.resolution if nearest else 1.0})
    labels = leiden.partition_graph(method, scorer.graph, k, run)
    return scorer.build_layer(method.resolution, labels)


def _select_alternatives(layers: list[Layer], winner: Layer) -> list[Layer]:
    """Return the best coarser, the best finer, and the next best layer, best first."""
    remaining = sorted(
        (layer for layer in layers if compute_layer_agreement(layer, winner) < MAX_ALTERNATIVE_ARI),
        key=lambda layer: -layer.score,
    )
    selected: list[Layer] = []
    for min_k, max_k in ((0, winner.k - 1), (winner.k + 1, math.inf), *[(0, math.inf)] * 3):
        for layer in remaining:
            ratios = [abs(math.log(layer.k / other.k)) for other in (winner, *selected)]
            if min_k <= layer.k <= max_k and min(ratios) >= math.log(MIN_K_FACTOR):
                selected.append(layer)
                break
    return sorted(selected[:MAX_ALTERNATIVE_COUNT], key=lambda layer: -layer.score)


def _describe_alternative(outcome: Outcome, layer: Layer) -> Alternative:
    options = {"resolution": layer.resolution, "k": layer.k, "adapt_metric": False}
    method = outcome.spec.method.model_copy(update=options)
    fractions = np.sort(np.bincount(layer.labels))[::-1] / len(layer.labels)
    return Alternative(
        method="leiden",
        k=layer.k,
        sizes=np.rint(fractions * outcome.result.n).tolist(),
        sizes_are_estimates=len(layer.labels) < outcome.result.n,
        spec=outcome.spec.model_copy(update={"method": method}).model_dump(
            mode="json", include={"columns", "prepare", "method", "seed"}
        ),
    )


def _explain_choice(
    outcome: Outcome,
    graph: NeighbourGraph,
    layer_count: int,
    structure: ClusterStructure,
    alternatives: list[Alternative],
) -> AutoChoice:
    k, use = outcome.result.k, outcome.spec.columns.use or []
    verdict = f"Its communities were compared at {layer_count} resolutions."
    tried = [Tried(method="leiden", columns=use, k=k, verdict=verdict)]
    sentences = [f"The rows were clustered on the vector {use[0]!r} alone."]
    if k > 1:
        sentences.append(
            f"Of the ways to divide their neighbour graph, these {k} communities were chosen by "
            "how well they are separated."
        )
    if outcome.spec.method.name == "kmeans":
        sentences.append("k-means then fitted that number of clusters, with the row weights.")
        tried.insert(0, Tried(method="kmeans", columns=use, k=k, verdict="It takes row weights."))
    sentences += describe_structure(structure, k)
    if len(graph.rows) < outcome.result.n:
        sentences.append(f"The graph holds {len(graph.rows):,} distinct rows.")
    return AutoChoice(
        tried=tried,
        reason=" ".join(sentences),
        cluster_structure=structure,
        alternatives=alternatives,
    )
