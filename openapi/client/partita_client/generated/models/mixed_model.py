from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.diagonal_covariance_model import (
    DiagonalCovarianceModel,
    check_diagonal_covariance_model,
)

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="MixedModel")


@_attrs_define
class MixedModel:
    """A mixture on columns of mixed types."""

    name: Literal["mixed"]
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
    model: DiagonalCovarianceModel
    """ The covariance model. """
    means: dict[str, list[float]]
    """ One mean per cluster, for each numeric column and each ordinal column's latent variable. """
    variances: dict[str, list[float]]
    """ The variances, with the same keys as `means`. """
    thresholds: dict[str, list[float]]
    """ For each ordinal column, the values of its latent variable that separate the levels. """
    probabilities: dict[str, dict[str, list[float]]]
    """ For each categorical column and level, its probability in each cluster. """
    coefficients: dict[str, list[float]] | None
    """ With covariates: for the intercept and each term, each cluster's log-odds against cluster 0. A category has
    a term `column=level` for each level but its first. """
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

        model: str = self.model

        means = self.means

        variances = self.variances

        thresholds = self.thresholds

        probabilities = self.probabilities

        coefficients: dict[str, list[float]] | None
        coefficients = self.coefficients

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
                "model": model,
                "means": means,
                "variances": variances,
                "thresholds": thresholds,
                "probabilities": probabilities,
                "coefficients": coefficients,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None, "coefficients": None}
        d.update(src_dict)
        name = cast(Literal["mixed"], d.pop("name"))
        if name != "mixed":
            raise ValueError(f"name must match const 'mixed', got '{name}'")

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

        model = check_diagonal_covariance_model(d.pop("model"))

        means = d.pop("means")

        variances = d.pop("variances")

        thresholds = d.pop("thresholds")

        probabilities = d.pop("probabilities")

        def _parse_coefficients(data: object) -> dict[str, list[float]] | None:
            if data is None:
                return data
            return cast(dict[str, list[float]] | None, data)

        coefficients = _parse_coefficients(d.pop("coefficients"))

        mixed_model = cls(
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
            model=model,
            means=means,
            variances=variances,
            thresholds=thresholds,
            probabilities=probabilities,
            coefficients=coefficients,
        )

        mixed_model.additional_properties = d
        return mixed_model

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
