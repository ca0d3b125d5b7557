"""Describe each cluster in the units of the input."""

import heapq
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from partita.arrays import NOISE, Floats, Ints
from partita.errors import UnsuitableData
from partita.schemas.profile import ClusterProfile, ColumnProfile, NotableRow, Profile, Summary
from partita.tables.values import format_names
from partita.views.column_statistics import (
    CategoricalStatistics,
    ColumnStatistics,
    GroupedRows,
    NumericStatistics,
    RelativeStatistics,
    Variable,
    list_variables,
)
from partita.views.compared import build_compared_table, get_compared_scale
from partita.views.context import ViewContext
from partita.views.dates import DateStatistics
from partita.views.description import format_description, list_differences
from partita.views.discriminant import compute_discriminant_axes
from partita.views.formatting import join_abridged
from partita.views.keywords import compute_keywords, find_example_texts, find_text_columns
from partita.views.shapes import compute_shape_outlier_scores, list_shape_differences
from partita.views.vector_statistics import VectorStatistics

MAX_COLUMNS = 200
MAX_SUMMARIES = 10_000
MAX_NOTABLE_ROWS = 5
OUTLIER_SDS = 3

_STATISTIC_NAMES = ("mean", "sd", "min", "q1", "median", "q3", "max", "z")
_DATE_NAMES = ("mean", "min", "q1", "median", "q3", "max")
_TABLE_SCHEMA = {
    "cluster": pl.Int64,
    "size": pl.Int64,
    "share": pl.Float64,
    "description": pl.String,
    "column": pl.String,
    "used": pl.Boolean,
    "separation": pl.Float64,
    "missing": pl.Int64,
    **dict.fromkeys(_STATISTIC_NAMES, pl.Float64),
    "level": pl.String,
    "level_share": pl.Float64,
    "level_share_overall": pl.Float64,
    "column_label": pl.String,
    "level_label": pl.String,
    **{f"date_{name}": pl.String for name in _DATE_NAMES},
}


