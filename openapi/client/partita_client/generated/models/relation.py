from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.relation_kind import RelationKind, check_relation_kind

T = TypeVar("T", bound="Relation")


@_attrs_define
class Relation:
    """Why a column adds nothing to the others, as measured on a sample of the rows."""

    kind: RelationKind
    """ A `total` (sum or mean) or a `copy` (in any units) of `sources`; `one_hot`, one level of a
    category. The rest are independent of other columns that have structure: `mostly_zeros`,
    `long_integers` of one width, or `unrelated` for a column that is named like a weight. """
    sources: list[str]
    """ The columns from which it was computed. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        kind: str = self.kind

        sources = self.sources

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "kind": kind,
                "sources": sources,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"sources": []}
        d.update(src_dict)
        kind = check_relation_kind(d.pop("kind"))

        sources = d.pop("sources")

        relation = cls(
            kind=kind,
            sources=sources,
        )

        relation.additional_properties = d
        return relation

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
