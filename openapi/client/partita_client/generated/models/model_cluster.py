from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ModelCluster")


@_attrs_define
class ModelCluster:
    """One cluster of a model's version."""

    label: int
    """ Its number, which it keeps in later versions. No other cluster of the model gets it. """
    name: None | str
    """ The name that the job gave it, or else its name in the previous version. """
    job_label: int
    """ Its label in the job that was published. """
    size: int
    """ The number of fitted rows in it. """
    centre: dict[str, float | list[float] | None | str]
    """ Its centre, in the units of the input. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        label = self.label

        name: None | str
        name = self.name

        job_label = self.job_label

        size = self.size

        centre = self.centre

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "label": label,
                "name": name,
                "job_label": job_label,
                "size": size,
                "centre": centre,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        label = d.pop("label")

        def _parse_name(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        name = _parse_name(d.pop("name"))

        job_label = d.pop("job_label")

        size = d.pop("size")

        centre = d.pop("centre")

        model_cluster = cls(
            label=label,
            name=name,
            job_label=job_label,
            size=size,
            centre=centre,
        )

        model_cluster.additional_properties = d
        return model_cluster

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
