"""How columns relate to each other, measured on a sample of the rows when a table is read.

Planning has no rows, so it reads the outcome from `ColumnInfo.relation`.
"""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from partita.arrays import Floats, Ints
from partita.schemas.datasets import ColumnInfo, Relation, RelationKind
from partita.tables import names
from partita.tables.code_detection import detect_missing_codes
from partita.tables.convert import encode_levels, parse_numbers
from partita.tables.dataset import Dataset
from partita.tables.moments import is_constant
from partita.tables.scaling import compute_pooling_factor, draw_sample_rows
from partita.tables.screening import get_code_reason, has_integer_values
from partita.tables.values import format_level

_MAX_COLUMN_COUNT = 100  # Among more columns, a single one has little influence.
_SAMPLE_SIZE = 1000
_MIN_ROW_COUNT = 40  # With fewer rows, the test of association has too little power.
_MAX_REFERENCE_COUNT = 40
_QUANTILE_BIN_COUNT = 5
_MAX_LEVEL_COUNT = 12
# Two columns are associated if Cramér's V, corrected for bias, exceeds this, and the chi-squared
# statistic is this many standard deviations above its mean under independence.
_MIN_CRAMERS_V, _MIN_Z_SCORE = 0.25, 3.5
_MIN_MARKER_CRAMERS_V = 0.45  # Below the 0.5 of a column that marks one of two merged groups.
_MIN_ZERO_DISTANCE = 4  # In sds of the non-zero values, for them to be a group apart from zero.
_MAX_MULTIMODAL_FACTOR = 0.75  # `compute_pooling_factor` of two equal groups about 4 sd apart.
# The fraction of its variance that a total may leave unexplained, for parts that were rounded.
_MAX_TOTAL_RESIDUAL = 1e-3
_MAX_COPY_RESIDUAL = 1e-6
_MIN_RESIDUAL_ROWS = 10  # Beyond one for each column. With fewer, chance gives exact relations.
_MAX_VALID_MAGNITUDE = 1e20
_MAX_DEVIATION_RATIO = 20  # Of a value's absolute deviation to its column's mean one.


def add_relations(dataset: Dataset) -> Dataset:
    """Set `relation` in the summary of each column that adds no information about groups."""
    info = dataset.info
    if info.distance_matrix or not (relations := _find_relations(dataset.frame, info.columns)):
        return dataset
    columns = [
        column.model_copy(update={"relation": relations[column.name]})
        if column.name in relations
        else column
        for column in info.columns
    ]
    return replace(dataset, info=info.model_copy(update={"columns": columns}))


def _find_relations(frame: pl.DataFrame, columns: list[ColumnInfo]) -> dict[str, Relation]:
    if not 2 <= len(columns) <= _MAX_COLUMN_COUNT:
        return {}
    candidates = [
        column
        for column in columns
        if column.type not in ("date", "text", "vector")
        and not (column.identifier or column.stray or column.distinct == 1)
        and not get_code_reason(column)
    ]
    if len(candidates) < 2:
        return {}
    sample = frame
    if frame.height > _SAMPLE_SIZE:
        sample = frame[draw_sample_rows(frame.height, _SAMPLE_SIZE)]
    codes = detect_missing_codes(candidates, frame.height)
    numbers = {
        c.name: parse_numbers(sample[c.name], list(map(format_level, codes.get(c.name, ()))))
        for c in candidates
        if c.min is not None
    }
    indicators = {c.name: numbers[c.name] for c in candidates if _is_indicator(c)}
    groups = _find_one_hot_groups(indicators)
    measurements = {name: values for name, values in numbers.items() if name not in indicators}
    relations = _find_derived_columns(measurements) if len(measurements) >= 2 else {}
    relations |= {
        group[1]: Relation(kind="copy", sources=group[:1])
        for group in groups
        if len(group) == 2 and np.nanmin(indicators[group[0]] + indicators[group[1]]) == 1
    }
    if frame.height >= _MIN_ROW_COUNT:
        groups = [group for group in groups if group[1] not in relations]
        remaining = [column for column in candidates if column.name not in relations]
        kinds = _find_nuisance_columns(sample, remaining, numbers, groups)
        relations |= {name: Relation(kind=kind) for name, kind in kinds.items()}
    return relations


def _is_indicator(column: ColumnInfo) -> bool:
    return column.distinct == 2 and (column.min, column.max) == (0, 1)


def _find_one_hot_groups(indicators: dict[str, Floats]) -> list[list[str]]:
    """Return the runs of consecutive 0/1 columns of which at most one is 1 in any row."""
    column_names, groups, start = list(indicators), [], 0
    while start < len(column_names):
        row_sums, stop = indicators[column_names[start]], start + 1
        expected_overlap = 0.0  # The rows that would have two ones if the columns were independent.
        while stop < len(column_names) and (row_sums == 0).any():
            values = indicators[column_names[stop]]
            if (row_sums + values > 1).any():
                break
            expected_overlap += np.nansum(row_sums) * np.nansum(values) / len(values)
            row_sums, stop = row_sums + values, stop + 1
        group = column_names[start:stop]
        is_complete = (row_sums == 1).any() and not (row_sums == 0).any()
        # Without the reference level's column, the common prefix of the names must confirm it.
        if expected_overlap >= 5 and (is_complete or len({name[:2] for name in group}) == 1):
            groups.append(group)
            start = stop
        else:
            start += 1
    return groups


