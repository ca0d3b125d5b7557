from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.cluster_change_kind import ClusterChangeKind, check_cluster_change_kind

T = TypeVar("T", bound="ClusterChange")


@_attrs_define
class ClusterChange:
    """What became of some clusters of the previous version."""

    change: ClusterChangeKind
    """ In a split or a merge, a label on both sides is that of the part that kept its number. """
    from_labels: list[int]
    """ The labels in the previous version. Empty if the cluster appeared. """
    to_labels: list[int]
    """ The labels in this version. Empty if the cluster disappeared. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        change: str = self.change

        from_labels = self.from_labels

        to_labels = self.to_labels

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "change": change,
                "from_labels": from_labels,
                "to_labels": to_labels,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        change = check_cluster_change_kind(d.pop("change"))

        from_labels = d.pop("from_labels")

        to_labels = d.pop("to_labels")

        cluster_change = cls(
            change=change,
            from_labels=from_labels,
            to_labels=to_labels,
        )

        cluster_change.additional_properties = d
        return cluster_change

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
