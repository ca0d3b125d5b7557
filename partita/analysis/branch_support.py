"""Bootstrap support: the fraction of resampled trees that contain each branch.

Resampling a tree's variables keeps all its leaves (Felsenstein, 1985). Resampling its leaves uses
the draws of `stability`, and a branch is then compared on the leaves that were drawn.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.analysis.refit import refit_method
from partita.arrays import Floats, Mask
from partita.errors import UnsuitableData
from partita.schemas.method import MethodSpec
from partita.tables.table import Table

type PackedMask = NDArray[np.uint8]  # One bit for each merge.


def resamples_variables(spec: MethodSpec, table: Table) -> bool:
    """Whether the support of the tree of `table`'s rows comes from resampling its columns.

    That is so for a tree of the input's columns, and for a table that is wider than it is long,
    unless the metric depends on the columns' positions.
    """
    is_positional = spec.requires_raw_columns() or getattr(spec, "metric", None) == "dtw"
    return spec.clusters_columns() or (len(table.columns) > table.n and not is_positional)


def compute_variable_support(
    spec: MethodSpec, table: Table, tree: Tree, draw_count: int, run: RunContext
) -> Floats:
    """Return each merge's support (n - 1,), drawing the columns of `table` with replacement."""
    d, is_sampled = len(table.columns), np.ones(table.n, bool)

    def evaluate_draw(draw: int) -> PackedMask | None:
        drawn = run.make_rng("draw", draw).integers(d, size=d)
        columns = tuple(table.columns[column] for column in drawn.tolist())
        sample = replace(table, columns=columns, X=table.X.take(drawn, axis=1), distance_cache=None)
        linkage = refit_method(spec, sample, run.branch("draw", draw)).linkage
        return None if linkage is None else find_recovered_merges(tree, Tree(linkage), is_sampled)

    draws = run.map_distributed("branch support", evaluate_draw, range(draw_count))
    return average_recoveries(tree, draws)


def find_recovered_merges(tree: Tree, sample_tree: Tree, is_sampled: Mask) -> PackedMask:
    """Mark each merge of `tree` whose sampled leaves are exactly those of one in `sample_tree`."""
    keys = np.random.default_rng(0).integers(2**64, size=tree.n, dtype=np.uint64) * is_sampled
    is_recovered = np.isin(_hash_merges(tree, keys), _hash_merges(sample_tree, keys[is_sampled]))
    return np.packbits(is_recovered)


def average_recoveries(tree: Tree, draws: list[PackedMask | None]) -> Floats:
    """Return each merge's mean (n - 1,) over the draws that have a tree."""
    fitted_draws = [bits for bits in draws if bits is not None]
    if not fitted_draws:
        raise UnsuitableData(
            "No bootstrap sample could be clustered. Remove stability.branch_support."
        )
    counts = np.zeros(tree.n - 1)
    for bits in fitted_draws:
        counts += np.unpackbits(bits, count=tree.n - 1)
    counts[-1:] = len(fitted_draws)  # The root holds every leaf, even if only one was drawn.
    return counts / len(fitted_draws)


def _hash_merges(tree: Tree, keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return the sum modulo 2^64 of `keys` (n,) over the leaves of each merge."""
    sums = np.cumulative_sum(keys[tree.get_leaf_order()], include_initial=True)
    starts = tree.leaf_offsets[tree.n :]
    return np.asarray(sums[starts + tree.sizes[tree.n :]] - sums[starts])
