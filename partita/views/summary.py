"""A job in a few lines of plain text, for a terminal."""

import textwrap

from partita.schemas.profile import Profile
from partita.views.context import ViewContext
from partita.views.formatting import (
    format_count,
    format_headline,
    format_method_name,
    format_percent,
    join_abridged,
    make_printable,
)
from partita.views.tables.clusters import describe_weighting

MAX_LISTED_CLUSTERS = 20


def format_summary(context: ViewContext, profile: Profile, width: int) -> str:
    result = context.outcome.result

    def wrap_text(text: str, prefix: str = "") -> str:
        indent = " " * len(prefix)
        return textwrap.fill(
            make_printable(text), width, initial_indent=prefix, subsequent_indent=indent
        )

    names = [context.display_labels.format_column(column.name, 30) for column in result.columns]
    columns = join_abridged(names, 10)
    title = f"{format_headline(result, context.unit)}, by {format_method_name(result.model.name)}"
    table = [f"  {'cluster':>7}  {context.unit + 's':>10}  share"]
    for each in [
        *profile.clusters[:MAX_LISTED_CLUSTERS],
        *([profile.noise] if profile.noise else []),
    ]:
        label = "noise" if each.label < 0 else each.label
        prefix = f"  {label:>7}  {each.size:>10,}  {format_percent(each.share):>5}  "
        table.append(wrap_text(each.description, prefix))
    if result.k > MAX_LISTED_CLUSTERS:
        table.append(f"  and {format_count(result.k - MAX_LISTED_CLUSTERS, 'more cluster')}")

    warnings = list(dict.fromkeys([*context.dataset.info.warnings, *result.warnings]))
    paragraphs = [
        wrap_text(title) + "\n" + wrap_text(columns, "on "),
        "\n".join(table),
        wrap_text(describe_weighting(context) or ""),
        "\n".join(map(wrap_text, _format_validation_lines(context))),
        wrap_text(result.model.auto.reason) if result.model.auto else "",
        "\n".join(wrap_text(each.message, "Warning: ") for each in warnings),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _format_validation_lines(context: ViewContext) -> list[str]:
    result, lines = context.outcome.result, []
    if result.metrics.silhouette is not None:
        lines.append(f"Silhouette: {result.metrics.silhouette:.2f}")
    if result.path and len(result.path.candidates) > 1 and not result.model.auto:
        lines.append(f"Chosen among {len(result.path.candidates)} candidates: {result.path.rule}")
    if truth := result.truth:
        lines.append(
            f"Against {context.outcome.spec.columns.truth}: ARI {truth.ari:.3f}, "
            f"{format_percent(truth.misclassification_rate)} misclassified"
        )
    if result.stability:
        clusters = enumerate(result.stability.clusters[:MAX_LISTED_CLUSTERS])
        lines.append("Stability: " + ", ".join(f"{n} is {each.verdict}" for n, each in clusters))
    return lines
