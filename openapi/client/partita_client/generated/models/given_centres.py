from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

T = TypeVar("T", bound="GivenCentres")


@_attrs_define
class GivenCentres:
    """Run once, from these centres."""

    centres: list[list[float]]
    """ One list per cluster, with a value for each used column, in the units of the input. """

    def to_dict(self) -> dict[str, Any]:
        centres = []
        for centres_item_data in self.centres:
            centres_item = centres_item_data

            centres.append(centres_item)

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "centres": centres,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        centres = []
        _centres = d.pop("centres")
        for centres_item_data in _centres:
            centres_item = cast(list[float], centres_item_data)

            centres.append(centres_item)

        given_centres = cls(
            centres=centres,
        )

        return given_centres
