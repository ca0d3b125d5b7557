"""A batch prediction: a published model's labels for new rows, with the outcome of any job."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from partita.algorithms.run import RunContext
from partita.analysis.clusters import compute_centres, compute_scaled_centres
from partita.analysis.compare import Labelling, compute_agreement
from partita.analysis.drift import FittedRows, NewRows, build_drift_warnings, measure_drift
from partita.analysis.entry import add_skipped_rows
from partita.analysis.model_file import StoredModel
from partita.analysis.outcome import Outcome
from partita.analysis.pipeline import PreparedJob, describe_unclustered
from partita.analysis.predict import LoadedPredictor
from partita.arrays import NOISE, UNCLUSTERED, Labels
from partita.cluster_names import ClusterNames
from partita.errors import UnsuitableData
from partita.methods import Fit, Search
from partita.schemas.base import Notice
from partita.schemas.datasets import ColumnInfo
from partita.schemas.method import Model
from partita.schemas.results import Agreement, Result
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_category, convert_to_numbers
from partita.tables.dataset import Dataset
from partita.tables.new_rows import get_file_warnings
from partita.tables.preparation import Preparation, Prepared, RowWarningEntry
from partita.tables.table import Table

MAX_LISTED_COLUMNS = 8
PAIRWISE_SAMPLE_SIZE = 1000  # Half a fit's: no choice depends on a batch's measures.

_VALUE_WARNINGS = {
    "missing_value": "Missing values",
    "unseen_level": "Levels that the model has not seen, treated as missing",
    "unreadable_value": "Values that could not be used, treated as missing",
    "extreme_value": "Extreme values, clipped to the fitted range",
    "zero_vector": "Zero vectors, which have no direction",
}


def run_batch_prediction(
    model: StoredModel, spec: Analysis, dataset: Dataset, run: RunContext
) -> Outcome:
    """Label `dataset` with `model`. `spec` is from `tables.batch_planning.plan_batch`."""
    fitted_spec, fitted, predictor = model
    loaded, k = LoadedPredictor(spec.method, predictor), fitted.k
    run.report_progress("preparing", 0, 1)
    dataset = convert_dataset(dataset, spec, loaded.preparation)
    frame = dataset.frame
    prepared = prepare_new_rows(_keep_precision(loaded.preparation, frame), frame, run)
    run.report_progress("predicting", 0, 1)
    fields = loaded.assign(replace(prepared, row_warnings=_get_auxiliary(prepared)), run, False)
    labels: Labels = fields["labels"]
    if labels.max() == UNCLUSTERED:
        raise UnsuitableData("No row has a value that the model can use, so none has a label.")

    run.report_progress("describing", 0, 1)
    job = build_prepared_job(spec, prepared, frame, labels, run)
    table, dropped = job.table, job.prepared.dropped
    rows = slice(None) if table.n == len(labels) else table.rows
    table_labels, scores = labels[rows], fields["outlier_scores"]
    drift = measure_drift(
        FittedRows(
            fitted_spec,
            fitted,
            predictor["job_labels"],
            loaded.preparation,
            predictor.get("baseline"),
        ),
        NewRows(spec, frame, table, table_labels, scores[rows]),
        loaded.names,
    )
    bins = table_labels - NOISE
    noise, *sizes = np.bincount(bins, minlength=k + 1).tolist()
    weights = spec.columns.weight and np.bincount(bins, table.weights, k + 1)[1:].tolist()
    # The centres are those of the new rows, so the fitted ones and the medoids are withheld.
    bare_model, order = Model(name=spec.method.name), np.arange(k)
    fit = Fit(table_labels, lambda _: bare_model)
    result = Result(
        k=k,
        n=table.n,
        sizes=sizes,
        weighted_sizes=weights or None,
        noise=noise,
        centres=compute_centres(fit, order, bare_model, job.prepared, run),
        scaled_centres=compute_scaled_centres(fit, order, job.prepared, run),
        model=fitted.model.model_copy(update={"auto": None}),
        metrics=job.scorer.build_metrics(job.scorer.compute_scores(table_labels, k)),
        truth=_compare_with_truth(spec, frame, labels, k, loaded.names),
        columns=fitted.columns,
        unclustered=describe_unclustered(dropped),
        warnings=[
            *build_drift_warnings(drift),
            *get_file_warnings(dataset.info),
            *_summarise_row_warnings(prepared.row_warnings),
        ],
        cluster_labels=predictor["cluster_labels"],
        fitted_labels=predictor["job_labels"],
        drift=drift,
    )
    probabilities = fields["probabilities"]
    outcome = Outcome(
        spec=spec,
        result=result,
        labels=labels,
        dropped=dropped,
        probabilities=None if probabilities is None else probabilities[rows],
        linkage=None,
        component_linkage=None,
        search=Search([]),
        predictor=None,
        names=loaded.names,
        preparation=predictor["preparation"],
        outlier_scores=scores.astype(np.float32),
    )
    return add_skipped_rows(outcome, dataset.info)


def convert_dataset(dataset: Dataset, spec: Analysis, preparation: Preparation) -> Dataset:
    """Return the new rows with the model's columns read as they were in the fit."""
    dataset = dataset.expand_vectors([] if preparation.vector else preparation.names)
    frame, info, names = preparation.convert(dataset), dataset.info, set(preparation.names)
    if (vector := preparation.vector) and vector.name in frame.schema:
        # The vector may have come under another name, as text, or as one column for each element.
        if frame.schema[vector.name] != pl.Array:
            matrix, is_null = vector.read_matrix(frame)
            column = pl.Series(vector.name, matrix)
            frame = frame.with_columns(pl.when(~pl.Series(is_null)).then(column).alias(vector.name))
        consumed = {vector.name, *(column.name for column in vector.columns)}
        if vector.name not in dataset.frame.schema:
            consumed |= {f"column_{index + 1}" for index in range(vector.length)}
        remaining = set(frame.columns) - consumed
        columns = [each for each in info.columns if each.name in remaining]
        columns.append(ColumnInfo(name=vector.name, type="vector", length=vector.length, missing=0))
        info = info.model_copy(update={"columns": columns})
    source_text = {name: text for name, text in dataset.source_text.items() if name not in names}
    return Dataset(frame, info, source_text).apply_roles(spec.columns)


