"""Point sets in one to three columns. A label of -1 marks a point that belongs to no class."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import special_ortho_group

from partita.arrays import Floats, Ints

type Rng = np.random.Generator
type PointSet = tuple[Floats, list[Ints]]  # The points, and each acceptable labelling.


def draw_log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_sizes(rng: Rng, n: int, k: int, min_size: int = 8) -> Ints:
    """Split about n rows into k classes: equal, mildly unequal or very unequal."""
    fractions = np.exp(
        rng.normal(size=k) * rng.choice([0, 0.3, 0.6, 1.1], p=[0.35, 0.3, 0.2, 0.15])
    )
    return np.maximum(np.rint(n * fractions / fractions.sum()), min_size).astype(np.int64)


def rotate_points(rng: Rng, X: Floats) -> Floats:
    return X @ special_ortho_group.rvs(X.shape[1], random_state=rng) if X.shape[1] > 1 else X


def draw_directions(rng: Rng, n: int, d: int) -> Floats:
    X = rng.normal(size=(n, d))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def draw_ball(rng: Rng, n: int, d: int) -> Floats:
    return draw_directions(rng, n, d) * rng.random((n, 1)) ** (1 / d)


def draw_positions(rng: Rng, n: int) -> Floats:
    """Positions along a curve in [0, 1]: random, or evenly spaced as in a drawn figure."""
    positions = rng.random(n) if rng.random() < 0.7 else np.linspace(0, 1, n)
    if rng.random() < 0.3:  # The density rises and falls along the curve.
        frequency = np.pi * rng.integers(1, 7)
        positions += rng.uniform(-0.65, 0.65) * np.sin(frequency * positions) / frequency
    return positions


def stack_classes(parts: list[Floats]) -> PointSet:
    return np.vstack(parts), [np.repeat(np.arange(len(parts)), [len(part) for part in parts])]


def draw_blobs(rng: Rng, n: int, d: int) -> PointSet:
    """2 to 50 convex groups, from overlapping to far apart."""
    k = int(rng.integers(2, 10) if rng.random() < 0.65 else draw_log_uniform(rng, 10, 51))
    sizes = draw_sizes(rng, max(n, k * int(rng.integers(25, 90))), k)
    scales = np.exp(rng.normal(size=k) * rng.choice([0, 0.2, 0.5]))
    elongation = rng.choice([0, 0.3, 0.7])
    separation = draw_log_uniform(rng, 2.9, 8)
    profile = rng.choice(["normal", "ball", "heavy", "skewed"], p=[0.62, 0.14, 0.14, 0.1])
    maps = [
        rotate_points(rng, np.diag(s * np.exp(elongation * rng.normal(size=d)))) for s in scales
    ]
    if rng.random() < 0.2:
        maps = [maps[0]] * k
    centres = _arrange_centres(rng, maps, separation)
    parts = []
    for size, linear_map, centre in zip(sizes, maps, centres, strict=True):
        X = 2.1 * draw_ball(rng, size, d) if profile == "ball" else rng.normal(size=(size, d))
        if profile == "heavy":
            X *= 0.75 / np.sqrt(rng.chisquare(4, (size, 1)) / 4)
        elif profile == "skewed":
            X[:, 0] = (rng.gamma(3, size=size) - 3) / np.sqrt(3)
        parts.append(centre + X @ linear_map)
    return stack_classes(parts)


def _arrange_centres(rng: Rng, maps: list[Floats], separation: float) -> Floats:
    """Centres on a grid or at random, at least `separation` mean standard deviations apart."""
    k, d = len(maps), len(maps[0])
    if rng.random() < 0.12:
        side = int(np.ceil(k ** (1 / d)))
        grid = np.indices([side] * d).reshape(d, -1).T[:k]
        return grid * separation * np.mean([np.linalg.norm(each, 2) for each in maps])
    centres, extent = np.zeros((1, d)), separation * k ** (1 / d) * rng.uniform(0.2, 0.8)
    stacked = np.array(maps)
    while (index := len(centres)) < k:
        centre = rng.uniform(-extent, extent, d)
        offsets = centres - centre
        spreads = np.linalg.norm(np.einsum("kij,kj->ki", stacked[:index], offsets), axis=1)
        spreads += np.linalg.norm(offsets @ maps[index].T, axis=1)
        if ((offsets**2).sum(axis=1) > separation * spreads / 2).all():
            centres = np.vstack([centres, centre])
        else:
            extent *= 1.004
    return centres


def draw_figure(rng: Rng, n: int, d: int) -> Floats:
    """One group of about unit radius: a solid, an outline or a curve."""
    kind = rng.choice(
        ["ball", "box", "triangle", "normal", "ring", "arc", "bar", "wave", "corner", "frame"]
    )
    if kind == "ball":
        return draw_ball(rng, n, d) * rng.uniform(0.4, 1, d)
    if kind == "box":
        return rng.uniform(-1, 1, (n, d)) * rng.uniform(0.25, 1, d)
    if kind == "triangle":
        return rng.dirichlet(np.ones(d + 1), n) @ (1.3 * draw_directions(rng, d + 1, d))
    if kind == "normal":
        return rng.normal(size=(n, d)) * rng.uniform(0.12, 0.4, d)
    t, X = draw_positions(rng, n), np.zeros((n, d))
    if kind in ("ring", "arc"):
        angles = t * np.pi * (2 if kind == "ring" else rng.uniform(0.6, 1.6))
        X[:, 0], X[:, 1] = np.cos(angles), np.sin(angles)
    elif kind == "frame":  # A rectangle's outline, closed or open.
        angles = t * np.pi * rng.choice([1.3, 2])
        X[:, 0], X[:, 1] = np.cos(angles), np.sin(angles)
        X *= rng.uniform(0.6, 1.3, d) / np.abs(X).max(axis=1, keepdims=True)
    else:
        X[:, 0] = 3 * t - 1.5
        if kind == "wave":
            X[:, 1] = rng.uniform(0.2, 0.6) * np.sin(t * rng.uniform(4, 14))
        elif kind == "corner":
            X[:, 1] = rng.uniform(0.5, 1.5) * np.abs(X[:, 0] - rng.uniform(-0.5, 0.5))
    width = draw_log_uniform(rng, 0.008, 0.18)
    return X + width * (rng.normal(size=(n, d)) if rng.random() < 0.5 else 2 * draw_ball(rng, n, d))


def draw_figures(rng: Rng, n: int, d: int) -> PointSet:
    """Groups of different shapes, packed so that they nearly touch or enclose each other."""
    k = int(draw_log_uniform(rng, 2, 13))
    gap_factor, size_exponent = draw_log_uniform(rng, 1.2, 6), rng.uniform(0, 0.5)
    sizes = np.sort(draw_sizes(rng, max(n, 90 * k), k, 25))[::-1]
    parts: list[Floats] = []
    for size in sizes:
        scale = (size / sizes[0]) ** size_exponent * np.exp(0.3 * rng.normal())
        X = rotate_points(rng, draw_figure(rng, size, d)) * scale
        if parts:
            tree, extent = KDTree(np.vstack(parts)), 0.3
            gap = gap_factor * max(map(_compute_spacing, [X, parts[0]]))
            while tree.query(X + (offset := rng.uniform(-extent, extent, d)))[0].min() < gap:
                extent *= 1.06
            X += offset
        parts.append(X)
    return stack_classes(parts)


def _compute_spacing(X: Floats) -> float:
    return float(np.median(KDTree(X).query(X, 4)[0][:, -1]))


def draw_shells(rng: Rng, n: int, d: int) -> PointSet:
    """Concentric rings or spheres, often round a core, and sometimes two such systems."""
    parts, system_count = [], rng.choice([1, 2], p=[0.85, 0.15])
    for system in range(system_count):
        k, width = int(rng.integers(2, 5)), rng.uniform(0.03, 0.17)
        radii = np.arange(k) * 1.0 + rng.choice([0, rng.uniform(0.5, 1.5)])
        fractions = (radii + 0.5) ** rng.uniform(0, d - 1)
        for radius, fraction in zip(radii, fractions / fractions.sum(), strict=True):
            size = max(int(max(n, 130 * k * (d - 1)) * fraction), 40)
            X = radius * draw_directions(rng, size, d) + width * rng.normal(size=(size, d))
            if d == 2 and radius == radii[-1] and rng.random() < 0.25:
                X = X[X[:, 0] < radius * rng.uniform(0.3, 0.9)]
            parts.append(X + system * 7)
    return stack_classes(parts)


def draw_curves(rng: Rng, n: int, d: int) -> PointSet:
    """Interleaved spirals, moons, parallel stripes or waves, and linked rings."""
    kind = rng.choice(["spirals", "moons", "stripes", "links" if d == 3 else "stripes"])
    k, width = int(rng.choice([2, 3, 4, 5], p=[0.45, 0.3, 0.15, 0.1])), rng.uniform(0.02, 0.17)
    turns, length, bend = rng.uniform(0.6, 2), draw_log_uniform(rng, 3, 16), rng.uniform(0, 1.5)
    frequency, overlap, parts = rng.choice([0, 3.1, 6.3, 12]), rng.uniform(0.1, 0.6), []
    is_flat = rng.random() < 0.3
    min_size = int(60 * turns * k) if kind == "spirals" else 90
    for index, size in enumerate(draw_sizes(rng, max(n, 130 * k), k, min_size)):
        t, X = draw_positions(rng, size), np.zeros((size, d))
        if kind == "spirals":
            angles = 2 * np.pi * turns * np.sqrt(0.05 + t)
            X[:, 0], X[:, 1] = (f(angles + 2 * np.pi * index / k) for f in (np.cos, np.sin))
            X *= angles[:, None] * k / (2 * np.pi)
        elif kind == "moons":
            X[:, 0] = 1.4 * (np.cos(np.pi * t) + index * (1 + 0.25 * (k > 2)))
            X[:, 1] = 1.4 * (-1) ** index * (np.sin(np.pi * t) - overlap / 2)
        elif kind == "links":
            X[:, 0] = np.cos(2 * np.pi * t) + 1.35 * index
            X[:, 1 + index % 2] = np.sin(2 * np.pi * t)
            X *= 1.3
        else:
            X[:, 0], X[:, 1] = length * t, index + bend * np.sin(frequency * t) * length / 12
        parts.append(
            X + width * (1.8 * draw_ball(rng, size, d) if is_flat else rng.normal(size=(size, d)))
        )
    return stack_classes(parts)


def draw_touching_solids(rng: Rng, n: int, d: int) -> PointSet:
    """Uniform discs, diamonds or slabs in a chain, with a narrow neck or a thin gap between."""
    k, kind = int(rng.integers(2, 6)), rng.choice(["disc", "diamond", "slab"])
    centre, parts, previous_radius = np.zeros(d), [], 0.0
    for index in range(k):
        radius = rng.uniform(0.55, 1) if kind == "disc" else 1.0
        size = max(int(n / k * radius**2), 70)
        X = draw_ball(rng, size, d) if kind == "disc" else rng.uniform(-1, 1, (size, d))
        if kind == "diamond":
            X = rng.dirichlet(np.ones(d + 1), size)[:, :d] * np.sign(X)
        elif kind == "slab":  # With a density gradient.
            X[:, 0] = (2 * rng.random(size) ** rng.uniform(0.55, 1) - 1) * (-1) ** index
        spacing = rng.uniform(1.1, 1.3) if kind == "slab" else rng.uniform(0.97, 1.12)
        angle = rng.uniform(-1, 1) * (kind == "disc")
        centre[:2] += (
            spacing * (radius + previous_radius) * np.array([np.cos(angle), np.sin(angle)])
        )
        parts.append(centre + radius * X)
        previous_radius = radius
    return stack_classes(parts)


def draw_superimposed(rng: Rng, n: int, d: int) -> PointSet:
    """Normal groups that differ in density or direction: a dense core in a cloud, or a cross."""
    k, is_cross, parts = int(rng.integers(2, 5)), rng.random() < 0.5, []
    for index, size in enumerate(draw_sizes(rng, n, k, 50)):
        X = rng.normal(size=(size, d))
        if is_cross:
            X[:, 1:] *= rng.uniform(0.04, 0.2)
            X[:, 0] += rng.choice([0, 2.2])
            angle = np.pi * (index + rng.uniform(-0.2, 0.2)) / k
            cosine, sine = np.cos(angle), np.sin(angle)
            X[:, :2] = X[:, :2] @ np.array([[cosine, sine], [-sine, cosine]])
        elif index:
            X = X * rng.uniform(0.08, 0.3) + rng.uniform(1, 3) * draw_directions(rng, 1, d)
        parts.append(X)
    return stack_classes(parts)


def draw_hierarchy(rng: Rng, n: int, d: int) -> PointSet:
    """Groups of groups. Both levels are acceptable."""
    outer_count, parts, outer_labels = int(rng.integers(2, 5)), [], []
    spacing = draw_log_uniform(rng, 14, 40)
    for outer, centre in enumerate(_arrange_centres(rng, [np.eye(d)] * outer_count, spacing)):
        maps = [np.eye(d) * draw_log_uniform(rng, 0.4, 1.2)] * int(rng.integers(1, 5))
        for offset in _arrange_centres(rng, maps, rng.uniform(4, 7)):
            size = max(int(n / outer_count / len(maps)), 20)
            parts.append(centre + offset + rng.normal(size=(size, d)) @ maps[0])
            outer_labels += [outer] * size
    X, labellings = stack_classes(parts)
    return X, [*labellings, np.array(outer_labels)]


SCENES = {
    draw_blobs: 0.33,
    draw_figures: 0.25,
    draw_curves: 0.14,
    draw_shells: 0.09,
    draw_touching_solids: 0.08,
    draw_superimposed: 0.06,
    draw_hierarchy: 0.05,
}


def draw_shapes(rng: Rng) -> PointSet:
    """One scene, sometimes with noise points, a bridge, a small far group or other units."""
    scene = list(SCENES)[rng.choice(len(SCENES), p=list(SCENES.values()))]
    d = int(rng.choice([1, 2, 3], p=[0.06, 0.76, 0.18] if scene is draw_blobs else [0, 0.85, 0.15]))
    is_dense = rng.random() < 0.1  # Many points on a noisy background, as in a scanned drawing.
    X, labellings = scene(rng, 4000 if is_dense else int(draw_log_uniform(rng, 120, 2000)), d)
    n, extra_parts, extra_labels = len(X), [X[:0]], []
    if rng.random() < (0.8 if is_dense else 0.2):
        count = int(n * draw_log_uniform(rng, 0.05 if is_dense else 0.01, 0.22))
        margin = 0.1 * np.ptp(X, axis=0)
        extra_parts.append(rng.uniform(X.min(axis=0) - margin, X.max(axis=0) + margin, (count, d)))
        extra_labels += [-1] * count
    for _ in range(rng.integers(1, 3) if rng.random() < (0.5 if is_dense else 0.08) else 0):
        start, stop = X[rng.choice(n, 2, replace=False)]
        count = max(n // 60, 5)
        extra_parts.append(start + np.linspace(0, 1, count)[:, None] * (stop - start))
        extra_labels += [-1] * count
    if rng.random() < 0.06:
        count, spread = int(rng.integers(5, 15)), X[labellings[0] == 0].std(axis=0).min()
        offset = draw_directions(rng, 1, d) * np.ptp(X, axis=0).max() * rng.uniform(1.2, 3)
        extra_parts.append(X.mean(axis=0) + offset + 0.5 * spread * rng.normal(size=(count, d)))
        extra_labels += [labellings[0].max() + 1] * count
    X = np.vstack([X, *extra_parts])
    if rng.random() < 0.5:
        X = rotate_points(rng, X)
    if rng.random() < 0.12:
        X = X * np.exp(2 * rng.normal(size=d))
    if rng.random() < 0.5:
        X = X - X.min(axis=0) + X.std(axis=0) * rng.random(d)
    if rng.random() < 0.15:
        step = np.ptp(X, axis=0) / rng.integers(80, 400)
        X = np.rint(X / step) * step
    return X, [np.append(labels, extra_labels).astype(np.int64) for labels in labellings]
