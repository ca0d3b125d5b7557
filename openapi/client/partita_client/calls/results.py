"""Read, explain and apply the result of a job that has succeeded."""

from collections.abc import Mapping
from typing import Any, Literal

from ..encoding import ReadOptions
from ..generated import models
from .base import BaseCalls, build_path, get_id


class ResultCalls(BaseCalls):
    async def labels(self, job: models.Job | str) -> list[int | None]:
        """Return one label per input row: -1 for noise, None if it was not clustered."""
        body = await self._request_json("GET", f"{build_path(job)}/labels")
        labels: list[int | None] = body["labels"]
        return labels

    async def predict(
        self, job: models.Job | str, table: Any, *, read: ReadOptions | None = None
    ) -> models.Predictions:
        """Label new rows. Columns match by name. A list of records takes only one request."""
        async with self._open_dataset(table, read) as source:
            path = f"{build_path(job)}/predict"
            body = await self._request_json("POST", path, {"dataset": source})
        return models.Predictions.from_dict(body)

    async def profile(self, job: models.Job | str) -> models.Profile:
        """Return a description of each cluster, and the columns that separate the clusters."""
        body = await self._request_json("GET", f"{build_path(job)}/profile")
        return models.Profile.from_dict(body)

    async def get_rules(self, job: models.Job | str) -> models.RuleSet:
        """Return a few conditions on the input's columns that reproduce the clusters."""
        return models.RuleSet.from_dict(await self._request_json("GET", f"{build_path(job)}/rules"))

    async def compare(
        self,
        /,
        a: models.Job | str | Mapping[str, str],
        b: models.Job | str | Mapping[str, str],
        **options: str,
    ) -> models.Comparison:
        """Compare two labellings: each a job, or `{"dataset": id, "column": name}`.

        `options` are `label_matching` and `row_matching`.
        """
        first, second = (
            side if isinstance(side, Mapping) else {"job": get_id(side)} for side in (a, b)
        )
        body = await self._request_json("POST", "/comparisons", {"a": first, "b": second} | options)
        return models.Comparison.from_dict(body)

    async def plot(
        self,
        /,
        job: models.Job | str,
        kind: models.PlotKind,
        format: Literal["svg", "png"] = "svg",
        **parameters: Any,
    ) -> bytes:
        """Return a plot as the bytes of an SVG or PNG file. `parameters` are the route's."""
        return await self.download(job, f"plots/{kind}.{format}", **parameters)

    async def download(self, /, job: models.Job | str, part: str, **query: Any) -> bytes:
        """Return a job resource as bytes: `report`, `tree.newick`, `labels.csv?rows=true`..."""
        return await self._download(f"{build_path(job)}/{part}", query)
