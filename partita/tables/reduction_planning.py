"""Check `prepare.reduction` against a table's shape, and resolve its defaults."""

from dataclasses import replace

from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.shape import ColumnShape, Shape
from partita.schemas.spec import Analysis
from partita.tables.values import format_names

_DEFAULT_COMPONENT_COUNTS = {"pca": 50, "umap": 5}
_MAX_UMAP_COMPONENTS = 100


def resolve_reduction[Spec: Analysis](spec: Spec, shape: Shape) -> tuple[Spec, Shape]:
    """Return the spec with `n_components` set, and the shape that the method receives."""
    reduction, method = spec.prepare.reduction, spec.method
    if reduction is None:
        return spec, shape
    if method.requires_raw_columns() or method.builds_column_tree() or method.name == "block":
        raise InvalidRequest(
            f"With these options {method.name} needs the columns themselves. Remove "
            "prepare.reduction."
        )
    if method.name == "auto" and shape.vector_name is None:
        raise InvalidRequest(
            "The method auto selects its own columns, so prepare.reduction needs a named method, "
            "such as kmeans or hdbscan, or a vector column."
        )
    if names := [column.name for column in shape.columns if column.type != "numeric"]:
        raise UnsuitableData(
            f"prepare.reduction needs numeric columns or a vector, but {format_names(names)} "
            "would be used as categories. Remove them from columns.use."
        )
    if spec.prepare.missing == "keep":
        raise InvalidRequest(
            "prepare.reduction needs complete rows. Set prepare.missing to 'auto' or 'drop'."
        )
    limit = min(shape.d, shape.n - 1 if reduction.method == "pca" else _MAX_UMAP_COMPONENTS)
    count = reduction.n_components or min(_DEFAULT_COMPONENT_COUNTS[reduction.method], limit)
    if count > limit:
        raise UnsuitableData(
            f"prepare.reduction.n_components is {count}, but {reduction.method} gives at most "
            f"{limit} for {shape.n:,} rows of {shape.d:,} numbers."
        )
    if spec.prepare.missing == "auto":
        spec = spec.model_copy(update={"prepare": spec.prepare.resolve_missing("impute")})
    update = {"reduction": reduction.model_copy(update={"n_components": count})}
    spec = spec.model_copy(update={"prepare": spec.prepare.model_copy(update=update)})
    columns = tuple(ColumnShape(f"component_{rank + 1}", "numeric") for rank in range(count))
    return spec, replace(shape, columns=columns, vector_name=None, unreduced=shape)
