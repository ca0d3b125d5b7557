"""A job's values as its metric compares them, for the views that explain its clusters."""

from dataclasses import dataclass, replace

from partita.arrays import Ints
from partita.methods._metric import normalise_for_metric
from partita.tables.table import Table
from partita.views.context import ViewContext


@dataclass(frozen=True)
class ComparedScale:
    """What the compared values are."""

    label: str  # For an axis or a legend.
    # Whether they are relative to their own item, so that they have lost the input's units.
    is_relative: bool = True
    # Whether all columns share this scale. If not, a view may standardise each column.
    is_shared: bool = True
    is_centred: bool = False  # Whether 0 is the neutral value, for diverging colours.


_METRIC_SCALES = {
    "cosine": ComparedScale("Value at unit {unit} length"),
    "correlation": ComparedScale("Z-score in {unit}", is_centred=True),
    "spearman": ComparedScale("Rank z-score in {unit}", is_centred=True),
    "jaccard": ComparedScale("Presence"),
}
_ROW_SCALES = {
    "standard": ComparedScale("Z-score in row", is_centred=True),
    "range": ComparedScale("Fraction of row range"),
    "l2": ComparedScale("Value at unit row length"),
    "sum": ComparedScale("Fraction of row total"),
}


def get_compared_scale(context: ViewContext) -> ComparedScale:
    """Describe the values of `build_compared_table`. It does not load the dataset."""
    spec, prepare = context.outcome.spec, context.outcome.spec.prepare
    if not prepare.reduction and (scale := _METRIC_SCALES.get(context.metric or "")):
        return replace(scale, label=scale.label.format(unit=context.unit))
    is_column_scaled = prepare.scale != "none"
    if scale := _ROW_SCALES.get(prepare.row_scale):
        return ComparedScale("Scaled by row and column") if is_column_scaled else scale
    label = "Value" if not is_column_scaled and prepare.transform == "none" else "Prepared value"
    return ComparedScale(label, is_relative=False, is_shared=spec.reads_rows_as_profiles())


def build_compared_table(context: ViewContext, items: Ints | None = None) -> Table:
    """Return the prepared table of `items`, by default all, after the metric's row transform."""
    table = context.prepared.table if items is None else context.prepared.table.take(items)
    spec = context.outcome.spec
    # After a reduction the metric compares components, not these columns.
    return table if spec.prepare.reduction else normalise_for_metric(spec.method, table)
