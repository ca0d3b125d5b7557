"""Candidates and fits for the methods that cut a tree of the rows."""

from collections.abc import Callable
from typing import TypedDict

import numpy as np

from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.algorithms.tree import Tree
from partita.arrays import Floats, SerializableDict
from partita.methods import Fit, FittedState, Search
from partita.methods._metric import compute_metric_centres
from partita.methods._nearest import build_nearest_row_state
from partita.schemas.cut import CutSpec
from partita.schemas.method import Model
from partita.tables.table import Table


class CutParams(TypedDict, total=False):
    """The `params` of a cut. Without `height`, the candidate's k defines it."""

    height: float


def make_cut_candidates(cluster_counts: list[int], height: float | None) -> list[Candidate]:
    """Return one candidate for `height` if it is given, else one for each cluster count."""
    if height is None:
        return [Candidate(k) for k in cluster_counts]
    return [Candidate(0, params=dict(CutParams(height=height)))]


def build_cut_search(
    spec: CutSpec, linkage: Floats, shared: SerializableDict | None = None
) -> Search:
    """Return a search whose candidates are the spec's cuts of `linkage` (n - 1, 4)."""
    return Search(
        make_cut_candidates(spec.get_cluster_counts(), spec.height), shared or {}, linkage
    )


def finish_cut(
    spec: CutSpec,
    table: Table,
    search: Search,
    candidate: Candidate,
    build_model: Callable[[Tree], Model],
) -> Fit:
    """Cut the search's tree. A k that would separate rows at distance 0 is degenerate."""
    assert search.linkage is not None
    tree = Tree(search.linkage)
    if "height" in candidate.params:
        labels = tree.cut_at_height(candidate.params["height"])
    elif candidate.k > (unique_count := 1 + np.count_nonzero(tree.heights)):
        items = "columns" if spec.clusters_columns() else "rows"
        raise DegenerateFit(
            f"k is {candidate.k}, but the number of distinct {items} is {unique_count}"
        )
    else:
        labels = tree.cut(candidate.k)
    state: FittedState = {}
    if not spec.clusters_columns():
        state = build_nearest_row_state(spec, table, labels)
    centres = compute_metric_centres(spec, table, labels)
    return Fit(labels, lambda order: build_model(tree), state, centres=centres)
