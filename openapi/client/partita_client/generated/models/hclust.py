from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Hclust")


@_attrs_define
class Hclust:
    """A merge tree as R's `hclust` returns it."""

    merge: list[list[int]]
    """ Each merge's two sides: -i is leaf i, and j is merge j, both from 1. """
    height: list[float]
    """ Each merge's height. """
    order: list[int]
    """ The leaves from left to right, from 1. """
    labels: list[str]
    """ Each leaf's name: its id, or else its input row from 0. """
    branch_support: list[float] | None
    """ With `stability.branch_support`: for each merge, the fraction of bootstrap trees with it. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        merge = self.merge

        height = self.height

        order = self.order

        labels = self.labels

        branch_support: list[float] | None
        branch_support = self.branch_support

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "merge": merge,
                "height": height,
                "order": order,
                "labels": labels,
                "branch_support": branch_support,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"branch_support": None}
        d.update(src_dict)
        merge = d.pop("merge")

        height = d.pop("height")

        order = d.pop("order")

        labels = d.pop("labels")

        def _parse_branch_support(data: object) -> list[float] | None:
            if data is None:
                return data
            return cast(list[float] | None, data)

        branch_support = _parse_branch_support(d.pop("branch_support"))

        hclust = cls(
            merge=merge,
            height=height,
            order=order,
            labels=labels,
            branch_support=branch_support,
        )

        hclust.additional_properties = d
        return hclust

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
