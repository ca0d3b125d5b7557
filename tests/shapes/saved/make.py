"""Saves the answers of SciPy and tslearn. Run from this directory, with both installed."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import stats
from tslearn.metrics import dtw

rng = np.random.default_rng(0)
curves = rng.normal(size=(19, 14)).cumsum(axis=1).round()  # Rounding makes ties.
incomplete = np.where(rng.random(curves.shape) < 0.15, np.nan, curves)


def compute_dtw(x, y, radius):
    return dtw(x, y, global_constraint="sakoe_chiba", sakoe_chiba_radius=radius)


def compute_correlation_distance(correlate, x, y):
    is_common = ~np.isnan(x + y)
    return 1 - correlate(x[is_common], y[is_common]).statistic


def compute_condensed(compute_distance, X):
    return [round(float(compute_distance(x, y)), 12) for x, y in combinations(X, 2)]


answers = {
    "curves": curves.tolist(),
    "missing_cells": np.argwhere(np.isnan(incomplete)).tolist(),
    "dtw": compute_condensed(dtw, curves),
    "row_z_scores": stats.zscore(incomplete, axis=1, ddof=1, nan_policy="omit")[
        ~np.isnan(incomplete)
    ].tolist(),
}
for radius in (1, 2, 5):
    answers[f"dtw {radius}"] = compute_condensed(
        lambda x, y, r=radius: compute_dtw(x, y, r), curves
    )
for metric, correlate in (("correlation", stats.pearsonr), ("spearman", stats.spearmanr)):
    for name, X in ((metric, curves), (f"pairwise {metric}", incomplete)):
        answers[name] = compute_condensed(
            lambda x, y, f=correlate: compute_correlation_distance(f, x, y), X
        )
Path("answers.json").write_text(json.dumps(answers, allow_nan=False) + "\n")
