"""The transform of one column: fitted on the job's rows, and applied to new rows."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from partita.arrays import Floats, Ints, SerializableDict
from partita.schemas.columns import Prepare, PreparedColumn
from partita.schemas.spec import Analysis
from partita.tables.checks import build_magnitude_error, check_declared_levels, check_domain
from partita.tables.convert import get_missing_codes, recode_levels
from partita.tables.extremes import MIN_GAP_RATIO, find_inlier_range
from partita.tables.moments import NumericSummary, compute_mean_and_sd
from partita.tables.power import Power, estimate_lambda
from partita.tables.scaling import MAX_MAGNITUDE, ScalingRule, fit_scaling
from partita.tables.table import Column
from partita.tables.values import format_level, get_level_key

# With more columns, estimating each one's pooled sd would take longer than the fit.
_MAX_POOLED_COLUMNS = 100
_ABSENCE_LEVELS = {"1": "0", "true": "false", "yes": "no", "y": "n", "present": "absent"}


@dataclass(frozen=True)
class ColumnTransform:
    """The fitted parameters of one column. The field names are stored keys."""

    column: Column
    codes: tuple[str, ...]  # The level keys of the missing-value codes.
    fill: float  # The mean or the mode, in prepared units.
    power: Power | None = None
    centre: float = 0.0
    scale: float = 1.0
    inlier_range: tuple[float, float] | None = None  # Before scaling, if values were clipped.

    def forward(self, values: Floats) -> Floats:
        """Convert from input units to prepared units, without clipping."""
        return self.apply_scaling(self.apply_power(values))

    def apply_power(self, values: Floats) -> Floats:
        return self.power.forward(values) if self.power else values

    def apply_scaling(self, values: Floats) -> Floats:
        if (self.centre, self.scale) == (0, 1):
            return values
        with np.errstate(over="ignore"):
            scaled = values - self.centre
            scaled /= self.scale
        return scaled

    def replace_scaling(self, centre: float, scale: float) -> Self:
        fill = (self.fill * self.scale + (self.centre - centre)) / scale
        return replace(self, fill=fill, centre=centre, scale=scale)

    def inverse(self, prepared: Floats) -> Floats:
        """Convert from prepared units to input units."""
        values = prepared * self.scale + self.centre
        return self.power.inverse(values) if self.power else values

    def clip_extremes(self, values: Floats) -> tuple[Floats, Ints]:
        """Clip the extreme ones among the unscaled `values`, and return their indices too."""
        if self.inlier_range is None:
            return values, np.empty(0, np.int64)
        low, high = self.inlier_range
        min_gap = MIN_GAP_RATIO * (high - low)
        with np.errstate(over="ignore"):
            is_extreme = (low - values > min_gap) | (values - high > min_gap)
        return np.where(is_extreme, values.clip(low, high), values), np.flatnonzero(is_extreme)

    def describe(self) -> PreparedColumn:
        name, column_type = self.column.name, self.column.type
        if column_type != "numeric":
            return PreparedColumn(name=name, type=column_type, levels=list(self.column.levels))
        power, offset = (self.power.power, self.power.offset) if self.power else (None, 0.0)
        fields = {"lambda": power, "centre": self.centre + offset, "scale": self.scale}
        return PreparedColumn.model_validate({"name": name, "type": column_type, **fields})

    def to_dict(self) -> SerializableDict:
        return vars(self) | {
            "column": vars(self.column) | {"levels": list(self.column.levels)},
            "codes": list(self.codes),
            "power": self.power and asdict(self.power),
            "inlier_range": self.inlier_range and list(self.inlier_range),
        }

    @classmethod
    def from_dict(cls, stored: SerializableDict) -> Self:
        inlier_range = stored.get("inlier_range")  # Absent in release 0.1.
        return cls(
            Column(**stored["column"] | {"levels": tuple(stored["column"]["levels"])}),
            tuple(stored["codes"]),
            stored["fill"],
            stored["power"] and Power(**stored["power"]),
            stored["centre"],
            stored["scale"],
            inlier_range and tuple(inlier_range),
        )


def build_column(name: str, spec: Analysis, levels: tuple[str, ...] = ()) -> Column:
    columns = spec.columns
    weight = columns.gower_weights.get(name, 1.0)
    return Column(name, columns.types[name], levels, name in columns.asymmetric, weight)


def _list_missing_codes(name: str, spec: Analysis) -> tuple[str, ...]:
    return tuple(sorted(get_missing_codes(spec.columns, name)))


def fit_numeric_transform(
    name: str, values: Floats, weights: Floats | None, spec: Analysis, prepare: Prepare
) -> ColumnTransform:
    """Fit the power, the clipping and the scaling to the observed `values` of a column."""
    low, high = float(values.min()), float(values.max())
    power = None
    if (transform := prepare.get_transform(name)) != "none":
        check_domain(name, transform, low)
        signed = transform == "yeo_johnson"
        exponent = 0.0 if transform == "log" else prepare.lambda_
        if exponent is None:
            exponent = estimate_lambda(values, weights, signed, low, high)
        power = Power.from_range(exponent, signed, low, high)
        values = power.forward(values)
        low, high = float(values.min()), float(values.max())
    step = fit_summarised_transform(name, values, weights, NumericSummary(low, high), spec, prepare)
    return replace(step, power=power) if power else step


def fit_summarised_transform(
    name: str,
    values: Floats,
    weights: Floats | None,
    summary: NumericSummary,
    spec: Analysis,
    prepare: Prepare,
) -> ColumnTransform:
    """Fit the clipping and the scaling to the observed `values`, which `summary` describes."""
    (low, high, moments), is_clipped = summary, False
    if prepare.extreme_values == "clip":
        inlier_range = find_inlier_range(values, weights, low, high)
        if is_clipped := inlier_range != (low, high):
            low, high = inlier_range
            values, moments = values.clip(low, high), None
    is_out_of_range = max(-low, high) > MAX_MAGNITUDE or 0 < high - low < 1 / MAX_MAGNITUDE
    if not math.isfinite(high - low) or (is_out_of_range and prepare.scale in ("none", "auto")):
        raise build_magnitude_error([name])
    mean, sd = moments or compute_mean_and_sd(values, weights, low, high)
    is_wide = len(spec.columns.use or ()) > _MAX_POOLED_COLUMNS
    rule: ScalingRule = "pooled" if prepare.uses_pooled_sd and not is_wide else prepare.scale
    centre, scale = fit_scaling(rule, values, weights, (low, high), (mean, sd))
    return ColumnTransform(
        build_column(name, spec),
        _list_missing_codes(name, spec),
        fill=(mean - centre) / scale,
        centre=centre,
        scale=scale,
        inlier_range=(low, high) if is_clipped else None,
    )


def fit_categorical_transform(
    name: str, indices: Ints, observed: list[str], weights: Floats | None, spec: Analysis
) -> ColumnTransform:
    """Fit the levels and the mode to a column's non-missing `indices` into `observed`."""
    column_type = spec.columns.types[name]
    declared = [format_level(level) for level in spec.columns.levels.get(name, ())]
    if declared:
        check_declared_levels(name, observed, declared)
    levels = declared or observed
    counts = np.bincount(recode_levels(indices, observed, levels), weights, len(levels))
    mode = levels[int(counts.argmax())]
    # A metric may need to know that the only level of a binary column means presence. A likelihood
    # must not count a level that never occurs.
    if column_type == "binary" and hasattr(spec.method, "metric"):
        if len(levels) == 1 and (absence := _ABSENCE_LEVELS.get(get_level_key(levels[0]).lower())):
            levels = [absence, *levels]
    elif not (declared and column_type == "ordinal"):
        levels = [level for level, count in zip(levels, counts, strict=True) if count]
    column = build_column(name, spec, tuple(levels))
    return ColumnTransform(column, _list_missing_codes(name, spec), float(levels.index(mode)))
