"""Recognise vector columns among lists, strings and wide arrays, and store them as `pl.Array`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from partita.errors import UnreadableFile
from partita.schemas.base import Notice
from partita.schemas.datasets import ColumnInfo, Stray
from partita.tables.dataset import Dataset
from partita.tables.values import take_strided_sample
from partita.tables.vectors import MIN_EMBEDDING_LENGTH, find_non_finite_rows, get_matrix

MIN_ARRAY_WIDTH = 64  # Of an array that is one vector column.

_SAMPLE_SIZE = 200
_MAX_SD_RATIO = 4  # Of the 90th percentile of an array's column sds to their median.
_MAX_LISTED_LENGTHS = 20
_PREVIEW_LENGTH = 3
_VECTOR_TEXT = r"^\s*\[\s*([-+.0-9][-+.0-9eE]*|(?i:nan|-?inf(inity)?|null|none)|[\s,])+\]\s*$"
_VECTOR_START = re.compile(r"\[\s*-?[0-9][-+.0-9eE]*[\s,]+-?[0-9]")
_ELEMENT_TEXT = r"[^\s,\[\]]+"


def is_vector_array(array: np.ndarray) -> bool:
    """Whether each row of `array` is one vector, rather than measurements in their own units."""
    if array.ndim != 2 or array.dtype.kind != "f" or array.shape[1] < MIN_ARRAY_WIDTH:
        return False
    if not len(array) or (len(array) == array.shape[1] and not array.diagonal().any()):
        return False  # It may be a distance matrix.
    sample = array[:: -(-len(array) // _SAMPLE_SIZE)]
    is_integer = (sample == np.rint(sample)).all(axis=0) & (sample != sample[0]).any(axis=0)
    if len(sample) >= 10 and 0 < is_integer.mean() < 0.1:
        return False  # A few columns hold ids, classes or weights.
    is_complete = np.isfinite(sample).all(axis=1)
    if array.dtype.itemsize <= 4:
        return bool((~is_complete).sum() <= max(1, len(sample) // 20))
    if not is_complete.all():
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        median, high = np.percentile(sample.std(axis=0), [50, 90])
        return bool(high <= _MAX_SD_RATIO * median)


def holds_vectors(column: pl.Series) -> bool:
    """Whether `column` has lists of numbers, most of them of one length."""
    dtype = column.dtype
    if not isinstance(dtype, pl.List | pl.Array) or not dtype.inner.is_numeric():
        return False
    lengths = _get_lengths(column).drop_nulls()
    length = _find_modal_length(lengths)
    fraction = (lengths == length).sum() / max(len(lengths), 1)
    if dtype.inner.is_integer():  # Other lists of integers are answers, codes or tags.
        return length >= MIN_EMBEDDING_LENGTH and fraction >= 0.9
    return length >= 2 and fraction >= (0.5 if length >= MIN_EMBEDDING_LENGTH else 0.9)


def build_vector_series(values: Sequence[list[Any] | None]) -> pl.Series | None:
    """Return Python lists as a list column if they are vectors, and otherwise None."""
    types = set(map(type, chain.from_iterable(filter(None, values)))) - {type(None)}
    if not types or not all(issubclass(each, int | float | np.number) for each in types):
        return None
    if bool in types:
        return None
    has_floats = any(issubclass(each, float | np.floating) for each in types)
    dtype = pl.List(pl.Float64 if has_floats else pl.Int64)
    column = pl.Series(values, dtype=dtype, strict=False)
    return column if holds_vectors(column) else None


def stack_vectors(values: Sequence[Any]) -> pl.Series | None:
    """Return one-dimensional float arrays of one length as an array column, and otherwise None."""
    first = values[0] if len(values) else None
    if not isinstance(first, np.ndarray) or first.ndim != 1 or len(first) < 2:
        return None
    is_uniform = all(
        isinstance(each, np.ndarray) and each.shape == first.shape and each.dtype.kind == "f"
        for each in values
    )
    return build_array_series(np.stack(values)) if is_uniform else None


def build_array_series(matrix: np.ndarray) -> pl.Series:
    """Return the float rows of `matrix` as an array column, sharing its memory if possible."""
    dtype = np.float32 if matrix.dtype.itemsize <= 4 else np.float64
    return pl.Series(np.require(matrix, dtype, ["C", "A"]))


def find_vector_columns(columns: list[pl.Series]) -> dict[str, pl.Series]:
    """Return, by name, the list columns and the parsed columns of strings such as `[0.1, 0.2]`."""
    vectors = {}
    for column in columns:
        if column.dtype.is_nested():
            vectors[column.name] = column
        elif column.dtype == pl.String and _has_vector_text(column):
            lists = parse_vector_text(column)
            if holds_vectors(lists):
                vectors[column.name] = lists
    if any(_VECTOR_START.match(name) for name in vectors):
        raise UnreadableFile(
            "The first row holds a vector, but was read as the header. Add a header, or set the "
            "read option header=false."
        )
    return vectors


def _has_vector_text(column: pl.Series) -> bool:
    first_values = column.head(_SAMPLE_SIZE).drop_nulls()
    if len(first_values) and not first_values.str.contains("[", literal=True).any():
        return False
    sample = take_strided_sample(column.drop_nulls(), _SAMPLE_SIZE)
    matches = sample.filter(sample.str.contains(_VECTOR_TEXT))
    if 2 * len(matches) <= len(sample):
        return False
    if _find_modal_length(matches.str.count_matches(_ELEMENT_TEXT)) >= MIN_EMBEDDING_LENGTH:
        return True
    # Short lists that repeat are levels, such as the intervals "[0.5, 1.5]".
    return matches.str.contains(".", literal=True).any() and 2 * matches.n_unique() > len(matches)


def parse_vector_text(column: pl.Series) -> pl.Series:
    """Parse JSON's notation and NumPy's, which has no commas. A non-numeric element is null."""
    lists = column.str.extract_all(_ELEMENT_TEXT).cast(pl.List(pl.Float64), strict=False)
    is_missing = column.str.contains(r"^\s*(?i:na|n/a|nan|null|none)?\s*$").fill_null(True)
    return _set_null_rows(lists, is_missing)


def _set_null_rows(column: pl.Series, is_null: pl.Series) -> pl.Series:
    if not is_null.any():
        return column
    return pl.select(pl.when(~is_null).then(column).alias(column.name)).to_series()


def _get_lengths(column: pl.Series) -> pl.Series:
    """Return each list's length; null for a missing or empty one."""
    lengths = column.arr.len() if column.dtype == pl.Array else column.list.len()
    return lengths.replace(0, None)


