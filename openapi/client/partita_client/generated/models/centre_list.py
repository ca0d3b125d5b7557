from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.centres_centres_item import CentresCentresItem
    from ..models.centres_cluster_names import CentresClusterNames


T = TypeVar("T", bound="Centres")


@_attrs_define
class Centres:
    """The clusters' centres."""

    centres: list[CentresCentresItem]
    """ In label order and the units of the input. """
    cluster_names: CentresClusterNames | Unset = UNSET
    """ Your names for the clusters, by label. Absent if there are none. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        centres = []
        for centres_item_data in self.centres:
            centres_item = centres_item_data.to_dict()
            centres.append(centres_item)

        cluster_names: dict[str, Any] | Unset = UNSET
        if not isinstance(self.cluster_names, Unset):
            cluster_names = self.cluster_names.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "centres": centres,
            }
        )
        if cluster_names is not UNSET:
            field_dict["cluster_names"] = cluster_names

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.centres_centres_item import CentresCentresItem  # noqa: PLC0415
        from ..models.centres_cluster_names import CentresClusterNames  # noqa: PLC0415

        d = dict(src_dict)
        centres = []
        _centres = d.pop("centres")
        for centres_item_data in _centres:
            centres_item = CentresCentresItem.from_dict(centres_item_data)

            centres.append(centres_item)

        _cluster_names = d.pop("cluster_names", UNSET)
        cluster_names: CentresClusterNames | Unset
        if isinstance(_cluster_names, Unset):
            cluster_names = UNSET
        else:
            cluster_names = CentresClusterNames.from_dict(_cluster_names)

        centre_list = cls(
            centres=centres,
            cluster_names=cluster_names,
        )

        centre_list.additional_properties = d
        return centre_list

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
