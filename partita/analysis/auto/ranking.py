"""Step 3: score every proposal on one scale, and select the one with the least expected error.

`weights.json` is written by `python -m scripts.ranker`, which fits it to generated tables.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
from scipy.special import softmax

from partita.analysis.auto.features import Features, ProposalComparison
from partita.arrays import Floats, Mask

WEIGHTS_PATH = Path(__file__).with_name("weights.json")
SCORE_WEIGHT = 0.02
MAX_STANDARD_SCORE = 4.0  # Features are clipped, so that the ranker does not extrapolate.


@cache
def load_weights() -> dict[str, Any]:
    weights: dict[str, Any] = orjson.loads(WEIGHTS_PATH.read_bytes())
    return weights


@dataclass(frozen=True)
class Ranker:
    """score = x · linear_weights + tanh(x · hidden_weights + biases) · output_weights.

    x holds the standardised features. The h hidden units let a weight depend on the context:
    a silhouette, for example, says little about a partition that follows an empty valley.
    """

    names: list[str]
    means: Floats  # (f,)
    sds: Floats  # (f,)
    linear_weights: Floats  # (f,)
    hidden_weights: Floats  # (f, h)
    biases: Floats  # (h,)
    output_weights: Floats  # (h,)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Each entry of `features` is [mean, sd, linear weight, *hidden weights]."""
        rows = np.array(list(stored["features"].values()))
        biases, output_weights = np.array(stored["biases"]), np.array(stored["output_weights"])
        means, sds, linear_weights = rows.T[:3]
        names = list(stored["features"])
        return cls(names, means, sds, linear_weights, rows[:, 3:], biases, output_weights)

    def standardise_features(self, features: Features) -> Floats:
        X = (np.column_stack([features[name] for name in self.names]) - self.means) / self.sds
        return np.asarray(np.clip(X, -MAX_STANDARD_SCORE, MAX_STANDARD_SCORE))

    def compute_scores(self, features: Features) -> Floats:
        X = self.standardise_features(features)
        hidden = np.tanh(X @ self.hidden_weights + self.biases)
        return np.asarray(X @ self.linear_weights + hidden @ self.output_weights)


def score_proposals(comparison: ProposalComparison) -> Floats:
    """Return each proposal's log probability of being the best, up to a constant."""
    return Ranker.from_dict(load_weights()["ranker"]).compute_scores(comparison.features)


def compute_utilities(scores: Floats, agreements: Floats, is_allowed: Mask) -> Floats:
    """Return each proposal's expected agreement with the best one, or -inf if it is not allowed.

    A partition that many good proposals resemble thus beats one with a single high score. A small
    multiple of the score decides between partitions that differ only in a few rows.
    """
    probabilities = softmax(np.where(is_allowed, scores, -np.inf))
    return np.where(is_allowed, agreements @ probabilities + SCORE_WEIGHT * scores, -np.inf)
