from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Combined")


@_attrs_define
class Combined:
    """How components were merged into clusters."""

    component_labels: list[int]
    """ The cluster of each component. The job's tree has the components as its leaves. """
    entropies: list[float]
    """ The entropy of the probabilities with 1, 2, ... clusters. The elbow is selected. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        component_labels = self.component_labels

        entropies = self.entropies

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "component_labels": component_labels,
                "entropies": entropies,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        component_labels = d.pop("component_labels")

        entropies = d.pop("entropies")

        combined = cls(
            component_labels=component_labels,
            entropies=entropies,
        )

        combined.additional_properties = d
        return combined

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
