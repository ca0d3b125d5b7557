"""The parts of a result that the API reads without a worker."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from partita.arrays import UNCLUSTERED, Floats, Ints, Labels
from partita.schemas.trees import TreeAxis, selects_second_tree
from partita_workers.errors import Conflict
from partita_workers.store.codec import deserialize_value
from partita_workers.store.datasets import deserialize_column
from partita_workers.store.jobs import JobRecord


@dataclass(frozen=True)
class StoredTree:
    linkage: Floats
    rows: Ints
    leaves: Literal["rows", "columns", "components"]
    branch_support: Floats | None = None


def read_optional_part(job: JobRecord, name: str) -> Any:
    return deserialize_value(job.read_part(name)) if job.has_part(name) else None


def read_labels(job: JobRecord) -> tuple[Labels, dict[str, Ints]]:
    """Return the labels, and the indices of the unlabelled rows by reason."""
    stored = deserialize_value(job.read_part("labels"))
    return stored["labels"], stored["dropped"]


def read_ids(job: JobRecord) -> pl.Series | None:
    """Return the id column or, if columns were clustered, their names."""
    return deserialize_column(job.read_part("ids")) if job.has_part("ids") else None


def read_probabilities(job: JobRecord) -> Floats:
    require_part(job, "probabilities", "probabilities", "a mixture, such as gmm or lca, or fuzzy")
    stored: Floats = read_optional_part(job, "probabilities")
    return stored


def has_tree(job: JobRecord) -> bool:
    return not {"linkage", "component_linkage"}.isdisjoint(job.part_sizes)


def read_tree(job: JobRecord, axis: TreeAxis | None = None) -> StoredTree:
    """Return the tree of `axis` or, by default, of the labelled items."""
    if selects_second_tree(job.spec.method, axis):
        shared = read_optional_part(job, "search")["shared"]
        linkage, support = shared["column_linkage"], shared.get("column_branch_support")
        return StoredTree(linkage, np.arange(len(linkage) + 1), "columns", support)
    if "linkage" not in job.part_sizes and has_tree(job):
        linkage = read_optional_part(job, "component_linkage")
        return StoredTree(linkage, np.arange(len(linkage) + 1), "components")
    require_part(job, "linkage", "tree", "a method that builds one, such as hierarchical")
    rows = np.flatnonzero(read_labels(job)[0] != UNCLUSTERED)
    leaves: Literal["rows", "columns"] = "columns" if job.spec.method.clusters_columns() else "rows"
    support = None
    if job.spec.stability or job.kind == "select":  # A selection keeps its parent's tree.
        support = read_optional_part(job, "search")["shared"].get("branch_support")
    return StoredTree(read_optional_part(job, "linkage"), rows, leaves, support)


def require_predictor(job: JobRecord) -> None:
    require_part(job, "predictor", "model for new rows", "a method with an `assignment_rule`")


def require_part(job: JobRecord, name: str, description: str, alternative: str) -> None:
    if not job.has_part(name) and job.kind == "batch" and name != "probabilities":
        raise Conflict(
            f"A batch prediction has no {description}. Use its model or the published job.",
            code="not_applicable",
        )
    if not job.has_part(name):
        raise Conflict(
            f"This {job.spec.method.name} job has no {description}. Use {alternative}.",
            code="not_applicable",
        )
