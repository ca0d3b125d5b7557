"""The spec and model of modal clustering."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from partita.errors import UnsuitableData
from partita.schemas.density import Prominence, Radius, RowCount
from partita.schemas.method import MethodSpec, Model
from partita.schemas.shape import Shape


class ModalModel(Model):
    """The modes of the density, and the tree in which they merge."""

    name: Literal["modal"]
    """The method."""
    bandwidth: list[float]
    """The kernel's standard deviation in each used column, in prepared units."""
    modes: list[int]
    """The densest row of each cluster's core, as a 0-based input row index."""
    log_densities: list[float]
    """The natural logarithm of the density at each of those rows."""
    core_sizes: list[int]
    """The number of rows in each cluster just before it merges with another."""
    tree: list[list[float]]
    """The cluster tree as SciPy's linkage matrix, with clusters as leaves. A height is the
    fraction of the rows that are denser than the saddle."""


class Modal(MethodSpec):
    """One group for each peak of a smooth density, in a few numeric columns. It finds k itself."""

    name: Literal["modal"] = "modal"
    """The method."""
    bandwidth: Radius | Annotated[list[Radius], Field(min_length=1, max_length=10_000)] | None = (
        None
    )
    """The Gaussian kernel's standard deviation, in prepared units: one number, or one for each used
    column. By default pdfCluster's rule, reduced for curves and increased for many columns."""
    min_cluster_size: RowCount | None = None
    """The minimum rows in a cluster's core. By default it grows slowly with the rows."""
    prominence: Prominence | None = None
    """The standard errors by which a core's mean density must exceed its saddle's. With 0
    every peak is a cluster, as in pdfCluster. By default 0.5 to 3.5, higher for rows along
    curves. The threshold is lower for a mode on the slope of a higher peak."""

    model_type: ClassVar[type[Model]] = ModalModel
    example: ClassVar[dict[str, Any]] = {
        "columns": {"use": ["age", "income", "spend"]},
        "method": {"name": "modal"},
    }
    growth: ClassVar[str] = "Time up to n²·d; memory n·(d + k)."
    stores_rows: ClassVar[bool] = True
    assignment_rule: ClassVar[str | None] = "The cluster of the nearest fitted row, in bandwidths."
    takes_weights: ClassVar[bool] = True

    def resolve(self, shape: Shape) -> Self:
        if isinstance(self.bandwidth, list) and len(self.bandwidth) != shape.d:
            raise UnsuitableData(
                f"bandwidth has {len(self.bandwidth)} values, but {shape.d} columns are used. "
                "Give one for each, or a single number."
            )
        return super().resolve(shape)

    def scales_by_default(self) -> bool:
        return False  # Each column has its own bandwidth.

    def estimate_memory(self, shape: Shape) -> float:
        return 3e6 + (1200.0 + 75 * shape.d) * shape.n

    def estimate_seconds(self, shape: Shape) -> float:
        return shape.n * (shape.n + 8000) * (1.5e-9 + 1.5e-10 * shape.d)