def get_modal_length(column: pl.Series) -> int:
    """Return the most frequent length of a column's lists."""
    return _find_modal_length(_get_lengths(column))


def _find_modal_length(lengths: pl.Series) -> int:
    return max(lengths.drop_nulls().mode().to_list(), default=0)


def convert_to_array(column: pl.Series, length: int) -> pl.Series:
    """Return a list column as floats in an array column, with NaN for a list of another length.

    The elements are Float32 if that loses no digit.
    """
    lengths = _get_lengths(column)
    if (lengths == length).fill_null(False).all():
        column = column.list.to_array(length) if column.dtype == pl.List else column
        matrix = _narrow_floats(get_matrix(column))
    else:
        is_valid = (lengths == length).fill_null(False)
        matrix = np.full((len(column), length), np.nan, np.float32)
        if is_valid.any():
            valid = get_matrix(convert_to_array(column.filter(is_valid), length))
            matrix = matrix.astype(valid.dtype, copy=False)
            matrix[is_valid.to_numpy()] = valid
    return _set_null_rows(pl.Series(column.name, matrix), lengths.is_null())


def _narrow_floats(matrix: np.ndarray) -> np.ndarray:
    if matrix.dtype != np.float32:
        with np.errstate(over="ignore"):
            narrow = matrix.astype(np.float32)
        is_exact = np.array_equal(narrow, matrix, equal_nan=True)
        return narrow if is_exact else matrix.astype(np.float64, copy=False)
    return matrix


def build_placeholder(column: pl.Series) -> pl.Series:
    """Return the null column that stands for a vector column while the others are inferred."""
    return pl.Series(column.name, dtype=pl.Float64).extend_constant(None, len(column))


def add_vector_columns(dataset: Dataset, vectors: dict[str, pl.Series]) -> Dataset:
    """Replace the placeholder of each of `vectors` in the frame, the summary and the preview."""
    if not vectors:
        return dataset
    info, arrays, summaries = dataset.info, [], {}
    preview, warnings = [dict(row) for row in info.preview], list(info.warnings)
    for name, lists in vectors.items():
        lengths = _get_lengths(lists)
        array = convert_to_array(lists, _find_modal_length(lengths))
        arrays.append(array)
        summary = summaries[name] = _summarise_vectors(array, lengths)
        for row, vector in zip(preview, array.head(len(preview)).to_list(), strict=True):
            row[name] = vector and _format_preview(vector)
        if summary.stray:
            warnings.append(
                Notice(code="invalid_vectors", message=summary.describe_invalid_vectors())
            )
    columns = [summaries.get(column.name, column) for column in info.columns]
    info = info.model_copy(update={"columns": columns, "preview": preview, "warnings": warnings})
    return replace(dataset, frame=dataset.frame.with_columns(arrays), info=info)


def _format_preview(vector: list[float]) -> str:
    elements = [f"{value:.6g}" for value in vector[:_PREVIEW_LENGTH]]
    return f"[{', '.join(elements + ['...'] * (len(vector) > _PREVIEW_LENGTH))}]"


def _summarise_vectors(array: pl.Series, source_lengths: pl.Series) -> ColumnInfo:
    matrix = get_matrix(array)
    length, stray = matrix.shape[1], None
    is_non_finite = find_non_finite_rows(matrix)
    rows = np.flatnonzero(is_non_finite & array.is_not_null().to_numpy())
    if len(rows):
        lengths = source_lengths.gather(rows)
        first_indices = lengths.arg_unique().head(_MAX_LISTED_LENGTHS).to_list()
        causes = [
            "a NaN, infinite or non-numeric element" if each == length else f"length {each}"
            for each in lengths.gather(first_indices)
        ]
        stray = Stray(
            cells=dict(zip(causes, lengths.unique_counts(), strict=False)),
            rows=dict(zip(causes, rows[first_indices].tolist(), strict=True)),
            count=len(rows),
        )
    is_valid = ~is_non_finite[:, None] if is_non_finite.any() else True
    has_values = not is_non_finite.all()
    return ColumnInfo(
        name=array.name,
        type="vector",
        length=length,
        missing=array.null_count(),
        min=float(matrix.min(where=is_valid, initial=np.inf)) if has_values else None,
        max=float(matrix.max(where=is_valid, initial=-np.inf)) if has_values else None,
        stray=stray,
    )
