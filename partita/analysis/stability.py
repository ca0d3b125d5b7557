"""Stability under bootstrap resampling: of each cluster (Hennig, 2007), branch and value of k."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from partita.algorithms.agreement import compute_max_jaccard
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.algorithms.tree import Tree
from partita.analysis import branch_support
from partita.analysis.refit import Refit, pin_spec, refit_method
from partita.arrays import Floats, Labels, Mask, SerializableDict
from partita.methods import Search, get_method
from partita.schemas.method import MethodSpec
from partita.schemas.methods.hierarchical import Hierarchical
from partita.schemas.results import ClusterStability, StabilityResult
from partita.schemas.spec import Stability
from partita.tables.table import Table
from partita.tables.transpose import transpose_table


def compute_stability(
    options: Stability,
    spec: MethodSpec,
    table: Table,
    search: Search,
    labels: Labels,
    k: int,
    run: RunContext,
) -> tuple[StabilityResult, Search]:
    """Refit `spec`, which has one candidate. The returned search holds any branch support."""
    tree = Tree(search.linkage) if options.branch_support and search.linkage is not None else None
    resamples_leaves = not branch_support.resamples_variables(spec, table)

    def measure_draw(is_sampled: Mask, refit: Refit) -> SerializableDict:
        values: SerializableDict = {}
        weights = table.weights[is_sampled]
        for sample_labels in list(refit.partitions.values())[:1]:
            values["jaccard"] = compute_max_jaccard(labels[is_sampled], sample_labels, weights, k)
        if tree and resamples_leaves and refit.linkage is not None:
            sample_tree = Tree(refit.linkage)
            values["merges"] = branch_support.find_recovered_merges(tree, sample_tree, is_sampled)
        return values

    draws = _map_draws([spec], table, options.draws, run, measure_draw)
    fitted_draws = [draw["jaccard"] for draw in draws if "jaccard" in draw]
    indices_by_cluster = np.reshape(fitted_draws, (len(fitted_draws), k)).T
    clusters = [_summarise_indices(indices) for indices in indices_by_cluster]
    shared = dict(search.shared)
    if tree:
        shared["branch_support"] = (
            branch_support.average_recoveries(tree, [draw.get("merges") for draw in draws])
            if resamples_leaves
            else branch_support.compute_variable_support(spec, table, tree, options.draws, run)
        )
    if tree and isinstance(spec, Hierarchical) and spec.axis == "both":
        column_tree = Tree(shared["column_linkage"])
        shared["column_branch_support"] = branch_support.compute_variable_support(
            spec.build_column_spec(), transpose_table(table), column_tree, options.draws, run
        )
    result = StabilityResult(draws=len(fitted_draws), clusters=clusters)
    return result, replace(search, shared=shared)


def add_mixture_stability(
    spec: MethodSpec, table: Table, search: Search, draw_count: int, run: RunContext
) -> list[Candidate]:
    """Return the candidates, with `stability` in the model of highest BIC at each k above 1."""
    fitted = (each for each in search.candidates if each.reason is None and each.k > 1)
    best = {each.k: each for each in sorted(fitted, key=lambda each: each.scores["bic"])}
    method = get_method(spec)
    partitions = {k: method.finish(spec, table, search, best[k], run).labels for k in best}
    specs = [pin_spec(spec, candidate) for candidate in best.values()]
    scores = compute_stability_scores(specs, table, partitions, draw_count, run)
    return [
        replace(each, scores=each.scores | scores.get(each.k, {}))
        if each is best.get(each.k)
        else each
        for each in search.candidates
    ]


def compute_stability_scores(
    specs: list[MethodSpec],
    table: Table,
    partitions: dict[int, Labels],
    draw_count: int,
    run: RunContext,
) -> dict[int, dict[str, float]]:
    """Return `stability` by k: the mean Jaccard index of the partition's least stable cluster.

    Together, `specs` refit each k once. One cluster is always recovered, so it has no score.
    """
    partitions = {k: labels for k, labels in partitions.items() if labels.max() > 0}

    def measure_draw(is_sampled: Mask, refit: Refit) -> SerializableDict:
        weights = table.weights[is_sampled]
        return {
            str(k): compute_max_jaccard(
                labels[is_sampled], refit.partitions[k], weights, int(labels.max()) + 1
            )
            for k, labels in partitions.items()
            if k in refit.partitions
        }

    draws, scores = _map_draws(specs, table, draw_count, run, measure_draw), {}
    for k in partitions:
        indices_by_cluster = np.transpose([draw[str(k)] for draw in draws if str(k) in draw])
        means = [_summarise_indices(indices).jaccard for indices in indices_by_cluster]
        if defined_means := [mean for mean in means if mean is not None]:
            scores[k] = {"stability": min(defined_means)}
    return scores


def _map_draws(
    specs: list[MethodSpec],
    table: Table,
    draw_count: int,
    run: RunContext,
    measure_draw: Callable[[Mask, Refit], SerializableDict],
) -> list[SerializableDict]:
    """Refit `specs` on bootstrap samples without duplicates, and merge each sample's measures."""

    def evaluate_draw(draw: int) -> SerializableDict:
        is_sampled = np.zeros(table.n, bool)
        is_sampled[run.make_rng("draw", draw).integers(table.n, size=table.n)] = True
        sample = table.take(np.flatnonzero(is_sampled))
        values: SerializableDict = {}
        for spec in specs:
            values |= measure_draw(is_sampled, refit_method(spec, sample, run.branch("draw", draw)))
        return values

    return run.map_distributed("stability", evaluate_draw, range(draw_count))


def _summarise_indices(indices: Floats) -> ClusterStability:
    indices = indices[np.isfinite(indices)]
    mean = float(indices.mean()) if len(indices) else None
    return ClusterStability(
        jaccard=mean, dissolved=int((indices <= 0.5).sum()), verdict=_get_verdict(mean or 0.0)
    )


def _get_verdict(jaccard: float) -> Literal["very stable", "stable", "doubtful", "unstable"]:
    if jaccard >= 0.75:
        return "very stable" if jaccard >= 0.85 else "stable"
    return "doubtful" if jaccard >= 0.6 else "unstable"