def prepare_new_rows(preparation: Preparation, frame: pl.DataFrame, run: RunContext) -> Prepared:
    """Return `preparation.apply(frame)`, with the tables before any row scaling and reduction."""
    prepared = replace(preparation, reduction=None).apply(frame, map_function=run.map)
    prepared = replace(prepared, preparation=preparation)
    table = prepared.table
    if preparation.row_scale:
        # Donors are scaled rows, so a missing value stays missing in this table.
        plain = replace(preparation, reduction=None, row_scale=None, supports_missing_values=True)
        unscaled = replace(plain, imputes_from_neighbours=False).apply(frame).table
        prepared = replace(prepared, unscaled=unscaled)
    if preparation.reduction is None or not table.n:
        return prepared
    return replace(prepared, table=preparation.reduction.reduce_table(table, run), unreduced=table)


def build_prepared_job(
    spec: Analysis, prepared: Prepared, frame: pl.DataFrame, labels: Labels, run: RunContext
) -> PreparedJob:
    """Keep the rows that have one of `labels` (n,), and give them their weights."""
    is_labelled, dropped = labels != UNCLUSTERED, prepared.dropped
    labelled_count, weight = np.count_nonzero(is_labelled), spec.columns.weight

    def select_rows(table: Table) -> Table:
        if table.n > labelled_count:
            table = table.take(np.flatnonzero(is_labelled[table.rows]))
        if weight is None:
            return table
        return replace(table, weights=convert_to_numbers(frame, weight, spec)[table.rows])

    if (table := prepared.table).n > labelled_count:
        dropped = dropped | {"not_assignable": table.rows[~is_labelled[table.rows]]}
    prepared = replace(
        prepared,
        table=select_rows(table),
        unreduced=prepared.unreduced and select_rows(prepared.unreduced),
        unscaled=prepared.unscaled and select_rows(prepared.unscaled),
        dropped=dropped,
    )
    return PreparedJob(spec.method, prepared, run, PAIRWISE_SAMPLE_SIZE)


def _keep_precision(preparation: Preparation, frame: pl.DataFrame) -> Preparation:
    """Avoid a float64 copy of all the vectors. `LoadedPredictor` converts one block at a time."""
    vector = preparation.vector
    if not vector or preparation.reduction or preparation.row_scale:
        return preparation
    if frame.schema.get(vector.name) != pl.Array(pl.Float32, vector.length):
        return preparation
    return replace(preparation, vector=replace(vector, dtype="float32"))


def _get_auxiliary(prepared: Prepared) -> list[RowWarningEntry]:
    """Return the row warnings that affect the labels. A batch reports the others in summary."""
    return prepared.row_warnings if prepared.table.others else []


def _compare_with_truth(
    spec: Analysis, frame: pl.DataFrame, labels: Labels, k: int, names: ClusterNames
) -> Agreement | None:
    if spec.columns.truth is None:
        return None
    classes = Labelling(*convert_to_category(frame, spec.columns.truth, spec))
    if not (classes.codes[labels != UNCLUSTERED] >= 0).any():
        return None
    return compute_agreement(classes, Labelling.from_job(labels, k, names=names))


def _summarise_row_warnings(entries: list[RowWarningEntry]) -> list[Notice]:
    """Return one warning for each code, with the count and the first row in each column."""
    counts = Counter((code, column) for _, code, column in entries)
    first_rows = {(code, column): row for row, code, column in reversed(entries)}
    notices = []
    for code in dict.fromkeys(code for code, _ in counts):
        descriptions = [
            f"{count:,} in {key[1]!r} (first in row {first_rows[key]})"
            for key, count in counts.most_common()
            if key[0] == code
        ]
        omitted_count = len(descriptions) - MAX_LISTED_COLUMNS
        suffix = f", and others in {omitted_count:,} more columns" * (omitted_count > 0)
        message = f"{_VALUE_WARNINGS.get(code, code)}: "
        message += f"{', '.join(descriptions[:MAX_LISTED_COLUMNS])}{suffix}. Rows count from 0."
        notices.append(Notice(code=code, message=message))
    return notices
