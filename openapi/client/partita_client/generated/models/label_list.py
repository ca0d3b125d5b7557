from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="LabelList")


@_attrs_define
class LabelList:
    """A label for each input row."""

    labels: list[int | None]
    """ From 0; -1 for noise; null for a row that was not clustered. """
    cluster_names: dict[str, str]
    """ Your names for the clusters, by label. Absent if there are none. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        labels = self.labels

        cluster_names = self.cluster_names

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "labels": labels,
                "cluster_names": cluster_names,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"cluster_names": {}}
        d.update(src_dict)
        labels = d.pop("labels")

        cluster_names = d.pop("cluster_names")

        label_list = cls(
            labels=labels,
            cluster_names=cluster_names,
        )

        label_list.additional_properties = d
        return label_list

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
