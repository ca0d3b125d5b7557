"""Divisive clustering."""

from partita.algorithms.hierarchy.divisive import build_divisive_linkage
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.algorithms.tree import Tree
from partita.methods import Fit, Search
from partita.methods._cut import build_cut_search, finish_cut
from partita.methods._metric import build_space
from partita.methods._nearest import predict
from partita.schemas.methods.diana import Diana, DianaModel
from partita.tables.table import Table

__all__ = ["finish", "predict", "search"]


def search(spec: Diana, table: Table, run: RunContext) -> Search:
    return build_cut_search(spec, build_divisive_linkage(build_space(spec, table), run))


def finish(spec: Diana, table: Table, search: Search, candidate: Candidate, run: RunContext) -> Fit:
    def build_model(tree: Tree) -> DianaModel:
        return DianaModel(name="diana", coefficient=tree.compute_coefficient())

    return finish_cut(spec, table, search, candidate, build_model)
