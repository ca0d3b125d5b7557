"""Select one of a job's trees."""

from typing import Literal

from partita.errors import NotApplicable
from partita.schemas.method import MethodSpec

TreeAxis = Literal["rows", "columns"]


def selects_second_tree(method: MethodSpec, axis: TreeAxis | None) -> bool:
    """Return whether `axis` names the column tree of `axis: both`, not that of the labelled items.

    Raises `NotApplicable` if the job did not cluster `axis`.
    """
    if axis is None or axis == ("columns" if method.clusters_columns() else "rows"):
        return False
    if axis == "columns" and method.builds_column_tree():
        return True
    raise NotApplicable(
        f"This job has no tree of the {axis}. Use the method hierarchical with axis 'both'."
    )
