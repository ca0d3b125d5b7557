"""Recognise a distance matrix, and complete one that has round-off errors or only one triangle."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from partita.arrays import Floats
from partita.schemas.base import Notice
from partita.schemas.datasets import TableInfo
from partita.schemas.spec import Analysis
from partita.tables.vectors import mark_writable

_TOLERANCE = 1e-6  # Relative to the largest distance. It covers float32 arithmetic.
_STRIP_ROWS = 32  # A strip of a matrix is transposed within the CPU cache.


@dataclass
class DetectedMatrix:
    names: list[str] = field(default_factory=list)  # Empty, unless the columns are distances.
    distances: Floats | None = None  # See `Dataset.distances`.
    completed_columns: list[pl.Series] = field(default_factory=list)  # They replace the last n.
    warnings: list[Notice] = field(default_factory=list)


def is_exact_distance_matrix(D: Floats) -> bool:
    """Return whether D (n, n) is non-negative and symmetric, with a zero diagonal."""
    for start in range(0, len(D), _STRIP_ROWS):
        strip = D[start : start + _STRIP_ROWS, start:]
        mirrored = D[start:, start : start + _STRIP_ROWS]
        if not (strip.min() >= 0 and np.array_equal(strip.T, mirrored)):
            return False
    return not D.diagonal().any()


def find_distance_matrix(columns: list[pl.Series]) -> DetectedMatrix:
    """Test whether the last n of `columns` are distances, if necessary after completing them."""
    n = len(columns[0])
    if n < 3 or not n <= len(columns) <= n + 1:
        return DetectedMatrix()
    square = columns[-n:]
    if any(not column.dtype.is_numeric() and column.count() for column in square):
        return DetectedMatrix()
    names, frame = [column.name for column in square], pl.DataFrame(square)
    has_floats = set(map(type, frame.dtypes)) == {pl.Float64}
    matrix: Floats = (frame if has_floats else frame.cast(pl.Float64)).to_numpy()
    detected, is_exact = DetectedMatrix(), is_exact_distance_matrix(matrix.T)
    if not is_exact and (completion := _complete_matrix(matrix)):
        matrix, detected.warnings = completion
        detected.completed_columns = list(map(pl.Series, names, matrix.T, strict=True))
        is_exact, has_floats = is_exact_distance_matrix(matrix.T), True
    is_symmetric = is_exact or (
        not matrix.diagonal().any()
        and (matrix >= 0).all()
        and np.allclose(matrix, matrix.T, _TOLERANCE, 0)
    )
    # With only 0 and one other value it is a graph, or presence and absence.
    if is_symmetric and len(np.unique(matrix[:20])) > 2:
        detected.names = names
        if is_exact and has_floats:
            detected.distances = mark_writable(matrix if matrix.flags.c_contiguous else matrix.T)
    return detected


def uses_whole_matrix(spec: Analysis, info: TableInfo) -> bool:
    """Whether the resolved `spec` takes the table's distance matrix as it is, with every row."""
    columns = spec.columns
    return (
        info.distance_matrix
        and getattr(spec.method, "metric", None) == "precomputed"
        and not (columns.missing_codes or columns.weight)
        and columns.use == [column.name for column in info.columns[-info.rows :]]
    )


def _complete_matrix(original: Floats) -> tuple[Floats, list[Notice]] | None:
    """Return `original` (n, n) made symmetric, if it nearly is, and that changes it."""
    n = len(original)
    matrix = np.nan_to_num(original)
    tolerance = _TOLERANCE * matrix.max()
    if np.abs(matrix.diagonal()).max() > tolerance or matrix.min() < -tolerance:
        return None
    if len(np.unique(matrix[:20])) <= 2:  # A graph, or a table of presence and absence.
        return None

    warnings = []
    is_lower = np.tri(n, k=-1, dtype=bool)
    if matrix[is_lower].any() != matrix[is_lower.T].any():
        triangle = original[is_lower if matrix[is_lower].any() else is_lower.T]
        if np.isnan(triangle).any() or 10 * np.count_nonzero(triangle) < 9 * len(triangle):
            return None
        matrix += matrix.T
        message = "The table is one triangle of a distance matrix, which was mirrored."
        warnings.append(Notice(code="triangle_mirrored", message=message))
    elif np.isnan(original[is_lower | is_lower.T]).any():
        return None
    elif not np.allclose(matrix, matrix.T, rtol=_TOLERANCE, atol=0):
        if np.abs(matrix - matrix.T).max() > tolerance:
            return None
        matrix = matrix / 2 + matrix.T / 2
    np.fill_diagonal(matrix, 0)
    np.maximum(matrix, 0, out=matrix)
    return None if np.array_equal(matrix, original) else (matrix, warnings)
