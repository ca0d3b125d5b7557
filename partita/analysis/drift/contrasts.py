"""Proportions that may have risen since the fit, their test, and their description."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from partita.algorithms.proportions import bound_log_p_values, compute_effect_sizes
from partita.analysis.drift.summaries import FeatureSummary
from partita.arrays import Floats
from partita.schemas.drift import DriftTest

FALSE_ALARM_RATE = 0.001  # For a whole job, by Bonferroni's correction.


@dataclass(frozen=True)
class Contrast:
    """m proportions in the fitted and the new rows. Each is tested for a rise."""

    fitted: Floats
    fitted_size: float
    new: Floats
    size: float
    describe: Callable[[int], str]  # Of an index: what the proportion counts.
    is_two_sided: bool = False  # Whether a fall is tested too.
    expected: Floats | None = None  # What `new` is tested against, if not `fitted`.

    @property
    def test_count(self) -> int:
        return len(self.new) * (1 + self.is_two_sided)


def run_test(contrasts: Sequence[Contrast], test_count: int, min_effect_size: float) -> DriftTest:
    """Report the largest significant effect or, if there is none, the most significant one."""

    def rank_proportions(contrast: Contrast) -> tuple[tuple[float, float], float, Contrast, int]:
        new = contrast.new
        fitted = contrast.fitted if contrast.expected is None else contrast.expected
        if contrast.is_two_sided:
            fitted, new = np.where(new < fitted, [1 - fitted, 1 - new], [fitted, new])
        sizes = np.array([contrast.fitted_size, contrast.size])
        log_p_values = bound_log_p_values(fitted, sizes[0], new, sizes[1])
        effects = compute_effect_sizes(fitted, new).clip(0)
        is_significant = log_p_values < np.log(FALSE_ALARM_RATE / test_count)
        index = int(np.lexsort((-log_p_values, effects * is_significant))[-1])
        rank = float(effects[index] * is_significant[index]), float(-log_p_values[index])
        return rank, float(effects[index]), contrast, index

    ranked = (rank_proportions(contrast) for contrast in contrasts if contrast.test_count)
    (significant_effect, surprisal), effect, contrast, index = max(ranked, key=lambda each: each[0])
    new, fitted = (_format_share(each[index]) for each in (contrast.new, contrast.fitted))
    return DriftTest(
        drifted=significant_effect >= min_effect_size,
        effect_size=effect,
        p_value=min(test_count * float(np.exp(-surprisal)), 1),
        description=f"{new} of {contrast.describe(index)}, against {fitted} in the fit",
    )


def contrast_feature(
    fitted: FeatureSummary, new: FeatureSummary, levels: Sequence[str]
) -> list[Contrast]:
    """Return the contrasts of the missing values and, if both tables have others, of those."""

    def describe_values(index: int) -> str:
        kind, cuts = fitted["kind"], fitted["cuts"]
        if kind == "category":
            is_fitted = index < len(levels)
            return f"values are {repr(levels[index][:40]) if is_fitted else 'unseen levels'}"
        side, cut = ("below", "above")[index // len(cuts)], cuts[index % len(cuts)]
        if kind == "projection":
            return "vectors lie beyond a threshold along one direction"
        subject = "values are" if kind == "number" else "vectors have a norm"
        return f"{subject} {side} {cut:,.{max(6, len(f'{cut:.0f}'))}g}"

    missing = Contrast(
        np.array([fitted["missing"]]),
        fitted["size"],
        np.array([new["missing"]]),
        new["size"],
        lambda _: "values are missing or unreadable",
        is_two_sided=True,
    )
    if not (fitted["proportions"] and new["proportions"]):
        return [missing]
    values = Contrast(
        np.array(fitted["proportions"]),
        fitted["observed_size"],
        np.array(new["proportions"]),
        new["observed_size"],
        describe_values,
        is_two_sided=fitted["kind"] == "category",
    )
    return [values, missing]


def _format_share(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%")
