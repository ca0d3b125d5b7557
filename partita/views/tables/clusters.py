"""The clusters' sizes, profiles, rules and validity."""

import datetime
from collections.abc import Iterator

from partita.arrays import NOISE
from partita.schemas.mixture import MixtureModel
from partita.schemas.profile import ClusterProfile, Profile, Summary
from partita.schemas.rules import RuleSet
from partita.views.context import ViewContext
from partita.views.formatting import format_count, format_percent
from partita.views.tables.cells import (
    Cell,
    Heading,
    ReportTable,
    make_cluster_cell,
    make_cluster_headings,
    make_column_cell,
    make_headings,
    make_level_cell,
    make_number_cell,
    make_percent_cell,
    make_text_cell,
)

_STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")
_MEASURES = {
    "silhouette": (
        "Silhouette",
        "From −1 to 1. Over 0.5 is clear structure; under 0.25 is little.",
    ),
    "r_squared": ("R²", "The share of the variation that lies between clusters. It rises with k."),
    "calinski_harabasz": (
        "Calinski-Harabasz",
        "Variance between clusters over that within them. Higher is better.",
    ),
    "davies_bouldin": (
        "Davies-Bouldin",
        "Each cluster's overlap with its worst neighbour. Lower is better.",
    ),
    "pearson_gamma": (
        "Pearson's gamma",
        "From −1 to 1: how well distance predicts being in different clusters.",
    ),
}


def describe_weighting(context: ViewContext) -> str | None:
    """Explain why a cluster's share is not its fraction of the rows."""
    if (name := context.outcome.spec.columns.weight) is None:
        return None
    return (
        f"Rows are weighted by {context.display_labels.format_column(name)}. Shares and statistics "
        "use the weights and row counts do not, so a cluster of fewer rows may have a larger share."
    )


def list_groups(profile: Profile) -> list[ClusterProfile]:
    return [*profile.clusters, *filter(None, [profile.noise])]


def build_size_table(context: ViewContext, profile: Profile | None) -> ReportTable:
    result = context.outcome.result
    indices = [*range(result.k), *[NOISE] * bool(result.noise)]
    sizes, weights = [*result.sizes, result.noise], [*(result.weighted_sizes or ()), None]
    groups = {group.label: group for group in list_groups(profile)} if profile else {}

    def build_row(index: int) -> list[Cell]:
        cells = [make_cluster_cell(context, index), make_number_cell(sizes[index], 0)]
        if result.weighted_sizes:
            cells.append(make_number_cell(weights[index]))
        if profile:
            cells += (
                make_percent_cell(groups[index].share),
                make_text_cell(groups[index].description),
            )
        return cells

    titles = [f"{context.unit.title()}s", *["Weight"] * bool(result.weighted_sizes)]
    titles += ["Share", "What sets it apart"] * bool(profile)
    headings = [Heading("Cluster", "name"), *make_headings(*titles)]
    notes = list(filter(None, [describe_weighting(context)]))
    return ReportTable("Clusters", headings, map(build_row, indices), notes)


def build_profile_sheet(context: ViewContext, profile: Profile) -> ReportTable | None:
    """One row per statistic or level of each column, and one column per cluster."""
    if not profile.columns:
        return None
    groups = list_groups(profile)

    def iter_rows() -> Iterator[list[Cell]]:
        for index, column in enumerate(profile.columns):
            summaries = [*(group.columns[index] for group in groups), column.overall]
            prefix = [
                make_column_cell(context, column.name),
                make_text_cell("used" if column.used else "illustrative"),
                make_percent_cell(column.separation),
            ]
            for statistic, level, cells in _iter_statistics(context, summaries):
                yield [*prefix, make_text_cell(statistic), level, *cells]

    headings = [
        *make_headings("Column", "Role", "Separation", "Statistic", "Level"),
        *make_cluster_headings(context, (group.label for group in groups)),
        Heading("All"),
    ]
    notes = ["Separation is the share of a column's variation that lies between the clusters."]
    return ReportTable("Profiles", headings, iter_rows(), notes + profile.notes)


