from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="StandardErrors")


@_attrs_define
class StandardErrors:
    """Each field has the shape and the units that it has in `model`, and is null if the model
    lacks it. An entry is null if its parameter is on the boundary or is not identified.

    """

    weights: list[float | None]
    """ Of the mixing proportions. """
    probabilities: dict[str, dict[str, list[float | None]]] | None
    """ Of the level probabilities. """
    means: dict[str, list[float | None]] | list[list[float | None]] | None
    """ Of the means. """
    variances: dict[str, list[float | None]] | list[list[float | None]] | None
    """ Of the variances. """
    coefficients: dict[str, list[float | None]] | None
    """ Of the coefficients. Those of covariates are 0 for cluster 0, the reference. """
    sigmas: list[float | None] | None
    """ Of the residual standard deviations. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        weights = self.weights

        probabilities: dict[str, dict[str, list[float | None]]] | None
        probabilities = self.probabilities

        means: dict[str, list[float | None]] | list[list[float | None]] | None
        means = self.means

        variances: dict[str, list[float | None]] | list[list[float | None]] | None
        variances = self.variances

        coefficients: dict[str, list[float | None]] | None
        coefficients = self.coefficients

        sigmas: list[float | None] | None
        sigmas = self.sigmas

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "weights": weights,
                "probabilities": probabilities,
                "means": means,
                "variances": variances,
                "coefficients": coefficients,
                "sigmas": sigmas,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {
            "probabilities": None,
            "means": None,
            "variances": None,
            "coefficients": None,
            "sigmas": None,
        }
        d.update(src_dict)
        weights = d.pop("weights")

        def _parse_probabilities(data: object) -> dict[str, dict[str, list[float | None]]] | None:
            if data is None:
                return data
            return cast(dict[str, dict[str, list[float | None]]] | None, data)

        probabilities = _parse_probabilities(d.pop("probabilities"))

        def _parse_means(
            data: object,
        ) -> dict[str, list[float | None]] | list[list[float | None]] | None:
            if data is None:
                return data
            return cast(dict[str, list[float | None]] | list[list[float | None]] | None, data)

        means = _parse_means(d.pop("means"))

        def _parse_variances(
            data: object,
        ) -> dict[str, list[float | None]] | list[list[float | None]] | None:
            if data is None:
                return data
            return cast(dict[str, list[float | None]] | list[list[float | None]] | None, data)

        variances = _parse_variances(d.pop("variances"))

        def _parse_coefficients(data: object) -> dict[str, list[float | None]] | None:
            if data is None:
                return data
            return cast(dict[str, list[float | None]] | None, data)

        coefficients = _parse_coefficients(d.pop("coefficients"))

        def _parse_sigmas(data: object) -> list[float | None] | None:
            if data is None:
                return data
            return cast(list[float | None] | None, data)

        sigmas = _parse_sigmas(d.pop("sigmas"))

        standard_errors = cls(
            weights=weights,
            probabilities=probabilities,
            means=means,
            variances=variances,
            coefficients=coefficients,
            sigmas=sigmas,
        )

        standard_errors.additional_properties = d
        return standard_errors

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