def build_profile(context: ViewContext) -> Profile:
    if context.by_columns:
        return _profile_column_clusters(context)
    rows, k = GroupedRows(context), context.k
    variables, unprofiled_names = list_variables(context)
    outlier_scores = np.zeros(len(rows.groups))
    max_column_count = min(MAX_COLUMNS, max(MAX_SUMMARIES // (k + 1), 3))
    notes: list[str] = []
    all_statistics = _iter_statistics(variables, rows, outlier_scores, notes)
    column_statistics = heapq.nlargest(
        max_column_count, all_statistics, key=lambda each: each.separation
    )
    used = [each for each in column_statistics if each.variable.used]
    distances = context.metric == "precomputed"
    auxiliary_names = context.outcome.spec.method.get_auxiliary_columns()
    described = used + [each for each in column_statistics if each.variable.name in auxiliary_names]
    if context.vector_name or not described:
        described = column_statistics
    text_names = find_text_columns(context)
    keywords = compute_keywords(context, text_names, rows.weights) if text_names else [[]] * (k + 1)
    if shape_differences := list_shape_differences(context):
        described = [
            each
            for each in described
            if not (each.variable.used and each.variable.type == "numeric")
        ]
    differences = list_differences(described, k + 1, distances)
    if shape_differences:
        differences = [[*a, *b] for a, b in zip(shape_differences, differences, strict=True)]
    if (shape_outlier_scores := compute_shape_outlier_scores(context)) is not None:
        outlier_scores = shape_outlier_scores
    is_complete = len(variables) <= max_column_count

    def build_cluster(group: int) -> ClusterProfile:
        typical, outliers = (
            _find_notable_rows(context, group, outlier_scores) if group < k else ([], [])
        )
        description = format_description(
            differences[group],
            keywords[group],
            is_vector=bool(context.vector_name),
            is_complete=is_complete or bool(shape_differences),
        )
        return ClusterProfile(
            label=group if group < k else NOISE,
            size=int(rows.sizes[group]),
            share=rows.totals[group] / rows.totals.sum(),
            description=_override_trivial_description(
                description, rows.sizes[group], len(rows.groups)
            ),
            differences=differences[group],
            columns=[each.summarise_group(group) for each in column_statistics],
            keywords=keywords[group],
            example_texts=[
                text
                for name in text_names[:1]
                for text in find_example_texts(
                    context, name, context.members[group], outlier_scores
                )
            ],
            typical=typical,
            outliers=outliers,
        )

    if text_names:
        notes.append(f"Keywords and example texts are from {format_names(text_names)}.")
    if unprofiled_names := [name for name in unprofiled_names if name not in text_names]:
        notes.append(f"Codes and free text are not profiled: {format_names(unprofiled_names)}.")
    if not is_complete:
        notes.append(
            f"Of {len(variables):,} columns, the {max_column_count} that separate most are listed."
        )
    if len(rows.sample) < len(rows.groups):
        notes.append(
            f"Quartiles, descriptions and axes use a seeded sample of {len(rows.sample):,} rows."
        )
    numeric = [each for each in used if isinstance(each, NumericStatistics)]
    return Profile(
        clusters=[build_cluster(group) for group in range(k)],
        noise=build_cluster(k) if rows.sizes[k] else None,
        columns=[_build_column_profile(each) for each in column_statistics],
        axes=[] if distances else compute_discriminant_axes(numeric, rows),
        notes=notes,
    )


def _iter_statistics(
    variables: list[Variable], rows: GroupedRows, outlier_scores: Floats, notes: list[str]
) -> Iterator[ColumnStatistics]:
    """Summarise each column. What a reader must know about them is appended to `notes`."""
    context, relative_values = rows.context, {}
    scale = get_compared_scale(context)
    if scale.is_relative and not context.vector_name:
        table = build_compared_table(context)
        relative_values = dict(zip((c.name for c in table.columns), table.X.T, strict=True))
        notes.append(f"Separations, z-scores and descriptions use this scale: {scale.label}.")
    for variable in variables:
        context.run.raise_if_cancelled()
        if variable.type == "date":
            try:
                yield DateStatistics(variable, rows, outlier_scores)
            except UnsuitableData as error:
                notes.append(f"{format_names([variable.name])} is not profiled: {error.detail}.")
        elif variable.type == "numeric":
            values = relative_values.get(variable.name)
            statistics_type = NumericStatistics if values is None else RelativeStatistics
            yield statistics_type(variable, rows, outlier_scores, values)
        elif variable.type == "vector":
            yield VectorStatistics(variable, rows, outlier_scores)
        else:
            yield CategoricalStatistics(variable, rows, outlier_scores)


def _override_trivial_description(description: str, size: int, n: int) -> str:
    return {0: "no row's likeliest cluster", n: "all the rows"}.get(size, description)


def _build_column_profile(statistics: ColumnStatistics) -> ColumnProfile:
    return ColumnProfile(
        **vars(statistics.variable),
        label=statistics.rows.context.display_labels.get_column_label(statistics.variable.name),
        separation=statistics.separation,
        overall=statistics.summarise_group(-1),
    )


def _find_notable_rows(
    context: ViewContext, group: int, outlier_scores: Floats
) -> tuple[list[NotableRow], list[NotableRow]]:
    """Return a cluster's typical rows and its outliers."""
    items = context.members[group]
    if not len(items):
        return [], []
    squares = np.maximum(outlier_scores[items], 0)
    distances = np.sqrt(squares / (squares.mean() or 1))

    def build_rows(indices: Ints) -> list[NotableRow]:
        return [
            NotableRow(
                row=int(context.input_indices[item]),
                id=context.get_item_id(item),
                distance=distance,
            )
            for item, distance in zip(items[indices].tolist(), distances[indices], strict=True)
        ]

    threshold = distances.mean() + OUTLIER_SDS * distances.std() + 1e-9
    farthest = _find_smallest(-distances)
    return build_rows(_find_smallest(distances)), build_rows(
        farthest[distances[farthest] > threshold]
    )


def _find_smallest(values: Floats) -> Ints:
    """Return the indices of the MAX_NOTABLE_ROWS smallest values in order; ties by index."""
    last_rank = min(MAX_NOTABLE_ROWS, len(values)) - 1
    candidates = np.flatnonzero(values <= np.partition(values, last_rank)[last_rank])
    return candidates[np.argsort(values[candidates], kind="stable")[:MAX_NOTABLE_ROWS]]


def _profile_column_clusters(context: ViewContext) -> Profile:
    def build_cluster(label: int) -> ClusterProfile:
        names = [context.get_item_name(item) for item in context.members[label]]
        return ClusterProfile(
            label=label,
            size=len(names),
            share=len(names) / len(context.labels),
            description=join_abridged(list(map(context.display_labels.format_column, names)), 5),
            columns=[],
            members=names,
        )

    return Profile(clusters=[build_cluster(label) for label in range(context.k)], columns=[])


def build_profile_table(profile: Profile) -> pl.DataFrame:
    """Return one row per cluster and number or date, and one per cluster and level."""
    groups = [*profile.clusters, *([profile.noise] if profile.noise else [])]
    records = [
        {"cluster": each.label, "size": each.size, "share": each.share}
        | {"description": each.description, **record}
        for each in groups
        for record in _iter_records(each, profile)
    ]
    return pl.DataFrame(records, _TABLE_SCHEMA)


def _iter_records(cluster: ClusterProfile, profile: Profile) -> Iterator[dict[str, Any]]:
    yield from ({"column": name, "used": True} for name in cluster.members or ())
    for column, summary in zip(profile.columns, cluster.columns, strict=True):
        column_fields = {
            "column": column.name,
            "column_label": column.label,
            "used": column.used,
            "separation": column.separation,
        }
        yield from (
            column_fields | {"missing": summary.missing} | each for each in _get_statistics(summary)
        )


def _get_statistics(summary: Summary) -> list[dict[str, Any]]:
    if dates := summary.dates:
        return [{"z": summary.z} | {f"date_{name}": getattr(dates, name) for name in _DATE_NAMES}]
    if summary.levels is None:
        return [{name: getattr(summary, name) for name in _STATISTIC_NAMES}]
    return [
        {
            "level": each.level,
            "level_label": each.label,
            "level_share": each.share,
            "level_share_overall": each.overall,
        }
        for each in summary.levels
    ]
