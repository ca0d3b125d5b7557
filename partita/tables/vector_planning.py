"""Decide from a table's summary whether a job uses a vector whole, or its elements as columns."""

from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.columns import Columns, Prepare
from partita.schemas.datasets import ColumnInfo, TableInfo
from partita.schemas.method import MethodSpec
from partita.schemas.spec import Analysis
from partita.tables.vectors import (
    MIN_EMBEDDING_LENGTH,
    expand_summaries,
    find_parent_vectors,
    list_element_names,
    list_named_columns,
)

MAX_ELEMENT_MAGNITUDE = 1e15  # Sums of squares must be finite in float32.


def resolve_vectors[Spec: Analysis](spec: Spec, info: TableInfo) -> tuple[Spec, TableInfo]:
    """Expand the vectors whose elements are used, and check the one that is used whole, if any."""
    _check_declared_types(spec.columns, info)
    vectors = [column for column in info.columns if column.type == "vector"]
    if not vectors:
        return spec, info
    names = [*list_named_columns(spec.columns), *spec.method.get_auxiliary_columns()]
    parents = set(find_parent_vectors(names, info).values())
    element_names = {
        vector.name: list_element_names(vector, info)
        for vector in vectors
        if vector.name in parents or _requires_elements(vector, spec, info)
    }
    columns = _replace_vector_names(spec.columns, element_names)
    info, prepare = expand_summaries(info, element_names), spec.prepare
    if vector := find_used_vector(info.columns, columns, spec.method):
        _check_vector(vector, columns, prepare)
        prepare = prepare.model_copy(update={"scale": "none", "extreme_values": "keep"})
    return spec.model_copy(update={"columns": columns, "prepare": prepare}), info


def find_used_vector(
    summaries: list[ColumnInfo], columns: Columns, method: MethodSpec
) -> ColumnInfo | None:
    """Return the vector in `columns.use` or, without that, the longest one that is not ignored."""
    if "numeric" not in method.get_column_types():
        return None
    vectors = [
        column
        for column in summaries
        if column.type == "vector"
        and (column.name in columns.use if columns.use else column.name not in columns.ignore)
    ]
    return max(vectors, key=lambda column: column.length or 0, default=None)


def _check_declared_types(columns: Columns, info: TableInfo) -> None:
    for column in info.columns:
        name, declared = column.name, columns.types.get(column.name)
        if column.type != "vector":
            if declared == "vector":
                raise UnsuitableData(
                    f"columns.types makes {name!r} a vector, but it does not hold lists of "
                    "numbers of one length, such as [0.1, 0.2]."
                )
        elif declared not in (None, "vector", "numeric"):
            raise InvalidRequest(
                f"Column {name!r} is a vector, so columns.types can only make it 'numeric', which "
                "gives a column for each element."
            )
        elif name in (columns.id, columns.weight, columns.truth):
            raise InvalidRequest(
                f"Column {name!r} is a vector, so it cannot be the id, the weight or the truth."
            )


def _changes_elements(prepare: Prepare) -> bool:
    return (
        prepare.scale not in ("auto", "none")
        or prepare.transform not in ("auto", "none")
        or prepare.extreme_values == "clip"
    )


def _requires_elements(vector: ColumnInfo, spec: Analysis, info: TableInfo) -> bool:
    columns, method, name = spec.columns, spec.method, vector.name
    if name in columns.ignore or (columns.use is not None and name not in columns.use):
        return False
    if columns.types.get(name) == "numeric":
        return True
    if (
        method.requires_raw_columns()
        or method.builds_column_tree()
        or method.name == "block"
        or method.get_auxiliary_columns()
    ):
        return True
    if columns.use is not None or name in columns.types:
        return False
    if info.read_as.format == "npy":  # Only its width suggested that the array holds vectors.
        return _changes_elements(spec.prepare)
    others = [c for c in info.columns if c is not vector and c.name not in columns.ignore]
    return (
        (vector.length or 0) < MIN_EMBEDDING_LENGTH
        and all((column.length or 0) < MIN_EMBEDDING_LENGTH for column in others)
        and any(
            column.type in ("numeric", "vector")
            and not column.identifier
            and column.name not in (columns.id, columns.weight, columns.truth)
            for column in others
        )
    )


def _replace_vector_names(columns: Columns, element_names: dict[str, list[str]]) -> Columns:
    def expand_names(names: list[str]) -> list[str]:
        return [element for name in names for element in element_names.get(name, [name])]

    update = {
        "use": columns.use and expand_names(columns.use),
        "ignore": expand_names(columns.ignore),
        "types": {name: kind for name, kind in columns.types.items() if name not in element_names},
    }
    return columns.model_copy(update=update)


def _check_vector(vector: ColumnInfo, columns: Columns, prepare: Prepare) -> None:
    hint = (
        f"To use its elements as separate columns, set columns.types[{vector.name!r}] to 'numeric'."
    )
    if len(columns.use or ()) > 1:
        raise InvalidRequest(
            f"columns.use names the vector {vector.name!r} with other columns, but a vector is "
            f"clustered on alone. The other columns still describe the clusters. {hint}"
        )
    if _changes_elements(prepare):
        raise InvalidRequest(
            f"The vector {vector.name!r} is never scaled, transformed or clipped element by "
            f"element. Remove prepare.scale, prepare.transform and prepare.extreme_values. {hint}"
        )
    if vector.stray and prepare.missing != "drop":
        raise UnsuitableData(
            f"{vector.describe_invalid_vectors()} Correct that, or set prepare.missing to 'drop' "
            "to leave such rows unlabelled."
        )
    if max(abs(vector.min or 0), abs(vector.max or 0)) > MAX_ELEMENT_MAGNITUDE:
        raise UnsuitableData(
            f"The vector {vector.name!r} has an element beyond the limit of "
            f"{MAX_ELEMENT_MAGNITUDE:g} in magnitude. Rescale the vectors."
        )
