from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ClusterShare")


@_attrs_define
class ClusterShare:
    """One cluster's fraction of the labelled rows, by weight where there are weights."""

    label: int
    """ Its label; -1 for the noise. """
    fitted_share: float
    """ In the fitted rows. """
    share: float
    """ In the new rows. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        label = self.label

        fitted_share = self.fitted_share

        share = self.share

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "label": label,
                "fitted_share": fitted_share,
                "share": share,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        label = d.pop("label")

        fitted_share = d.pop("fitted_share")

        share = d.pop("share")

        cluster_share = cls(
            label=label,
            fitted_share=fitted_share,
            share=share,
        )

        cluster_share.additional_properties = d
        return cluster_share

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
