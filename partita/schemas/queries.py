"""Queries on a finished job, and their responses."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, StrictInt, Tag, model_validator

from partita.schemas.base import Reply, Request
from partita.schemas.datasets import Cell, DatasetSource
from partita.schemas.method import ClusterCount
from partita.schemas.results import Agreement


class Selection(Request):
    """Another cut of a tree, another candidate of the path, or an alternative of `auto`."""

    k: ClusterCount | None = None
    """The number of clusters."""
    height: Annotated[float, Field(ge=0)] | None = None
    """The height at which to cut a tree."""
    model: Annotated[str, Field(max_length=20)] | None = None
    """The covariance model. By default, the best one at `k`."""
    alternative_index: Annotated[StrictInt, Field(ge=0)] | None = None
    """The index of an entry of `result.model.auto.alternatives`, from 0."""

    @model_validator(mode="after")
    def _require_one_selector(self) -> Self:
        if [self.k, self.height, self.alternative_index].count(None) != 2:
            raise ValueError("give exactly one of k, height and alternative_index")
        if self.model and self.alternative_index is not None:
            raise ValueError("model applies to k, not to alternative_index")
        return self


class PredictRequest(Request):
    """New rows to label."""

    dataset: DatasetSource
    """The rows. Columns match by name; others are ignored."""


class RowWarning(Reply):
    """A value that could not be used as given, or a warning from reading the rows' file."""

    row: int | None
    """The row, from 0; null for a warning about the file."""
    column: str | None
    """The column; null for a warning about the file."""
    code: str
    """What was wrong, such as `unseen_level` or `missing_value`."""
    message: str | None = None
    """For a warning about the file: what was skipped or assumed, and what to do about it."""


class Predictions(Reply):
    """New rows' clusters. A row with no usable value is null throughout."""

    labels: list[int | None]
    """Each row's cluster; -1 for noise."""
    probabilities: list[list[float | None]] | None = None
    """For mixtures and fuzzy clusters, each row's membership of each cluster."""
    distances: list[list[float | None]] | None = None
    """For methods with centres, each row's distance to each, in prepared units."""
    outlier_scores: list[float | None]
    """From 0 to 1: the fraction of fitted rows that the model finds more typical than this one."""
    rule: str
    """How the rows were assigned."""
    warnings: list[RowWarning]
    """Warnings from reading the file, then the values that were missing or unseen."""
    ids: list[Cell] | None = None
    """Each row's id, if the fit had an id column and the rows have it too."""
    cluster_names: list[str | None] = []
    """The name of each row's cluster; null if it has none."""
    cluster_labels: list[int] = []
    """The label of each column of `probabilities` and `distances`, in increasing order."""
    version: int | None = None
    """The version of the model that was used; null for a job."""


class JobLabels(Request):
    """A job's labels."""

    job: Annotated[str, Field(max_length=64)]
    """The id of a job that has succeeded."""


class ColumnLabels(Request):
    """A column's values, taken as labels."""

    dataset: Annotated[str, Field(max_length=64)]
    """The dataset's id."""
    column: str
    """The column's name."""
    id: str | None = None
    """The column that identifies rows. By default the other side's, if this dataset has it."""

    @model_validator(mode="before")
    @classmethod
    def _unwrap_dataset_id(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("dataset"), dict):
            return data | {"dataset": data["dataset"].get("id")}
        return data


def _get_source_tag(side: Any) -> str:
    has_job = "job" in side if isinstance(side, dict) else isinstance(side, JobLabels)
    return "[job]" if has_job else "[column]"


type LabelSource = Annotated[
    Annotated[JobLabels, Tag("[job]")] | Annotated[ColumnLabels, Tag("[column]")],
    Discriminator(_get_source_tag),
    Field(description="A job's labels, or a column of a dataset."),
]


LabelMatching = Literal["auto", "identity", "optimal"]


class ComparisonRequest(Request):
    """Two labellings to compare."""

    a: LabelSource
    """The rows of the table."""
    b: LabelSource
    """The columns of the table."""
    label_matching: LabelMatching = "auto"
    """`identity` compares labels as they are. `optimal` first matches them so that the most rows
    agree. `auto` is `identity` for two columns with the same levels, and otherwise `optimal`."""
    row_matching: Literal["auto", "position"] = "auto"
    """`auto` matches rows by id or, if both sides have the same table, by position. `position`
    ignores ids, and asserts that the rows correspond."""


class Move(Reply):
    """A row that lies outside the matching."""

    id: str
    """Its id, or its index from 0 if rows were matched by position."""
    a: str
    """Its label in `a`."""
    b: str
    """Its label in `b`."""


class Comparison(Agreement):
    """How two labellings agree, and who moved between them."""

    matched_by: str
    """`id` if both sides have an id column, else `position`."""
    label_matching: Literal["identity", "optimal"]
    """How the labels were matched."""
    only_in_a: int
    """Rows with a label in `a` alone."""
    only_in_b: int
    """Rows with a label in `b` alone."""
    moved_count: int
    """The rows outside `matches`."""
    moved: list[Move]
    """The first 100,000 of them."""
    cluster_names_a: dict[str, str] = {}
    """If `a` is a job, your names for its clusters, by label."""
    cluster_names_b: dict[str, str] = {}
    """The same for `b`."""


class LabelList(Reply):
    """A label for each input row."""

    labels: list[int | None]
    """From 0; -1 for noise; null for a row that was not clustered."""
    cluster_names: dict[str, str] = {}
    """Your names for the clusters, by label. Absent if there are none."""


class Centres(Reply):
    """The clusters' centres."""

    centres: list[dict[str, float | str | None]]
    """In label order and the units of the input."""
    cluster_names: dict[str, str] = {}
    """Your names for the clusters, by label. Absent if there are none."""


class Probabilities(Reply):
    """Soft memberships, for each input row. An unclustered row's are null."""

    probabilities: list[list[float | None]]
    """One entry a cluster. The remainder up to 1 is the probability of noise."""
    uncertainty: list[float | None]
    """1 minus the probability of the row's own label."""
    cluster_names: dict[str, str] = {}
    """Your names for the clusters, by label. Absent if there are none."""


class Hclust(Reply):
    """A merge tree as R's `hclust` returns it."""

    merge: list[list[int]]
    """Each merge's two sides: -i is leaf i, and j is merge j, both from 1."""
    height: list[float]
    """Each merge's height."""
    order: list[int]
    """The leaves from left to right, from 1."""
    labels: list[str]
    """Each leaf's name: its id, or else its input row from 0."""
    branch_support: list[float] | None = None
    """With `stability.branch_support`: for each merge, the fraction of bootstrap trees with it."""
