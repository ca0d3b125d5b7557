"""Upload tables, and submit, wait for and manage jobs."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from ..arguments import Method, build_spec
from ..encoding import ReadOptions
from ..generated import models
from ..replies import SubmittedJob, SucceededJob
from .base import BaseCalls, build_idempotency_header, build_path, get_id


class JobCalls(BaseCalls):
    async def cluster(
        self,
        /,
        table: Any,
        method: Method = None,
        *,
        read: ReadOptions | None = None,
        idempotency_key: str | None = None,
        progress: bool | None = None,
        **fields: Any,
    ) -> SucceededJob:
        """Run a job to completion, and return it with `result.labels`.

        `method` is a name, a dict or a class of `models`; by default `auto` picks one. `fields`
        are the spec's (`columns`, `prepare`, `seed`...) and the method's (`k`, `linkage`...).
        `read` overrides the read options that the service would detect from the file.
        `progress` turns the progress bar on or off. By default, a long wait draws one in a
        terminal or a notebook.
        """
        spec = build_spec(method, fields)
        submit_job = partial(self._post_table, "/jobs", table, spec, read, idempotency_key)
        return await self._run_job(submit_job, progress)

    async def submit(
        self,
        /,
        table: Any,
        method: Method = None,
        *,
        read: ReadOptions | None = None,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> SubmittedJob:
        """Submit a job as `cluster` does, and return it without waiting."""
        spec = build_spec(method, fields)
        body = await self._post_table("/jobs", table, spec, read, idempotency_key, {})
        return SubmittedJob.from_dict(body)

    async def wait(
        self, job: models.Job | str, seconds: float = math.inf, *, progress: bool | None = None
    ) -> SucceededJob:
        """Return the finished job with `result.labels`, or raise TimeoutError after `seconds`."""
        return await self._run_job(
            lambda query: self._request_json("GET", build_path(job), params=query),
            progress,
            seconds,
        )

    async def select(
        self,
        job: models.Job | str,
        k: int | None = None,
        *,
        height: float | None = None,
        model: str | None = None,
        alternative_index: int | None = None,
        progress: bool | None = None,
    ) -> SucceededJob:
        """Select another cut of the tree, candidate or alternative of `auto`, as a new job."""
        body = {"k": k, "height": height, "model": model, "alternative_index": alternative_index}
        path, headers = f"{build_path(job)}/select", build_idempotency_header()
        return await self._run_job(
            lambda query: self._request_json("POST", path, body, params=query, headers=headers),
            progress,
        )

    async def job(self, job: models.Job | str) -> SubmittedJob:
        """Return the job's current state, with its `status` and `progress`."""
        return SubmittedJob.from_dict(await self._request_json("GET", build_path(job)))

    async def list_jobs(
        self,
        *,
        status: models.JobStatus | None = None,
        dataset: models.StoredDataset | str | None = None,
        metadata: Mapping[str, str] | None = None,
        limit: int | None = None,
    ) -> list[SubmittedJob]:
        """Return the jobs that match every filter, newest first and without their results."""
        filters = {
            "status": status,
            "dataset": dataset and get_id(dataset),
            "metadata": [f"{key}:{value}" for key, value in (metadata or {}).items()],
        }
        return list(map(SubmittedJob.from_dict, await self._list_items("/jobs", filters, limit)))

    async def update_job(self, /, job: models.Job | str, **fields: Any) -> SubmittedJob:
        """Set `title`, `cluster_names` (such as `{0: "Loyal"}`), `metadata` or `ttl`.

        Names and metadata are merged with the job's. None removes a field or an entry.
        """
        if isinstance(names := fields.get("cluster_names"), Mapping):
            fields["cluster_names"] = {str(label): name for label, name in names.items()}
        return SubmittedJob.from_dict(await self._request_json("PATCH", build_path(job), fields))

    async def get_callback_secret(self) -> str:
        """Return the `whsec_` secret with which a Standard Webhooks library verifies callbacks."""
        secret: str = (await self._request_json("GET", "/callbacks/secret"))["secret"]
        return secret

    async def cancel(self, job: models.Job | str) -> SubmittedJob:
        """Cancel a job. A finished job is returned unchanged."""
        return SubmittedJob.from_dict(await self._request_json("POST", f"{build_path(job)}/cancel"))

    async def delete(
        self, item: models.Job | models.StoredDataset | str, *, cascade: bool = False
    ) -> None:
        """Delete a job or a dataset, and with `cascade` a dataset's jobs. A string is a job id."""
        collection = "datasets" if isinstance(item, models.StoredDataset) else "jobs"
        await self._transport.send_request(
            "DELETE", build_path(item, collection), params={"cascade": True} if cascade else {}
        )

    async def upload(
        self, /, table: Any, *, idempotency_key: str | None = None, **options: Any
    ) -> models.StoredDataset:
        """Store a file or frame for many jobs. `options` are `ttl`, and the read options."""
        headers = build_idempotency_header(idempotency_key)
        body = await self._post_file("/datasets", table, options, headers=headers)
        return models.StoredDataset.from_dict(body)
