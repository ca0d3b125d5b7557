"""Convert a job's outcome to and from its stored parts. `docs/architecture.md` gives the format."""

import orjson
import polars as pl

from partita.algorithms.sweep import Candidate
from partita.analysis.outcome import Outcome
from partita.methods import Search
from partita.schemas.results import Result
from partita_workers.store import parts
from partita_workers.store.codec import deserialize_value, serialize_value
from partita_workers.store.datasets import serialize_column
from partita_workers.store.jobs import JobRecord


def build_record_fields(outcome: Outcome, dataset_id: str) -> dict[str, str]:
    spec = {"dataset": {"id": dataset_id}} | outcome.spec.model_dump(mode="json")
    return {
        "spec": orjson.dumps(spec).decode(),
        "result": outcome.result.model_dump_json(exclude={"labels", "tree"}),
    }


def serialize_parts(outcome: Outcome, ids: pl.Series | None) -> dict[str, bytes]:
    search = outcome.search
    values = {
        "labels": {"labels": outcome.names.get_labels(outcome.labels), "dropped": outcome.dropped},
        "probabilities": outcome.probabilities,
        "linkage": outcome.linkage,
        "component_linkage": outcome.component_linkage,
        "search": {"candidates": list(map(vars, search.candidates)), "shared": search.shared},
        "predictor": outcome.predictor,
        "preparation": outcome.preparation,
        "outlier_scores": outcome.outlier_scores,
    }
    contents = {name: serialize_value(value) for name, value in values.items() if value is not None}
    return contents if ids is None else contents | {"ids": serialize_column(ids)}


def load_search(job: JobRecord) -> Search:
    stored = deserialize_value(job.read_part("search"))
    candidates = [Candidate(**fields) for fields in stored["candidates"]]
    return Search(candidates, stored["shared"], parts.read_optional_part(job, "linkage"))


def load_outcome(job: JobRecord) -> Outcome:
    search, (labels, dropped) = load_search(job), parts.read_labels(job)
    names = job.read_names()
    return Outcome(
        spec=job.spec,
        result=Result.model_validate_json(job.result_json),
        labels=names.get_indices(labels),
        dropped=dropped,
        probabilities=parts.read_optional_part(job, "probabilities"),
        linkage=search.linkage,
        component_linkage=parts.read_optional_part(job, "component_linkage"),
        search=search,
        predictor=parts.read_optional_part(job, "predictor"),
        names=names,
        title=job.title,
        preparation=parts.read_optional_part(job, "preparation"),
    )
