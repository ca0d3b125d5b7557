from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Tried")


@_attrs_define
class Tried:
    """A method that `auto` ran."""

    method: str
    """ Its name. """
    columns: list[str]
    """ The columns that it was given. """
    k: int | None
    """ The number of clusters in its best candidate, or null if it has none. """
    verdict: str
    """ How that candidate compares with the best of all, in plain words. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        method = self.method

        columns = self.columns

        k: int | None
        k = self.k

        verdict = self.verdict

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "method": method,
                "columns": columns,
                "k": k,
                "verdict": verdict,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        method = d.pop("method")

        columns = d.pop("columns")

        def _parse_k(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        k = _parse_k(d.pop("k"))

        verdict = d.pop("verdict")

        tried = cls(
            method=method,
            columns=columns,
            k=k,
            verdict=verdict,
        )

        tried.additional_properties = d
        return tried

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
