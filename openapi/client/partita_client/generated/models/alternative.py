from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Alternative")


@_attrs_define
class Alternative:
    """Another good clustering of the same table."""

    method: str
    """ The method's name. """
    k: int
    """ The number of clusters. """
    sizes: list[int]
    """ The rows in each cluster, descending. """
    sizes_are_estimates: bool
    """ Whether `sizes` were estimated from a sample, as they are for a large table. """
    spec: dict[str, Any]
    """ The `columns`, `prepare`, `method` and `seed` of the job that gives this clustering. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        method = self.method

        k = self.k

        sizes = self.sizes

        sizes_are_estimates = self.sizes_are_estimates

        spec = self.spec

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "method": method,
                "k": k,
                "sizes": sizes,
                "sizes_are_estimates": sizes_are_estimates,
                "spec": spec,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        method = d.pop("method")

        k = d.pop("k")

        sizes = d.pop("sizes")

        sizes_are_estimates = d.pop("sizes_are_estimates")

        spec = d.pop("spec")

        alternative = cls(
            method=method,
            k=k,
            sizes=sizes,
            sizes_are_estimates=sizes_are_estimates,
            spec=spec,
        )

        alternative.additional_properties = d
        return alternative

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
