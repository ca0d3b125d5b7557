"""Resolve the spec of a batch prediction from the model's spec and the new table's summary."""

from partita.errors import InvalidRequest
from partita.schemas.base import suggest_name
from partita.schemas.datasets import ColumnInfo, TableInfo
from partita.schemas.spec import Analysis
from partita.tables.new_rows import require_columns
from partita.tables.vectors import find_parent_vectors


def plan_batch(spec: Analysis, info: TableInfo, id_column: str | None = None) -> Analysis:
    """Return the model's `spec`, with only the id, truth and weight columns that the table has."""
    columns, summaries = spec.columns, {column.name: column for column in info.columns}
    _check_used_columns(spec, info)
    if id_column is not None and id_column not in summaries:
        raise InvalidRequest(
            f"id_column: The table has no column {id_column[:80]!r}. "
            + suggest_name(id_column, summaries)
        )
    scalar_names = [name for name, column in summaries.items() if column.type != "vector"]
    if id_column is not None and id_column not in scalar_names:
        raise InvalidRequest(f"id_column: {id_column!r} holds vectors. Give a column of ids.")
    identifiers = (
        name
        for name, column in summaries.items()
        if column.identifier and name not in (*(columns.use or ()), columns.weight, columns.truth)
    )
    roles = {
        "id": id_column or (columns.id if columns.id in scalar_names else next(identifiers, None)),
        "truth": columns.truth if columns.truth in scalar_names else None,
        "weight": columns.weight if _has_weights(summaries.get(columns.weight or "")) else None,
        "ignore": [name for name in columns.ignore if name in summaries],
    }
    return spec.model_copy(update={"columns": columns.model_copy(update=roles), "stability": None})


def _has_weights(column: ColumnInfo | None) -> bool:
    """Every row gets a label, so the weights count only if every row has a positive one."""
    return column is not None and not (column.missing or column.stray) and (column.min or 0) > 0


def _check_used_columns(spec: Analysis, info: TableInfo) -> None:
    """A vector may come in several forms, so only the worker can tell whether it is absent."""
    names = [name for name in spec.columns.use or () if spec.columns.types[name] != "vector"]
    present = {column.name for column in info.columns} | find_parent_vectors(names, info).keys()
    require_columns(names, present, names)
