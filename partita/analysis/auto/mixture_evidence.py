"""Features that tell the ranker which partitions BIC supports, and whether BIC is reliable.

BIC counts the groups only if they are normal; otherwise it adds components to fit their shapes.
A reference is a `gmm` proposal that has the best BIC at its k in its trial.
"""

import numpy as np

from partita.analysis.auto.proposals import Proposal
from partita.arrays import Floats

BIC_SCALE = 10.0  # A difference in BIC that is strong evidence (Kass and Raftery, 1995).
NON_NORMALITY_SCALE = 1.5  # At this non-normality, a reference counts half.
MIXTURE_EVIDENCE = ("normal_support", "normal_peak_agreement")


def describe_mixture_evidence(proposals: list[Proposal], agreements: Floats) -> dict[str, Floats]:
    """Return each of p proposals' agreement with the references that BIC and normality support.

    `agreements` is (p, p). The first feature counts only well-separated references of equal k.
    """
    non_normalities = np.array([each.non_normality for each in proposals], float)
    normalities = np.nan_to_num(1 / (1 + (non_normalities / NON_NORMALITY_SCALE) ** 4))
    weights = np.array([_compute_reference_weight(each) for each in proposals]) * normalities
    certainties = np.array([each.candidate.scores.get("relative_entropy", 0) for each in proposals])
    ks, similarities = np.array([each.k for each in proposals]), np.maximum(agreements, 0)
    supports = similarities**4 * (ks[:, None] == ks) * weights * certainties**2
    features = supports.max(axis=1), (similarities**2 * weights).max(axis=1)
    return dict(zip(MIXTURE_EVIDENCE, features, strict=True))


def _compute_reference_weight(proposal: Proposal) -> float:
    """Return 1 for the best BIC of a trial, less for another reference, and otherwise 0."""
    if proposal.trial.method_name != "gmm":
        return 0
    assert proposal.trial.search is not None
    fitted = [each for each in proposal.trial.search.candidates if not each.reason]
    bic = proposal.candidate.scores["bic"]
    if any(each.k == proposal.k and each.scores["bic"] > bic for each in fitted):
        return 0
    return float(np.exp((bic - max(each.scores["bic"] for each in fitted)) / BIC_SCALE))
