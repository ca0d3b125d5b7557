"""The values that a heatmap draws, and the order of its rows and columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints, Labels
from partita.tables.series import are_series_names
from partita.views.compared import ComparedScale, build_compared_table, get_compared_scale
from partita.views.context import ViewContext
from partita.views.plots.features import (
    FeatureMatrix,
    compute_mean_and_sd,
    encode_features,
    exclude_noise,
)
from partita.views.plots.names import format_leaf_name
from partita.views.trees import select_tree

MAX_CELLS = 4_000_000
MIN_SAMPLE_ITEMS, MAX_SAMPLE_ITEMS = 2000, 25_000
MAX_UNSORTED_FEATURES = 40


@dataclass(frozen=True)
class Side:
    """The rows or the columns of a heatmap."""

    unit: str
    order: Ints  # (m,): those that are drawn, in order.
    get_name: Callable[[int], str]
    sources: Ints  # (m,): the input row or the used column of each.
    labels: Labels | None = None  # (m,)
    tree: Tree | None = None  # Of all of them, drawn or not.


@dataclass(frozen=True)
class Cells:
    values: Floats  # (rows, columns), in the order drawn.
    rows: Side
    columns: Side
    scale: ComparedScale
    note: str


def build_cells(context: ViewContext) -> Cells:
    """Return the table in its own orientation, whichever side the job clustered."""
    items, note = _order_items(context)
    if context.metric == "precomputed":
        distances = context.pipeline.table.X[np.ix_(items.order, items.sources)]
        return Cells(distances, items, items, ComparedScale("Distance", is_relative=False), note)
    features = encode_features(context, build_compared_table(context, items.order), None)
    values, scale, note = features.X, get_compared_scale(context), note + features.note
    if not scale.is_shared:
        mean, sd = compute_mean_and_sd(exclude_noise(values, context.labels[items.order]))
        values = (values - mean) / sd
        scale = replace(scale, label="Z-score in column", is_centred=True)
    if context.by_columns:
        rows = context.pipeline.prepared.table.rows
        order = _order_by_peak_cluster(context, values, items)
        side = Side("row", order, lambda row: context.get_row_name(int(rows[row])), rows[order])
        return Cells(values.T[order], side, items, scale, note)
    side = _order_features(context, features, values, items)
    return Cells(values[:, side.order], items, side, scale, note)


def _order_items(context: ViewContext) -> tuple[Side, str]:
    """Use the leaf order if each cluster is a branch. Otherwise sort it by cluster."""
    n, linkage, note = len(context.labels), context.outcome.linkage, ""
    tree = Tree(linkage) if linkage is not None and len(linkage) else None
    order = tree.get_leaf_order() if tree else np.concatenate(context.members)
    if tree and np.count_nonzero(np.diff(context.groups[order])) >= len(np.unique(context.groups)):
        order, tree = order[np.argsort(context.groups[order], kind="stable")], None
        note = " The tree is omitted, because the clusters are not its branches."
    size = np.clip(
        MAX_CELLS // len(context.prepared.table.columns), MIN_SAMPLE_ITEMS, MAX_SAMPLE_ITEMS
    )
    if n > (size := MIN_SAMPLE_ITEMS if context.metric == "precomputed" else size):
        order = order[((np.arange(size) + 0.5) * n / size).astype(np.int64)]
        note += f" An evenly spaced sample of {size:,} of the {n:,} {context.unit}s."

    def get_name(item: int) -> str:
        return format_leaf_name(context, context.unit, context.get_item_name(item))

    sources, labels = context.input_indices[order], context.labels[order]
    return Side(context.unit, order, get_name, sources, labels, tree), note


def _order_features(
    context: ViewContext, features: FeatureMatrix, values: Floats, items: Side
) -> Side:
    column_labels = getattr(context.outcome.result.model, "column_labels", None)
    labels, tree, order = None, None, np.arange(values.shape[1])
    if column_labels:
        labels = np.array(column_labels, np.int32)
        if context.outcome.spec.method.builds_column_tree():
            tree = select_tree(context, "columns").tree
        order = tree.get_leaf_order() if tree else np.argsort(labels, kind="stable")
        labels = labels[order]
    elif not _is_series(context):
        order = _order_by_peak_cluster(context, values, items)
    return Side("column", order, features.get_name, features.sources[order], labels, tree)


def _is_series(context: ViewContext) -> bool:
    return context.metric == "dtw" or (
        get_compared_scale(context).is_shared and are_series_names(context.prepared.table.names)
    )


def _order_by_peak_cluster(context: ViewContext, values: Floats, items: Side) -> Ints:
    """Keep a few features in table order. Group more by the cluster in which each is highest."""
    if values.shape[1] <= MAX_UNSORTED_FEATURES:
        return np.arange(values.shape[1])
    starts = np.flatnonzero(np.diff(context.groups[items.order], prepend=-1))
    is_observed = ~np.isnan(values)
    sums = np.add.reduceat(np.where(is_observed, values, 0), starts)
    counts = np.add.reduceat(is_observed, starts, dtype=np.int64)
    means = np.where(counts > 0, sums / np.maximum(counts, 1), -np.inf)
    return np.argsort(means.argmax(axis=0), kind="stable")
