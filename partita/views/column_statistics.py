"""The columns that are profiled, and their statistics in each cluster."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from partita.arrays import Floats, Ints
from partita.schemas.profile import LevelShare, Summary
from partita.schemas.shape import CATEGORIES, ColumnType
from partita.tables.convert import convert_to_category, convert_to_numbers
from partita.tables.moments import compute_quartiles
from partita.tables.screening import DATE_REASON, WEIGHT_REASON, get_code_reason
from partita.tables.values import format_level
from partita.views.context import ViewContext

SAMPLE_ROWS = 100_000
MAX_LISTED_LEVELS = 20


@dataclass(frozen=True)
class Variable:
    name: str
    type: ColumnType
    used: bool


def list_variables(context: ViewContext) -> tuple[list[Variable], list[str]]:
    """Return the columns to profile, and the names of those that hold codes or free text."""
    roles = context.outcome.spec.columns
    used = {column.name for column in context.outcome.result.columns}
    excluded_names = {*roles.ignore, roles.id, roles.weight}
    variables, unprofiled_names = [], []
    for column in context.dataset.info.columns:
        name, column_type = column.name, roles.types.get(column.name, column.type)
        if name not in roles.types and (name in roles.levels or name == roles.truth):
            column_type = column_type if column_type in CATEGORIES else "nominal"
        if name not in used and column.value_labels and column.type in CATEGORIES:
            column_type = column.type  # Show its labels, even if the model reads it as a number.
        is_identifier = column.identifier and name not in roles.types and name != roles.truth
        if name in used:
            variables.append(Variable(name, column_type, True))
        elif name in excluded_names or is_identifier or column.distinct == 0 or column.length:
            continue
        elif (
            column_type == "numeric"
            and name not in roles.types
            and ((reason := get_code_reason(column)) not in (None, WEIGHT_REASON))
        ):
            if reason == DATE_REASON:
                variables.append(Variable(name, "date", False))
            else:
                unprofiled_names.append(name)
        elif column_type in ("numeric", "date") or (
            column_type in CATEGORIES and column.distinct is not None
        ):
            variables.append(Variable(name, column_type, False))
        else:
            unprofiled_names.append(name)
    return variables, unprofiled_names


class GroupedRows:
    """The clustered rows, in k + 1 groups of which the last is the noise."""

    def __init__(self, context: ViewContext) -> None:
        self.context, self.groups, self.bins = context, context.groups, context.k + 1
        self.sizes = np.bincount(self.groups, minlength=self.bins)
        weight = context.outcome.spec.columns.weight
        self.weights = None if weight is None else self.get_numbers(weight)
        if self.weights is not None:
            # Scale fractional weights to counts, as the sd divides by n - 1.
            self.weights = self.weights / min(self.weights.mean(), 1.0)
        self.totals = np.bincount(self.groups, self.weights, self.bins).astype(np.float64)
        self.sample = context.sample_items(SAMPLE_ROWS, min_count=500)
        self.sample_groups = self.groups[self.sample]
        sample_sizes = np.bincount(self.sample_groups, minlength=self.bins)
        self.sample_weights = self.sizes[self.sample_groups] / sample_sizes[self.sample_groups]
        if self.weights is not None:
            self.sample_weights *= self.weights[self.sample]

    @cached_property
    def _level_orders(self) -> dict[str, list[str] | None]:
        return {column.name: column.level_order for column in self.context.dataset.info.columns}

    def get_numbers(self, name: str) -> Floats:
        context = self.context
        values = convert_to_numbers(context.dataset.frame, name, context.outcome.spec)
        return values if len(values) == len(self.groups) else values[context.input_indices]

    def get_category(self, name: str) -> tuple[Ints, list[str]]:
        context = self.context
        frame, spec = context.dataset.frame, context.outcome.spec
        codes, levels = convert_to_category(frame, name, spec, self._level_orders[name])
        return codes if len(codes) == len(self.groups) else codes[context.input_indices], levels


class ColumnStatistics:
    """One column's statistics. Arrays have an entry for each group, then one for all the rows.

    For a used column, a subclass's constructor adds its term to `outlier_scores` (n,).
    """

    separation: float
    missing: Ints
    sample: Floats  # The column in `GroupedRows.sample`; NaN where it is missing.

    def __init__(self, variable: Variable, rows: GroupedRows) -> None:
        self.variable, self.rows = variable, rows

    def summarise_group(self, group: int) -> Summary:
        """Summarise one group, or all the rows if `group` is -1."""
        raise NotImplementedError

    def get_end_levels(self) -> list[str]:
        """Return the names of the lowest and the highest value, if the column has an order."""
        return []

    def _select_observed(
        self, is_missing: np.ndarray
    ) -> tuple[np.ndarray | slice, Ints, Floats | None]:
        """Return the rows that have a value, with their groups and weights."""
        rows = self.rows
        missing = np.bincount(rows.groups[is_missing], minlength=rows.bins)
        self.missing = np.append(missing, missing.sum())
        observed = ~is_missing if missing.any() else slice(None)
        return (
            observed,
            rows.groups[observed],
            None if rows.weights is None else rows.weights[observed],
        )

    def _add_outlier_scores(
        self,
        outlier_scores: Floats,
        observed: np.ndarray | slice,
        squares: Floats,
        mean_square: float,
    ) -> None:
        """Add each row's squared deviation over `mean_square`. A missing value adds 1."""
        if self.variable.used and mean_square > 0:
            outlier_scores[observed] += squares / mean_square
            if not isinstance(observed, slice):
                outlier_scores[~observed] += 1


