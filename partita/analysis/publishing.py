"""Make a job's predictor the next version of a model, with cluster labels that persist."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from partita.algorithms.run import RunContext
from partita.algorithms.validity import compute_cluster_means
from partita.analysis.cluster_matching import ClusterMatching, PreviousClusters, match_clusters
from partita.analysis.drift.summaries import build_baseline
from partita.analysis.model_file import StoredModel
from partita.analysis.predict import LoadedPredictor, Predictor
from partita.arrays import NOISE, UNCLUSTERED, Floats, Labels
from partita.errors import UnsuitableData
from partita.methods._mixture import embed_rows
from partita.schemas.base import Notice
from partita.schemas.published import ModelCluster, VersionDescription
from partita.schemas.results import Result
from partita.tables.dataset import Dataset
from partita.tables.prepare import Preparation, Prepared
from partita.tables.values import format_names

SAMPLE_SIZE = 5000  # Divided equally among the clusters.
MIN_SAMPLE_SIZE_PER_CLUSTER = 10


@dataclass(frozen=True)
class FittedSample:
    """m of a job's rows in input units, to which another version's rule can be applied."""

    convert: Callable[[Preparation], pl.DataFrame]  # The rows as that preparation reads them.
    labels: Labels  # (m,): the job's.
    weights: Floats  # (m,): the number of fitted rows that each represents.
    # As `convert`, for all the input rows or a uniform sample of them, if those are available.
    convert_input: Callable[[Preparation], pl.DataFrame] | None = None

    @classmethod
    def from_dataset(cls, dataset: Dataset, labels: Labels, run: RunContext) -> Self:
        """Sample each cluster and the noise separately, so that a small cluster has rows too."""
        rows = run.make_rng("publish").permutation(np.flatnonzero(labels != UNCLUSTERED))
        rows = rows[np.argsort(labels[rows], kind="stable")]
        _, starts, sizes = np.unique(labels[rows], return_index=True, return_counts=True)
        max_size = max(SAMPLE_SIZE // len(sizes), MIN_SAMPLE_SIZE_PER_CLUSTER)
        rows = rows[np.arange(len(rows)) - starts.repeat(sizes) < max_size]
        sample_sizes = np.minimum(sizes, max_size)
        weights = (sizes / sample_sizes).repeat(sample_sizes)
        return cls(
            lambda preparation: preparation.convert(dataset)[rows],
            labels[rows],
            weights,
            lambda preparation: preparation.convert(dataset),
        )

    @classmethod
    def from_job(cls, job: StoredModel, run: RunContext) -> Self:
        """Without the dataset: the reference rows, or the centres if those cannot be restored."""
        spec, result, predictor = job
        loaded = LoadedPredictor(spec.method, predictor)
        preparation = loaded.preparation
        if preparation.reduction or preparation.row_scale:
            frame = pl.DataFrame(result.centres, infer_schema_length=None)
            labels, weights = np.arange(result.k, dtype=np.int32), np.array(result.sizes, float)
            return cls(lambda _: frame, labels, weights)
        table = loaded.build_reference_table(predictor["yardstick_others"] is not None)
        if table.vector_name:
            columns = [pl.Series(table.vector_name, table.X)]
        else:
            steps = (*preparation.steps, *preparation.other_steps)
            X = table.X if table.others is None else np.hstack([table.X, table.others.X])
            columns = [
                pl.Series(step.column.name, step.column.levels).gather(
                    pl.Series(values, nan_to_null=True).cast(pl.Int64)
                )
                if step.column.levels
                else pl.Series(step.column.name, step.inverse(values), nan_to_null=True)
                for step, values in zip(steps, X.T, strict=False)
            ]
        labels = loaded.assign(Prepared(table, preparation, {}), run)["labels"]
        frame = pl.DataFrame(columns)
        is_altered = any(notice.code in ("imputed", "rows_dropped") for notice in result.warnings)
        is_uniform = spec.columns.weight is None and not is_altered
        return cls(
            lambda _: frame, labels, table.weights, (lambda _: frame) if is_uniform else None
        )


def build_version(
    job: StoredModel,
    job_names: Mapping[int, str],
    sample: FittedSample,
    previous: StoredModel | None,
    next_label: int,
    run: RunContext,
) -> tuple[Predictor, VersionDescription]:
    """Return a predictor that stands alone. New clusters get the labels from `next_label` on."""
    spec, result, job_predictor = job
    loaded = LoadedPredictor(spec.method, job_predictor)
    matching, warnings = ClusterMatching([], [], []), list[Notice]()
    old_labels, old_names = list[int](), dict[str, str]()
    if previous:
        _, old_result, old_predictor = previous
        old_labels, old_names = old_predictor["cluster_labels"], old_predictor["cluster_names"]
        if old_result == result:  # The same fit again. Even a cluster without rows is matched.
            matching = ClusterMatching(list(enumerate(old_predictor["job_labels"])), [], [])
        else:
            matching, warnings = _match_previous(previous, sample, result.k, run)

    inherited = {new: old_labels[old] for old, new in matching.same}
    unused_labels = iter(range(next_label, next_label + result.k))
    labels = [inherited[j] if j in inherited else next(unused_labels) for j in range(result.k)]
    names = {
        str(label): name
        for job_label, label in (*enumerate(labels), (NOISE, NOISE))
        if (name := job_names.get(job_label) or old_names.get(str(label)))
    }
    job_labels = sorted(range(result.k), key=labels.__getitem__)
    predictor = loaded.strip_rows(run)
    predictor["order"] = predictor["order"][job_labels]
    predictor["cluster_labels"], predictor["job_labels"] = sorted(labels), job_labels
    predictor["cluster_names"] = names
    if sample.convert_input:
        frame = sample.convert_input(loaded.preparation)
        predictor["baseline"] = build_baseline(spec, loaded.preparation, frame)
    prepared = _prepare_sample(loaded, sample.convert(loaded.preparation)) if result.k else None
    predictor["cluster_means"] = _compute_means(prepared, sample, result.k, run)[job_labels]
    return predictor, VersionDescription(
        id_column=spec.columns.id,
        columns=result.columns,
        clusters=describe_clusters(result, predictor),
        cluster_changes=matching.describe_changes(old_labels, labels) if previous else [],
        stored_row_count=min(_count_stored_rows(predictor), result.n),
        warnings=warnings,
    )


def describe_clusters(result: Result, predictor: Mapping[str, Any]) -> list[ModelCluster]:
    """Return the clusters by increasing label. A job's predictor has the labels of `result`."""
    labels, job_labels = (
        predictor.get(key, range(result.k)) for key in ("cluster_labels", "job_labels")
    )
    return [
        ModelCluster(
            label=label,
            name=predictor.get("cluster_names", {}).get(str(label)),
            job_label=job_label,
            size=result.sizes[job_label],
            centre=result.centres[job_label] if result.centres else {},
        )
        for label, job_label in zip(labels, job_labels, strict=True)
    ]


