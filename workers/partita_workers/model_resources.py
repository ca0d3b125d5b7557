"""The resources of the API for published models."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, StrictInt, model_validator

from partita.schemas.base import Reply, Request
from partita.schemas.published import VersionDescription
from partita.schemas.spec import Analysis

MAX_VERSION = 2**31 - 1


class PublishRequest(Request):
    """A job to publish, or an earlier version to make current. Give exactly one."""

    job: Annotated[str, Field(max_length=64)] | None = None
    """The id of a job that has succeeded. It becomes the next version, and the current one."""
    version: Annotated[StrictInt, Field(ge=1, le=MAX_VERSION)] | None = None
    """A version that the model has. It becomes the current one."""

    @model_validator(mode="after")
    def _require_one_source(self) -> Self:
        if (self.job is None) == (self.version is None):
            raise ValueError("give exactly one of job and version")
        return self


class ModelSummary(Reply):
    """One version of a published model, in brief."""

    name: str
    """The model's name, which is unique for each key."""
    version: int
    """The version's number, from 1."""
    job: str
    """The id of the job that was published. The model does not depend on it."""
    method: str
    """The clustering method."""
    k: int
    """The number of clusters."""
    created_at: datetime
    """When the version was published."""
    size_bytes: int
    """What the version counts against the key's quota."""


class PublishedModel(VersionDescription, ModelSummary):
    """One version of a published model."""

    current_version: int
    """The version that a request without `?version=` uses."""
    versions: list[int]
    """All the versions that the model has, in increasing order."""
    previous_version: int | None
    """The version that was current when this one was published."""
    spec: Analysis
    """The resolved spec of the job."""


class ModelList(Reply):
    """The current version of each model, newest model first."""

    items: list[ModelSummary]
    """The items of this page."""
    next_cursor: str | None
    """The `cursor` of the next page; null on the last page."""
