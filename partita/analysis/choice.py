"""Select the best candidate of a path, and warn when the selection is uncertain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from partita.algorithms.sweep import Candidate
from partita.schemas.base import Notice

type CandidateSequence = Sequence[Candidate]

MIN_R_SQUARED_INCREASE = 0.05
GAP_TOLERANCE = 3  # Standard errors.
STABILITY_TOLERANCE = 0.05


@dataclass(frozen=True)
class SelectionCriterion:
    score: str  # The key in `Candidate.scores`.
    rule: str
    better: Literal["higher", "lower"] = "higher"
    margin: Callable[[float], float] | None = None  # The largest difference that is a tie.
    select_from_curve: Callable[[CandidateSequence, str], Candidate] | None = None
    min_k: int = 1

    def filter_scored(self, candidates: CandidateSequence) -> list[Candidate]:
        return [candidate for candidate in candidates if self.get_score(candidate) is not None]

    def get_score(self, candidate: Candidate) -> float | None:
        fallback = candidate.scores.get("dispersion") if self.score == "within_ss" else None
        return None if candidate.reason else candidate.scores.get(self.score, fallback)

    def select_best(self, candidates: CandidateSequence) -> Candidate:
        """Return the best fitted candidate, or the first at a tie.

        If none has a score, return the model with the highest BIC at the first k.
        """
        scored = self.filter_scored(candidates)
        if not scored:
            fitted = [candidate for candidate in candidates if candidate.reason is None]
            models = (candidate for candidate in fitted if candidate.k == fitted[0].k)
            return max(models, key=lambda candidate: candidate.scores.get("bic", -np.inf))
        score = self.score if self.score in scored[0].scores else "dispersion"
        if self.select_from_curve:
            return self.select_from_curve(scored, score)
        return (max if self.better == "higher" else min)(
            scored, key=lambda candidate: candidate.scores[score]
        )


def _select_by_gap(candidates: CandidateSequence, score: str) -> Candidate:
    """Apply Tibshirani's rule, but pass over a local maximum that a later gap clearly exceeds."""
    gaps = np.array([candidate.scores[score] for candidate in candidates])
    errors = np.array([candidate.scores["gap_se"] for candidate in candidates])
    for index, gap in enumerate(gaps[:-1]):
        later_bounds = gaps[index + 1 :] - GAP_TOLERANCE * errors[index + 1 :]
        if gap >= gaps[index + 1] - errors[index + 1] and gap >= later_bounds.max():
            return candidates[index]
    return candidates[-1]


def _select_by_elbow(candidates: CandidateSequence, score: str) -> Candidate:
    ks, within = (
        [candidate.k for candidate in candidates],
        [candidate.scores[score] for candidate in candidates],
    )
    chord = np.interp(ks, [ks[0], ks[-1]], [within[0], within[-1]])
    return candidates[int(np.argmax(chord - within))]


def _select_by_r_squared(candidates: CandidateSequence, score: str) -> Candidate:
    improved = [
        current
        for previous, current in pairwise(candidates)
        if current.scores[score] - previous.scores[score]
        >= MIN_R_SQUARED_INCREASE * (current.k - previous.k)
    ]
    return improved[-1] if improved else candidates[0]


def _select_by_stability(candidates: CandidateSequence, score: str) -> Candidate:
    """A union of stable clusters is often stable too, so prefer the finest stable partition."""
    threshold = max(candidate.scores[score] for candidate in candidates) - STABILITY_TOLERANCE
    return [candidate for candidate in candidates if candidate.scores[score] >= threshold][-1]


def _get_relative_margin(score: float) -> float:
    return 0.02 * abs(score)


CRITERIA = {
    **{
        name: SelectionCriterion(name, f"The highest {name.upper()}.", margin=lambda _: 2.0)
        for name in ("bic", "icl", "aic")
    },
    "silhouette": SelectionCriterion(
        "silhouette", "The highest mean silhouette.", margin=lambda _: 0.01, min_k=2
    ),
    "calinski_harabasz": SelectionCriterion(
        "calinski_harabasz",
        "The highest Calinski-Harabasz index.",
        margin=_get_relative_margin,
        min_k=2,
    ),
    "davies_bouldin": SelectionCriterion(
        "davies_bouldin", "The lowest Davies-Bouldin index.", "lower", _get_relative_margin, min_k=2
    ),
    "gap": SelectionCriterion(
        "gap",
        "The smallest k whose gap is within one standard error of the next gap, "
        f"and within {GAP_TOLERANCE} of every later one.",
        select_from_curve=_select_by_gap,
    ),
    "stability": SelectionCriterion(
        "stability",
        f"The largest k whose bootstrap stability is within {STABILITY_TOLERANCE} of the highest.",
        select_from_curve=_select_by_stability,
        min_k=2,
    ),
    "elbow": SelectionCriterion(
        "within_ss",
        "The k whose sum of squares lies farthest below the chord between the ends of the range.",
        "lower",
        select_from_curve=_select_by_elbow,
    ),
    "r_squared": SelectionCriterion(
        "r_squared",
        f"The last k at which R² rose by at least {MIN_R_SQUARED_INCREASE}.",
        select_from_curve=_select_by_r_squared,
    ),
}


def get_selection_warnings(
    criterion: SelectionCriterion, candidates: CandidateSequence, winner: Candidate
) -> list[Notice]:
    """Return the warnings about a selection among several values of k."""
    ks, best_score = sorted({candidate.k for candidate in candidates}), criterion.get_score(winner)
    if len(ks) < 2:
        return []
    if best_score is None:
        message = f"No candidate has a value of {criterion.score}, so the smallest k was selected."
        return [Notice(code="criterion_undefined", message=message)]
    notices = []
    if winner.k == ks[-1] or winner.k == ks[0] > criterion.min_k:
        side = "largest" if winner.k == ks[-1] else "smallest"
        message = (
            f"k = {winner.k} is the {side} that was tried. A wider range may give a better fit."
        )
        notices.append(Notice(code="edge_of_range", message=message))
    other_candidates = criterion.filter_scored(
        [candidate for candidate in candidates if candidate.k != winner.k]
    )
    if criterion.margin and other_candidates:
        runner_up = criterion.select_best(other_candidates)
        runner_up_score = runner_up.scores[criterion.score]
        if abs(best_score - runner_up_score) <= criterion.margin(best_score):
            message = (
                f"k = {runner_up.k} is nearly as good as k = {winner.k}: "
                f"{criterion.score} {runner_up_score:.6g} against {best_score:.6g}. Compare both."
            )
            notices.append(Notice(code="close_runner_up", message=message))
    return notices
