from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="LevelShare")


@_attrs_define
class LevelShare:
    """How common one level of a category is."""

    level: None | str
    """ The level; null for all the rarer levels together, where there are too many to list. """
    label: None | str
    """ Its value label, from an SPSS or Stata file. """
    share: float
    """ Its fraction of these rows, excluding missing values. """
    overall: float
    """ Its fraction of all the clustered rows. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        level: None | str
        level = self.level

        label: None | str
        label = self.label

        share = self.share

        overall = self.overall

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "level": level,
                "label": label,
                "share": share,
                "overall": overall,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"label": None}
        d.update(src_dict)

        def _parse_level(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        level = _parse_level(d.pop("level"))

        def _parse_label(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        label = _parse_label(d.pop("label"))

        share = d.pop("share")

        overall = d.pop("overall")

        level_share = cls(
            level=level,
            label=label,
            share=share,
            overall=overall,
        )

        level_share.additional_properties = d
        return level_share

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
