"""How a Gaussian mixture encodes each column of a table. It is stored, to encode new rows alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypedDict

import numpy as np

from partita.algorithms.mixture.encoding import (
    CensoringIntervals,
    LevelEncoding,
    RobustScaler,
    compute_ordinal_thresholds,
    sum_weights_by_level,
)
from partita.algorithms.mixture.features import (
    NO_INDICATOR,
    FeatureRows,
    build_column_pairs,
    unpack_matrices,
)
from partita.algorithms.mixture.missing_values import IncompleteRows
from partita.arrays import Floats, Ints, Mask

_NO_INTERVALS = CensoringIntervals(np.empty(0, np.int64), np.empty(0), np.empty(0))


class StoredGaussianEncoding(TypedDict):
    """The fields of `GaussianEncoding`, in order, under the keys of the stored format."""

    numeric: Ints
    ordinal: Ints
    nominal: Ints
    units: list[Floats]
    cuts: list[Floats]
    levels: list[Ints]
    correlated: bool
    noise_sides: Floats | None


@dataclass(frozen=True)
class GaussianEncoding:
    """The d Gaussian variables are the numeric columns, then a latent one per ordinal column."""

    numeric_columns: Ints  # Indices in the table, as are the next two.
    ordinal_columns: Ints
    nominal_columns: Ints
    scaler: RobustScaler  # Of the numeric columns.
    thresholds: list[Floats]  # (levels + 1,) for each ordinal column.
    levels: LevelEncoding  # Of the nominal columns.
    has_full_covariance: bool
    noise_log_extents: Floats | None = None  # (d,): log side lengths of the noise component's box.

    @classmethod
    def from_columns(
        cls, X: Floats, weights: Floats, level_counts: Ints, is_ordered: Mask,
        has_full_covariance: bool,
    ) -> Self:  # fmt: skip
        """Build the encoding of X, whose numeric columns are those with a level count of 0.

        An ordered column with two observed levels identifies no variance, so it is nominal.
        """
        level_weights = {
            column: sum_weights_by_level(X[:, column], weights, level_counts[column])
            for column in np.flatnonzero(is_ordered)
        }
        ordinal = np.array(
            [column for column, totals in level_weights.items() if np.count_nonzero(totals) > 2],
            np.int64,
        )
        numeric = np.flatnonzero(level_counts == 0)
        nominal = np.setdiff1d(np.flatnonzero(level_counts), ordinal)
        thresholds = [compute_ordinal_thresholds(level_weights[column]) for column in ordinal]
        codes = LevelEncoding.from_level_counts(level_counts[nominal]).encode_columns(X, nominal)
        levels = LevelEncoding.from_codes(codes, level_counts[nominal])
        scaler = RobustScaler.from_columns(X, numeric)
        return cls(numeric, ordinal, nominal, scaler, thresholds, levels, has_full_covariance)

    def to_dict(self) -> StoredGaussianEncoding:
        return {
            "numeric": self.numeric_columns,
            "ordinal": self.ordinal_columns,
            "nominal": self.nominal_columns,
            "units": list(self.scaler),
            "cuts": self.thresholds,
            "levels": [self.levels.level_counts, self.levels.observed_level_counts],
            "correlated": self.has_full_covariance,
            "noise_sides": self.noise_log_extents,
        }

    @classmethod
    def from_dict(cls, stored: StoredGaussianEncoding) -> Self:
        return cls(
            stored["numeric"],
            stored["ordinal"],
            stored["nominal"],
            RobustScaler(*stored["units"]),
            stored["cuts"],
            LevelEncoding(*stored["levels"]),
            stored["correlated"],
            stored["noise_sides"],
        )

    @property
    def d(self) -> int:
        return len(self.numeric_columns) + len(self.ordinal_columns)

    @property
    def scales(self) -> Floats:
        """(d,): the factors from standardised units to those of the table."""
        return np.append(self.scaler.scales, np.ones(len(self.ordinal_columns)))

    @cached_property
    def pairs(self) -> Ints:
        return build_column_pairs(self.d, self.has_full_covariance)

    @property
    def threshold_parameter_count(self) -> int:
        """The free thresholds. Two per column only set its latent variable's origin and scale."""
        return sum(int((np.diff(bounds) > 1e-6).sum()) - 3 for bounds in self.thresholds)

    def encode_rows(
        self, X: Floats, weights: Floats, terms: Floats | None = None
    ) -> tuple[FeatureRows, CensoringIntervals]:
        """Encode the rows of X. The indicators are the censoring intervals, then nominal levels.

        With terms (q, n) that predict the component, the covariates are 1 and those terms.
        """
        values = self.scaler.standardise_columns(X, self.numeric_columns)
        codes, bounds = [], list[tuple[int, float, float]]()  # (variable, lower, upper)
        for variable in np.isnan(values).any(axis=1).nonzero()[0].tolist():
            is_missing = np.isnan(values[variable])
            values[variable, is_missing] = 0.0
            codes.append(np.where(is_missing, np.int32(len(bounds)), np.int32(NO_INDICATOR)))
            bounds.append((variable, -np.inf, np.inf))
        for index, thresholds in enumerate(self.thresholds):
            variable, level_count = len(self.numeric_columns) + index, len(thresholds) - 1
            column_levels = np.nan_to_num(X[:, self.ordinal_columns[index]], nan=level_count)
            codes.append(column_levels.astype(np.int32) + len(bounds))
            bounds += [(variable, thresholds[i], thresholds[i + 1]) for i in range(level_count)]
            bounds.append((variable, -np.inf, np.inf))
        if len(self.ordinal_columns):
            values = np.vstack([values, np.zeros((len(self.ordinal_columns), len(X)))])
        intervals = _NO_INTERVALS
        if bounds:
            variables, lower_bounds, upper_bounds = np.array(bounds, float).T
            intervals = CensoringIntervals(variables.astype(np.int64), lower_bounds, upper_bounds)
        codes.append(self.levels.encode_columns(X, self.nominal_columns, len(bounds)))
        indicator_count = len(bounds) + self.levels.indicator_count
        fields = (
            values,
            self.pairs,
            np.vstack(codes) if bounds else codes[0],
            indicator_count,
            weights,
        )
        covariates = np.empty((0, 0))
        if terms is not None and len(terms):
            covariates = np.vstack([np.ones(len(X)), terms])
        if self.has_full_covariance and bounds:
            return IncompleteRows(*fields, intervals.variables, covariates=covariates), intervals
        return FeatureRows(*fields, covariates=covariates), intervals

    def unpack_covariances(self, covariances: Floats) -> Floats:
        """Convert packed covariances (k, p) to matrices (k, d, d), in the same units."""
        return unpack_matrices(covariances, self.pairs, self.d)
