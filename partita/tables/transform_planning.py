"""Check at submission that `prepare` suits the columns that it changes."""

from partita.errors import InvalidRequest
from partita.schemas.base import suggest_name
from partita.schemas.columns import EVERY_COLUMN, Prepare
from partita.schemas.datasets import ColumnInfo, TableInfo
from partita.schemas.method import MethodSpec
from partita.tables.checks import check_domain
from partita.tables.roles import Roles


def check_transform(prepare: Prepare, method: MethodSpec, numeric: list[ColumnInfo]) -> None:
    """`numeric` are the used numeric columns."""
    transform = prepare.transform
    transforms = {transform} if isinstance(transform, str) else set(transform.values())
    if prepare.lambda_ is not None and transforms.isdisjoint(("box_cox", "yeo_johnson")):
        raise InvalidRequest("prepare.lambda needs prepare.transform 'box_cox' or 'yeo_johnson'.")
    changes_values = (
        transforms - {"none"}
        or prepare.scale not in ("auto", "none")
        or prepare.row_scale != "none"
        or prepare.extreme_values == "clip"
    )
    if changes_values and method.requires_raw_columns():
        raise InvalidRequest(
            "With this metric the columns are coordinates or distances, which must stay as they "
            "are. Set prepare.scale, prepare.row_scale and prepare.transform to 'none', and "
            "prepare.extreme_values to 'keep'."
        )
    for column in numeric:
        check_domain(column.name, prepare.get_transform(column.name), column.min or 0)


def check_transformed_columns(
    prepare: Prepare, method: MethodSpec, roles: Roles, info: TableInfo
) -> None:
    """Reject an entry of `prepare.transform` that cannot apply.

    A numeric column that is not used may have one, because `auto` selects among the columns.
    """
    if isinstance(prepare.transform, str):
        return
    known_names, used_names = {column.name for column in info.columns}, set(roles.use)
    raw_names = {*method.get_auxiliary_columns(), roles.columns.weight}
    for name, transform in prepare.transform.items():
        prefix = f"prepare.transform names {name[:80]!r}, which is"
        if name not in known_names and name != EVERY_COLUMN:
            hint = suggest_name(name, sorted(known_names))
            raise InvalidRequest(f"{prefix} not a column. {hint}", code="unknown_column")
        if transform == "none":
            continue
        if name in raw_names:
            raise InvalidRequest(
                f"{prefix} the response, a covariate or the weight. Only the columns that are "
                "clustered on are transformed, so transform it in the table."
            )
        if name in used_names and (column_type := roles.columns.types[name]) != "numeric":
            raise InvalidRequest(
                f"{prefix} {column_type}. Make it numeric in columns.types, or remove the entry."
            )
