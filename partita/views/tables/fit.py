"""The fit table: each candidate's scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from partita.analysis.choice import CRITERIA
from partita.schemas.mixture import MixtureModel
from partita.schemas.results import PathCandidate, Result
from partita.views.tables.cells import (
    Cell,
    ReportTable,
    make_headings,
    make_number_cell,
    make_p_value_cell,
    make_percent_cell,
    make_text_cell,
)

type ScoreColumns = dict[str, tuple[str, Callable[[float | None], Cell]]]  # By field.

_make_likelihood_cell = partial(make_number_cell, decimals=1)
_make_index_cell = partial(make_number_cell, decimals=3)
_INFORMATION_CRITERIA = ("aic", "bic", "sabic", "caic", "icl")
_MIXTURE_COLUMNS: ScoreColumns = {
    "log_likelihood": ("Log L", _make_likelihood_cell),
    "df": ("df", partial(make_number_cell, decimals=0)),
    **{name: (name.upper(), _make_likelihood_cell) for name in _INFORMATION_CRITERIA},
    "relative_entropy": ("Entropy", _make_index_cell),
    "min_class_proportion": ("Smallest", make_percent_cell),
    "blrt_p_value": ("BLRT p", make_p_value_cell),
}
_PARTITION_COLUMNS: ScoreColumns = {
    "cost": ("Cost", make_number_cell),
    "r_squared": ("R²", _make_index_cell),
    "silhouette": ("Silhouette", _make_index_cell),
    "calinski_harabasz": ("Calinski-Harabasz", make_number_cell),
    "davies_bouldin": ("Davies-Bouldin", _make_index_cell),
    "pearson_gamma": ("Pearson's gamma", _make_index_cell),
    "bic": ("BIC", _make_likelihood_cell),
    "gap": ("Gap", _make_index_cell),
    "gap_se": ("Gap SE", _make_index_cell),
    "stability": ("Stability", _make_index_cell),
}
_BOLD_SCORES = (*_INFORMATION_CRITERIA, "silhouette", "calinski_harabasz", "davies_bouldin")


def build_fit_table(result: Result, max_row_count: int | None = None) -> ReportTable | None:
    """With `max_row_count`, list only the selected model's candidates nearest to the selected k.

    Their reasons for failing are then notes, because a page has no room for another column.
    """
    if result.path is None:
        return None
    candidates, is_mixture = result.path.candidates, isinstance(result.model, MixtureModel)
    notes = [f"Selected (✓): {result.path.rule}", "Bold is the best value that could be selected."]
    notes *= len(candidates) > 1
    if max_row_count:
        winner = next(candidate for candidate in candidates if candidate.selected)
        same_model = [candidate for candidate in candidates if candidate.model == winner.model]
        start = min(same_model.index(winner) - max_row_count // 2, len(same_model) - max_row_count)
        candidates = same_model[max(start, 0) :][:max_row_count]
        if len(candidates) < (count := len(result.path.candidates)):
            notes.append(f"The workbook and path.csv list all {count:,} candidates.")
        for reason in dict.fromkeys(each.reason for each in candidates if each.reason):
            ks = ", ".join(str(each.k) for each in candidates if each.reason == reason)
            notes.append(f"✗ k = {ks}: {reason.rstrip('.')}.")
    if is_mixture:
        notes.append(
            "Higher is better: BIC is 2 log L − df log n. poLCA, Mplus and Latent GOLD print the "
            "criteria with the opposite sign. Entropy is the relative entropy, and Smallest is the "
            "smallest mixing proportion."
        )
    columns = {
        name: column
        for name, column in (_MIXTURE_COLUMNS if is_mixture else _PARTITION_COLUMNS).items()
        if any(getattr(candidate, name) is not None for candidate in candidates)
    }
    if "blrt_p_value" in columns:
        notes.append("BLRT is the bootstrap likelihood-ratio test of k against k − 1.")
    best_scores = {
        name: _find_best_score(candidates, name)
        for name in columns
        if name in _BOLD_SCORES and len(candidates) > 1
    }
    has_models = any(candidate.model for candidate in candidates)

    def build_row(candidate: PathCandidate) -> list[Cell]:
        mark = "✗" if candidate.reason else "✓" * candidate.selected
        cells = [replace(make_number_cell(candidate.k, 0), suffix=mark)]
        cells += [make_text_cell(candidate.model)] * has_models
        for name, (_, make_cell) in columns.items():
            score = getattr(candidate, name)
            is_best = score is not None and score == best_scores.get(name)
            cells.append(replace(make_cell(score), is_bold=is_best))
        # The status has no `text`, so only the workbook shows it.
        return [*cells, Cell("selected" if candidate.selected else candidate.reason)]

    titles = ["k", *["Model"] * has_models, *(title for title, _ in columns.values()), "Status"]
    return ReportTable("Fit", make_headings(*titles), map(build_row, candidates), notes)


def _find_best_score(candidates: list[PathCandidate], name: str) -> float | None:
    scores = (getattr(each, name) for each in candidates if each.status == "ok")
    select = min if name in CRITERIA and CRITERIA[name].better == "lower" else max
    return select((score for score in scores if score is not None), default=None)