class NumericStatistics(ColumnStatistics):
    def __init__(
        self,
        variable: Variable,
        rows: GroupedRows,
        outlier_scores: Floats,
        values: Floats | None = None,
    ) -> None:
        """`values` (n,) are by default the column's."""
        super().__init__(variable, rows)
        values = rows.get_numbers(variable.name) if values is None else values
        self.sample = values[rows.sample]
        observed, groups, weights = self._select_observed(np.isnan(values))
        values, bins = values[observed], rows.bins
        low, high = np.full(bins, np.inf), np.full(bins, -np.inf)
        np.minimum.at(low, groups, values)
        np.maximum.at(high, groups, values)
        self.low, self.high = np.append(low, low.min()), np.append(high, high.max())

        # Scaling by a power of two and centring on a value prevent overflow and cancellation.
        largest = max(-low.min(), high.max(), 1e-290)
        self.unit = math.ldexp(0.5, math.frexp(largest)[1])
        self.origin = values[0] / self.unit if len(values) else 0.0
        deviations = values / self.unit
        deviations -= self.origin
        observed_weights = np.bincount(groups, weights, bins) if self.missing[-1] else rows.totals
        sums = np.bincount(groups, deviations if weights is None else deviations * weights, bins)
        counts = np.append(observed_weights, observed_weights.sum()).astype(np.float64)
        self.means = _divide_or_nan(np.append(sums, sums.sum()), counts)
        deviations -= self.means[groups]
        deviations *= deviations
        within = np.bincount(groups, deviations if weights is None else deviations * weights, bins)
        within = np.where(low < high, within, 0.0)
        between = counts[:-1] * np.nan_to_num(self.means[:-1] - self.means[-1]) ** 2
        self.sds = np.sqrt(
            _divide_or_nan(np.append(within, within.sum() + between.sum()), counts - 1)
        )
        self.separation = compute_separation(self.means[:-2], counts[:-2], within[:-1].sum())
        self._add_outlier_scores(
            outlier_scores, observed, deviations, within[:-1].sum() / max(counts[:-2].sum(), 1)
        )

        # The z-scores exclude noise, whose variance could hide every difference between clusters.
        sizes, means = counts[:-2], np.nan_to_num(self.means[:-2])
        centre = sizes @ means / max(sizes.sum(), 1e-300)
        squares = within[:-1].sum() + sizes @ (means - centre) ** 2
        self.spread = float(np.sqrt(squares / max(sizes.sum() - 1, 1)))
        self.scores = np.append((self.means[:-1] - centre) / (self.spread or np.nan), np.nan)

    def get_end_levels(self) -> list[str]:
        return [format_level(float(end)) for end in (self.low[-1], self.high[-1])]

    @cached_property
    def _sorted_sample(self) -> list[Ints]:
        """The indices in the sample that have a value, for each group and then for all."""
        observed = np.flatnonzero(~np.isnan(self.sample))
        groups = self.rows.sample_groups[observed]
        ends = np.cumsum(np.bincount(groups, minlength=self.rows.bins))
        return [*np.split(observed[np.argsort(groups, kind="stable")], ends[:-1]), observed]

    def summarise_group(self, group: int) -> Summary:
        fields = {"min": self.low[group], "max": self.high[group], "z": self.scores[group]}
        with np.errstate(over="ignore"):
            fields["mean"] = np.clip(
                (self.means[group] + self.origin) * self.unit, self.low[group], self.high[group]
            )
            fields["sd"] = self.sds[group] * self.unit
        if len(sample_indices := self._sorted_sample[group]):
            quartiles = compute_quartiles(
                self.sample[sample_indices] / self.unit, self.rows.sample_weights[sample_indices]
            )
            fields |= dict(zip(("q1", "median", "q3"), quartiles * self.unit, strict=True))
        finite = {name: float(value) for name, value in fields.items() if math.isfinite(value)}
        return Summary.model_validate(
            {"column": self.variable.name, "missing": int(self.missing[group]), **finite}
        )


