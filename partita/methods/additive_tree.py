"""Additive trees."""

from typing import TypedDict, cast

from partita.algorithms.additive.tree import fit_additive_tree
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.algorithms.tree import Tree
from partita.arrays import Floats
from partita.methods import Fit, Search
from partita.methods._cut import build_cut_search, finish_cut
from partita.methods._metric import build_space
from partita.methods._nearest import predict
from partita.schemas.methods.additive_tree import AdditiveTree, AdditiveTreeModel
from partita.tables.table import Table

__all__ = ["finish", "predict", "search"]


class AdditiveTreeShared(TypedDict):
    branch_lengths: Floats  # (2n - 1,): the length of the branch above each node.
    explained: float  # The fraction of the distances' variance.


def search(spec: AdditiveTree, table: Table, run: RunContext) -> Search:
    fitted = fit_additive_tree(build_space(spec, table), table.weights, run)
    shared = AdditiveTreeShared(branch_lengths=fitted.lengths, explained=fitted.variance_explained)
    return build_cut_search(spec, fitted.tree.linkage, dict(shared))


def finish(
    spec: AdditiveTree, table: Table, search: Search, candidate: Candidate, run: RunContext
) -> Fit:
    def build_model(tree: Tree) -> AdditiveTreeModel:
        shared = cast(AdditiveTreeShared, search.shared)
        lengths = shared["branch_lengths"]
        children = tree.children.ravel()
        edges = [
            {"parent": tree.n + index // 2, "child": child, "length": length}
            for index, (child, length) in enumerate(
                zip(children.tolist(), lengths[children].tolist(), strict=True)
            )
        ]
        return AdditiveTreeModel.model_validate(
            {
                "name": "additive_tree",
                "edges": edges,
                "newick": tree.to_newick(list(map(str, table.rows.tolist())), lengths),
                "variance_explained": shared["explained"],
            }
        )

    return finish_cut(spec, table, search, candidate, build_model)
