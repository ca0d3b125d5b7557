"""Published models: a record for each name, which points to immutable versions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
from pydantic import Field

from partita.schemas.spec import Analysis
from partita_workers.errors import Conflict, NotFound
from partita_workers.store import objects
from partita_workers.store.blobs import Manifest, NewBlob
from partita_workers.store.connection import (
    FORMAT_VERSION,
    build_key,
    build_rejection_error,
    check_format,
    decode_fields,
    drop_none_values,
    generate_id,
    get_redis,
    read_index_page,
    run_script,
)
from partita_workers.store.idempotency import Idempotency
from partita_workers.store.jobs import estimate_record_bytes
from partita_workers.store.uploads import commit_upload

FILE_PART_NAME = "file"
_VERSION_FIELD_PREFIX = "version:"


@dataclass(frozen=True)
class ModelRecord:
    """The hash `model:{owner}:{name}`. A model that does not exist has no versions."""

    owner: str
    name: str
    id: str  # A model that is deleted and published again gets another.
    current_id: str | None
    last_version: int  # The highest that was ever used.
    next_label: int  # The lowest cluster label that was never used.
    version_ids: dict[int, str]

    @property
    def current_version(self) -> int:
        return next(number for number, id_ in self.version_ids.items() if id_ == self.current_id)


class ModelVersion(Manifest, frozen=True):
    """The hash `model_version:{id}`. Aliases are the stored field names."""

    id: str  # Also that of its blob.
    owner: str
    name: str
    model_id: str = Field(alias="model")  # Versions with the same one share their cluster labels.
    version: int
    previous_version: int | None = None
    job_id: str = Field(alias="job")
    method: str
    k: int
    created: int  # Unix milliseconds.
    size: int = Field(alias="bytes")
    predictor_bytes: int  # Uncompressed.
    request_digest: str | None = Field(None, alias="body")
    spec_json: str = Field(alias="spec")
    description_json: str = Field(alias="description")  # A `VersionDescription`.

    @cached_property
    def spec(self) -> Analysis:
        return Analysis.model_validate_json(self.spec_json)

    def read_description(self) -> dict[str, Any]:
        description: dict[str, Any] = orjson.loads(self.description_json)
        return description

    def read_file(self) -> bytes:
        """Return the model file, which `partita.analysis.model_file` decodes."""
        return next(self.read_parts(build_key("model_version", self.id), self.id, [FILE_PART_NAME]))


def read_model(owner: str, name: str) -> ModelRecord:
    fields = decode_fields(get_redis().hgetall(build_key("model", owner, name)))
    version_ids = {
        int(field.removeprefix(_VERSION_FIELD_PREFIX)): version_id
        for field, version_id in fields.items()
        if field.startswith(_VERSION_FIELD_PREFIX)
    }
    return ModelRecord(
        owner,
        name,
        fields.get("id") or generate_id(),
        fields.get("current"),
        int(fields.get("last_version", 0)),
        int(fields.get("next_label", 0)),
        dict(sorted(version_ids.items())),
    )


def locate_version_id(owner: str, name: str, version: int | None) -> tuple[str, str]:
    """Return the key and the field that hold the id of `version`, or of the current version."""
    field = "current" if version is None else f"{_VERSION_FIELD_PREFIX}{version}"
    return build_key("model", owner, name), field


def get_version(owner: str, name: str, version: int | None = None) -> ModelVersion:
    version_id = get_redis().hget(*locate_version_id(owner, name, version))
    if version_id and (record := find_version_by_id(version_id.decode())):
        return record
    raise build_not_found_error(name, version)


def find_version_by_id(version_id: str) -> ModelVersion | None:
    if not (fields := decode_fields(get_redis().hgetall(build_key("model_version", version_id)))):
        return None
    check_format(fields)
    return ModelVersion.model_validate(fields | {"id": version_id})


def get_version_by_id(version_id: str) -> ModelVersion:
    if record := find_version_by_id(version_id):
        return record
    raise NotFound("The model's version has been deleted.", code="model_not_found")


def list_models(
    owner: str, cursor: int | None, limit: int
) -> tuple[list[ModelVersion], int | None]:
    """Return the current versions of a page of models, newest model first, and the next cursor."""
    names, next_cursor = read_index_page(build_key("models", owner), cursor, limit)
    version_ids = filter(None, (read_model(owner, name).current_id for name in names))
    return list(filter(None, map(find_version_by_id, version_ids))), next_cursor


def add_version(
    model: ModelRecord,
    fields: dict[str, str],
    file: bytes,
    next_label: int,
    idempotency: Idempotency | None,
) -> ModelVersion | None:
    """Store the next version and make it current. Return None if `model` is out of date."""
    blob = NewBlob.from_parts(generate_id(), {FILE_PART_NAME: file})
    values = {
        "format": FORMAT_VERSION,
        "owner": model.owner,
        "name": model.name,
        "model": model.id,
        "version": model.last_version + 1,
        "previous_version": model.current_id and model.current_version,
    }
    record = fields | {name: str(value) for name, value in drop_none_values(values).items()}
    record |= blob.build_manifest_fields() | (idempotency.to_fields() if idempotency else {})
    record["bytes"] = str(blob.size + estimate_record_bytes(record))
    outcome, *reply = commit_upload(
        "publish_model", blob, record, previous_id=model.current_id or "", next_label=next_label
    )
    if outcome == b"new":
        return ModelVersion.model_validate(record | {"id": blob.id, "created": reply[0]})
    if outcome == b"existing" and idempotency:
        return find_by_idempotency_key(model.owner, idempotency)
    if outcome == b"changed":
        return None
    raise build_rejection_error(outcome.decode())


def find_by_idempotency_key(owner: str, idempotency: Idempotency) -> ModelVersion | None:
    version_id = get_redis().hget(build_key("idempotency", owner, "models"), idempotency.key)
    if record := version_id and find_version_by_id(version_id.decode()):
        idempotency.require_same_body(record.request_digest)
    return record or None


def set_current_version(owner: str, name: str, version: int) -> ModelVersion:
    if version_id := run_script(
        "set_current_version", owner=owner, model_name=name, version=version
    ):
        return get_version_by_id(version_id.decode())
    raise build_not_found_error(name, version)


def delete_model(owner: str, name: str, version: int | None = None) -> None:
    """Delete a model with all its versions, or one version that is not the current one."""
    outcome = run_script("delete_model", owner=owner, model_name=name, version=version)
    if outcome == b"missing":
        raise build_not_found_error(name, version)
    if outcome == b"current":
        raise Conflict(
            f"Version {version} is the current one. Make another version current first, or omit "
            "`version` to delete the whole model.",
            code="version_in_use",
        )
    if outcome == b"in_use":
        raise Conflict(
            "A queued or running job predicts with this model. Wait for it to end, or cancel it.",
            code="model_in_use",
        )
    if outcome > 0:
        objects.collect_garbage()


def build_not_found_error(name: str, version: int | None = None) -> NotFound:
    subject = f"model {name!r}" if version is None else f"version {version} of a model {name!r}"
    return NotFound(f"There is no {subject}. GET /models lists the models.", code="model_not_found")
