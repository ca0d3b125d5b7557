from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="JobPatch")


@_attrs_define
class JobPatch:
    """Changes to a job, as in RFC 7396: an absent field or key is kept, and null removes it."""

    title: None | str | Unset = UNSET
    """ The heading of its report. """
    cluster_names: dict[str, None | str] | None | Unset = UNSET
    """ Names by label, such as `{"0": "Loyal"}`; `"-1"` is the noise. It must have succeeded. """
    metadata: dict[str, None | str] | None | Unset = UNSET
    """ Your own strings, by which `GET /jobs` filters. """
    ttl: int | None | Unset = UNSET
    """ Seconds to keep it, from now or from its end if that is later. Null restores the default. """

    def to_dict(self) -> dict[str, Any]:
        title: None | str | Unset
        if isinstance(self.title, Unset):
            title = UNSET
        else:
            title = self.title

        cluster_names: dict[str, None | str] | None | Unset
        if isinstance(self.cluster_names, Unset):
            cluster_names = UNSET
        else:
            cluster_names = self.cluster_names

        metadata: dict[str, None | str] | None | Unset
        if isinstance(self.metadata, Unset):
            metadata = UNSET
        else:
            metadata = self.metadata

        ttl: int | None | Unset
        if isinstance(self.ttl, Unset):
            ttl = UNSET
        else:
            ttl = self.ttl

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if title is not UNSET:
            field_dict["title"] = title
        if cluster_names is not UNSET:
            field_dict["cluster_names"] = cluster_names
        if metadata is not UNSET:
            field_dict["metadata"] = metadata
        if ttl is not UNSET:
            field_dict["ttl"] = ttl

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_title(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        title = _parse_title(d.pop("title", UNSET))

        def _parse_cluster_names(data: object) -> dict[str, None | str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(dict[str, None | str] | None | Unset, data)

        cluster_names = _parse_cluster_names(d.pop("cluster_names", UNSET))

        def _parse_metadata(data: object) -> dict[str, None | str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(dict[str, None | str] | None | Unset, data)

        metadata = _parse_metadata(d.pop("metadata", UNSET))

        def _parse_ttl(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        ttl = _parse_ttl(d.pop("ttl", UNSET))

        job_patch = cls(
            title=title,
            cluster_names=cluster_names,
            metadata=metadata,
            ttl=ttl,
        )

        return job_patch
