from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="Inference")


@_attrs_define
class Inference:
    """Standard errors and diagnostics of a mixture: `gmm`, `lca`, `mixed` or `regression`."""

    blrt_draws: int | None | Unset = UNSET
    """ The number of samples in the bootstrap likelihood-ratio test of each k against k - 1. By
    default there is no test. The smallest possible p-value is 1 / (`blrt_draws` + 1). """
    confidence_level: float | Unset = 0.95
    """ The coverage of the intervals. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        blrt_draws: int | None | Unset
        if isinstance(self.blrt_draws, Unset):
            blrt_draws = UNSET
        else:
            blrt_draws = self.blrt_draws

        confidence_level = self.confidence_level

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if blrt_draws is not UNSET:
            field_dict["blrt_draws"] = blrt_draws
        if confidence_level is not UNSET:
            field_dict["confidence_level"] = confidence_level

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_blrt_draws(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        blrt_draws = _parse_blrt_draws(d.pop("blrt_draws", UNSET))

        confidence_level = d.pop("confidence_level", UNSET)

        inference = cls(
            blrt_draws=blrt_draws,
            confidence_level=confidence_level,
        )

        inference.additional_properties = d
        return inference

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
