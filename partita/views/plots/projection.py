"""Two dimensions in which to show the items of a job."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from partita.algorithms.graph.umap import fit_umap, transform_umap
from partita.arrays import Floats, Ints
from partita.errors import InvalidRequest
from partita.methods._metric import build_space
from partita.tables.table import Table
from partita.views.context import ViewContext
from partita.views.plots.features import (
    MAX_LEVELS,
    AxisScale,
    compute_mean_and_sd,
    encode_features,
    exclude_noise,
)
from partita.views.plots.variables import read_item_variable

MAX_POINTS = 4000
MAX_MDS_POINTS = 1000
MIN_UMAP_POINTS = 50  # With fewer, the neighbour graph joins nearly all of them.


@dataclass(frozen=True)
class Projection:
    items: Ints
    points: Floats  # (items, 2), or (items, 1) for one column.
    names: list[str]
    note: str
    scales: list[AxisScale] | None = None  # Where the axes are columns, still in prepared units.
    # (origin, matrix), where points are (prepared row - origin) @ matrix.
    mapping: tuple[Floats, Floats] | None = None
    # Where the axes are the caller's columns: the levels of each that is a category.
    levels: list[list[str] | None] | None = None


def project_items(context: ViewContext) -> Projection:
    if context.plot_options.x is not None or context.plot_options.y is not None:
        return _project_onto_columns(context)
    table, preparation = context.prepared.table, context.prepared.preparation
    if context.vector_name:
        return _project_vectors(context, table)
    if context.metric not in (None, "euclidean", "haversine") and (
        len(table.columns) > 1 or table.categorical.any()
    ):
        return project_by_mds(context)
    items = context.sample_items(
        min(MAX_POINTS, max(4_000_000 // len(table.columns), 300)), min_count=30
    )
    table = table.take(items)
    if context.by_columns:
        return _project_by_pca(context, items, table)
    if table.others and getattr(context.outcome.spec.method, "response", None):
        response = AxisScale.from_transform(context, preparation.other_steps[0])
        for column_index in np.flatnonzero(~table.categorical)[:1]:
            points = np.column_stack([table.X[:, column_index], table.others.X[:, 0]])
            pair, note = (
                [AxisScale.from_column(context, column_index), response],
                "The response against the first predictor.",
            )
            return Projection(items, points, [each.name for each in pair], note, pair)
    if len(table.columns) > 2 or table.categorical.any():
        return _project_by_pca(context, items, table)
    scales = [AxisScale.from_column(context, index) for index in range(len(table.columns))]
    axis_order = slice(None, None, -1 if context.metric == "haversine" else 1)
    mapping = np.zeros(len(scales)), np.eye(len(scales))[:, axis_order]
    names = [each.name for each in scales[axis_order]]
    note = "In the units of the input." * (context.outcome.spec.prepare.row_scale == "none")
    return Projection(items, table.X[:, axis_order], names, note, scales[axis_order], mapping)


def _project_onto_columns(context: ViewContext) -> Projection:
    """Take the input's own values of the columns `x` and `y`. A category's are jittered."""
    if context.plot_options.x is None:
        raise InvalidRequest("The parameter y requires x. Give both, or x alone.")
    items = context.sample_items(MAX_POINTS, min_count=30)
    variables = [
        read_item_variable(context, parameter, name, items, MAX_LEVELS, min_numbers=0)
        for parameter, name in context.plot_options.model_dump(include={"x", "y"}).items()
        if name is not None
    ]
    points = np.column_stack([variable.values for variable in variables])
    levels, rng = [each.levels for each in variables], context.seeded_run.make_rng("levels")
    points += rng.uniform(-0.25, 0.25, points.shape) * [each is not None for each in levels]
    note = "In the units of the input." + " Categories are jittered." * any(levels)
    return Projection(items, points, [each.title for each in variables], note, levels=levels)


def _project_vectors(context: ViewContext, table: Table) -> Projection:
    items = context.sample_items(MAX_POINTS, min_count=30)
    table, run = table.take(items), context.seeded_run
    if table.n < MIN_UMAP_POINTS or len(table.columns) <= 2:
        return _project_by_pca(context, items, table)
    points = transform_umap(fit_umap(table.X, 2, run, is_cosine=context.uses_cosine), table.X, run)
    note = "Similar vectors lie close together. The sizes of the gaps have no meaning."
    return Projection(items, points, ["UMAP 1", "UMAP 2"], note)


def _project_by_pca(context: ViewContext, items: Ints, table: Table) -> Projection:
    features, labels = encode_features(context, table), context.labels[items]
    origin, spread = compute_mean_and_sd(exclude_noise(features.X, labels))
    # A mixture does not depend on its columns' units, so neither should its plot.
    uses_prepared_units = bool(table.vector_name) or (
        context.outcome.spec.method.scales_by_default() and not table.categorical.any()
    )
    spread = (
        np.ones(len(spread))
        if uses_prepared_units
        else spread * np.sqrt(_count_features_per_column(features.sources))
    )
    standardised = np.nan_to_num((features.X - origin) / spread)
    X = exclude_noise(standardised, labels)
    if X.shape[1] <= len(X):
        variances, directions = _compute_leading_eigenpairs(X.T @ X)
    else:
        variances, scores = _compute_leading_eigenpairs(X @ X.T)
        directions = X.T @ scores / np.sqrt(np.where(variances > 0, variances, np.inf))
    fractions = variances / max(float(np.vdot(X, X)), 1e-300)
    names = [
        f"Principal axis {rank} ({fraction:.0%})" for rank, fraction in enumerate(fractions, 1)
    ]
    note = (
        f"The projection that retains most of the variance: {fractions.sum():.0%}.{features.note}"
    )
    mapping = None if table.categorical.any() else (origin, directions / spread[:, None])
    return Projection(items, standardised @ directions, names, note, mapping=mapping)


def _count_features_per_column(sources: Ints) -> Ints:
    """Count the features of each feature's column, so that a category weighs as one column."""
    return np.bincount(sources)[sources]


def project_by_mds(context: ViewContext) -> Projection:
    """Classical multidimensional scaling (Torgerson, 1952)."""
    items = context.sample_items(MAX_MDS_POINTS, min_count=15)
    space = build_space(context.outcome.spec.method, context.pipeline.table)
    distances = space.take(items).compute_square_matrix(context.run)
    unit = distances.max() or 1.0
    products = (distances / unit) ** 2 / -2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, directions = _compute_leading_eigenpairs(products)
    metric = "given" if context.metric == "precomputed" else context.metric or "euclidean"
    note = f"Classical scaling of the {metric} distances."
    points = directions * np.sqrt(variances) * unit
    return Projection(items, points, ["Scaling axis 1", "Scaling axis 2"], note)


def _compute_leading_eigenpairs(symmetric: Floats) -> tuple[Floats, Floats]:
    """Return the two largest eigenvalues, and their vectors with the largest entry positive."""
    size = len(symmetric)
    padded = np.pad(symmetric, (0, max(2 - size, 0)))
    values, vectors = eigh(padded, subset_by_index=(len(padded) - 2, len(padded) - 1))
    if len(values) < 2:  # LAPACK may find none of a subset that splits a run of equal values.
        values, vectors = eigh(padded)
    values, vectors = values[:-3:-1], vectors[:size, :-3:-1]
    is_nonzero = values > 1e-12 * values[0]
    return values * is_nonzero, vectors * np.sign(
        vectors[np.abs(vectors).argmax(axis=0), [0, 1]]
    ) * is_nonzero
