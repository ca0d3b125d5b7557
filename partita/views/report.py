"""One offline page about a job. It has no scripts, and each plot is an image within it."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from partita.errors import PartitaError
from partita.schemas.mixture import MixtureModel
from partita.schemas.profile import PlotKind, Profile
from partita.schemas.results import Result
from partita.views import formatting
from partita.views.context import ViewContext
from partita.views.palette import get_colour
from partita.views.plots import PLOTS
from partita.views.plots.profile_plot import draw_profile
from partita.views.profile import build_profile
from partita.views.shapes import has_series
from partita.views.tables import clusters, page
from partita.views.tables.collection import build_tables

MAX_SPEC_LIST_LENGTH = 60  # In the spec.

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "number": formatting.format_number,
    "percent": formatting.format_percent,
    "text": lambda text, width=80: formatting.make_printable(text, width),
    "count": formatting.format_count,
    "method": formatting.format_method_name,
    "colour": get_colour,
    "integer": "{:,}".format,
}
_templates.globals |= {
    "lay_out_table": page.lay_out_table,
    "build_comparison_rows": page.build_comparison_rows,
}


@dataclass(frozen=True)
class EmbeddedPlot:
    title: str
    source: str
    width: int
    height: int


def render_report(context: ViewContext, profile: Profile | None = None) -> str:
    """Render the HTML page. A caller that already has the `profile` may pass it."""
    result, profile_error = context.outcome.result, None
    try:
        profile = profile or build_profile(context)
    except PartitaError as error:
        profile, profile_error = None, error.detail
    return _templates.get_template("report.html").render(
        title=formatting.make_printable(context.outcome.title or ""),
        headline=formatting.format_headline(result, context.unit),
        names=context.outcome.names,
        labels=context.display_labels,
        unit=context.unit,
        result=result,
        spec=context.outcome.spec,
        spec_text=_format_spec(context),
        profile=profile,
        profile_error=profile_error,
        is_mixture=isinstance(result.model, MixtureModel) and not context.is_batch,
        weighting=clusters.describe_weighting(context),
        transforms=_format_transforms(context),
        tables=build_tables(context, profile, is_page=True),
        plots=_draw_plots(context, profile),
        separation=_describe_silhouette(result),
    )


def _draw_plots(context: ViewContext, profile: Profile | None) -> dict[PlotKind, EmbeddedPlot]:
    """Draw each plot that applies to the job."""
    plots: dict[PlotKind, EmbeddedPlot] = {}
    path = context.outcome.result.path
    for kind, plot in PLOTS.items():
        if kind == "path" and not (path and len(path.candidates) > 1):
            continue
        if kind == "contours" or (kind == "curves" and not has_series(context)):
            continue
        if kind in ("profile", "uncertainty") and context.k < 2:
            continue
        context.run.raise_if_cancelled()
        try:
            canvas = draw_profile(context, profile) if kind == "profile" else plot(context)
        except PartitaError:  # It does not apply, or it requires the rows of a deleted dataset.
            continue
        source = "data:image/svg+xml;base64," + base64.b64encode(canvas.save("svg")).decode()
        width, height = (round(100 * inches) for inches in canvas.figure.get_size_inches())
        plots[kind] = EmbeddedPlot(canvas.title, source, width, height)
    return plots


def _describe_silhouette(result: Result) -> str | None:
    """Describe the silhouette by the bands of Kaufman and Rousseeuw."""
    if (width := result.metrics.silhouette) is None:
        return None
    bands = {0.7: "far apart", 0.5: "well apart", 0.25: "moderately well apart"}
    return next(
        (description for lower_bound, description in bands.items() if width > lower_bound),
        "overlapping",
    )


def _format_transforms(context: ViewContext) -> str:
    prepare = context.outcome.spec.prepare
    if isinstance(prepare.transform, str):
        return prepare.transform
    texts = [
        f"{transform} for {context.display_labels.format_column(column.name)}"
        for column in context.outcome.result.columns
        if column.type == "numeric" and (transform := prepare.get_transform(column.name)) != "none"
    ]
    return formatting.join_abridged(texts, 10) or "none"


def _format_spec(context: ViewContext) -> str:
    def abridge_value(value: object) -> object:
        if isinstance(value, list | dict) and len(value) > MAX_SPEC_LIST_LENGTH:
            return f"({len(value):,} entries, not shown)"
        if isinstance(value, dict):
            kept = (key for key, each in value.items() if each not in (None, [], {}))
            return {key: abridge_value(value[key]) for key in kept}
        return [abridge_value(each) for each in value] if isinstance(value, list) else value

    spec = context.outcome.spec.model_dump(mode="json", exclude={"dataset", "timeout", "ttl"})
    text = json.dumps(abridge_value(spec), indent=2, ensure_ascii=False)
    return "\n".join(map(formatting.make_printable, text.split("\n")))
