from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="Stability")


@_attrs_define
class Stability:
    """Recluster bootstrap samples, to see how often each cluster is recovered."""

    draws: int | Unset = 100
    """ The number of samples. """
    branch_support: bool | Unset = False
    """ Whether to add each merge's bootstrap support to the tree, for a method that builds one. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        draws = self.draws

        branch_support = self.branch_support

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if draws is not UNSET:
            field_dict["draws"] = draws
        if branch_support is not UNSET:
            field_dict["branch_support"] = branch_support

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        draws = d.pop("draws", UNSET)

        branch_support = d.pop("branch_support", UNSET)

        stability = cls(
            draws=draws,
            branch_support=branch_support,
        )

        stability.additional_properties = d
        return stability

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
