"""Download the stored parts of a result."""

import io
from typing import Annotated, Any

import orjson
import polars as pl
from fastapi import Query, Response

from partita import exports
from partita.arrays import Labels
from partita.schemas.queries import Centres, LabelList, Probabilities
from partita.schemas.results import Path, TreeLinkage
from partita_service.responses import (
    build_attachment_header,
    build_json_response,
    stream_csv,
    stream_json,
)
from partita_service.routes.parameters import (
    CSV_RESPONSE,
    Axis,
    SucceededJob,
    describe_file_response,
)
from partita_service.routes.strict import create_router
from partita_workers.errors import Conflict
from partita_workers.store import parts
from partita_workers.store.jobs import JobRecord

router = create_router("results")

PARQUET_MEDIA_TYPE = "application/vnd.apache.parquet"

IncludeRows = Annotated[bool, Query(description="Include every input column, not only the id.")]


@router.get("/jobs/{job_id}/labels", response_model=LabelList)
def get_labels(job: SucceededJob) -> Response:
    """Get one label per uploaded row."""
    return stream_json({"labels": parts.read_labels(job)[0]} | _get_names_field(job))


@router.get("/jobs/{job_id}/labels.csv", **CSV_RESPONSE)
def get_labels_csv(job: SucceededJob, rows: IncludeRows = False) -> Response:
    """Get the id column and the labels, with the reason for each row that has no label."""
    return stream_csv(_build_labels_frame(job, rows), "labels.csv")


@router.get(
    "/jobs/{job_id}/labels.parquet", **describe_file_response(PARQUET_MEDIA_TYPE, "A Parquet file.")
)
def get_labels_parquet(job: SucceededJob, rows: IncludeRows = False) -> Response:
    """Get the table of `labels.csv` as Parquet."""
    buffer = io.BytesIO()
    _build_labels_frame(job, rows).write_parquet(buffer, compression="snappy")
    headers = build_attachment_header("labels.parquet")
    return Response(buffer.getvalue(), 200, headers, PARQUET_MEDIA_TYPE)


@router.get("/jobs/{job_id}/centres", response_model=Centres)
def get_centres(job: SucceededJob) -> Response:
    """Get each cluster's centre, in the units of the input."""
    return build_json_response({"centres": job.read_result()["centres"]} | _get_names_field(job))


@router.get("/jobs/{job_id}/centres.csv", **CSV_RESPONSE)
def get_centres_csv(job: SucceededJob) -> Response:
    """Get the centres, with each cluster's label and size."""
    result, names = job.read_result(), job.read_names()
    labels = pl.Series(map(names.get_label, range(result["k"])), dtype=pl.Int64)
    labels_and_sizes = pl.DataFrame({"label": labels, "size": result["sizes"]})
    labels_and_sizes = names.add_name_column(labels_and_sizes, labels)
    if not result["centres"]:
        return stream_csv(labels_and_sizes, "centres.csv")
    centres = pl.DataFrame(result["centres"], infer_schema_length=None)
    return stream_csv(exports.join_columns(centres, labels_and_sizes), "centres.csv")


@router.get("/jobs/{job_id}/path", response_model=Path)
def get_path(job: SucceededJob) -> Response:
    """Get every candidate that was fitted, with its scores."""
    return build_json_response(_read_path(job))


@router.get("/jobs/{job_id}/path.csv", **CSV_RESPONSE)
def get_path_csv(job: SucceededJob) -> Response:
    """Get the path with one row per candidate, omitting columns that are entirely null."""
    frame = pl.DataFrame(_read_path(job)["candidates"], infer_schema_length=None)
    return stream_csv(frame.select(pl.exclude(pl.Null)), "path.csv")


@router.get("/jobs/{job_id}/probabilities", response_model=Probabilities)
def get_probabilities(job: SucceededJob) -> Response:
    """Get each row's membership of each cluster, and the uncertainty of its label."""
    probabilities, uncertainty = exports.expand_probabilities(
        job.read_names().get_indices(parts.read_labels(job)[0]), parts.read_probabilities(job)
    )
    fields = {"probabilities": probabilities, "uncertainty": uncertainty}
    return stream_json(fields | _get_names_field(job))


@router.get("/jobs/{job_id}/probabilities.csv", **CSV_RESPONSE)
def get_probabilities_csv(job: SucceededJob) -> Response:
    """Get the id column, the probabilities and the uncertainty."""
    labels, names = parts.read_labels(job)[0], job.read_names()
    frame = exports.build_probabilities_frame(
        names.get_indices(labels),
        parts.read_probabilities(job),
        _read_id_frame(job),
        names.get_label,
    )
    return stream_csv(_add_trailing_columns(frame, job, labels), "probabilities.csv")


@router.get("/jobs/{job_id}/tree", response_model=TreeLinkage)
def get_tree(job: SucceededJob, axis: Axis = None) -> Response:
    """Get the merge tree as SciPy's linkage matrix."""
    return stream_json(vars(parts.read_tree(job, axis)))


def _read_path(job: JobRecord) -> Any:
    if path := job.read_result()["path"]:
        return path
    cause = (
        "is a batch prediction" if job.kind == "batch" else "has a method that determines k itself"
    )
    raise Conflict(f"This job {cause}, so it has no path.", code="not_applicable")


def _read_id_frame(job: JobRecord) -> pl.DataFrame | None:
    ids = parts.read_ids(job)
    return None if ids is None else ids.to_frame()


def _build_labels_frame(job: JobRecord, include_rows: bool) -> pl.DataFrame:
    if include_rows and job.spec.method.clusters_columns():
        raise Conflict(
            "This job labels columns, not rows. Remove the parameter `rows`.", code="not_applicable"
        )
    input_columns = (
        job.get_dataset().load().apply_roles(job.spec.columns).frame
        if include_rows
        else _read_id_frame(job)
    )
    labels, dropped = parts.read_labels(job)
    frame = exports.build_labels_frame(labels, dropped, input_columns)
    if (scores := parts.read_optional_part(job, "outlier_scores")) is not None:
        frame = exports.join_columns(
            frame, pl.DataFrame({"outlier_score": scores}, nan_to_null=True)
        )
    return _add_trailing_columns(frame, job, labels)


def _add_trailing_columns(frame: pl.DataFrame, job: JobRecord, labels: Labels) -> pl.DataFrame:
    """Append `source_row` and `cluster_name`, where they apply."""
    frame = exports.add_source_rows(frame, job.read_result().get("skipped_rows", []))
    return job.read_names().add_name_column(frame, pl.Series(labels))


def _get_names_field(job: JobRecord) -> dict[str, Any]:
    names = orjson.loads(job.cluster_names_json)
    return {"cluster_names": names} if names else {}