class RelativeStatistics(NumericStatistics):
    """A column that the metric compares relative to its row. Summaries keep the input's units."""

    @cached_property
    def _input_statistics(self) -> NumericStatistics:
        return NumericStatistics(replace(self.variable, used=False), self.rows, np.empty(0))

    def summarise_group(self, group: int) -> Summary:
        z = float(self.scores[group])
        summary = self._input_statistics.summarise_group(group)
        return summary.model_copy(update={"z": z if math.isfinite(z) else None})


class CategoricalStatistics(ColumnStatistics):
    def __init__(self, variable: Variable, rows: GroupedRows, outlier_scores: Floats) -> None:
        super().__init__(variable, rows)
        codes, self.levels = rows.get_category(variable.name)
        self.sample = np.where(codes[rows.sample] < 0, np.nan, codes[rows.sample])
        observed, groups, weights = self._select_observed(codes < 0)
        width = max(len(self.levels), 1)
        bins = groups * width + codes[observed]
        counts = np.bincount(bins, weights, rows.bins * width).reshape(-1, width)
        self.counts = np.vstack([counts, counts.sum(axis=0)]).astype(np.float64)
        sizes = self.counts.sum(axis=1)
        self.fractions = np.nan_to_num(_divide_or_nan(self.counts, sizes[:, None]))
        # A level is a vertex of a simplex, so this is the sum of squares of its one-hot code.
        purity = (self.fractions**2).sum(axis=1)
        within = sizes * (1 - purity)
        self.separation = compute_separation(self.fractions[:-2], sizes[:-2], within[:-2].sum())
        squares = (1 - 2 * self.fractions + purity[:, None]).ravel()[bins]
        self._add_outlier_scores(
            outlier_scores, observed, squares, within[:-2].sum() / max(sizes[:-2].sum(), 1)
        )
        most_frequent = np.argsort(-self.counts[-1], kind="stable")[
            : np.count_nonzero(self.counts[-1])
        ]
        self.listed, self.rare = (
            np.sort(most_frequent[:MAX_LISTED_LEVELS]),
            most_frequent[MAX_LISTED_LEVELS:],
        )

    def get_end_levels(self) -> list[str]:
        return self.levels[:1] + self.levels[-1:]

    def summarise_group(self, group: int) -> Summary:
        name, missing = self.variable.name, int(self.missing[group])
        fractions, overall = self.fractions[group], self.fractions[-1]
        if not fractions.any():
            return Summary(column=name, missing=missing)
        get_label = self.rows.context.display_labels.get_value_label
        levels = [
            LevelShare(
                level=self.levels[each],
                label=get_label(name, self.levels[each]),
                share=fractions[each],
                overall=overall[each],
            )
            for each in self.listed
        ]
        if len(rare := self.rare):
            levels += [
                LevelShare(level=None, share=fractions[rare].sum(), overall=overall[rare].sum())
            ]
        mode = self.levels[int(fractions.argmax())]
        return Summary(column=name, missing=missing, mode=mode, levels=levels)


def _divide_or_nan(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)


def compute_separation(means: Floats, sizes: Floats, within: float) -> float:
    """Return the between-cluster fraction of the sum of squares, for means (k,) or (k, m)."""
    means, sizes = means[sizes > 0], sizes[sizes > 0]
    if len(sizes) < 2:
        return 0.0
    means = means - means[0]
    between = float(np.sum(sizes @ (means - sizes @ means / sizes.sum()) ** 2))
    return between / (between + max(within, 0.0)) if between > 0 else 0.0
