from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="DateSummary")


@_attrs_define
class DateSummary:
    """A column of dates over some rows, in ISO 8601. Times are as written, with no time zone."""

    mean: str
    """ The mean. """
    sd_days: float | None
    """ The standard deviation in days, with n - 1. """
    min_: str
    """ The earliest. """
    q1: None | str
    """ The lower quartile. """
    median: None | str
    """ The median. """
    q3: None | str
    """ The upper quartile. """
    max_: str
    """ The latest. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        mean = self.mean

        sd_days: float | None
        sd_days = self.sd_days

        min_ = self.min_

        q1: None | str
        q1 = self.q1

        median: None | str
        median = self.median

        q3: None | str
        q3 = self.q3

        max_ = self.max_

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "mean": mean,
                "sd_days": sd_days,
                "min": min_,
                "q1": q1,
                "median": median,
                "q3": q3,
                "max": max_,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"q1": None, "median": None, "q3": None}
        d.update(src_dict)
        mean = d.pop("mean")

        def _parse_sd_days(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        sd_days = _parse_sd_days(d.pop("sd_days"))

        min_ = d.pop("min")

        def _parse_q1(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        q1 = _parse_q1(d.pop("q1"))

        def _parse_median(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        median = _parse_median(d.pop("median"))

        def _parse_q3(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        q3 = _parse_q3(d.pop("q3"))

        max_ = d.pop("max")

        date_summary = cls(
            mean=mean,
            sd_days=sd_days,
            min_=min_,
            q1=q1,
            median=median,
            q3=q3,
            max_=max_,
        )

        date_summary.additional_properties = d
        return date_summary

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
