"""Genie."""

import numpy as np

from partita.algorithms.run import RunContext
from partita.algorithms.spanning_cuts.genie import order_genie_merges
from partita.algorithms.spatial.spanning import build_spanning_tree
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.sweep import Candidate
from partita.methods import Fit, Search
from partita.methods._cut import build_cut_search, finish_cut
from partita.methods._metric import build_space
from partita.methods._nearest import predict
from partita.schemas.methods.genie import Genie, GenieModel
from partita.tables.table import Table

__all__ = ["finish", "predict", "search"]


def search(spec: Genie, table: Table, run: RunContext) -> Search:
    points = UniqueRowIndex.build(build_space(spec, table), table.weights, run)
    edges = build_spanning_tree(points.index, run)
    merges = order_genie_merges(edges, points.weights, spec.gini_threshold)
    return build_cut_search(spec, points.expand_edges(merges).to_tree().linkage)


def finish(spec: Genie, table: Table, search: Search, candidate: Candidate, run: RunContext) -> Fit:
    def describe(_: object) -> GenieModel:
        sizes = np.sort(np.bincount(labels, table.weights))
        k = len(sizes)
        difference_sum = (2 * np.arange(k) - k + 1) @ sizes
        return GenieModel(name="genie", gini_index=difference_sum / (max(k - 1, 1) * sizes.sum()))

    fit = finish_cut(spec, table, search, candidate, describe)
    labels = fit.labels  # If `describe` held `fit`, the cycle would keep each cut tree alive.
    return fit
