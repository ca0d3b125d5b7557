"""A job's trees, each with the names and the clusters of its leaves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from partita.algorithms.tree import Tree
from partita.arrays import Floats, Labels
from partita.errors import NotApplicable
from partita.schemas.trees import TreeAxis, selects_second_tree
from partita.views.context import ViewContext


@dataclass(frozen=True)
class LabelledTree:
    tree: Tree
    labels: Labels  # (n,)
    unit: str  # What a leaf is.
    get_name: Callable[[int], str]
    branch_support: Floats | None = None  # (n - 1,)
    height_title: str = "Height"


def select_tree(context: ViewContext, axis: TreeAxis | None = None) -> LabelledTree:
    """Return the tree of `axis` or, by default, of the labelled items."""
    outcome, shared = context.outcome, context.outcome.search.shared
    if selects_second_tree(outcome.spec.method, axis):
        return LabelledTree(
            Tree(shared["column_linkage"]),
            np.array(vars(outcome.result.model)["column_labels"], np.int32),
            "column",
            lambda leaf: outcome.result.columns[leaf].name,
            shared.get("column_branch_support"),
        )
    if outcome.linkage is not None and len(outcome.linkage):
        tree, support = Tree(outcome.linkage), shared.get("branch_support")
        return LabelledTree(tree, context.labels, context.unit, context.get_item_name, support)
    if outcome.component_linkage is None:
        raise NotApplicable(
            f"This {outcome.spec.method.name} job built no tree. hierarchical, diana, hdbscan, "
            "density_linkage and additive_tree do."
        )
    if combined := getattr(outcome.result.model, "combined", None):
        labels = np.array(combined.component_labels, np.int32)
        unit, height_title = "component", "Entropy removed"
    else:
        labels = np.arange(context.k, dtype=np.int32)
        unit, height_title = "mode", "Fraction of the rows denser than the saddle"
    return LabelledTree(Tree(outcome.component_linkage), labels, unit, str, None, height_title)
