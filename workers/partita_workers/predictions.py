"""The reply to predict, for a job or a model: in the API's predictor process, or in a worker."""

from collections.abc import Mapping
from typing import Any, Self

import orjson

from partita.algorithms.run import RunContext
from partita.analysis.predict import LoadedPredictor, Predictor
from partita.arrays import UNCLUSTERED, SerializableDict
from partita.encoding import VALUES_PER_CHUNK, iter_json_chunks
from partita.schemas.datasets import InlineRecords, InlineRows
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.plain_rows import PlainRowReader, Records
from partita.tables.read import read_inline
from partita_workers.publishing import load_model
from partita_workers.settings import get_settings
from partita_workers.store import datasets, jobs, models, parts
from partita_workers.store.jobs import JobRecord
from partita_workers.store.models import ModelVersion

_ID_TYPES = frozenset({str, int, float, type(None)})

type Names = Mapping[int, str]


class ServedModel:
    """A loaded predictor. A job's `names` are given with each call; a model has its own."""

    def __init__(
        self, spec: Analysis, predictor: Predictor, stored_bytes: int, version: int | None = None
    ) -> None:
        self._version, self._id_column = version, spec.columns.id
        self._predictor = LoadedPredictor(spec.method, predictor)
        self._plain_reader = PlainRowReader(self._predictor.preparation)
        self.cluster_labels = list(self._predictor.names.labels or range(len(predictor["order"])))
        self.bytes_per_row = stored_bytes  # About the most that predicting one row reads.
        if getattr(spec.method, "metric", None) == "dtw":  # Each value meets a window of others.
            preparation = self._predictor.preparation
            length = len((preparation.vector or preparation).columns)
            window = getattr(spec.method, "dtw_window", None)
            self.bytes_per_row *= length if window is None else min(2 * window + 1, length)

    @classmethod
    def from_job(cls, job: JobRecord) -> Self:
        predictor = parts.read_optional_part(job, "predictor")
        return cls(job.spec, predictor, job.part_sizes["predictor"])

    @classmethod
    def from_version(cls, version: ModelVersion) -> Self:
        spec, _, predictor = load_model(version)
        return cls(spec, predictor, version.predictor_bytes, version.version)

    def predict_inline(
        self, source: InlineRecords | InlineRows, names: Names | None, run: RunContext
    ) -> bytes:
        records = source.records if isinstance(source, InlineRecords) else _to_records(source)
        ids = self._get_sent_ids(records)
        if records and (prepared := self._plain_reader.prepare_records(records)):
            fields = self._predictor.assign(prepared, run)
            fields["labels"] = self._predictor.get_labels(fields["labels"])
            return self._encode_reply(fields, ids, names)
        dataset = read_inline(source, get_settings().table_limits)
        fields = self._predictor.predict(dataset, run)
        return self._encode_reply(fields, ids or self._get_ids(dataset), names)

    def predict_stored(
        self, record: datasets.DatasetRecord, names: Names | None, run: RunContext
    ) -> bytes:
        dataset = record.load_matching(self._predictor.preparation.names, self._id_column)
        fields = self._predictor.predict(dataset, run)
        return self._encode_reply(fields, self._get_ids(dataset), names)

    def _get_sent_ids(self, records: Records) -> list[Any] | None:
        """Return the ids with their JSON types: a table would read the string "7" as a number."""
        if (name := self._id_column) is None or not any(name in record for record in records):
            return None
        ids = [record.get(name) for record in records]
        return ids if _ID_TYPES.issuperset(map(type, ids)) else None

    def _get_ids(self, dataset: Dataset) -> list[Any] | None:
        name = self._id_column
        if name is None or name not in dataset.frame or dataset.frame[name].dtype.is_nested():
            return None
        return dataset.get_source_values(name).to_list()

    def _encode_reply(
        self, fields: SerializableDict, ids: list[Any] | None, names: Names | None
    ) -> bytes:
        names = self._predictor.names.names if names is None else names
        fields["ids"] = ids
        labels = fields["labels"].tolist()
        fields["cluster_names"] = list(map(names.get, labels))
        fields["cluster_labels"] = self.cluster_labels
        fields["version"] = self._version
        if len(labels) * len(self.cluster_labels) <= VALUES_PER_CHUNK and UNCLUSTERED not in labels:
            return orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY)
        return b"".join(iter_json_chunks(fields))


def run_prediction(query: JobRecord, request: SerializableDict, run: RunContext) -> bytes:
    """Predict for a stored dataset, with `request["version_id"]` or else the query's parent."""
    dataset = datasets.get_dataset(query.owner, request["id"])
    if version_id := request.get("version_id"):
        version = models.get_version_by_id(version_id)
        return ServedModel.from_version(version).predict_stored(dataset, None, run)
    job = jobs.get_job(query.owner, str(query.parent_id))
    return ServedModel.from_job(job).predict_stored(dataset, job.cluster_names, run)


def _to_records(source: InlineRows) -> Records:
    """Return no records if the rows do not match their column names."""
    names = source.columns or [f"column_{index + 1}" for index in range(len(source.rows[0]))]
    if len(set(names)) < len(names) or any(len(row) != len(names) for row in source.rows):
        return []
    return [dict(zip(names, row, strict=True)) for row in source.rows]
