from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="DiscriminantAxis")


@_attrs_define
class DiscriminantAxis:
    """A linear discriminant: a combination of the used numeric columns that separates clusters."""

    share: float
    """ Its fraction of the separation on all such axes. """
    correlation: float
    """ The canonical correlation of the axis with the clusters, from 0 to 1. """
    coefficients: dict[str, float]
    """ A row's score is the sum of these times its values minus their means over the clusters.
    Scores have a variance of 1 within clusters. """
    loadings: dict[str, float]
    """ The correlation of each column with the score. """
    centres: list[float]
    """ The mean score of each cluster. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        share = self.share

        correlation = self.correlation

        coefficients = self.coefficients

        loadings = self.loadings

        centres = self.centres

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "share": share,
                "correlation": correlation,
                "coefficients": coefficients,
                "loadings": loadings,
                "centres": centres,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        share = d.pop("share")

        correlation = d.pop("correlation")

        coefficients = d.pop("coefficients")

        loadings = d.pop("loadings")

        centres = d.pop("centres")

        discriminant_axis = cls(
            share=share,
            correlation=correlation,
            coefficients=coefficients,
            loadings=loadings,
            centres=centres,
        )

        discriminant_axis.additional_properties = d
        return discriminant_axis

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
