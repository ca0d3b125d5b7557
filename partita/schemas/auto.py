"""What `auto` reports about its choice, in `result.model.auto`."""

from typing import Any, Literal

from partita.schemas.base import Reply

ClusterStructure = Literal["distinct", "overlapping", "none"]


class Tried(Reply):
    """A method that `auto` ran."""

    method: str
    """Its name."""
    columns: list[str]
    """The columns that it was given."""
    k: int | None
    """The number of clusters in its best candidate, or null if it has none."""
    verdict: str
    """How that candidate compares with the best of all, in plain words."""


class Alternative(Reply):
    """Another good clustering of the same table."""

    method: str
    """The method's name."""
    k: int
    """The number of clusters."""
    sizes: list[int]
    """The rows in each cluster, descending."""
    sizes_are_estimates: bool
    """Whether `sizes` were estimated from a sample, as they are for a large table."""
    spec: dict[str, Any]
    """The `columns`, `prepare`, `method` and `seed` of the job that gives this clustering."""


class AutoChoice(Reply):
    """How `auto` came to its answer."""

    tried: list[Tried]
    """The methods that it ran."""
    reason: str
    """Why this clustering was chosen, in plain words."""
    cluster_structure: ClusterStructure | None = None
    """`distinct`: density valleys separate the clusters. `overlapping`: there is more than one
    population, but no clear valley between some clusters. `none`: one population explains the
    data. Null for a distance matrix, and in a result of version 0.1."""
    alternatives: list[Alternative] = []
    """Coarser and finer clusterings, best first. `select` takes one by `alternative_index`."""
