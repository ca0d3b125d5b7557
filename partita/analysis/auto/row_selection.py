"""The rows on which `auto` compares candidates. They depend on neither the seed nor row order."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints
from partita.schemas.methods.auto import MAX_SAMPLE_ROWS
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_numbers
from partita.tables.table import Table

MAX_PREPARED_ROWS = 20_000
MAX_PREPARED_CELLS = 400_000
MAX_REMOTE_ROWS = 20
MAX_SCANNED_COLUMNS = 20  # For remote rows.
POINT_MASS_FRACTION = 0.15  # A row that holds this much of the weight counts in full.


def get_sample_size(spec: Analysis) -> int:
    """Return the maximum sample size. Thin shapes in few columns need the most rows."""
    d = len(spec.columns.use or ())
    size = MAX_SAMPLE_ROWS if d <= 3 else min(max(100_000 // d, 1000), 2000)
    return max(size, 5 * max(spec.method.get_cluster_counts(), default=0))


def select_prepared_rows(spec: Analysis, frame: pl.DataFrame) -> Ints:
    """Return the rows of `frame` to which the candidates' preparations are fitted, ascending."""
    use = spec.columns.use or []
    size = max(min(MAX_PREPARED_ROWS, MAX_PREPARED_CELLS // len(use)), get_sample_size(spec))
    if len(frame) <= size:
        return np.arange(len(frame))
    order = np.argsort(frame.select(pl.col(use)).hash_rows().to_numpy())
    rows = order[_sample_systematically(np.ones(len(frame)), size)]
    numeric = [name for name in use if spec.columns.types[name] == "numeric"]
    columns = (convert_to_numbers(frame, name, spec) for name in numeric[:MAX_SCANNED_COLUMNS])
    return np.unique(np.concatenate([rows, *(_find_remote_rows(each, rows) for each in columns)]))


def select_sample_rows(table: Table, size: int) -> Ints:
    """Return about `size` indices into `table`, shuffled. Each is one unweighted observation."""
    # Fractional weights are not counts, so they carry no evidence of density.
    weights = np.ones(table.n) if (table.weights % 1).any() else table.weights
    unique = find_unique_rows(table.X, weights)
    order = np.lexsort(table.X[unique.rows].T[::-1][-MAX_SCANNED_COLUMNS:])
    rows = unique.rows[order]
    numbers = table.X[rows][:, ~table.categorical]
    counts = _count_observations(numbers, unique.weights[order])
    remote = np.zeros(0, np.int64)
    if counts.sum() <= size:
        indices = np.arange(len(rows)).repeat(counts.astype(np.int64))
    else:
        indices = _sample_systematically(counts, size)
        found = [_find_remote_rows(values, indices) for values in numbers.T[:MAX_SCANNED_COLUMNS]]
        remote = np.unique(np.concatenate([remote, *found]))[:MAX_REMOTE_ROWS]
        indices = indices[~np.isin(indices, remote)]
    return np.asarray(rows[np.append(remote, np.random.default_rng(0).permutation(indices))])


def _sample_systematically(weights: Floats, size: int) -> Ints:
    """Return the indices at `size` evenly spaced quantiles of `weights`."""
    cumulative = np.cumsum(weights)
    return np.asarray(cumulative.searchsorted((np.arange(size) + 0.5) * cumulative[-1] / size))


def _find_remote_rows(values: Floats, sample: Ints) -> Ints:
    """Return the rows farthest outside the range of `values[sample]`: a rare group may be there."""
    observed = values[sample][~np.isnan(values[sample])]
    if not len(observed):
        return sample[:0]
    low, high = np.quantile(observed / 4, [0.01, 0.99])
    deviations = np.abs(values / 4 - (low + high) / 2)
    rows = np.flatnonzero(deviations > 2 * (high - low))
    return rows[np.argsort(-deviations[rows])[:MAX_REMOTE_ROWS]] if low < high else rows[:0]


def _count_observations(numbers: Floats, weights: Floats) -> Floats:
    """Return how many independent observations each unique row stands for.

    Duplicates of a precise measurement count once. They count in full where independent rows
    coincide by chance: in categories, and where the adjacent grid point is occupied too.
    """
    if not numbers.shape[1] or weights.max() == 1:
        return weights
    grid = np.zeros(numbers.shape)
    for index, values in enumerate(np.nan_to_num(numbers).T):
        levels = np.unique(numbers[:, index])
        steps = np.diff(levels[~np.isnan(levels)])
        grid[:, index] = values / max(steps.min(initial=np.inf), 1e-12)
    repeated = np.flatnonzero(weights > 1)
    tree = KDTree(grid[find_unique_rows(grid).rows])
    distances = tree.query(grid[repeated], [2], p=np.inf, distance_upper_bound=1.5)[0][:, 0]
    is_point_mass = weights[repeated] >= POINT_MASS_FRACTION * weights.sum()
    counts = weights.copy()
    counts[repeated[np.isinf(distances) & ~is_point_mass]] = 1
    return counts
