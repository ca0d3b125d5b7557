"""The spec and model of two-stage density linkage."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, StrictInt, model_validator

from partita.schemas.cut import reject_k_with_height
from partita.schemas.density import (
    Height,
    Prominence,
    Radius,
    RowCount,
    estimate_index_memory,
    estimate_search_seconds,
)
from partita.schemas.method import ClusterCounts, Criterion, MethodSpec, Model
from partita.schemas.shape import Shape


class DensityLinkageModel(Model):
    """The modes in the tree of density linkage."""

    name: Literal["density_linkage"]
    """The method."""
    modes: int
    """The number of modes with `min_cluster_size` rows. A larger k splits off smaller groups."""
    clear_modes: int
    """The number of modes that exceed `prominence`. This is the default k."""


class DensityLinkage(MethodSpec):
    """A merge tree of groups of any shape, separated by low density. No row is noise."""

    name: Literal["density_linkage"] = "density_linkage"
    """The method."""
    density: Literal["knn", "uniform", "wong"] = "knn"
    """Estimate the density from the ball that contains a row's `neighbours`, from the rows within
    a `radius`, or from k-means `cells` (Wong's hybrid, for large tables)."""
    neighbours: RowCount | None = None
    """For `knn`: the rows in a ball, its own included. By default it grows slowly with the rows."""
    radius: Radius | None = None
    """For `uniform`, in prepared units. By default, one that gives most rows enough neighbours."""
    cells: Annotated[StrictInt, Field(ge=1, le=1000)] | None = None
    """For `wong`. By default it grows with the rows, up to 300."""
    min_cluster_size: RowCount | None = None
    """The minimum rows in a mode, as SAS's MODE. By default about `neighbours`."""
    prominence: Prominence | None = None
    """The standard errors by which a mode's mean density must exceed its saddle's to count in k.
    With 0 the modes merge in SAS's order. By default 0.5 to 3.5, higher for rows along curves."""
    k: ClusterCounts | None = None
    """The number of clusters, or several to select from. By default `model.clear_modes`."""
    height: Height | None = None
    """Cut at this height instead."""
    criterion: Criterion = "silhouette"
    """The criterion that selects among several values of `k`."""

    model_type: ClassVar[type[Model]] = DensityLinkageModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["age", "income", "spend"]},
        "method": {"name": "density_linkage"},
    }
    builds_tree: ClassVar[bool] = True
    growth: ClassVar[str] = (
        "Time about n·log n times the rows in a ball, rising to n²·d in many columns; for wong, "
        "n·d·cells. Memory linear in n."
    )
    stores_rows: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = "The cluster of the nearest fitted row."
    takes_weights: ClassVar[bool] = True

    @model_validator(mode="after")
    def _check_option_combinations(self) -> Self:
        reject_k_with_height(self.k, self.height)
        for option, density in (("neighbours", "knn"), ("radius", "uniform"), ("cells", "wong")):
            if getattr(self, option) is not None and self.density != density:
                raise ValueError(f"{option} requires density {density!r}: set that, or remove it")
        return self

    def labels_noise(self) -> bool:
        return True  # An outlier joins a mode without changing it, so clipping would gain nothing.

    def estimate_memory(self, shape: Shape) -> float:
        if self.density == "wong":
            return (
                1e6 + 30.0 * min(self.cells or 300, shape.n) ** 2 + (200 + 40 * shape.d) * shape.n
            )
        return (
            3.3 * estimate_index_memory(shape.n, 0, self.neighbours or 40)
            + (400 + 20 * shape.d) * shape.n
        )

    def estimate_seconds(self, shape: Shape) -> float:
        if self.density == "wong":
            cells = min(self.cells or 300, shape.n)
            return 1e-9 * cells**3 + 0.05 + shape.n * (4e-6 + 2e-9 * shape.d * cells)
        neighbour_count = 130 if self.density == "uniform" else self.neighbours or 25
        return 3 * estimate_search_seconds(shape.n, shape.d, neighbour_count)