def _iter_statistics(
    context: ViewContext, summaries: list[Summary]
) -> Iterator[tuple[str, Cell, list[Cell]]]:
    """Yield a statistic, its level and its values. The last of `summaries` is of all the rows."""
    overall = summaries[-1]
    for rank, each in enumerate(overall.levels or ()):
        shares = (summary.levels[rank].share if summary.levels else None for summary in summaries)
        if each.level is None:
            yield "share of other levels", Cell(), list(map(make_percent_cell, shares))
        else:
            level = make_level_cell(context, overall.column, each.level)
            yield "share", level, list(map(make_percent_cell, shares))
    for name in _STATISTICS:
        if overall.mean is not None:
            yield name, Cell(), [make_number_cell(getattr(each, name)) for each in summaries]
        elif overall.dates and name != "sd":
            yield name, Cell(), [_make_date_cell(getattr(s.dates, name, None)) for s in summaries]
    yield "missing", Cell(), [make_number_cell(summary.missing, 0) for summary in summaries]


def _make_date_cell(text: str | None) -> Cell:
    if text is None or text < "1900-03":  # A spreadsheet has no earlier dates.
        return make_text_cell(text)
    number_format = "yyyy-mm-dd" + " hh:mm" * ("T" in text)
    return Cell(datetime.datetime.fromisoformat(text), text, number_format)


def build_rule_table(context: ViewContext, rule_set: RuleSet) -> ReportTable:
    names = context.outcome.names
    indices = {names.get_label(index): index for index in range(NOISE, context.k)}
    rows = (
        [
            make_cluster_cell(context, indices[rule.label]),
            Cell(rule.description, "\nand ".join(rule.clauses) or rule.description),
            make_number_cell(rule.row_count, 0),
            make_percent_cell(rule.precision),
            make_percent_cell(rule.recall),
        ]
        for rule in rule_set.rules
    )
    headings = [Heading("Cluster", "name"), *make_headings("If", "Rows", "Precision", "Recall")]
    notes = [
        "Precision is the share of a rule's rows that are in its cluster, and recall is the share "
        "of the cluster that the rule covers.",
    ]
    return ReportTable(
        "Rules", headings, rows, notes + rule_set.notes, _describe_accuracy(rule_set)
    )


def _describe_accuracy(rule_set: RuleSet) -> str:
    if rule_set.accuracy is None:
        return "The clusters have too few rows to test the rules on held-out rows."
    return (
        f"These rules give the job's label to {format_percent(rule_set.accuracy)} of "
        f"{format_count(rule_set.held_out_count, 'held-out row')}. Always choosing the largest "
        f"cluster would give {format_percent(rule_set.baseline_accuracy)}."
    )


def build_measure_table(context: ViewContext, profile: Profile | None) -> ReportTable | None:
    """List the evidence for the clusters that the job has, or return None if it has none."""
    result = context.outcome.result
    if result.k < 2:
        return None
    measures: list[tuple[str, float | None, str]] = []
    if isinstance(model := result.model, MixtureModel) and not context.is_batch:
        candidates = result.path.candidates if result.path else []
        null_bics = [each.bic for each in candidates if each.k == 1 and each.bic is not None]
        gain = model.bic - max(null_bics) if null_bics else None
        measures += [
            ("BIC gain", gain, "Over a single cluster. Above 10 is strong evidence against one."),
            (
                "Relative entropy",
                model.relative_entropy,
                "From 0 to 1. Over 0.8, most rows' clusters are certain; under 0.6, few are.",
            ),
        ]
    for name, (title, text) in _MEASURES.items():
        measures.append((title, getattr(result.metrics, name), text))
    used = [column.separation for column in profile.columns if column.used] if profile else []
    if used and result.metrics.r_squared is None:
        text = "The share of a column's variation that lies between clusters, on average."
        measures.append(("Mean separation", sum(used) / len(used), text))
    rows = [
        [make_text_cell(title), make_number_cell(value), make_text_cell(text)]
        for title, value, text in measures
        if value is not None
    ]
    headings = make_headings("Measure", "Value", "How to read it")
    return ReportTable("Measures", headings, rows) if rows else None


def build_stability_table(context: ViewContext) -> ReportTable | None:
    if (stability := context.outcome.result.stability) is None:
        return None
    rows = (
        [
            make_cluster_cell(context, index),
            make_number_cell(each.jaccard, 3),
            make_number_cell(each.dissolved, 0),
            make_text_cell(each.verdict),
        ]
        for index, each in enumerate(stability.clusters)
    )
    note = (
        f"The rows were resampled and clustered again {format_count(stability.draws, 'time')}. "
        "The Jaccard index is 1 for a cluster that always comes back whole."
    )
    headings = [Heading("Cluster", "name"), *make_headings("Jaccard", "Times dissolved", "Verdict")]
    return ReportTable("Stability", headings, rows, [note])
