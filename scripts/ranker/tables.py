"""Tables like real ones: latent classes, seen through skewed, rounded and categorical columns."""

import numpy as np

from partita.arrays import Floats, Ints
from scripts.ranker.shapes import Rng, draw_ball, draw_directions, draw_log_uniform, draw_sizes

type ColumnArrays = dict[str, np.ndarray]

CLASS_COUNT_PROBABILITIES = {2: 0.3, 3: 0.27, 4: 0.13, 5: 0.08, 6: 0.08, 7: 0.07, 8: 0.04, 10: 0.03}


def draw_latent_values(rng: Rng, labels: Ints, d: int) -> Floats:
    """Return standardised values (n, d) whose means, spreads and correlations vary by class."""
    n, k = len(labels), labels.max() + 1
    rank = int(rng.integers(1, min(d, 6) + 1))
    correlation = rng.choice([0.2, 0.6, 1.0, 1.8]) / np.sqrt(rank)
    loadings = correlation * rng.normal(size=(rank, d)) * rng.uniform(0.4, 1.6, (rank, 1))
    if rng.random() < 0.3:  # A size factor, which all columns share.
        loadings[0] = draw_log_uniform(rng, 1, 7) * rng.uniform(0.7, 1.3, d)
    heterogeneity = rng.choice([0, 0.2, 0.4, 0.6])
    tail_df = rng.choice([200, 12, 5], p=[0.45, 0.35, 0.2])
    irregularity = rng.choice([0, 0.3, 0.7])  # The probability of each departure from normality.
    means = _draw_class_means(rng, k, loadings)
    X = np.empty((n, d))
    for label in range(k):
        size = int((labels == label).sum())
        factors = rng.normal(size=(size, rank))
        if rng.random() < 0.25:
            factors[:, 0] = rng.uniform(-1.7, 1.7, size)
        elif rng.random() < 0.25:
            factors[:, 0] = (rng.gamma(3, size=size) - 3) / np.sqrt(3)
        own_loadings = loadings + heterogeneity * correlation * rng.normal(size=(rank, d))
        values = factors @ own_loadings + rng.normal(size=(size, d))
        if rng.random() < irregularity:  # A curved class.
            values += 0.25 * (factors[:, :1] ** 2 - 1) * correlation * rng.normal(size=d)
        if rng.random() < irregularity:  # Subgroups that are much closer than the classes are.
            offsets = rng.normal(size=(3, d)) * min(1.6 / d**0.35, 0.8)
            values += offsets[rng.choice(3, size, p=rng.dirichlet([2] * 3))]
        if rng.random() < irregularity:  # A tail of severe cases.
            values += rng.exponential(size=(size, 1)) ** 1.5 * 0.5 * rng.normal(size=d)
        values *= np.exp(heterogeneity * (0.7 * rng.normal() + 0.6 * rng.normal(size=d)))
        values /= np.sqrt(rng.chisquare(tail_df, (size, 1)) / tail_df)
        X[labels == label] = means[label] + values
    return (X - X.mean(axis=0)) / X.std(axis=0)


def _draw_class_means(rng: Rng, k: int, loadings: Floats) -> Floats:
    """Means (k, d) whose median Mahalanobis distance to the nearest one is 2.3 to 8."""
    rank, d = loadings.shape
    if k == 1:
        return np.zeros((1, d))
    layout = rng.choice(["random", "ordered", "nested"], p=[0.6, 0.2, 0.2])
    dimension = int(rng.integers(min(k - 1, 2), k))
    positions = rng.normal(size=(k, dimension)) + 1.2 * draw_directions(rng, k, dimension)
    if layout == "ordered":
        positions *= 0.25
        positions[:, 0] += np.cumsum(rng.uniform(0.7, 1.5, k))
    elif layout == "nested":
        positions += 1.5 * rng.normal(size=(3, dimension))[rng.integers(3, size=k)]
    directions = rng.normal(size=(dimension, d)) * (
        rng.random((dimension, d)) < rng.uniform(0.4, 1)
    )
    directions += 0.1 * rng.normal(size=(dimension, d))
    if rng.random() < 0.6:  # Classes often differ along the factors that vary within them.
        directions += rng.normal(size=(dimension, rank)) @ loadings * rng.uniform(0.5, 2)
    means = positions @ directions
    whitened = np.linalg.solve(np.linalg.cholesky(loadings.T @ loadings + np.eye(d)), means.T).T
    distances = np.linalg.norm(whitened[:, None] - whitened, axis=2) + 1e9 * np.eye(k)
    separation = draw_log_uniform(rng, 2.3, 6.5) * max(d / 10, 1) ** 0.3
    return means * separation / np.median(distances.min(axis=1))


