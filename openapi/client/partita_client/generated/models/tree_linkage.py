from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.leaf_kind import LeafKind, check_leaf_kind

T = TypeVar("T", bound="TreeLinkage")


@_attrs_define
class TreeLinkage:
    """A merge tree as SciPy's `linkage` returns it."""

    linkage: list[list[float]]
    """ `[a, b, height, size]` for each merge, in order. Merge i makes node `len(rows) + i`. """
    rows: list[int]
    """ Each leaf's index, from 0. """
    leaves: LeafKind
    """ Whether `rows` counts input rows, used columns, or a model's components or modes. """
    branch_support: list[float] | None
    """ With `stability.branch_support`: for each merge, the fraction of bootstrap trees with it. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        linkage = self.linkage

        rows = self.rows

        leaves: str = self.leaves

        branch_support: list[float] | None
        branch_support = self.branch_support

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "linkage": linkage,
                "rows": rows,
                "leaves": leaves,
                "branch_support": branch_support,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"branch_support": None}
        d.update(src_dict)
        linkage = d.pop("linkage")

        rows = d.pop("rows")

        leaves = check_leaf_kind(d.pop("leaves"))

        def _parse_branch_support(data: object) -> list[float] | None:
            if data is None:
                return data
            return cast(list[float] | None, data)

        branch_support = _parse_branch_support(d.pop("branch_support"))

        tree_linkage = cls(
            linkage=linkage,
            rows=rows,
            leaves=leaves,
            branch_support=branch_support,
        )

        tree_linkage.additional_properties = d
        return tree_linkage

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
