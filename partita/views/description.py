"""Describe in one line how each cluster differs from the other rows.

Numbers are compared by rank, so that one extreme value cannot hide or create a difference.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from partita.views.column_statistics import CategoricalStatistics, ColumnStatistics

MAX_EFFECTS = 3
MAX_KEYWORDS = 4
MIN_EFFECT_SIZE = 0.35  # A rank-biserial correlation: 1 means no overlap.
MAX_CENTRAL_SPREAD = 0.6  # A central cluster's sd of ranks, as a fraction of the table's.

type ColumnEffect = tuple[int, float, str]  # (group, effect size, text)


def list_differences(
    column_statistics: Sequence[ColumnStatistics], group_count: int, is_distance_matrix: bool
) -> list[list[str]]:
    """Return for each group a phrase per column that sets it apart, strongest first."""
    effects: list[list[tuple[float, str]]] = [[] for _ in range(group_count)]
    for statistics in column_statistics:
        column_effects: list[ColumnEffect] = []
        if statistics.variable.type not in ("binary", "nominal"):
            column_effects += _find_rank_effects(statistics, is_distance_matrix)
        if isinstance(statistics, CategoricalStatistics):
            column_effects += _find_level_effects(statistics)  # These take precedence.
        for group, effect in {group: (size, text) for group, size, text in column_effects}.items():
            effects[group].append(effect)
    return [[text for _, text in sorted(each, key=lambda effect: -effect[0])] for each in effects]


def format_description(
    differences: list[str], keywords: list[str], *, is_vector: bool, is_complete: bool
) -> str:
    """Return one cluster's line. Unless `is_complete`, more columns may differ than are given."""
    columns, topic = ", ".join(differences[:MAX_EFFECTS]), ", ".join(keywords[:MAX_KEYWORDS])
    if (other_count := len(differences) - MAX_EFFECTS) > 0:
        columns += f", and {'' if is_complete else 'at least '}{other_count:,} more"
        columns += " difference" + "s" * (other_count > 1)
    if is_vector:
        return "; ".join(filter(None, (topic, columns))) or "similar vectors"
    parts = columns, topic and f"texts mention {topic}"
    return "; ".join(filter(None, parts)) or "no one column sets it apart"


def _format_direction(
    statistics: ColumnStatistics, is_high: bool, is_extreme: bool, is_distance_matrix: bool
) -> str:
    labels, name = statistics.rows.context.display_labels, statistics.variable.name
    subject, (low, high) = labels.format_column(name), ("low", "high")
    ends = statistics.get_end_levels()
    if ends and all(labels.get_value_label(name, end) for end in ends):
        # A high code may stand for "Not at all".
        return f"{_format_subject(statistics)} towards {_format_level(statistics, ends[is_high])}"
    if statistics.variable.type == "date":
        low, high = "early", "late"
    elif is_distance_matrix:
        low, high = "near", "far from"
    return f"{'very ' * is_extreme}{high if is_high else low} {subject}"


def _format_subject(statistics: ColumnStatistics) -> str:
    """Return the column's name, or its label and a colon, as a label is often a sentence."""
    labels, name = statistics.rows.context.display_labels, statistics.variable.name
    return labels.format_column(name) + ":" * bool(labels.get_column_label(name))


def _format_level(statistics: ColumnStatistics, level: str) -> str:
    labels, name = statistics.rows.context.display_labels, statistics.variable.name
    text = labels.format_level(name, level)
    return f"“{text}”" if labels.get_value_label(name, level) else text


def _find_rank_effects(
    statistics: ColumnStatistics, is_distance_matrix: bool
) -> Iterator[ColumnEffect]:
    rows = statistics.rows
    is_observed = ~np.isnan(statistics.sample)
    groups, weights = rows.sample_groups[is_observed], rows.sample_weights[is_observed]
    value_indices = np.unique(statistics.sample[is_observed], return_inverse=True)[1]
    if not value_indices.any():
        return
    weights = weights / weights.sum()
    tie_weights = np.bincount(value_indices, weights)
    ranks = (np.cumsum(tie_weights) - tie_weights / 2 - 0.5)[value_indices]  # From -1/2 to 1/2.
    fractions, sums, squares = (
        np.bincount(groups, weights * ranks**p, rows.bins) for p in range(3)
    )
    for group in np.flatnonzero((fractions > 0) & (fractions < 1 - 1e-9)).tolist():
        mean = sums[group] / fractions[group]
        # P(a member exceeds a non-member) - P(the reverse).
        rank_biserial = 2 * mean / (1 - fractions[group])
        spread = np.sqrt(max(squares[group] / fractions[group] - mean**2, 0) / squares.sum())
        if abs(rank_biserial) >= MIN_EFFECT_SIZE:
            is_high, is_extreme = bool(rank_biserial > 0), bool(abs(mean) > 0.42)
            text = _format_direction(statistics, is_high, is_extreme, is_distance_matrix)
            yield group, abs(rank_biserial), text
        elif spread < MAX_CENTRAL_SPREAD and not is_distance_matrix:
            name = rows.context.display_labels.format_column(statistics.variable.name)
            yield group, 0.8 * (1 - spread), f"middling {name}"


def _find_level_effects(statistics: CategoricalStatistics) -> Iterator[ColumnEffect]:
    name = _format_subject(statistics)
    for group, counts in enumerate(statistics.counts[:-1]):
        other_counts = statistics.counts[-1] - counts
        if not counts.any() or other_counts.sum() <= 0:
            continue
        differences = statistics.fractions[group] - other_counts / other_counts.sum()
        level = int(differences.argmax())
        fraction = statistics.fractions[group, level]
        if differences[level] >= MIN_EFFECT_SIZE / 2 and (
            fraction >= 0.6 or statistics.variable.type != "ordinal"
        ):
            frequency = "always" if fraction == 1 else "mostly" if fraction >= 0.6 else "more often"
            yield (
                group,
                differences[level],
                f"{name} {frequency} {_format_level(statistics, statistics.levels[level])}",
            )
