from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ModelSummary")


@_attrs_define
class ModelSummary:
    """One version of a published model, in brief."""

    name: str
    """ The model's name, which is unique for each key. """
    version: int
    """ The version's number, from 1. """
    job: str
    """ The id of the job that was published. The model does not depend on it. """
    method: str
    """ The clustering method. """
    k: int
    """ The number of clusters. """
    created_at: datetime.datetime
    """ When the version was published. """
    size_bytes: int
    """ What the version counts against the key's quota. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        version = self.version

        job = self.job

        method = self.method

        k = self.k

        created_at = self.created_at.isoformat()

        size_bytes = self.size_bytes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "version": version,
                "job": job,
                "method": method,
                "k": k,
                "created_at": created_at,
                "size_bytes": size_bytes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = d.pop("name")

        version = d.pop("version")

        job = d.pop("job")

        method = d.pop("method")

        k = d.pop("k")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        size_bytes = d.pop("size_bytes")

        model_summary = cls(
            name=name,
            version=version,
            job=job,
            method=method,
            k=k,
            created_at=created_at,
            size_bytes=size_bytes,
        )

        model_summary.additional_properties = d
        return model_summary

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
