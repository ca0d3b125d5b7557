"""The input of every view: a finished job, and values derived from it that views share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from partita.algorithms.run import RunContext
from partita.analysis.batch import build_prepared_job, convert_dataset, prepare_new_rows
from partita.analysis.outcome import Outcome
from partita.analysis.pipeline import Pipeline, PreparedJob
from partita.arrays import UNCLUSTERED, Ints, Labels
from partita.errors import PartitaError
from partita.schemas.plots import PlotOptions
from partita.tables.dataset import Dataset
from partita.tables.levels import pin_presence_levels
from partita.tables.plan import make_plan
from partita.tables.prepare import Preparation, Prepared, fit_preparation
from partita.tables.values import format_level
from partita.views.labels import DisplayLabels


@dataclass(frozen=True)
class ViewContext:
    """A finished job. Its items are the clustered rows or, with `axis: columns`, the columns."""

    outcome: Outcome
    load_dataset: Callable[[], Dataset]  # All columns. Raises a PartitaError once it is deleted.
    ids: pl.Series | None  # One per input row.
    run: RunContext
    plot_options: PlotOptions = field(default_factory=PlotOptions, kw_only=True)
    annotation_dataset: Dataset | None = field(default=None, kw_only=True)  # Of `plot_options`.

    @classmethod
    def from_dataset(cls, outcome: Outcome, dataset: Dataset, run: RunContext) -> Self:
        """Return the context of a job whose dataset is in memory."""
        id_name = outcome.spec.columns.id
        ids = None if id_name is None else dataset.get_source_values(id_name)
        return cls(outcome, lambda: dataset, ids, run)

    @cached_property
    def _model_preparation(self) -> Preparation | None:
        """For a batch prediction, the preparation that was fitted to other rows."""
        stored = self.outcome.preparation
        return None if stored is None else Preparation.from_dict(stored)

    @cached_property
    def dataset(self) -> Dataset:
        if preparation := self._model_preparation:
            return convert_dataset(self.load_dataset(), self.outcome.spec, preparation)
        return self.load_dataset().apply_roles(self.outcome.spec.columns)

    @cached_property
    def display_labels(self) -> DisplayLabels:
        """The file's column and value labels. Once the dataset is deleted, there are none."""
        try:
            return DisplayLabels(self.dataset.info.columns)
        except PartitaError:
            return DisplayLabels([])

    @property
    def seeded_run(self) -> RunContext:
        """The run with the job's own seed, so that samples equal the job's."""
        return self.run.reseed(self.outcome.spec.seed)

    @cached_property
    def pipeline(self) -> PreparedJob:
        """The job's preparation, repeated. Its table has a row for each item."""
        if preparation := self._model_preparation:
            return self._replay_preparation(preparation)
        plan = make_plan(
            pin_presence_levels(self.outcome.spec, self.outcome.result), self.dataset.info
        )
        return Pipeline(plan, self.dataset.frame, self.seeded_run)

    @cached_property
    def prepared(self) -> Prepared:
        """The prepared columns, before `prepare.reduction`, which is slow to repeat."""
        if self.outcome.spec.prepare.reduction is None:
            return replace(self.pipeline.prepared, table=self.pipeline.table)
        if preparation := self._model_preparation:
            return self._replay_preparation(replace(preparation, reduction=None)).prepared
        plan = make_plan(self.outcome.spec, self.dataset.info)
        return fit_preparation(plan, self.dataset.frame, self.run.map)

    def _replay_preparation(self, preparation: Preparation) -> PreparedJob:
        frame, run = self.dataset.frame, self.seeded_run
        prepared = prepare_new_rows(preparation, frame, run)
        return build_prepared_job(self.outcome.spec, prepared, frame, self.outcome.labels, run)

    @property
    def vector_name(self) -> str | None:
        """The name of the vector column, if the job used one."""
        column = self.outcome.result.columns[0]
        return column.name if column.type == "vector" else None

    @property
    def uses_cosine(self) -> bool:
        return self.outcome.spec.uses_cosine(self.vector_name is not None)

    @property
    def is_batch(self) -> bool:
        """Whether a published model labelled the rows. `result.model` then describes other rows."""
        return self.outcome.preparation is not None

    @property
    def k(self) -> int:
        return self.outcome.result.k

    @property
    def by_columns(self) -> bool:
        return self.outcome.spec.method.clusters_columns()

    @property
    def unit(self) -> str:
        return "column" if self.by_columns else "row"

    @property
    def metric(self) -> str | None:
        return getattr(self.outcome.spec.method, "metric", None)

    @cached_property
    def input_indices(self) -> Ints:
        """Each item's index in the input."""
        return np.flatnonzero(self.outcome.labels != UNCLUSTERED)

    @cached_property
    def labels(self) -> Labels:
        """Each item's label."""
        return self.outcome.labels[self.input_indices]

    @cached_property
    def groups(self) -> Ints:
        """As `labels`, but with the noise as group k, to be counted in k + 1 bins."""
        return np.where(self.labels < 0, self.k, self.labels).astype(np.int64)

    @cached_property
    def members(self) -> list[Ints]:
        """The sorted item indices of each group."""
        order = np.argsort(self.groups.astype(np.min_scalar_type(self.k)), kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.groups, minlength=self.k + 1))[:-1])

    def sample_items(self, size: int, min_count: int = 0) -> Ints:
        """Return about `size` sorted indices, stratified, with at least `min_count` per group."""
        n = len(self.labels)
        if n <= size:
            return np.arange(n)
        rng, min_count = self.seeded_run.make_rng("view"), min(min_count, size // (self.k + 1))
        samples = [
            rng.choice(
                items, min(len(items), max(min_count, 1, len(items) * size // n)), replace=False
            )
            for items in self.members
        ]
        return np.sort(np.concatenate(samples))

    def get_item_names(self) -> pl.Series | None:
        """Return the id or column name for each of the outcome's labels."""
        if self.by_columns:
            return pl.Series("column", [column.name for column in self.outcome.result.columns])
        return self.ids

    def get_item_id(self, item: int) -> str | None:
        if self.by_columns:
            return self.outcome.result.columns[item].name
        value = None if self.ids is None else self.ids[int(self.input_indices[item])]
        return None if value is None else format_level(value)

    def get_row_name(self, row: int) -> str:
        """Return an input row's id, or else its index. With `axis: columns`, it is no item."""
        name = self.outcome.spec.columns.id
        value = None if name is None else self.dataset.frame[name][row]
        return str(row) if value is None else format_level(value)

    def get_item_name(self, item: int) -> str:
        """Return an item's id, or else its index in the input."""
        name, columns = self.get_item_id(item), self.outcome.result.columns
        if name is None and self.metric == "precomputed":
            return columns[int(self.input_indices[item])].name
        return str(self.input_indices[item]) if name is None else name
