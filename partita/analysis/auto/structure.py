"""Step 4: test whether one population explains the sample, and whether clusters are distinct."""

import numpy as np

from partita.analysis.auto.features import Features
from partita.analysis.auto.ranking import load_weights
from partita.arrays import Floats

# A valley is a boundary with at most half the density of the sparser cluster beside it.
MIN_VALLEY_DEPTH = np.log(2)
VALLEY_MEASURES = ("min_axis_score", "min_followed_valley", "min_depth", "min_separation")
CATEGORY_METHODS = ("mixed", "lca", "hierarchical")


type Evidence = dict[str, dict[str, float]]  # By kind, then by name.


def collect_null_evidence(null_scores: dict[str, float], features: Features) -> Evidence:
    max_score = max(score for name, score in null_scores.items() if name != "kurtosis")
    return {"null_model": null_scores | {"max": max_score} | _get_table_size(features)}


def collect_valley_evidence(
    features: Features, scores: Floats, method_names: list[str]
) -> Evidence:
    """Return the deepest valleys, given each proposal's features, score and method."""
    # The levels of a category are apart by definition, so only valleys in numbers are evidence.
    has_categories = bool(features["category_fraction"][0])
    is_usable = ~(np.isin(method_names, CATEGORY_METHODS) & has_categories)
    is_usable &= features["min_size"] > 0  # No cluster is a single row.
    measures = {name: features[name] * is_usable for name in VALLEY_MEASURES}
    if has_categories:  # A valley of the spanning tree counts if the discriminant axis has it too.
        measures["min_followed_valley"] = np.minimum(
            measures["min_followed_valley"], measures["min_axis_score"]
        )
    best = np.where(is_usable, scores, -np.inf).argmax()
    valleys = {f"best_{name}": measures[name][best] for name in VALLEY_MEASURES}
    valleys |= {f"max_{name}": measures[name].max() for name in VALLEY_MEASURES[:2]}
    return {"valleys": valleys | _get_table_size(features)}


def _get_table_size(features: Features) -> dict[str, float]:
    return {name: features[name][0] for name in ("log_row_count", "log_column_count")}


def has_structure(evidence: Evidence, test: Evidence | None = None) -> bool:
    """Whether the odds under the logistic weights `test` (by default, the fitted ones) exceed 1.

    A simulated population has the sample's marginals, so it cannot show a valley in one column.
    Overlapping groups, in turn, show no valley. The odds of the kinds of `evidence` are therefore
    added, and either kind suffices.
    """
    test = test or load_weights()["structure"]
    log_odds = [
        test[kind]["intercept"] + sum(test[kind][name] * x for name, x in values.items())
        for kind, values in evidence.items()
    ]
    return bool(np.logaddexp.reduce(log_odds) > 0)


def has_distinct_clusters(features: Features, index: int) -> bool:
    """Whether a valley separates every pair of clusters of the proposal at `index`."""
    return bool(features["min_depth"][index] >= MIN_VALLEY_DEPTH)