def _match_previous(
    previous: StoredModel, sample: FittedSample, k: int, run: RunContext
) -> tuple[ClusterMatching, list[Notice]]:
    spec, result, predictor = previous
    loaded, warnings = LoadedPredictor(spec.method, predictor), []
    preparation = loaded.preparation
    if not k or not result.k:
        return ClusterMatching([], [], []), []
    try:
        frame = sample.convert(preparation)
        absent = [column.name for column in preparation.columns if column.name not in frame]
        if 0 < len(absent) < len(preparation.columns):
            frame = frame.with_columns(pl.lit(None, pl.Float64).alias(name) for name in absent)
            message = (
                f"The job's table lacks {format_names(absent)}, which the previous version used. "
                "The clusters were matched on its other columns: check cluster_changes."
            )
            warnings.append(Notice(code="columns_changed", message=message))
        prepared = _prepare_sample(loaded, frame)
        fields = loaded.assign(prepared, run, with_distances=False)
    except UnsuitableData as error:
        cause = f"The previous version cannot label the job's rows. {error.detail.strip()}"
        return ClusterMatching([], [], []), [_warn_of_new_numbers(cause)]
    clusters = PreviousClusters(
        fields["labels"],
        fields["outlier_scores"],
        np.array(result.sizes)[predictor["job_labels"]] / result.n,
        predictor["cluster_means"],
        _compute_means(prepared, sample, k, run),
    )
    matching = match_clusters(clusters, sample.labels, sample.weights)
    if not matching.same:
        cause = "No cluster matches one of the previous version. Check the columns' units."
        warnings.append(_warn_of_new_numbers(cause))
    return matching, warnings


def _warn_of_new_numbers(cause: str) -> Notice:
    return Notice(code="no_shared_clusters", message=f"Every cluster has a new number. {cause}")


def _prepare_sample(loaded: LoadedPredictor, frame: pl.DataFrame) -> Prepared:
    return loaded.preparation.apply(frame)


def _compute_means(
    prepared: Prepared | None, sample: FittedSample, k: int, run: RunContext
) -> Floats:
    """Return the mean (k, d) of each of the job's clusters, with nominal columns one-hot."""
    if prepared is None or not prepared.table.n:
        return np.empty((k, 0))
    table = prepared.table
    X = np.ascontiguousarray(embed_rows(table, np.arange(table.n)), float)
    return compute_cluster_means(X, sample.weights[table.rows], sample.labels[table.rows], k, run)


def _count_stored_rows(node: object) -> int:
    """Count the reference points and imputation donors, wherever a predictor holds them."""
    if not isinstance(node, Mapping):
        return 0
    return sum(
        len(value)
        if name in ("points", "donors") and isinstance(value, np.ndarray)
        else _count_stored_rows(value)
        for name, value in node.items()
    )
