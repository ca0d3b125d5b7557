from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="Condorcet")


@_attrs_define
class Condorcet:
    """Groups of rows that agree on most of their categories. It finds k itself."""

    name: Literal["condorcet"] = "condorcet"
    """ The method. """
    n_starts: int | Unset = 10
    """ Random row orders to try; the best is kept. """
    max_iter: int | Unset = 100
    """ The maximum number of iterations from one start. """
    max_clusters: int | Unset = 1000
    """ The maximum k. At this limit, a row joins its best cluster even if its score is negative. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        n_starts = self.n_starts

        max_iter = self.max_iter

        max_clusters = self.max_clusters

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if n_starts is not UNSET:
            field_dict["n_starts"] = n_starts
        if max_iter is not UNSET:
            field_dict["max_iter"] = max_iter
        if max_clusters is not UNSET:
            field_dict["max_clusters"] = max_clusters

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = cast(Literal["condorcet"], d.pop("name"))
        if name != "condorcet":
            raise ValueError(f"name must match const 'condorcet', got '{name}'")

        n_starts = d.pop("n_starts", UNSET)

        max_iter = d.pop("max_iter", UNSET)

        max_clusters = d.pop("max_clusters", UNSET)

        condorcet = cls(
            name=name,
            n_starts=n_starts,
            max_iter=max_iter,
            max_clusters=max_clusters,
        )

        condorcet.additional_properties = d
        return condorcet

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
