from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.date_summary import DateSummary
    from ..models.level_share import LevelShare


T = TypeVar("T", bound="Summary")


@_attrs_define
class Summary:
    """One column over some rows. A statistic is null if it does not apply or has no values."""

    column: str
    """ Its name. """
    missing: int
    """ The number of missing values. """
    mean: float | None
    """ The mean. """
    sd: float | None
    """ The standard deviation, with n - 1. """
    min_: float | None
    """ The minimum. """
    q1: float | None
    """ The lower quartile. """
    median: float | None
    """ The median. """
    q3: float | None
    """ The upper quartile. """
    max_: float | None
    """ The maximum. """
    z: float | None
    """ How far the mean is above that of all rows but the noise, in their standard deviations. """
    mode: None | str
    """ A category's most common level. """
    levels: list[LevelShare] | None
    """ A category's levels, in order. """
    dates: DateSummary | None
    """ The statistics of a column of dates. Of those above, it has only `z`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.date_summary import DateSummary  # noqa: PLC0415

        column = self.column

        missing = self.missing

        mean: float | None
        mean = self.mean

        sd: float | None
        sd = self.sd

        min_: float | None
        min_ = self.min_

        q1: float | None
        q1 = self.q1

        median: float | None
        median = self.median

        q3: float | None
        q3 = self.q3

        max_: float | None
        max_ = self.max_

        z: float | None
        z = self.z

        mode: None | str
        mode = self.mode

        levels: list[dict[str, Any]] | None
        if isinstance(self.levels, list):
            levels = []
            for levels_type_0_item_data in self.levels:
                levels_type_0_item = levels_type_0_item_data.to_dict()
                levels.append(levels_type_0_item)

        else:
            levels = self.levels

        dates: dict[str, Any] | None
        if isinstance(self.dates, DateSummary):
            dates = self.dates.to_dict()
        else:
            dates = self.dates

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "column": column,
                "missing": missing,
                "mean": mean,
                "sd": sd,
                "min": min_,
                "q1": q1,
                "median": median,
                "q3": q3,
                "max": max_,
                "z": z,
                "mode": mode,
                "levels": levels,
                "dates": dates,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.date_summary import DateSummary  # noqa: PLC0415
        from ..models.level_share import LevelShare  # noqa: PLC0415

        d: dict[str, Any] = {
            "mean": None,
            "sd": None,
            "min": None,
            "q1": None,
            "median": None,
            "q3": None,
            "max": None,
            "z": None,
            "mode": None,
            "levels": None,
            "dates": None,
        }
        d.update(src_dict)
        column = d.pop("column")

        missing = d.pop("missing")

        def _parse_mean(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        mean = _parse_mean(d.pop("mean"))

        def _parse_sd(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        sd = _parse_sd(d.pop("sd"))

        def _parse_min_(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        min_ = _parse_min_(d.pop("min"))

        def _parse_q1(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        q1 = _parse_q1(d.pop("q1"))

        def _parse_median(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        median = _parse_median(d.pop("median"))

        def _parse_q3(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        q3 = _parse_q3(d.pop("q3"))

        def _parse_max_(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        max_ = _parse_max_(d.pop("max"))

        def _parse_z(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        z = _parse_z(d.pop("z"))

        def _parse_mode(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        mode = _parse_mode(d.pop("mode"))

        def _parse_levels(data: object) -> list[LevelShare] | None:
            if data is None:
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                levels_type_0 = []
                _levels_type_0 = data
                for levels_type_0_item_data in _levels_type_0:
                    levels_type_0_item = LevelShare.from_dict(levels_type_0_item_data)

                    levels_type_0.append(levels_type_0_item)

                return levels_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(list[LevelShare] | None, data)

        levels = _parse_levels(d.pop("levels"))

        def _parse_dates(data: object) -> DateSummary | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                dates_type_0 = DateSummary.from_dict(data)

                return dates_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(DateSummary | None, data)

        dates = _parse_dates(d.pop("dates"))

        summary = cls(
            column=column,
            missing=missing,
            mean=mean,
            sd=sd,
            min_=min_,
            q1=q1,
            median=median,
            q3=q3,
            max_=max_,
            z=z,
            mode=mode,
            levels=levels,
            dates=dates,
        )

        summary.additional_properties = d
        return summary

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
