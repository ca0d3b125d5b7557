"""Load the two sides of `POST /comparisons`, and compare them."""

from dataclasses import replace

import orjson

from partita.analysis.compare import Labelling, compare_labellings
from partita.errors import InvalidRequest
from partita.schemas.base import suggest_name
from partita.schemas.columns import Columns
from partita.schemas.queries import ColumnLabels, ComparisonRequest, JobLabels
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_category
from partita_workers.store import datasets, jobs, parts


def run_comparison(owner: str, request: ComparisonRequest) -> bytes:
    """Compare two sides. A column side without an `id` uses the other side's id column name."""

    def get_id_column(side: JobLabels | ColumnLabels) -> str | None:
        return (
            jobs.get_job(owner, side.job).spec.columns.id
            if isinstance(side, JobLabels)
            else side.id
        )

    a, b = (
        _load_job_labelling(owner, side)
        if isinstance(side, JobLabels)
        else _load_column_labelling(owner, side, get_id_column(other))
        for side, other in ((request.a, request.b), (request.b, request.a))
    )
    by_position = request.row_matching == "position"
    if by_position:
        a, b = replace(a, ids=None), replace(b, ids=None)
    label_matching = request.label_matching
    if label_matching == "auto" and _share_model_labels(owner, request):
        label_matching = "identity"
    comparison = compare_labellings(
        a, b, label_matching, lambda: by_position or _have_same_rows(owner, request)
    )
    return comparison.model_dump_json().encode()


def _share_model_labels(owner: str, request: ComparisonRequest) -> bool:
    """Return whether both sides have the labels of one model, in any of its versions."""
    if not (isinstance(request.a, JobLabels) and isinstance(request.b, JobLabels)):
        return False
    first, second = (jobs.get_job(owner, side.job) for side in (request.a, request.b))
    if first.model_id and second.model_id:
        return first.model_id == second.model_id
    batch, fit = (first, second) if first.model_id else (second, first)
    if not batch.model_id or orjson.loads(batch.model_json)["job"] != fit.id:
        return False
    result = batch.read_result()  # The published job has the model's labels unless they changed.
    return bool(result["cluster_labels"] == result["fitted_labels"])


def _load_job_labelling(owner: str, side: JobLabels) -> Labelling:
    job = jobs.require_succeeded(jobs.get_job(owner, side.job))
    k = job.read_result()["k"]
    names = job.read_names()
    indices = names.get_indices(parts.read_labels(job)[0])
    return Labelling.from_job(indices, k, parts.read_ids(job), names)


def _load_column_labelling(owner: str, side: ColumnLabels, other_id: str | None) -> Labelling:
    dataset = datasets.get_dataset(owner, side.dataset)
    names = [column.name for column in dataset.info.columns]
    id_column = side.id or (other_id if other_id in names else None)
    required_columns = list(dict.fromkeys([side.column, id_column or side.column]))
    for name in required_columns:
        if name not in names:
            raise InvalidRequest(f"The dataset has no column {name!r}. {suggest_name(name, names)}")
    roles = Columns(id=id_column, truth=side.column)  # So that ids match a job's, as sent.
    frame = dataset.load(required_columns).apply_roles(roles).frame
    codes, levels = convert_to_category(frame, side.column, Analysis())
    return Labelling(codes, levels, frame[id_column] if id_column else None, has_named_levels=True)


def _have_same_rows(owner: str, request: ComparisonRequest) -> bool:
    """Return whether the sides share a dataset, or agree in every other column that both have."""
    sides = (request.a, request.b)
    dataset_ids = {
        jobs.get_job(owner, side.job).dataset_id if isinstance(side, JobLabels) else side.dataset
        for side in sides
    }
    if len(dataset_ids) == 1:
        return True
    first, second = (datasets.find_dataset(owner, str(dataset_id)) for dataset_id in dataset_ids)
    if first is None or second is None:
        return False
    names = {column.name for column in first.info.columns if column.distinct != 1}
    names &= {column.name for column in second.info.columns}
    names -= {side.column for side in sides if isinstance(side, ColumnLabels)}
    shared = sorted(names)
    return bool(shared) and first.load(shared).frame[shared].equals(
        second.load(shared).frame[shared]
    )
