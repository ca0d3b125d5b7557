from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="BivariateResidual")


@_attrs_define
class BivariateResidual:
    """The association between two columns that the clusters do not explain."""

    columns: list[str]
    """ The two columns. """
    residual: float
    """ Pearson's statistic divided by `df`. It is about 1 or less if the model holds. """
    df: int
    """ The product, over both columns, of the level count - 1; a numeric column counts as 1. """
    p_value: float
    """ Of the test of independence within clusters. It is conservative, and not adjusted for the
    number of pairs. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        columns = self.columns

        residual = self.residual

        df = self.df

        p_value = self.p_value

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "columns": columns,
                "residual": residual,
                "df": df,
                "p_value": p_value,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        columns = d.pop("columns")

        residual = d.pop("residual")

        df = d.pop("df")

        p_value = d.pop("p_value")

        bivariate_residual = cls(
            columns=columns,
            residual=residual,
            df=df,
            p_value=p_value,
        )

        bivariate_residual.additional_properties = d
        return bivariate_residual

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
