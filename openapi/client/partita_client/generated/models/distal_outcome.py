from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="DistalOutcome")


@_attrs_define
class DistalOutcome:
    """An outcome's mean in each cluster, corrected for classification error."""

    column: str
    """ The outcome. """
    level: None | str
    """ For a categorical outcome, the level whose proportions `means` holds. It has an entry for
    each level, or for the second of two. """
    n: int
    """ The number of clustered rows in which it is observed. """
    means: list[float | None]
    """ One per cluster, in the units of the input. Null if the correction cannot be computed. """
    standard_errors: list[float | None]
    """ Of `means`. They include the uncertainty of the mixture's parameters. """
    wald_statistic: float | None
    """ For the hypothesis that the clusters have equal means, or equal proportions of all levels. """
    df: int
    """ The degrees of freedom of `wald_statistic`. """
    p_value: float | None
    """ Of that test. Null for one cluster. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        column = self.column

        level: None | str
        level = self.level

        n = self.n

        means = self.means

        standard_errors = self.standard_errors

        wald_statistic: float | None
        wald_statistic = self.wald_statistic

        df = self.df

        p_value: float | None
        p_value = self.p_value

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "column": column,
                "level": level,
                "n": n,
                "means": means,
                "standard_errors": standard_errors,
                "wald_statistic": wald_statistic,
                "df": df,
                "p_value": p_value,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"level": None}
        d.update(src_dict)
        column = d.pop("column")

        def _parse_level(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        level = _parse_level(d.pop("level"))

        n = d.pop("n")

        means = d.pop("means")

        standard_errors = d.pop("standard_errors")

        def _parse_wald_statistic(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        wald_statistic = _parse_wald_statistic(d.pop("wald_statistic"))

        df = d.pop("df")

        def _parse_p_value(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        p_value = _parse_p_value(d.pop("p_value"))

        distal_outcome = cls(
            column=column,
            level=level,
            n=n,
            means=means,
            standard_errors=standard_errors,
            wald_statistic=wald_statistic,
            df=df,
            p_value=p_value,
        )

        distal_outcome.additional_properties = d
        return distal_outcome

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