def _find_derived_columns(numbers: dict[str, Floats]) -> dict[str, Relation]:
    """Find the columns that are the sum or the mean of others, or another one in other units."""
    column_names, X = _stack_typical_rows(numbers)
    if len(column_names) < 2 or len(X) < len(column_names) + _MIN_RESIDUAL_ROWS:
        return {}
    norms = np.sqrt((X * X).sum(axis=0))
    correlation = X.T @ X / np.outer(norms, norms)
    if np.linalg.eigvalsh(correlation)[0] > _MAX_TOTAL_RESIDUAL:
        return {}

    relations: dict[str, Relation] = {}
    basis: list[int] = []  # The indices of linearly independent columns.
    for index, name in enumerate(column_names):
        correlations = correlation[basis, index]
        if (is_copy := 1 - correlations**2 < _MAX_COPY_RESIDUAL).any():
            relations[name] = Relation(kind="copy", sources=[column_names[basis[is_copy.argmax()]]])
            continue
        slopes = np.linalg.solve(correlation[np.ix_(basis, basis)], correlations)
        residual = 1 - slopes @ correlations
        members = np.array([*basis, index])
        coefficients = np.append(slopes, -1) / norms[members]
        if residual < _MAX_TOTAL_RESIDUAL and (found := _find_total(X, members, coefficients)):
            total, parts = found
            sources = [column_names[part] for part in parts]
            relations[column_names[total]] = Relation(kind="total", sources=sources)
            basis = [member for member in (*basis, index) if member != total]
        elif residual > _MAX_COPY_RESIDUAL:  # A small remainder may be a part that comes later.
            basis.append(index)
    return relations


def _stack_typical_rows(numbers: dict[str, Floats]) -> tuple[list[str], Floats]:
    """Return the names and the centred matrix of the varying columns, on their complete rows.

    Rows with an extreme value are removed: with one, any two columns can look proportional.
    """
    column_names, X = np.array(list(numbers), object), np.array(list(numbers.values())).T
    is_valid = np.abs(X) < _MAX_VALID_MAGNITUDE
    if not is_valid.all():
        is_dense = is_valid.mean(axis=0) > 0.5
        column_names, X = column_names[is_dense], X[is_valid[:, is_dense].all(axis=1)][:, is_dense]
    if len(X) <= _MIN_RESIDUAL_ROWS:
        return [], X
    deviations = np.abs(X - X.mean(axis=0))
    is_typical = deviations <= _MAX_DEVIATION_RATIO * deviations.mean(axis=0)
    if not is_typical.all():
        X = X[is_typical.all(axis=1)]
    if len(X) <= _MIN_RESIDUAL_ROWS:
        return [], X
    is_varying = np.ptp(X, axis=0) > 1 / _MAX_VALID_MAGNITUDE
    return column_names[is_varying].tolist(), (X - X.mean(axis=0))[:, is_varying]


def _find_total(X: Floats, members: Ints, coefficients: Floats) -> tuple[int, list[int]] | None:
    """Return the indices of a total and its parts, given that X[:, members] @ coefficients ≈ 0.

    The total's coefficient has one sign, and those of its parts have the other and one size.
    """
    for signed in (-coefficients, coefficients):
        total, parts = int(members[signed.argmax()]), members[signed < signed.min() / 2]
        if len(parts) < 2:
            continue
        sums, max_residual = X[:, parts].sum(axis=1), _MAX_TOTAL_RESIDUAL * (X[:, total] ** 2).sum()
        if any(((X[:, total] - sums / n) ** 2).sum() < max_residual for n in (1, len(parts))):
            return total, parts.tolist()
    return None


