"""The candidates' scores against k."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from partita.analysis.choice import CRITERIA
from partita.errors import NotApplicable
from partita.schemas.results import PathCandidate
from partita.views.context import ViewContext
from partita.views.formatting import format_count
from partita.views.palette import GREY, TEXT_COLOUR, get_colour
from partita.views.plots.canvas import LEGEND_WIDTH, PAGE_MARGIN, Canvas, Legend

MAX_NAMED_MODELS = 6
SCORE_TITLES = {
    "bic": "BIC",
    "icl": "ICL",
    "aic": "AIC",
    "silhouette": "Mean silhouette",
    "calinski_harabasz": "Calinski-Harabasz index",
    "davies_bouldin": "Davies-Bouldin index",
    "gap": "Gap statistic",
    "stability": "Jaccard index of the least stable cluster",
    "r_squared": "R²",
    "within_ss": "Sum of squares within clusters",
    "dispersion": "Dispersion within clusters",
    "cost": "Cost",
}


def draw_path(context: ViewContext) -> Canvas:
    path = context.outcome.result.path
    if path is None:
        name = context.outcome.spec.method.name
        raise NotApplicable(f"{name} finds k itself, so it has no path of candidates.")

    def find_available_score(*scores: str) -> str | None:
        return next((score for score in scores if _filter_scored(path.candidates, score)), None)

    elbow = find_available_score("within_ss", "dispersion", "cost")
    scores = dict.fromkeys([find_available_score(CRITERIA[path.criterion].score), elbow])
    panels = [score for score in scores if score]
    if not panels:
        raise NotApplicable("No candidate of this job has a score to draw.")
    winner = next(candidate for candidate in path.candidates if candidate.selected)
    failed = sum(candidate.status == "failed" for candidate in path.candidates)
    unscored = len(path.candidates) - failed - len(_filter_scored(path.candidates, panels[0]))
    canvas = Canvas(
        context,
        f"The choice of k = {winner.k}" + (f", model {winner.model}" if winner.model else ""),
        path.rule
        + f" {format_count(failed, 'candidate')} failed or could not be selected." * bool(failed)
        + f" The score is undefined for {format_count(unscored, 'candidate')}." * bool(unscored),
        height=4.8 if len(panels) == 1 else 3.8,
        legends=[],
    )
    ranked = sorted(
        _filter_scored(path.candidates, panels[0]),
        key=lambda candidate: -getattr(candidate, panels[0]),
    )
    models = list(dict.fromkeys([winner.model, *(candidate.model for candidate in ranked)]))
    colours = {
        model: get_colour(rank) if rank < MAX_NAMED_MODELS else GREY
        for rank, model in enumerate(models)
    }
    right = LEGEND_WIDTH if len(models) > 1 else PAGE_MARGIN
    panel_width = (canvas.width - right) / len(panels)
    for panel_index, score in enumerate(panels):
        axes = canvas.add_axes(
            left=panel_index * panel_width + 0.9,
            right=canvas.width - (panel_index + 1) * panel_width,
            panel_left=panel_index * panel_width,
        )
        _draw_curves(axes, _filter_scored(path.candidates, score), score, colours)
    if len(models) > 1:
        entries = [(colours[model], str(model)) for model in models[:MAX_NAMED_MODELS]]
        others = [(GREY, format_count(len(models) - MAX_NAMED_MODELS, "other"))]
        canvas.draw_legends(
            [Legend("Model", [*entries, *others * (len(models) > MAX_NAMED_MODELS)])]
        )
    return canvas


def _filter_scored(candidates: list[PathCandidate], score: str) -> list[PathCandidate]:
    return [each for each in candidates if each.status == "ok" and getattr(each, score) is not None]


def _draw_curves(
    axes: Axes, candidates: list[PathCandidate], score: str, colours: dict[str | None, str]
) -> None:
    for model, line_colour in reversed(colours.items()):
        model_candidates = [candidate for candidate in candidates if candidate.model == model]
        ks, values = (
            [candidate.k for candidate in model_candidates],
            [getattr(candidate, score) for candidate in model_candidates],
        )
        bold = line_colour != GREY
        axes.plot(
            ks, values, "o-", color=line_colour, lw=1.6 if bold else 0.7, ms=3.5 if bold else 1.5
        )
        if score == "gap":
            axes.errorbar(
                ks,
                values,
                [candidate.gap_se or 0 for candidate in model_candidates],
                color=line_colour,
                fmt="none",
            )
    for candidate in candidates:
        if candidate.selected:
            axes.plot(
                candidate.k,
                getattr(candidate, score),
                "o",
                ms=11,
                mfc="none",
                mec=TEXT_COLOUR,
                mew=1.3,
            )
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.set_xlim(candidates[0].k - 0.5, candidates[-1].k + 0.5)
    axes.set(xlabel="Number of clusters", ylabel=SCORE_TITLES[score])
    axes.margins(y=0.08)
    axes.grid(axis="y")
