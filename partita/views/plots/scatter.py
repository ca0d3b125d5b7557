"""The items as points, coloured by cluster, with an ellipse for each component of a mixture."""

from collections.abc import Iterator

import numpy as np

from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Labels, Mask
from partita.views.context import ViewContext
from partita.views.formatting import format_count, make_printable
from partita.views.palette import get_colour
from partita.views.plots.canvas import (
    LEGEND_WIDTH,
    Canvas,
    compute_label_margin,
    format_colour_note,
    format_replacement_note,
    format_sample_note,
)
from partita.views.plots.features import exclude_noise
from partita.views.plots.points import PointStyle, draw_points, label_points
from partita.views.plots.projection import Projection, project_items

MAX_ELLIPSES = 30
MAX_STRIP_LABELS = 20
ELLIPSE_RADIUS = np.sqrt(-2 * np.log(1 - 0.9))  # Holds 90% of a Gaussian in two dimensions.


def draw_scatter(context: ViewContext) -> Canvas:
    projection = project_items(context)
    labels, points, note = context.labels[projection.items], projection.points, projection.note
    rng, style = (
        context.seeded_run.make_rng("jitter"),
        PointStyle.from_options(context, projection.items),
    )
    has_input_units = bool(projection.scales or projection.levels)
    if is_one_dimensional := points.shape[1] == 1:
        points = np.column_stack([points, labels + rng.uniform(-0.3, 0.3, len(labels))])
    elif not has_input_units and len(find_unique_rows(points.round(9)).rows) < len(points) / 2:
        points = points + rng.normal(0, 0.012 * (np.ptp(points) or 1), points.shape)
        note += " Jittered."
    shown = np.flatnonzero(_select_visible_points(points, labels))
    ellipses = [] if is_one_dimensional else list(_iter_ellipses(context, projection))
    if ellipses:
        note += " Ellipses hold 90%."
        note += f" Only the first {MAX_ELLIPSES} clusters have one." * (context.k > MAX_ELLIPSES)
    item_count = format_count(len(context.labels), context.unit)
    canvas = Canvas(
        context,
        f"{item_count} in {format_count(context.k, 'cluster')}",
        note
        + format_sample_note(context, len(labels))
        + _describe_hidden_points(context, points, len(shown))
        + format_replacement_note(context) * (projection.levels is None)
        + style.note
        + format_colour_note(context.k),
        height=max(4.2 if is_one_dimensional else 5.4, style.min_height),
        legends=style.legends,
    )
    tick_labels = [dict(enumerate(levels or ())) for levels in projection.levels or ()]
    tick_labels += [{}] * (2 - len(tick_labels))
    if is_one_dimensional:
        tick_labels[1] = {
            index: make_printable(context.outcome.names.format_name(index), 24)
            for index in np.unique(labels)[:: context.k // MAX_STRIP_LABELS + 1].tolist()
        }
    x_margin, y_margin = (compute_label_margin(list(each.values())) for each in tick_labels)
    has_vertical_labels = x_margin * len(tick_labels[0]) > 5
    axes = canvas.add_axes(
        max(0.9, 0.45 + y_margin), LEGEND_WIDTH, 0.6 + x_margin * has_vertical_labels
    )

    def convert_coordinates(coordinates: Floats) -> Floats:
        coordinates = coordinates.copy()
        for axis_index, scale in enumerate(projection.scales or ()):
            coordinates[:, axis_index] = scale.to_axis_units(coordinates[:, axis_index])
        return coordinates

    points = convert_coordinates(points[shown])
    draw_points(axes, points, labels[shown], style.take(shown))
    for label, outline in ellipses:
        axes.plot(*convert_coordinates(outline).T, color=get_colour(label), lw=1.2)
    if style.has_names or not is_one_dimensional:
        label_points(axes, context, points, projection.items[shown], style)
    axes.set(
        xlabel=projection.names[0], ylabel="Cluster" if is_one_dimensional else projection.names[1]
    )
    for axis, texts in zip((axes.xaxis, axes.yaxis), tick_labels, strict=True):
        if texts:
            axis.set_ticks(list(texts), list(texts.values()))
    if has_vertical_labels:
        axes.tick_params(axis="x", labelrotation=90)
        axes.xaxis.set_label_coords(
            *canvas.convert_to_fractions(canvas.width / 2, 0.3), canvas.figure.transFigure
        )
    if is_one_dimensional:
        axes.invert_yaxis()
    for scale, axis in zip(projection.scales or (), (axes.xaxis, axes.yaxis), strict=False):
        scale.set_ticks(axis)
    canvas.draw_legends(style.legends)
    return canvas


def _describe_hidden_points(context: ViewContext, points: Floats, shown_count: int) -> str:
    incomplete_count = int(np.isnan(points).any(axis=1).sum())
    counts = {
        "Omitted for a missing value": incomplete_count,
        "Off the chart": len(points) - shown_count - incomplete_count,
    }
    return "".join(
        f" {cause}: {format_count(count, context.unit)}."
        for cause, count in counts.items()
        if count
    )


def _select_visible_points(points: Floats, labels: Labels) -> Mask:
    """Select the complete points, except noise far outside the clusters' bounding box."""
    clustered = exclude_noise(points, labels)
    low, high = np.fmin.reduce(clustered), np.fmax.reduce(clustered)
    span = high - low
    return np.asarray(((points >= low - span) & (points <= high + span)).all(axis=1))


def _iter_ellipses(context: ViewContext, projection: Projection) -> Iterator[tuple[int, Floats]]:
    """Yield each outline, from the model where it is Gaussian in the plot, else from the points."""
    model, probabilities = context.outcome.result.model, context.outcome.probabilities
    if not hasattr(model, "log_likelihood") or probabilities is None:
        return
    if projection.mapping is None and projection.levels != [None, None]:
        return
    origin, matrix = projection.mapping or (np.empty(0), np.empty((0, 2)))
    means = np.array(getattr(model, "means", []))
    modelled = hasattr(model, "covariances") and means.shape == (context.k, len(origin))
    modelled &= context.outcome.spec.prepare.reduction is None and not context.is_batch
    complete = ~np.isnan(projection.points).any(axis=1)
    points, memberships = projection.points[complete], probabilities[projection.items[complete]]
    angles = np.linspace(0, 2 * np.pi, 73)
    circle = ELLIPSE_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    for label in range(min(context.k, MAX_ELLIPSES)):
        if modelled:
            centre = (means[label] - origin) @ matrix
            if (covariances := vars(model)["covariances"]) is None:
                covariance = (matrix.T * vars(model)["variances"][label]) @ matrix
            else:
                covariance = matrix.T @ np.array(covariances[label]) @ matrix
        elif memberships[:, label].sum() > 2:
            centre = np.average(points, axis=0, weights=memberships[:, label])
            covariance = np.cov(points.T, aweights=memberships[:, label], ddof=0)
        else:
            continue
        variances, directions = np.linalg.eigh(covariance)
        yield label, centre + circle * np.sqrt(np.maximum(variances, 0)) @ directions.T