def _find_nuisance_columns(
    sample: pl.DataFrame,
    columns: list[ColumnInfo],
    numbers: dict[str, Floats],
    one_hot_groups: list[list[str]],
) -> dict[str, RelationKind]:
    """Find the columns whose own shape mimics clusters, when other columns have structure."""
    one_hot_names = {name for group in one_hot_groups for name in group}
    suspects = {
        column.name: kind
        for column in columns
        if column.name in numbers and (kind := _classify_suspect(column, numbers[column.name]))
    }
    references = [c for c in columns if c.name not in suspects and c.name not in one_hot_names]
    sparse_count = sum(kind == "mostly_zeros" for kind in suspects.values())
    if sparse_count > len(references):  # The table is sparse as a whole.
        suspects = {name: kind for name, kind in suspects.items() if kind != "mostly_zeros"}
    if len(one_hot_groups) > len(references):
        one_hot_names = set()
    if not references or not (suspects or one_hot_names):
        return {}

    references = references[:: math.ceil(len(references) / _MAX_REFERENCE_COUNT)]
    bins = [
        _assign_bins(numbers[c.name]) if c.type == "numeric" else encode_levels(sample[c.name])[0]
        for c in references
    ]
    bins = [np.minimum(each, _MAX_LEVEL_COUNT - 1) for each in bins]
    bins += [_assign_bins(numbers[name]) for name in suspects]
    associations = _measure_associations(bins)[:, : len(references)].max(axis=1)
    is_multimodal = any(_is_multimodal(numbers[c.name]) for c in references if c.type == "numeric")
    if not is_multimodal and associations[: len(references)].max() < _MIN_CRAMERS_V:
        return {}

    kinds: dict[str, RelationKind] = dict.fromkeys(one_hot_names, "one_hot")
    for (name, kind), association in zip(
        suspects.items(), associations[len(references) :], strict=True
    ):
        values = numbers[name][~np.isnan(numbers[name])]
        if kind == "mostly_zeros":
            is_informative = _is_informative_despite_zeros(values, association, is_multimodal)
        else:
            has_groups = kind == "unrelated" and _is_multimodal(values)
            is_informative = has_groups or association >= _MIN_CRAMERS_V
        if not is_informative:
            kinds[name] = kind
    return kinds


def _is_informative_despite_zeros(
    values: Floats, association: float, are_others_multimodal: bool
) -> bool:
    """Whether a mostly-zero column marks a group, given its greatest V with another column."""
    nonzero = values[values != 0]
    is_separated = len(nonzero) > 1 and abs(nonzero.mean()) > _MIN_ZERO_DISTANCE * nonzero.std()
    if not are_others_multimodal:  # The non-zero rows may then be the table's only group.
        return is_separated or association >= _MIN_CRAMERS_V
    # Otherwise a weakly related column only splits each group into its zero and non-zero rows.
    return association >= (_MIN_CRAMERS_V if is_separated else _MIN_MARKER_CRAMERS_V)


def _classify_suspect(column: ColumnInfo, values: Floats) -> RelationKind | None:
    """Return the relation that a numeric column has if it proves unrelated to the others."""
    low, high = column.min or 0, column.max or 0
    if (
        column.distinct != 2
        and low <= 0 <= high
        and (zero_count := np.count_nonzero(values == 0))
        and zero_count > np.count_nonzero(np.abs(values) > 0)
    ):
        return "mostly_zeros"
    if low >= 1e8 and int(math.log10(low)) == int(math.log10(high)) and has_integer_values(column):
        return "long_integers"
    return "unrelated" if names.matches_name(names.WEIGHT, column.name) else None


def _is_multimodal(values: Floats) -> bool:
    values = values[~np.isnan(values)]
    if len(values) < _MIN_ROW_COUNT:
        return False
    low, high = np.quantile(values, [0.01, 0.99], method="nearest")
    if is_constant(low, high):
        return False
    return (
        compute_pooling_factor(values[(low <= values) & (values <= high)]) < _MAX_MULTIMODAL_FACTOR
    )


def _assign_bins(values: Floats) -> Ints:
    """Return each value's quantile bin, or -1 if it is missing. Tied values share a bin."""
    is_missing = np.isnan(values)
    ordered = np.sort(values[~is_missing])
    if not len(ordered):
        return np.full(len(values), -1)
    edges = np.unique(
        ordered[np.arange(1, _QUANTILE_BIN_COUNT) * len(ordered) // _QUANTILE_BIN_COUNT]
    )
    return np.where(is_missing, -1, edges.searchsorted(values))


def _measure_associations(bins: list[Ints]) -> Floats:
    """Return (d, d): each pair's association, given each row's bins, or 0 if it is insignificant.

    It is the bias-corrected √(χ² / n), which is Cramér's V when one of the columns is binary.
    """
    indicators = [each[:, None] == np.arange(max(int(each.max()), 0) + 1) for each in bins]
    starts = np.cumsum([0, *(each.shape[1] for each in indicators[:-1])])
    owners = np.repeat(np.arange(len(bins)), [each.shape[1] for each in indicators])
    one_hot = np.hstack(indicators).astype(np.float32)
    counts = (one_hot.T @ one_hot).astype(np.float64)  # Every pair's contingency table.
    margins = np.add.reduceat(counts, starts, axis=1)  # (bin, other column)
    totals = np.maximum(np.add.reduceat(margins, starts), 1)
    expected = margins[:, owners] * margins[:, owners].T / totals[np.ix_(owners, owners)]
    # The lower bound keeps a single row in a rare pair of bins from deciding the test.
    terms = (counts - expected) ** 2 / np.maximum(expected, 1)
    chi_squared = np.add.reduceat(np.add.reduceat(terms, starts), starts, axis=1)
    free_counts = np.maximum(np.add.reduceat((margins > 0).astype(np.float64), starts) - 1, 1)
    degrees = free_counts * free_counts.T
    excess = chi_squared - degrees
    is_significant = excess > _MIN_Z_SCORE * np.sqrt(2 * degrees)
    np.fill_diagonal(is_significant, False)
    return np.sqrt(np.where(is_significant, excess / totals, 0))
