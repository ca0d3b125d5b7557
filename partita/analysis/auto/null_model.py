"""Compare the sample with simulated tables of one population.

A simulated table has the sample's marginal distributions, and the same correlations through a
normal copula (after Helgeson, Vock and Bair, 2021). Unordered categories are independent in it,
since an association between them is what latent classes explain.
"""

import numpy as np
from scipy.special import ndtri

from partita.algorithms.partition.kmeans import fit_kmeans
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.analysis.auto.geometry import encode_category, project_points
from partita.analysis.auto.marginals import compute_valley_score, spread_ties
from partita.analysis.auto.sample import Sample
from partita.arrays import Floats, Ints

DRAW_COUNT = 6
MAX_ROWS, MAX_COLUMNS, MAX_DIMENSION = 1500, 40, 8
CALIBRATION_STEPS = 4
MIN_SCALE_LEVELS = 4  # An ordinal column with so many levels is a rounded measurement.
STATISTIC_NAMES = (
    "two_means", "four_means", "skewness", "kurtosis", "min_kurtosis", "valley",
)  # fmt: skip


def compare_with_null(sample: Sample) -> dict[str, float]:
    """Return the z-score of each of STATISTIC_NAMES among the simulated tables, compressed."""
    rng = np.random.default_rng(0)
    scales, blocks = _split_columns(sample)
    n = len(scales)
    sorted_scores = np.sort(scores := _compute_normal_scores(scales), axis=0)
    correlations = target = scores.T @ scores / n

    def simulate_scales(normal: Floats) -> Floats:
        variances, axes = np.linalg.eigh(correlations)
        latent = normal @ (axes * np.sqrt(np.maximum(variances, 0))).T
        return np.take_along_axis(sorted_scores, _rank_columns(latent), axis=0)

    def draw_normal() -> Floats:
        """Return normal values whose sample correlations are exactly 0."""
        normal = rng.normal(size=scales.shape)
        left, _, right = np.linalg.svd(normal - normal.mean(axis=0), full_matrices=False)
        return np.asarray(left @ right)

    # Ties weaken correlations, so the copula's are raised until the simulated ones match.
    normal = draw_normal()
    for _ in range(CALIBRATION_STEPS):
        simulated = simulate_scales(normal)
        correlations = correlations + target - simulated.T @ simulated / n
    draws = []
    for _ in range(DRAW_COUNT):
        shuffled = [rng.permutation(block) for block in blocks]
        draws.append(_compute_statistics(simulate_scales(draw_normal()), shuffled, rng, sample.run))
    differences = _compute_statistics(scores, blocks, rng, sample.run) - np.mean(draws, axis=0)
    # So few draws can underestimate the sd, so it has a lower bound.
    z_scores = differences / np.sqrt(np.var(draws, axis=0, ddof=1) + 0.25 / n)
    return dict(zip(STATISTIC_NAMES, np.arcsinh(z_scores / 2).tolist(), strict=True))


def _split_columns(sample: Sample) -> tuple[Floats, list[Floats]]:
    """Return the ordered columns (n, d), and each other column's encoding."""
    scales = list(sample.get_numbers(sample.views[0])[:MAX_ROWS].T)
    blocks = []
    for index in sample.get_column_indices(sample.columns.categories):
        column = sample.table.columns[index]
        block = encode_category(sample.table.X[:MAX_ROWS, index], column.type)
        if column.type == "ordinal" and len(column.levels) >= MIN_SCALE_LEVELS:
            scales.append(block[:, 0])
        else:
            blocks.append(block / max(float(np.sqrt(block.var(axis=0).sum())), 1e-12))
    n = min(sample.n, MAX_ROWS)
    scales = scales[:: max(-(-len(scales) // min(MAX_COLUMNS, max(n // 2, 1))), 1)]
    return np.reshape(scales, (len(scales), n)).T, blocks[:MAX_COLUMNS]


def _rank_columns(X: Floats) -> Ints:
    return np.argsort(np.argsort(X, axis=0), axis=0)


def _compute_normal_scores(X: Floats) -> Floats:
    """Replace each column by the normal quantiles of its mid-ranks, standardised."""
    scores = np.zeros(X.shape)
    for index, values in enumerate(X.T):
        _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
        scores[:, index] = ndtri((np.cumsum(counts) - counts / 2) / len(X))[inverse]
    return np.asarray((scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-12))


def _compute_statistics(
    scores: Floats, blocks: list[Floats], rng: np.random.Generator, run: RunContext
) -> Floats:
    """Return STATISTIC_NAMES. Each rises with structure, except for `kurtosis` (heavy tails)."""
    columns = [spread_ties(values, rng)[:, None] for values in scores.T]
    columns += [block + 0.3 * rng.uniform(-1, 1, block.shape) for block in blocks]
    points = project_points(np.hstack(columns), MAX_DIMENSION)
    n, d = points.shape
    whitened = points / np.maximum(points.std(axis=0), 1e-12)
    squares = (whitened**2).sum(axis=1)
    # Bounded radii keep a few outliers from dominating the moments.
    bounded = whitened / np.sqrt(1 + squares / (3 * d))[:, None]
    products = (bounded[:, :, None] * bounded[:, None]).reshape(n, -1)
    third_moments = products.T @ (bounded - bounded.mean(axis=0)) / n
    kurtoses = np.linalg.eigvalsh((bounded.T * np.minimum(squares, 4 * d)) @ bounded / n)

    def compute_fit(k: int) -> float:
        try:
            within = fit_kmeans(points, np.ones(n), min(k, max(n // 2, 1)), run, 1).within_ss
        except DegenerateFit:
            return 0.0
        return float(-np.log(within / (n * d) + 1e-6))

    return np.array(
        [
            compute_fit(2),
            compute_fit(4),
            np.sqrt((third_moments**2).sum() / d),
            np.sqrt(squares).std(),
            -np.log(max(kurtoses[0], 1e-6) / max(kurtoses.mean(), 1e-6)),
            max(compute_valley_score(values) for values in points.T[:3]) / np.sqrt(n),
        ]
    )
