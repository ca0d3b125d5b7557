"""Draw a job. Each kind of plot is a function from the job to a canvas."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from partita.errors import InvalidRequest
from partita.schemas.plots import ImageFormat, PlotOptions
from partita.schemas.profile import PlotKind
from partita.views.context import ViewContext
from partita.views.plots.canvas import Canvas
from partita.views.plots.contours import draw_contours
from partita.views.plots.curves import draw_curves
from partita.views.plots.dendrogram import draw_dendrogram
from partita.views.plots.density import draw_densities
from partita.views.plots.heatmap import draw_heatmap
from partita.views.plots.items import draw_items
from partita.views.plots.path import draw_path
from partita.views.plots.profile_plot import draw_profile
from partita.views.plots.scatter import draw_scatter
from partita.views.plots.silhouette_plot import draw_silhouettes, draw_uncertainties

PLOTS: dict[PlotKind, Callable[[ViewContext], Canvas]] = {
    "path": draw_path,
    "dendrogram": draw_dendrogram,
    "scatter": draw_scatter,
    "silhouette": draw_silhouettes,
    "uncertainty": draw_uncertainties,
    "density": draw_densities,
    "curves": draw_curves,
    "profile": draw_profile,
    "heatmap": draw_heatmap,
    "items": draw_items,
    "contours": draw_contours,
}

# The kinds that take each parameter. Every kind takes `width` and `height`.
_KINDS_BY_PARAMETER = {
    "x": ["scatter"],
    "y": ["scatter"],
    "marker_column": ["scatter", "contours"],
    "annotation_columns": ["heatmap"],
    "annotation_dataset": ["heatmap"],
    "axis": ["dendrogram"],
}


def draw_plot(
    context: ViewContext, kind: PlotKind, file_format: ImageFormat, **parameters: Any
) -> bytes:
    """`parameters` are the fields of `PlotOptions`.

    Raises `NotApplicable` for a plot that the job cannot have.
    """
    options = PlotOptions(**parameters)
    for name in options.model_dump(exclude_defaults=True):
        if kind not in (kinds := _KINDS_BY_PARAMETER.get(name, [kind])):
            raise InvalidRequest(
                f"The parameter {name} applies to {' and '.join(kinds)}, not to {kind}. Remove it."
            )
    return PLOTS[kind](replace(context, plot_options=options)).save(file_format)
