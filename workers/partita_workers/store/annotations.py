"""`PATCH /jobs/{id}`: change a job's title, cluster names, metadata and ttl."""

from collections.abc import Mapping

import orjson

from partita.arrays import NOISE
from partita.errors import InvalidRequest
from partita.schemas.annotations import MAX_METADATA_ENTRIES
from partita_workers.resources import JobPatch
from partita_workers.settings import get_settings
from partita_workers.store import jobs
from partita_workers.store.connection import build_rejection_error, get_key_limit, run_script
from partita_workers.store.jobs import JobRecord


def patch_job(owner: str, job_id: str, patch: JobPatch) -> None:
    """Merge `patch` into the job. A concurrent patch makes it merge again, so neither is lost."""
    settings, outcome = get_settings(), b"changed"
    while outcome == b"changed":
        job = jobs.get_job(owner, job_id)
        outcome = run_script(
            "patch_job",
            id=job_id,
            owner=owner,
            revision=job.revision,
            fields=_build_fields(job, patch),
            sets_ttl="ttl" in patch.model_fields_set,
            ttl=patch.ttl or settings.ttl,
            max_bytes=get_key_limit(settings.max_bytes_per_key),
        )
    if outcome == b"missing":
        raise jobs.build_not_found_error(job_id)
    if outcome != b"ok":
        raise build_rejection_error(outcome.decode())


def _build_fields(job: JobRecord, patch: JobPatch) -> dict[str, str]:
    given = patch.model_fields_set
    title = patch.title if "title" in given else job.title
    names, metadata = orjson.loads(job.cluster_names_json), job.metadata
    if "cluster_names" in given:
        _check_labels(job, patch.cluster_names or {})
        names = _merge_entries(names, patch.cluster_names)
    if "metadata" in given:
        metadata = _merge_entries(metadata, patch.metadata)
    if len(metadata) > MAX_METADATA_ENTRIES:
        raise InvalidRequest(
            f"metadata would have {len(metadata)} entries, and the limit is "
            f"{MAX_METADATA_ENTRIES}. Set a key to null to remove it."
        )
    names = dict(sorted(names.items(), key=lambda entry: int(entry[0])))
    fields = jobs.build_annotation_fields(metadata, title, names)
    return fields | ({"patched_ttl": orjson.dumps(patch.ttl).decode()} if "ttl" in given else {})


def _merge_entries(
    current: dict[str, str], changes: Mapping[str, str | None] | None
) -> dict[str, str]:
    """Apply `changes` as RFC 7396 does: null removes an entry, or in place of the object, all."""
    merged = {} if changes is None else {**current, **changes}
    return {key: value for key, value in merged.items() if value is not None}


def _check_labels(job: JobRecord, names: Mapping[str, str | None]) -> None:
    if not names:
        return
    k = jobs.require_succeeded(job).read_result()["k"]
    labels = job.read_names().labels or range(k)
    if unknown := {int(label) for label in names} - {NOISE, *labels}:
        listed = ", ".join(map(str, labels[:25])) + ", ..." * (len(labels) > 25)
        raise InvalidRequest(
            f"cluster_names has the label {min(unknown)}, but the job's labels are "
            f"{listed or 'none'}, and -1 for noise."
        )
