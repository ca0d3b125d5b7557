"""Initial responsibilities for EM: from Ward trees, from k-means, at random, or by split and merge.

Starts are responsibilities of rows, not parameters, so they do not depend on the order of the
columns or the names of the levels. The partially whitened view is the SVD transformation of
Scrucca and Raftery (2015); split and merge follows Ueda, Nakano, Ghahramani and Hinton (2000).
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from partita.algorithms.partition.kmeans import fit_kmeans
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats, Ints, Labels

MAX_WARD_ROWS = 600
MAX_KMEANS_ROWS = 1000
VIEW_COUNT = 3

# Given k and the row indices (n,) and weights (n,) of a sample, yields responsibilities (k, n).
type Initialiser = Callable[[int, Ints, Floats], Iterable[Floats]]


def encode_one_hot(labels: Ints, k: int) -> Floats:
    """Convert labels (n,) to responsibilities (k, n). A negative label gives a column of zeros."""
    return np.asarray(labels == np.arange(k)[:, None], np.float64)


def generate_split_merge_starts(
    responsibilities: Floats, weights: Floats, get_points: Callable[[int], Floats],
    count: int, rng: np.random.Generator,
) -> Iterator[Floats]:  # fmt: skip
    """Yield `count` copies of responsibilities (k, n) with one component removed and one split.

    A component is more likely to be removed the more it overlaps others. `get_points(component)`
    gives the coordinates (d, n) in which a random hyperplane splits it. Every second start merges
    the removed component into the one that is split, which moves the boundary between them.
    """
    overlaps = (responsibilities * weights) @ responsibilities.T + 1e-9
    np.fill_diagonal(overlaps, 0.0)
    k = len(overlaps)
    redundancies = overlaps.sum(axis=1) / (responsibilities @ weights + 1e-9) + 0.1
    for index in range(count):
        start = responsibilities.copy()
        removed = rng.choice(k, p=redundancies / redundancies.sum())
        split = int(removed + rng.integers(1, k)) % k
        if index % 2:
            split = rng.choice(k, p=overlaps[removed] / overlaps[removed].sum())
            start[split] += start[removed]
        fractions = start[split] * weights + 1e-300
        fractions /= fractions.sum()
        points = get_points(split)
        centred = points - (points @ fractions)[:, None]
        direction = centred @ (np.sqrt(fractions) * rng.normal(size=len(fractions)))
        direction = np.linalg.lstsq((centred * fractions) @ centred.T, direction)[0]
        start[removed] = start[split] * np.where(direction @ centred > 0, 0.99, 0.01)
        start[split] -= start[removed]
        yield start


class StartGenerator:
    """An `Initialiser` that yields one start for each of `strategies`: ward, kmeans or random.

    `embed_rows` maps row indices (n,) to coordinates (n, d). Repeats of a strategy cycle through
    the views of `_SampleViews`. `smoothing` is the fraction of each row's responsibility that is
    divided equally among the components, so that no probability starts at 0. A random start
    assigns `rows_per_component` rows to each component.
    """

    def __init__(
        self, embed_rows: Callable[[Ints], Floats], strategies: Sequence[str], run: RunContext,
        smoothing: float = 0.0, rows_per_component: int = 1,
    ) -> None:  # fmt: skip
        self._embed_rows, self._strategies, self._run = embed_rows, strategies, run
        self._smoothing, self._rows_per_component = smoothing, rows_per_component
        self._views_by_sample: dict[int, _SampleViews] = {}

    def __call__(self, k: int, indices: Ints, weights: Floats) -> Iterator[Floats]:
        if k == 1:
            yield np.ones((1, len(indices)))
            return
        key = hash(indices.tobytes())
        if key not in self._views_by_sample:
            self._views_by_sample[key] = _SampleViews(self._embed_rows(indices), weights, self._run)
        views, has_start = self._views_by_sample[key], False
        for index, strategy in enumerate(self._strategies):
            run = self._run.branch("start", k, index)
            view = self._strategies[:index].count(strategy) % VIEW_COUNT
            try:
                if strategy == "random":
                    start = self._draw_random_start(k, weights, run.make_rng())
                elif strategy == "ward":
                    start = encode_one_hot(views.cut_ward_tree(k, view), k)
                else:
                    start = encode_one_hot(views.run_kmeans(k, view, run), k)
            except DegenerateFit:
                continue
            has_start = True
            mean_responsibility = (start @ weights).mean() / weights.sum()
            yield (1 - self._smoothing) * start + self._smoothing * mean_responsibility
        if not has_start:
            yield self._draw_random_start(k, weights, self._run.make_rng("start", k))

    def _draw_random_start(self, k: int, weights: Floats, rng: np.random.Generator) -> Floats:
        """Give each component its own random rows, and 2% of that weight spread over all rows."""
        n, count = len(weights), k * self._rows_per_component
        rows = rng.choice(n, count, replace=count > n, p=weights / weights.sum())
        start = np.full((k, n), 0.02 * self._rows_per_component / weights.sum())
        start[np.arange(count) % k, rows] += rng.uniform(0.5, 1.5, count) / weights[rows]
        return start


class _SampleViews:
    """A sample's points (n, d) in three views: standardised, partially whitened and unscaled.

    Each clustering method labels a random subset of the rows; the others get the label -1.
    """

    def __init__(self, points: Floats, weights: Floats, run: RunContext) -> None:
        rng = run.make_rng("scene")
        self._weights, self._row_order = weights, rng.permutation(len(points))
        # Without jitter, rounding would break ties in distance, so column order would matter.
        jitter = rng.uniform(1, 1 + 1e-6, (len(points), 1))
        self._centred = (points - points.mean(axis=0)) * jitter
        self._ward_linkages: dict[int, Floats] = {}

    @cached_property
    def _views(self) -> list[Floats]:
        sd = self._centred.std(axis=0)
        is_constant = sd <= 1e-5 * np.abs(self._centred).max(axis=0)
        standardised = self._centred / np.where(is_constant, 1, sd)
        subset = standardised[self._row_order[:MAX_KMEANS_ROWS]]
        _, singular_values, axes = np.linalg.svd(subset, full_matrices=False)
        singular_values = np.maximum(singular_values, 1e-4 * singular_values[0] + 1e-150)
        return [standardised, standardised @ (axes.T / np.sqrt(singular_values)), self._centred]

    def cut_ward_tree(self, k: int, view: int) -> Ints:
        rows = self._row_order[:MAX_WARD_ROWS]
        if len(rows) < max(k, 2) or (len(rows) < len(self._row_order) and len(rows) < 10 * k):
            raise DegenerateFit
        if view not in self._ward_linkages:
            # Our kernels would save 4 ms, and add 2 s of compilation to the first job.
            self._ward_linkages[view] = linkage(pdist(self._views[view][rows]), "ward")
        return self._scatter_labels(rows, fcluster(self._ward_linkages[view], k, "maxclust") - 1)

    def run_kmeans(self, k: int, view: int, run: RunContext) -> Ints:
        rows = self._row_order[: max(MAX_KMEANS_ROWS, 50 * k)]
        solution = fit_kmeans(self._views[view][rows], self._weights[rows], k, run, 1, max_iter=10)
        return self._scatter_labels(rows, solution.labels)

    def _scatter_labels(self, rows: Ints, labels: Labels) -> Ints:
        all_labels = np.full(len(self._row_order), -1)
        all_labels[rows] = labels
        return all_labels
