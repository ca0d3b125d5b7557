"""Step 1: exclude the columns that do not discriminate between clusters."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from partita.algorithms.agreement import build_contingency_table
from partita.analysis.auto.marginals import bin_columns, compute_valley_score, spread_ties
from partita.arrays import Floats, Ints, Mask
from partita.tables.table import Table

MAX_LEVEL_COUNT = 20
MAX_TESTED_COLUMNS = 60  # In a wider table, a few unrelated columns do no harm.
SIGNIFICANCE_LEVEL = 0.01  # For each column's dependence on any other.
MIN_VALLEY_SCORE = 3.0

CONSTANT = "constant"
TOO_MANY_LEVELS = f"over {MAX_LEVEL_COUNT} levels"
REDUNDANT = "repeats or subdivides another category"
UNRELATED = "unrelated to every other column"


@dataclass(frozen=True)
class ColumnSelection:
    numbers: list[str]
    categories: list[str]
    excluded: dict[str, str]  # The reason, by column name.


def screen_columns(table: Table, may_exclude: bool) -> ColumnSelection:
    """Select among the columns of the sample `table`. A constant is excluded in any case."""
    names, is_category = table.names, table.categorical
    is_constant = ~(np.fmin.reduce(table.X) < np.fmax.reduce(table.X))
    reasons: dict[int, str] = {}
    if not is_constant.all():
        reasons |= dict.fromkeys(np.flatnonzero(is_constant).tolist(), CONSTANT)

    def get_remaining(is_included: Mask) -> Ints:
        return np.array([j for j in np.flatnonzero(is_included) if j not in reasons], np.int64)

    if may_exclude and len(get_remaining(~is_category)):
        reasons |= _screen_categories(table, get_remaining(is_category))
    if may_exclude and 2 <= len(columns := get_remaining(~is_constant)) <= MAX_TESTED_COLUMNS:
        reasons |= dict.fromkeys(_find_unrelated_columns(table, columns), UNRELATED)
    return ColumnSelection(
        [names[column] for column in get_remaining(~is_category)],
        [names[column] for column in get_remaining(is_category)],
        {names[column]: reasons[column] for column in sorted(reasons)},
    )


def _screen_categories(table: Table, columns: Ints) -> dict[int, str]:
    """Given both city and country, a mixture would find the countries and nothing else."""
    reasons: dict[int, str] = {}
    kept_codes: list[Ints] = []
    columns = columns[np.argsort(table.n_levels[columns], kind="stable")]
    for column, codes in zip(columns, bin_columns(table, columns), strict=True):
        if codes.max() >= MAX_LEVEL_COUNT:
            reasons[column] = TOO_MANY_LEVELS
        elif any(_is_subdivision(codes, other) for other in kept_codes[:MAX_TESTED_COLUMNS]):
            reasons[column] = REDUNDANT
        else:
            kept_codes.append(codes)
    return reasons


def _is_subdivision(fine: Ints, coarse: Ints) -> bool:
    """Whether the codes `fine` predict `coarse` with under 2% of the errors of a constant."""
    is_observed = (fine >= 0) & (coarse >= 0)
    row_count = is_observed.sum()
    if row_count < 5 * (fine.max() + 1):
        return False
    shape = int(fine.max()) + 1, int(coarse.max()) + 1
    counts = build_contingency_table(fine[is_observed], coarse[is_observed], shape)
    error_count = row_count - counts.max(axis=1).sum()
    return bool(error_count < 0.02 * (row_count - counts.sum(axis=0).max()))


def _find_unrelated_columns(table: Table, columns: Ints) -> Ints:
    """Return the columns with no dependence on another and no valley.

    If that is all of them, the numeric columns are kept: they may still have a joint shape.
    """
    is_numeric = ~table.categorical[columns]
    p_values = _test_independence(bin_columns(table, columns))
    is_informative = p_values.min(axis=1) * (len(columns) - 1) < SIGNIFICANCE_LEVEL
    for index in np.flatnonzero(is_numeric & ~is_informative):
        # The more columns are tested, the higher a score chance can give.
        min_score = np.sqrt(MIN_VALLEY_SCORE**2 + 2 * np.log(len(columns)))
        is_informative[index] = _score_multimodality(table.X[:, columns[index]]) > min_score
    if not is_informative.any():
        return columns[~is_numeric & is_numeric.any()]
    if is_numeric.sum() <= 2:  # A shape in the plane needs both of its coordinates.
        is_informative |= is_numeric
    return columns[~is_informative]


def _test_independence(codes: Ints) -> Floats:
    """Return the p-values (d, d) of Pearson's test for each pair of `codes` (d, n).

    The strongest monotonic trend is tested too, as it has more power in a small table.
    """
    level_counts = codes.max(axis=1) + 1
    indicators, trends = [], []
    for column_codes, level_count in zip(codes, level_counts, strict=True):
        is_observed = column_codes >= 0
        block = (column_codes[:, None] == np.arange(level_count)).astype(float)
        frequencies = block[is_observed].mean(axis=0)
        centred = (block - frequencies) * is_observed[:, None]
        indicators.append(centred / np.sqrt(frequencies * is_observed.mean()))
        trend = centred @ np.arange(level_count)
        trends.append(trend / max(float(trend.std()), 1e-12))
    n, stacked = codes.shape[1], np.hstack(indicators)
    starts = np.cumsum(level_counts) - level_counts
    statistics = np.add.reduceat(np.add.reduceat((stacked.T @ stacked) ** 2, starts), starts, 1) / n
    df = np.maximum(np.outer(level_counts - 1, level_counts - 1), 1)
    trend_statistics = (np.array(trends) @ np.array(trends).T) ** 2 / n
    p_values: Floats = 2 * np.minimum(chdtrc(df, statistics), chdtrc(1, trend_statistics))
    np.fill_diagonal(p_values, 1)
    return p_values


def _score_multimodality(values: Floats) -> float:
    """Return the valley score. A spike at one value, such as zero, does not count as a mode."""
    values = values[~np.isnan(values)]
    levels, counts = np.unique(values, return_counts=True)
    if counts.max() > 0.3 * len(values):
        values = values[values != levels[counts.argmax()]]
    return compute_valley_score(spread_ties(values, np.random.default_rng(0)))
