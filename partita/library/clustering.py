"""Cluster a table in the calling process."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from partita.analysis.entry import run_analysis
from partita.analysis.outcome import Outcome
from partita.arrays import Floats, Labels
from partita.errors import InvalidRequest
from partita.exports import expand_probabilities
from partita.library.arguments import build_read_options, build_spec, validate_fields
from partita.library.model import FittedModel
from partita.library.runtime import open_run
from partita.schemas.base import suggest_name
from partita.schemas.datasets import ReadOptions
from partita.schemas.method import MethodSpec
from partita.schemas.plots import ImageFormat, PlotOptions
from partita.schemas.profile import PlotKind, Profile
from partita.schemas.rules import RuleSet
from partita.schemas.trees import TreeAxis
from partita.tables.dataset import Dataset
from partita.tables.plan import make_plan
from partita.tables.relations import add_relations
from partita.tables.roles import may_leave_out_columns
from partita.tables.sources import read_table
from partita.views.context import ViewContext
from partita.views.profile import build_profile
from partita.views.rules import build_rules
from partita.views.trees import select_tree


class Clustering(FittedModel):
    """A fitted model together with the labels of the table that it was fitted to."""

    def __init__(self, outcome: Outcome, dataset: Dataset) -> None:
        super().__init__(outcome.spec, outcome.result, outcome.predictor)
        self._outcome, self._dataset = outcome, dataset

    @property
    def labels(self) -> Labels:
        """Shape (n,), in input order. -1 is noise, and -2 is a row that was not clustered."""
        return self._outcome.labels

    @property
    def probabilities(self) -> Floats | None:
        """Shape (n, k), for mixtures and fuzzy clusters. NaN for a row that was not clustered."""
        probabilities = self._outcome.probabilities
        return (
            None if probabilities is None else expand_probabilities(self.labels, probabilities)[0]
        )

    @property
    def linkage(self) -> Floats | None:
        """SciPy's linkage matrix over the clustered rows, for methods that build a tree."""
        return self._outcome.linkage

    @property
    def column_linkage(self) -> Floats | None:
        """SciPy's linkage matrix over the used columns, for `axis: both`."""
        return self._outcome.search.shared.get("column_linkage")

    @property
    def branch_support(self) -> Floats | None:
        """The bootstrap support of each row of `linkage`, with `stability.branch_support`."""
        return self._outcome.search.shared.get("branch_support")

    def get_profile(self) -> Profile:
        """Describe each cluster, and rank the columns by how much they separate the clusters."""
        with self._open_view_context() as context:
            return build_profile(context)

    def get_rules(self) -> RuleSet:
        """Derive a few conditions on the input's columns that reproduce the clusters."""
        with self._open_view_context() as context:
            return build_rules(context)

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML report or, if `path` ends in .xlsx, its tables as a workbook."""
        from partita.views.report import render_report  # matplotlib is slow to import.
        from partita.views.workbook import render_workbook

        suffix = Path(path).suffix.lower()
        if suffix not in (".html", ".htm", ".xlsx"):
            raise InvalidRequest(f"path must end in .html or .xlsx; got {os.fspath(path)!r}.")
        with self._open_view_context() as context:
            content = (
                render_workbook(context) if suffix == ".xlsx" else render_report(context).encode()
            )
        Path(path).write_bytes(content)

    def draw_plot(
        self,
        kind: PlotKind,
        format: ImageFormat = "svg",
        *,
        annotation_dataset: Any = None,
        **parameters: Any,
    ) -> bytes:
        """Return an image file. `parameters` are the plot route's, such as `x` and `width`.

        `annotation_dataset` is a table, in any form that `cluster` takes.
        """
        from partita.views.plots import draw_plot  # matplotlib is slow to import.

        for name, value, valid in (("kind", kind, PlotKind), ("format", format, ImageFormat)):
            if value not in get_args(valid):
                hint = suggest_name(str(value), get_args(valid))
                raise InvalidRequest(f"Unknown {name} {value!r}. {hint}")
        sheet = None
        if annotation_dataset is not None:
            sheet, parameters["annotation_dataset"] = (
                read_table(annotation_dataset, ReadOptions()),
                "",
            )
        options = validate_fields(PlotOptions, parameters).model_dump()
        with self._open_view_context() as context:
            return draw_plot(replace(context, annotation_dataset=sheet), kind, format, **options)

    def format_newick(self, axis: TreeAxis | None = None) -> str:
        """Return the tree in Newick format. `axis="columns"` selects that of `axis: both`."""
        with self._open_view_context() as context:
            labelled = select_tree(context, axis)
            names = [labelled.get_name(leaf) for leaf in range(labelled.tree.n)]
        lengths = self._outcome.search.shared.get("branch_lengths")
        return labelled.tree.to_newick(names, lengths, labelled.branch_support)

    @contextmanager
    def _open_view_context(self) -> Iterator[ViewContext]:
        with open_run(self.spec.seed, None, False) as run:
            yield ViewContext.from_dataset(self._outcome, self._dataset, run)


def cluster(
    table: Any,
    method: str | Mapping[str, Any] | MethodSpec | None = None,
    *,
    read: Mapping[str, Any] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **fields: Any,
) -> Clustering:
    """Cluster a table, with the same result as a job of the service.

    Args:
        table: A path, bytes, a pandas or polars DataFrame, a NumPy array, or a list of records
            or of rows.
        method: A method's name, or a dict of its name and options. By default `auto` selects one.
        read: Options for reading a file, such as `{"delimiter": ";"}`. By default, detected.
        threads: The number of threads. By default, one per available core.
        progress: Whether to draw a progress bar. By default, long work draws one in a terminal
            or a notebook.
        **fields: The spec's fields (`columns`, `prepare`, `seed`...) and the method's options
            (`k`, `linkage`...).

    Raises:
        PartitaError: The spec is invalid, or the table is unreadable or does not suit it.
    """
    spec = build_spec(method, fields)
    options = build_read_options(read)
    with open_run(spec.seed, threads, progress) as run:
        run.report_progress("reading", 0, 1)
        dataset = read_table(table, options, with_relations=False)
        names = dataset.frame.columns  # Relations only explain why a column is left out.
        if spec.method.name == "auto" or may_leave_out_columns(spec.columns, spec.method, names):
            dataset = add_relations(dataset)
        return Clustering(run_analysis(make_plan(spec, dataset.info), dataset, run), dataset)
