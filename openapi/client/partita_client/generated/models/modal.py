from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="Modal")


@_attrs_define
class Modal:
    """One group for each peak of a smooth density, in a few numeric columns. It finds k itself."""

    name: Literal["modal"] = "modal"
    """ The method. """
    bandwidth: float | list[float] | None | Unset = UNSET
    """ The Gaussian kernel's standard deviation, in prepared units: one number, or one for each used
    column. By default pdfCluster's rule, reduced for curves and increased for many columns. """
    min_cluster_size: int | None | Unset = UNSET
    """ The minimum rows in a cluster's core. By default it grows slowly with the rows. """
    prominence: float | None | Unset = UNSET
    """ The standard errors by which a core's mean density must exceed its saddle's. With 0
    every peak is a cluster, as in pdfCluster. By default 0.5 to 3.5, higher for rows along
    curves. The threshold is lower for a mode on the slope of a higher peak. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        bandwidth: float | list[float] | None | Unset
        if isinstance(self.bandwidth, Unset):
            bandwidth = UNSET
        else:
            bandwidth = self.bandwidth

        min_cluster_size: int | None | Unset
        if isinstance(self.min_cluster_size, Unset):
            min_cluster_size = UNSET
        else:
            min_cluster_size = self.min_cluster_size

        prominence: float | None | Unset
        if isinstance(self.prominence, Unset):
            prominence = UNSET
        else:
            prominence = self.prominence

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if bandwidth is not UNSET:
            field_dict["bandwidth"] = bandwidth
        if min_cluster_size is not UNSET:
            field_dict["min_cluster_size"] = min_cluster_size
        if prominence is not UNSET:
            field_dict["prominence"] = prominence

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = cast(Literal["modal"], d.pop("name"))
        if name != "modal":
            raise ValueError(f"name must match const 'modal', got '{name}'")

        def _parse_bandwidth(data: object) -> float | list[float] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | list[float] | None | Unset, data)

        bandwidth = _parse_bandwidth(d.pop("bandwidth", UNSET))

        def _parse_min_cluster_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        min_cluster_size = _parse_min_cluster_size(d.pop("min_cluster_size", UNSET))

        def _parse_prominence(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        prominence = _parse_prominence(d.pop("prominence", UNSET))

        modal = cls(
            name=name,
            bandwidth=bandwidth,
            min_cluster_size=min_cluster_size,
            prominence=prominence,
        )

        modal.additional_properties = d
        return modal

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
