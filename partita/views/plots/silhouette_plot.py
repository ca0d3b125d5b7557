"""A value for each row, sorted within its cluster: silhouettes and uncertainties."""

import numpy as np
from matplotlib.collections import PolyCollection

from partita.arrays import Floats, Labels
from partita.errors import NotApplicable
from partita.exports import expand_probabilities
from partita.views.context import ViewContext
from partita.views.formatting import format_count, format_percent, make_printable
from partita.views.palette import MUTED_COLOUR, TEXT_COLOUR, get_colour
from partita.views.plots.canvas import Canvas, compute_label_margin, format_sample_note

SAMPLE_ROWS = 100_000
OUTLINE_POINTS = 300
UNCERTAINTY_THRESHOLD = 0.2
LABEL_PITCH = 0.14  # Inches.
MAX_LABELLED_CLUSTERS = 50


def draw_silhouettes(context: ViewContext) -> Canvas:
    if context.k < 2:
        raise NotApplicable("A silhouette compares clusters, so it requires at least two.")
    scorer = context.pipeline.scorer
    pairwise = scorer.compute_pairwise(context.labels)
    if pairwise is None or np.isnan(pairwise.silhouette):
        notes = " ".join(context.outcome.result.metrics.notes)
        raise NotApplicable(f"This job has no silhouette. {notes}")
    labels, weights = context.labels[scorer.sample], scorer.table.weights[scorer.sample]
    canvas = Canvas(
        context,
        f"Silhouettes: {pairwise.silhouette:.2f} on average",
        "Near 1 is well inside its cluster; below 0 is nearer another."
        + format_sample_note(context, len(scorer.sample))
        + _describe_omissions(context, labels),
        height=_compute_height(context),
        legends=[],
    )
    _draw_sorted_bars(
        context,
        canvas,
        pairwise.silhouettes,
        labels,
        weights,
        "Silhouette",
        pairwise.silhouette,
        1.0,
    )
    return canvas


def draw_uncertainties(context: ViewContext) -> Canvas:
    probabilities = context.outcome.probabilities
    if probabilities is None or context.labels.max() < 0:
        raise NotApplicable(
            f"This {context.outcome.spec.method.name} job gives rows no probabilities of being in "
            "each cluster. The mixture models and fuzzy do."
        )
    items = context.sample_items(SAMPLE_ROWS, min_count=100)
    labels = context.labels[items]
    uncertainties = expand_probabilities(labels, probabilities[items])[1]
    percentage = format_percent((uncertainties > UNCERTAINTY_THRESHOLD).mean())
    canvas = Canvas(
        context,
        f"Uncertainty: over {UNCERTAINTY_THRESHOLD} for {percentage} of the rows",
        "The probability that a row belongs to some other cluster."
        + format_sample_note(context, len(items))
        + _describe_omissions(context, labels),
        height=_compute_height(context),
        legends=[],
    )
    max_value = max(0.5, float(uncertainties.max()))
    _draw_sorted_bars(
        context,
        canvas,
        uncertainties,
        labels,
        np.ones(len(items)),
        "Uncertainty",
        UNCERTAINTY_THRESHOLD,
        max_value,
    )
    return canvas


def _compute_height(context: ViewContext) -> float:
    return max(4.8, 1.5 + LABEL_PITCH * 2 * min(context.k, MAX_LABELLED_CLUSTERS))


def _describe_omissions(context: ViewContext, labels: Labels) -> str:
    """Say what the bars of the sampled `labels` leave out."""
    note, absent_count = "", context.k - len(np.unique(labels[labels >= 0]))
    if noise_count := context.outcome.result.noise:
        note += f" Noise is omitted: {format_count(noise_count, context.unit)}."
    if absent_count:
        note += f" No {context.unit} is drawn for {format_count(absent_count, 'cluster')}."
    if context.k > MAX_LABELLED_CLUSTERS:
        note += " Labels that would overlap are omitted."
    return note


def _draw_sorted_bars(
    context: ViewContext,
    canvas: Canvas,
    values: Floats,
    labels: Labels,
    weights: Floats,
    name: str,
    reference_value: float,
    max_value: float,
) -> None:
    order = np.lexsort((-values, labels))
    order = order[labels[order] >= 0]
    present_labels, starts = np.unique(labels[order], return_index=True)
    total = weights[order].sum()
    names = [make_printable(context.outcome.names.format_name(each), 24) for each in present_labels]
    axes = canvas.add_axes(left=max(0.85, 0.45 + compute_label_margin(names)), right=0.8)
    # The bars' total thickness is 1. A spacing of one label's height keeps all labels apart.
    plot_height, cluster_count = canvas.height - 1.45, len(present_labels)
    label_count = min(cluster_count, MAX_LABELLED_CLUSTERS)
    label_height = LABEL_PITCH / (plot_height - LABEL_PITCH * (label_count + 1))
    spacing = label_height * label_count / cluster_count
    top, outlines = 0.0, []
    ticks: dict[float, str] = {}
    for cluster_name, items in zip(names, np.split(order, starts[1:]), strict=True):
        depths = np.append(0, np.cumsum(weights[items])) / total
        breakpoints = np.unique(
            np.linspace(0, len(items), 2 + round(OUTLINE_POINTS * depths[-1])).astype(int)
        )
        lengths = values[items[(breakpoints[:-1] + breakpoints[1:]) // 2]]
        outline = np.repeat(np.pad(lengths, 1), 2)[1:-1], np.repeat(top + depths[breakpoints], 2)
        outlines.append(np.column_stack(outline))
        middle = top + depths[-1] / 2
        if not ticks or middle - max(ticks) >= label_height:
            ticks[middle] = cluster_name
            mean = np.average(values[items], weights=weights[items])
            axes.text(
                1.02, middle, f"{mean:.2f}", va="center", transform=axes.get_yaxis_transform()
            )
        top += depths[-1] + spacing
    colours = [get_colour(label) for label in present_labels]
    axes.add_collection(PolyCollection(outlines, fc=colours, ec=colours, lw=0.6))
    axes.axvline(reference_value, color=TEXT_COLOUR, lw=0.8, ls=(0, (4, 3)))
    axes.text(1.02, 1.02, "Mean", color=MUTED_COLOUR, transform=axes.transAxes)
    axes.set_yticks(list(ticks), list(ticks.values()), color=TEXT_COLOUR)
    axes.set(xlim=(min(values[order].min(), 0) - 0.01, max_value), ylim=(top, -spacing))
    axes.set(xlabel=name, ylabel="Cluster")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
