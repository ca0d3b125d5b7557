from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="RegressionModel")


@_attrs_define
class RegressionModel:
    """A mixture of regressions."""

    name: Literal["regression"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    log_likelihood: float
    """ The log-likelihood of the returned parameters. """
    df: int
    """ The number of free parameters. """
    bic: float
    """ 2 log L - df log n, where n is the sum of the row weights. Higher is better. """
    aic: float
    """ 2 log L - 2 df. """
    icl: float
    """ BIC plus twice the sum of the logs of each row's highest probability. """
    weights: list[float]
    """ The mixing proportion of each component. """
    relative_entropy: float | None
    """ 1 if every row's component is certain, 0 if all are equally likely. Null for k = 1. """
    iterations: int
    """ The number of EM steps on all rows. """
    converged: bool
    """ Whether `tol` was met within `max_iter`. """
    coefficients: dict[str, list[float]]
    """ For `(intercept)` and each term, one per cluster, on the scale of the link. A category has a
    term `column=level` for each level but its first. """
    sigmas: list[float] | None
    """ Each cluster's residual standard deviation. Null unless the family is `gaussian`. """
    starts_at_best: int
    """ The number of starts that converged to this fit. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        log_likelihood = self.log_likelihood

        df = self.df

        bic = self.bic

        aic = self.aic

        icl = self.icl

        weights = self.weights

        relative_entropy: float | None
        relative_entropy = self.relative_entropy

        iterations = self.iterations

        converged = self.converged

        coefficients = self.coefficients

        sigmas: list[float] | None
        sigmas = self.sigmas

        starts_at_best = self.starts_at_best

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "log_likelihood": log_likelihood,
                "df": df,
                "bic": bic,
                "aic": aic,
                "icl": icl,
                "weights": weights,
                "relative_entropy": relative_entropy,
                "iterations": iterations,
                "converged": converged,
                "coefficients": coefficients,
                "sigmas": sigmas,
                "starts_at_best": starts_at_best,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None}
        d.update(src_dict)
        name = cast(Literal["regression"], d.pop("name"))
        if name != "regression":
            raise ValueError(f"name must match const 'regression', got '{name}'")

        def _parse_auto(data: object) -> AutoChoice | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                auto_type_0 = AutoChoice.from_dict(data)

                return auto_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(AutoChoice | None, data)

        auto = _parse_auto(d.pop("auto"))

        log_likelihood = d.pop("log_likelihood")

        df = d.pop("df")

        bic = d.pop("bic")

        aic = d.pop("aic")

        icl = d.pop("icl")

        weights = d.pop("weights")

        def _parse_relative_entropy(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        relative_entropy = _parse_relative_entropy(d.pop("relative_entropy"))

        iterations = d.pop("iterations")

        converged = d.pop("converged")

        coefficients = d.pop("coefficients")

        def _parse_sigmas(data: object) -> list[float] | None:
            if data is None:
                return data
            return cast(list[float] | None, data)

        sigmas = _parse_sigmas(d.pop("sigmas"))

        starts_at_best = d.pop("starts_at_best")

        regression_model = cls(
            name=name,
            auto=auto,
            log_likelihood=log_likelihood,
            df=df,
            bic=bic,
            aic=aic,
            icl=icl,
            weights=weights,
            relative_entropy=relative_entropy,
            iterations=iterations,
            converged=converged,
            coefficients=coefficients,
            sigmas=sigmas,
            starts_at_best=starts_at_best,
        )

        regression_model.additional_properties = d
        return regression_model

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
