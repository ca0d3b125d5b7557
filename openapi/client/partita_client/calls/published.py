"""Publish a job as a named model, and predict with it."""

from functools import partial
from typing import Any

from ..encoding import ReadOptions
from ..generated import models
from ..replies import SucceededJob
from .base import BaseCalls, build_idempotency_header, build_path, build_query, get_id


class ModelCalls(BaseCalls):
    async def publish_model(
        self, name: str, job: models.Job | str, *, idempotency_key: str | None = None
    ) -> models.PublishedModel:
        """Make a job the next version of the model `name`, and the current one."""
        path, headers = build_path(name, "models"), build_idempotency_header(idempotency_key)
        body = await self._request_json("PUT", path, {"job": get_id(job)}, headers=headers)
        return models.PublishedModel.from_dict(body)

    async def roll_back_model(self, name: str, version: int) -> models.PublishedModel:
        """Make `version` the current one. No version is deleted."""
        body = await self._request_json("PUT", build_path(name, "models"), {"version": version})
        return models.PublishedModel.from_dict(body)

    async def get_model(self, name: str, version: int | None = None) -> models.PublishedModel:
        """Return a version, by default the current one, with its clusters and their changes."""
        path, query = build_path(name, "models"), build_query({"version": version})
        return models.PublishedModel.from_dict(await self._request_json("GET", path, params=query))

    async def list_models(self) -> list[models.ModelSummary]:
        """Return the current version of every model, newest model first."""
        return list(map(models.ModelSummary.from_dict, await self._list_items("/models", {})))

    async def predict_with_model(
        self, name: str, table: Any, *, version: int | None = None, read: ReadOptions | None = None
    ) -> models.Predictions:
        """Label new rows with the model's labels. A list of records takes only one request."""
        path, query = f"{build_path(name, 'models')}/predict", build_query({"version": version})
        async with self._open_dataset(table, read) as source:
            body = await self._request_json("POST", path, {"dataset": source}, params=query)
        return models.Predictions.from_dict(body)

    async def batch_predict(
        self,
        /,
        name: str,
        table: Any,
        *,
        version: int | None = None,
        read: ReadOptions | None = None,
        idempotency_key: str | None = None,
        progress: bool | None = None,
        **fields: Any,
    ) -> SucceededJob:
        """Label any number of rows as a job, and return it with `result.labels` and `result.drift`.

        `fields` are `id_column`, `metadata`, `callback_url`, `timeout` and `ttl`.
        """
        path = f"{build_path(name, 'models')}/batch-predict"
        submit_job = partial(self._post_table, path, table, fields, read, idempotency_key)
        return await self._run_job(lambda query: submit_job(query | {"version": version}), progress)

    async def export_model(self, name: str, version: int | None = None) -> bytes:
        """Return the content of the file that `partita.load_model` opens."""
        return await self._download(f"{build_path(name, 'models')}/export", {"version": version})

    async def delete_model(self, name: str, version: int | None = None) -> None:
        """Delete a model with all its versions, or only `version` if it is not the current one."""
        path, query = build_path(name, "models"), build_query({"version": version})
        await self._transport.send_request("DELETE", path, params=query)
