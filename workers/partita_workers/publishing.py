"""The worker's part of publishing: compute a model's next version. The API then commits it."""

from typing import Any

import numpy as np

from partita.algorithms.run import RunContext
from partita.analysis.model_file import StoredModel, decode_model, encode_model
from partita.analysis.publishing import FittedSample, build_version
from partita.arrays import SerializableDict
from partita.schemas.results import Result
from partita.tables.preparation import Preparation
from partita_workers.store import datasets, models, parts
from partita_workers.store.codec import serialize_value
from partita_workers.store.jobs import JobRecord
from partita_workers.store.models import ModelVersion


def load_model(version: ModelVersion) -> StoredModel:
    return decode_model(version.read_file())


def compute_version(job: JobRecord, request: SerializableDict, run: RunContext) -> bytes:
    """Return the serialized `fields`, `file` and `next_label` for `models.add_version`."""
    previous_id, next_label = request["previous_id"], request["next_label"]
    previous = load_model(models.get_version_by_id(previous_id)) if previous_id else None
    spec = job.spec.model_copy(update={"ttl": None})  # A model does not expire.
    result = Result.model_validate_json(job.result_json)
    fitted = spec, result, parts.read_optional_part(job, "predictor")
    predictor, description = build_version(
        fitted,
        job.cluster_names,
        _sample_rows(job, fitted, previous, run),
        previous,
        next_label,
        run,
    )
    reply: dict[str, Any] = {
        "fields": {
            "job": job.id,
            "method": spec.method.name,
            "k": str(result.k),
            "spec": spec.model_dump_json(exclude={"dataset"}),
            "description": description.model_dump_json(),
            "predictor_bytes": str(len(serialize_value(predictor))),
        },
        "file": np.frombuffer(encode_model(spec, result, predictor), np.uint8),
        "next_label": max(next_label, max(predictor["cluster_labels"], default=-1) + 1),
    }
    return serialize_value(reply)


def _sample_rows(
    job: JobRecord, fitted: StoredModel, previous: StoredModel | None, run: RunContext
) -> FittedSample:
    record = job.dataset_id and datasets.find_dataset(job.owner, job.dataset_id)
    if not record:
        return FittedSample.from_job(fitted, run)
    names = {
        name
        for _, _, predictor in filter(None, (fitted, previous))
        for name in Preparation.from_dict(predictor["preparation"]).names
    }
    dataset = record.load_matching(names, job.spec.columns.weight)
    return FittedSample.from_dataset(dataset, parts.read_labels(job)[0], run)
