"""The sample: its rows, its screened columns, and its table under each preparation."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from partita.algorithms.run import RunContext
from partita.analysis.auto.row_selection import (
    get_sample_size,
    select_prepared_rows,
    select_sample_rows,
)
from partita.analysis.auto.screening import screen_columns
from partita.analysis.auto.views import View, has_outliers, list_views
from partita.arrays import Floats, Ints
from partita.schemas.columns import Prepare
from partita.schemas.methods import SPECS
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.plan import Plan, make_plan
from partita.tables.prepare import Prepared, fit_preparation
from partita.tables.table import Table


class Sample:
    """The sampled rows, their screened columns, and a cache of their prepared tables."""

    def __init__(self, spec: Analysis, dataset: Dataset, run: RunContext) -> None:
        self.spec, self.dataset, self.run = spec, dataset, run
        self.prepared_rows = select_prepared_rows(spec, dataset.frame)
        self.is_prepared_whole = len(self.prepared_rows) == len(dataset.frame)
        self.frame: pl.DataFrame = (
            dataset.frame if self.is_prepared_whole else dataset.frame[self.prepared_rows]
        )
        self._cache: dict[tuple[object, ...], Prepared] = {}

        missing = "keep" if spec.prepare.missing == "auto" else spec.prepare.missing
        update = {"scale": "standard", "transform": "none", "lambda_": None, "missing": missing}
        base_spec = spec.model_copy(update={"prepare": spec.prepare.model_copy(update=update)})
        base_plan, size = make_plan(base_spec, dataset.info), get_sample_size(spec)
        base = fit_preparation(base_plan, self.frame, run.map)
        self._has_missing_values = bool(np.isnan(base.table.X.sum()))
        indices = select_sample_rows(base.table, size)
        # Standardised, with NaN for a missing value. `rows` index `frame`.
        self.table = _take_unweighted(base.table, indices)
        is_full = self.n >= size
        self.is_partial = not self.is_prepared_whole or (is_full and base.table.n > size)
        # Whether a fit to the sample is a fit to the table.
        self.equals_table = self.n == base.table.n and not (is_full or base_plan.shape.weighted)
        self.equals_table &= self.is_prepared_whole
        self.may_exclude_columns = getattr(spec.method, "screen_columns", None) is not False
        self.columns = screen_columns(self.table, self.may_exclude_columns)
        columns = self.get_column_indices(self.columns.numbers)
        numbers = self.table.X[:, columns]
        self.has_outliers = has_outliers(numbers)
        sds = np.array([base.preparation.steps[column].scale for column in columns])
        self.views = list_views(spec.prepare, numbers, sds, bool(self.columns.categories))

    @property
    def n(self) -> int:
        return self.table.n

    def get_column_indices(self, names: list[str]) -> Ints:
        indices = {name: index for index, name in enumerate(self.table.names)}
        return np.array([indices[name] for name in names], np.int64)

    def plan_job(self, use: list[str], prepare: Prepare, method: dict[str, Any]) -> Plan[Analysis]:
        """Plan a named method on the columns `use`."""
        ordered_use = [self.table.names[j] for j in np.sort(self.get_column_indices(use))]
        update = {
            "columns": self.spec.columns.model_copy(update={"use": ordered_use}),
            "prepare": prepare,
            "method": SPECS[method["name"]].model_validate(method),
            "stability": None,
        }
        return make_plan(self.spec.model_copy(update=update), self.dataset.info)

    def prepare_rows(self, plan: Plan[Analysis]) -> Prepared:
        """Return the preparation of `frame` for `plan`."""
        prepare = plan.spec.prepare
        if not self._has_missing_values:  # Then every rule for missing values gives one table.
            prepare = prepare.model_copy(update={"missing": "auto"})
        key = (*(plan.spec.columns.use or ()), prepare.model_dump_json())
        if key not in self._cache:
            self._cache[key] = fit_preparation(plan, self.frame, self.run.map)
        return self._cache[key]

    def get_table(self, plan: Plan[Analysis]) -> tuple[Table, Ints]:
        """Return the sample as `plan` prepares it, and the sample indices of the rows it keeps."""
        table = self.prepare_rows(plan).table
        indices, kept = self.locate_rows(table)
        return _take_unweighted(table, indices), kept

    def locate_rows(self, table: Table) -> tuple[Ints, Ints]:
        """Return the indices, in `table` and in the sample, of the rows that both have."""
        indices = np.minimum(table.rows.searchsorted(self.table.rows), table.n - 1)
        kept = np.flatnonzero(table.rows[indices] == self.table.rows)
        return indices[kept], kept

    def get_numbers(self, view: View) -> Floats:
        """Return the numeric columns (n, d) in `view`, with missing values imputed."""
        if not self.columns.numbers:
            return np.zeros((self.n, 0))
        prepare = view.prepare
        if prepare.missing == "keep":
            prepare = prepare.model_copy(update={"missing": "auto"})
        plan = self.plan_job(self.columns.numbers, prepare, {"name": "kmeans", "k": 1})
        table, kept = self.get_table(plan)
        numbers = np.tile(np.median(table.X, axis=0), (self.n, 1))
        numbers[kept] = table.X
        return numbers


def _take_unweighted(table: Table, indices: Ints) -> Table:
    return replace(table.take(indices), weights=np.ones(len(indices)))