def convert_to_columns(rng: Rng, Z: Floats, has_classes: bool) -> ColumnArrays:
    """Give each latent column a type and a marginal distribution, and add unrelated columns."""
    n, d = Z.shape
    style = rng.choice(
        ["plain", "skewed", "counts", "mixed", "categories", "ratings"],
        p=[0.35, 0.23, 0.09, 0.18, 0.11, 0.04] if has_classes else [0.3, 0.3, 0.15, 0, 0, 0.25],
    )
    if d > 60 and style not in ("plain", "skewed"):
        style = "plain"
    kinds = {
        "plain": {"plain": 0.85, "skewed": 0.15},
        "skewed": {"plain": 0.3, "skewed": 0.7},
        "counts": {"count": 0.6, "zeros": 0.4} if has_classes else {"count": 1},
        "mixed": {"plain": 0.35, "skewed": 0.15, "binary": 0.25, "nominal": 0.15, "rating": 0.1},
        "categories": {"binary": (fraction := rng.choice([0.3, 1])), "nominal": 1 - fraction},
        "ratings": {"rating": 1},
    }[style]
    has_common_unit, skew = rng.random() < 0.4, rng.uniform(0.25, 1.1)
    level_count = int(rng.choice([4, 5, 5, 7, 10]))
    if rng.random() < 0.3:
        Z = np.hstack([Z, rng.normal(size=(n, int(rng.integers(1, max(d // 2, 1) + 2))))])
    columns: ColumnArrays = {}
    for index, z in enumerate(Z.T):
        match rng.choice(list(kinds), p=list(kinds.values())):
            case "plain":
                values = np.round(z + 6, rng.choice([1, 2, 4]))
            case "skewed":
                values = np.round(np.exp(skew * rng.uniform(0.5, 1.3) * np.clip(z, -5, 5)), 3)
            case "count":
                values = rng.poisson(draw_log_uniform(rng, 1.5, 30) * np.exp(0.6 * z.clip(-4, 4)))
            case "zeros":
                noisy = z.clip(-4, 4) + 0.4 * rng.normal(size=n)
                values = np.round(np.maximum(np.expm1(noisy - rng.uniform(-0.5, 1.6)), 0), 2)
            case "rating":
                values = np.rint(level_count * (rng.uniform(0.45, 0.7) + 0.23 * z))
                values = values.clip(1, level_count).astype(np.int64)
            case "binary":
                values = np.where(z > 0.6 * rng.normal(), "yes", "no")
            case _:
                slopes = 1.5 * rng.normal(size=int(rng.integers(3, 6)))
                utilities = z[:, None] * slopes + rng.gumbel(size=(n, len(slopes)))
                values = np.array(list("abcde"))[utilities.argmax(axis=1)]
        if values.dtype.kind == "f":
            values = values * np.exp((0.3 if has_common_unit else 2) * rng.normal())
        columns[f"x{index}"] = values
    if rng.random() < 0.15:
        columns |= draw_independent_categories(rng, n, int(rng.integers(1, 4)))
    if rng.random() < 0.12:
        rate = rng.uniform(0.01, 0.12)
        columns = {
            name: np.where(rng.random(n) < rate, None, values.astype(object))
            for name, values in columns.items()
        }
    return columns


def draw_independent_categories(rng: Rng, n: int, d: int) -> ColumnArrays:
    counts = rng.integers(2, 7, d)
    return {
        f"c{index}": rng.choice(list("abcdef"[:count]), n, p=rng.dirichlet([3] * count))
        for index, count in enumerate(counts)
    }


def draw_latent_classes(rng: Rng, labels: Ints) -> ColumnArrays:
    """Categories that are independent within each class."""
    k, concentration, columns = labels.max() + 1, rng.uniform(0.25, 1), {}
    max_level_count = rng.choice([2, 3, 5])
    for index in range(int(rng.integers(3 + k // 2, 16))):
        probabilities = rng.dirichlet([concentration] * rng.integers(2, max_level_count + 1), k)
        codes = (probabilities.cumsum(axis=1)[labels, :-1] < rng.random((len(labels), 1))).sum(1)
        columns[f"c{index}"] = np.array(list("abcde"))[codes]
    return columns


def _draw_column_count(rng: Rng) -> int:
    low, high = [(2, 4), (4, 14), (14, 60), (60, 500)][rng.choice(4, p=[0.13, 0.58, 0.24, 0.05])]
    return int(draw_log_uniform(rng, low, high))


def draw_table(rng: Rng) -> tuple[ColumnArrays, list[Ints]]:
    """A table with 2 to 10 classes, and their labels."""
    if rng.random() < 0.07:  # A tiny table, where only clear groups can be found.
        k, d = int(rng.integers(2, 4)), int(rng.integers(1, 5))
        labels = np.repeat(np.arange(k), rng.integers(3, rng.choice([6, 20]), k))
        centres = np.cumsum(rng.uniform(7, 25, (k, d)) * rng.choice([1, 3]), axis=0) * rng.choice(
            [-1, 1], d
        )
        return name_columns(centres[labels] + rng.normal(size=(len(labels), d))), [labels]
    k = rng.choice(list(CLASS_COUNT_PROBABILITIES), p=list(CLASS_COUNT_PROBABILITIES.values()))
    d = _draw_column_count(rng)
    n = int(draw_log_uniform(rng, max(80, 18 * k), 400 if d > 60 else 1600))
    labels = np.repeat(np.arange(k), draw_sizes(rng, n, k, 5))
    if rng.random() < 0.08:
        numbers = rng.normal(size=(k, rng.choice([0, 0, 2, 4, 6]))) * rng.uniform(0.7, 2.5)
        return name_columns(rng.normal(numbers[labels])) | draw_latent_classes(rng, labels), [
            labels
        ]
    return convert_to_columns(rng, draw_latent_values(rng, labels, d), True), [labels]


def draw_population(rng: Rng) -> ColumnArrays:
    """A table of one population: any correlations, skew and tails, but no classes."""
    n = int(draw_log_uniform(rng, 40, 2500) if rng.random() < 0.85 else rng.integers(6, 40))
    d = int(rng.integers(1, 4)) if rng.random() < 0.25 else min(_draw_column_count(rng), 100)
    kind = rng.choice(["factors", "uniform", "heavy", "categories"], p=[0.55, 0.2, 0.15, 0.1])
    if kind == "categories":
        columns = draw_independent_categories(rng, n, int(rng.integers(2, 12)))
        return columns | name_columns(rng.normal(size=(n, rng.choice([0, 2, 4]))))
    rank = int(rng.choice([1, 1, 2, d]))
    loadings = rng.choice([0, 0.5, 1, 2]) * (rng.normal(size=(rank, d)) * rng.choice([0.2, 1]) + 1)
    Z = rng.normal(size=(n, rank)) @ loadings + rng.normal(size=(n, d))
    Z /= Z.std(axis=0)
    if kind == "uniform":
        return name_columns(rng.random((n, d)) if rng.random() < 0.75 else draw_ball(rng, n, d))
    if kind == "heavy":
        tail_df = rng.uniform(2.5, 8)
        return name_columns(Z / np.sqrt(rng.chisquare(tail_df, (n, 1)) / tail_df))
    if rng.random() < 0.12:
        return name_columns(np.rint(Z * rng.uniform(1.5, 6)))
    return convert_to_columns(rng, Z, False)


def name_columns(X: Floats) -> ColumnArrays:
    return {f"x{index}": values for index, values in enumerate(X.T)}
