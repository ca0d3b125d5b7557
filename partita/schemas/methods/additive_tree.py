"""The spec and model of additive trees."""

from typing import Any, ClassVar, Literal

from partita.schemas.base import Reply
from partita.schemas.cut import CutSpec
from partita.schemas.method import Model
from partita.schemas.methods.diana import Diana
from partita.schemas.shape import Shape


class Edge(Reply):
    """A branch. Nodes are numbered as in the job's tree: the leaves, then the merges."""

    parent: int
    """The node nearer to the root."""
    child: int
    """The node farther from the root."""
    length: float
    """Its length, in the units of the distances."""


class AdditiveTreeModel(Model):
    """A tree in which the path length between two rows approximates their distance."""

    name: Literal["additive_tree"]
    """The method."""
    edges: list[Edge]
    """The branches. The root is at the midpoint of the longest path."""
    newick: str
    """The same tree as Newick text. Leaves are named by 0-based input row index."""
    variance_explained: float
    """The fraction of the distances' variance that the path lengths explain."""


class AdditiveTree(CutSpec):
    """A tree whose path lengths fit the distances, by neighbour joining and least squares.

    Choose it when some rows are far from all others, so that an ultrametric tree fits poorly.
    """

    name: Literal["additive_tree"] = "additive_tree"
    """The method."""

    model_type: ClassVar[type[Model]] = AdditiveTreeModel
    example: ClassVar[dict[str, Any]] = {"method": {"name": "additive_tree", "k": 4}}
    growth: ClassVar[str] = "Memory n², time n² d and at worst n³."
    limit_hint: ClassVar[str] = Diana.limit_hint
    takes_weights: ClassVar[bool] = True

    def estimate_memory(self, shape: Shape) -> float:
        return self.estimate_space_memory(shape) + 8.4 * shape.n**2 + 3000 * shape.n

    def estimate_seconds(self, shape: Shape) -> float:
        n = shape.n
        return 3e-5 * n + n * n * (2 * self.estimate_pair_seconds(shape) + 3e-8 + 1e-12 * n)
