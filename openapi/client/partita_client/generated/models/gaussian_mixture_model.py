from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.covariance_model import CovarianceModel, check_covariance_model

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice
    from ..models.combined import Combined


T = TypeVar("T", bound="GaussianMixtureModel")


@_attrs_define
class GaussianMixtureModel:
    """A Gaussian mixture. With `combine`, its arrays have one entry per component."""

    name: Literal["gmm"]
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
    model: CovarianceModel
    """ The covariance model. """
    means: list[list[float]]
    """ One list per component, over the used columns or else the selected ones. """
    covariances: list[list[list[float]]] | None
    """ One full matrix per component; null for a diagonal model of more than 100 columns. """
    variances: list[list[float]] | None
    """ The diagonal of each component's covariance matrix. """
    noise_weight: float | None
    """ The mixing proportion of the noise component, if there is one. """
    selected_columns: list[str] | None
    """ The columns that `select_variables` kept. """
    combined: Combined | None
    """ The merges that `combine` made. """
    coefficients: dict[str, list[float]] | None
    """ With covariates: for the intercept and each term, each cluster's log-odds against cluster 0. A category has
    a term `column=level` for each level but its first. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415
        from ..models.combined import Combined  # noqa: PLC0415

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

        covariances: list[list[list[float]]] | None
        covariances = self.covariances

        variances: list[list[float]] | None
        variances = self.variances

        noise_weight: float | None
        noise_weight = self.noise_weight

        selected_columns: list[str] | None
        selected_columns = self.selected_columns

        combined: dict[str, Any] | None
        if isinstance(self.combined, Combined):
            combined = self.combined.to_dict()
        else:
            combined = self.combined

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
                "covariances": covariances,
                "variances": variances,
                "noise_weight": noise_weight,
                "selected_columns": selected_columns,
                "combined": combined,
                "coefficients": coefficients,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415
        from ..models.combined import Combined  # noqa: PLC0415

        d: dict[str, Any] = {
            "auto": None,
            "variances": None,
            "noise_weight": None,
            "selected_columns": None,
            "combined": None,
            "coefficients": None,
        }
        d.update(src_dict)
        name = cast(Literal["gmm"], d.pop("name"))
        if name != "gmm":
            raise ValueError(f"name must match const 'gmm', got '{name}'")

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

        model = check_covariance_model(d.pop("model"))

        means = d.pop("means")

        def _parse_covariances(data: object) -> list[list[list[float]]] | None:
            if data is None:
                return data
            return cast(list[list[list[float]]] | None, data)

        covariances = _parse_covariances(d.pop("covariances"))

        def _parse_variances(data: object) -> list[list[float]] | None:
            if data is None:
                return data
            return cast(list[list[float]] | None, data)

        variances = _parse_variances(d.pop("variances"))

        def _parse_noise_weight(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        noise_weight = _parse_noise_weight(d.pop("noise_weight"))

        def _parse_selected_columns(data: object) -> list[str] | None:
            if data is None:
                return data
            return cast(list[str] | None, data)

        selected_columns = _parse_selected_columns(d.pop("selected_columns"))

        def _parse_combined(data: object) -> Combined | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                combined_type_0 = Combined.from_dict(data)

                return combined_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(Combined | None, data)

        combined = _parse_combined(d.pop("combined"))

        def _parse_coefficients(data: object) -> dict[str, list[float]] | None:
            if data is None:
                return data
            return cast(dict[str, list[float]] | None, data)

        coefficients = _parse_coefficients(d.pop("coefficients"))

        gaussian_mixture_model = cls(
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
            covariances=covariances,
            variances=variances,
            noise_weight=noise_weight,
            selected_columns=selected_columns,
            combined=combined,
            coefficients=coefficients,
        )

        gaussian_mixture_model.additional_properties = d
        return gaussian_mixture_model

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
