from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.candidate_status import CandidateStatus, check_candidate_status

T = TypeVar("T", bound="PathCandidate")


@_attrs_define
class PathCandidate:
    """One candidate. A score that does not apply to the method is null."""

    within_ss: float | None
    """ The sum of squared distances from the rows to the means of their clusters, in prepared
    units. For a metric that has no means, it is computed from the distances of pairs. """
    dispersion: float | None
    """ Where columns are not coordinates, the same sum computed from the job's distances. """
    r_squared: float | None
    """ The fraction of the total sum of squares (or dispersion) that lies between the clusters. """
    silhouette: float | None
    """ From -1 to 1: how much nearer rows are to their own cluster than to the next. """
    calinski_harabasz: float | None
    """ Variance between the clusters over variance within them. Higher is better. """
    davies_bouldin: float | None
    """ The mean overlap of each cluster with its worst neighbour. Lower is better. """
    pearson_gamma: float | None
    """ The correlation of a pair's distance with its lying in different clusters. """
    k: int
    """ The number of clusters. """
    model: None | str
    """ The covariance model, for a method that has several. """
    status: CandidateStatus
    """ Whether it could be fitted and selected. """
    reason: None | str
    """ Why it failed. """
    selected: bool
    """ Whether it is the one that the job returns. """
    log_likelihood: float | None
    """ The log-likelihood of a mixture. """
    df: int | None
    """ The number of free parameters. """
    bic: float | None
    """ 2 log L - df log n, with n the sum of the row weights. Higher is better. """
    aic: float | None
    """ 2 log L - 2 df. """
    icl: float | None
    """ BIC minus a penalty for overlap. """
    sabic: float | None
    """ The sample-size-adjusted BIC: 2 log L - df log((n + 2) / 24). Higher is better. """
    caic: float | None
    """ The consistent AIC: 2 log L - df (log n + 1). Higher is better. """
    relative_entropy: float | None
    """ 1 if every row's component is certain, 0 if all are equally likely. Null for k = 1. """
    min_class_proportion: float | None
    """ The smallest mixing proportion. """
    blrt_p_value: float | None
    """ Of the bootstrap likelihood-ratio test against k - 1, with `inference.blrt_draws`. Of
    several covariance models, only the selected one is tested. """
    cost: float | None
    """ The value of the method's objective function. """
    gap: float | None
    """ The gap statistic, when it is the criterion. """
    gap_se: float | None
    """ The standard error of `gap`. """
    stability: float | None
    """ When it is the criterion: the mean bootstrap Jaccard index of the least stable cluster. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        within_ss: float | None
        within_ss = self.within_ss

        dispersion: float | None
        dispersion = self.dispersion

        r_squared: float | None
        r_squared = self.r_squared

        silhouette: float | None
        silhouette = self.silhouette

        calinski_harabasz: float | None
        calinski_harabasz = self.calinski_harabasz

        davies_bouldin: float | None
        davies_bouldin = self.davies_bouldin

        pearson_gamma: float | None
        pearson_gamma = self.pearson_gamma

        k = self.k

        model: None | str
        model = self.model

        status: str = self.status

        reason: None | str
        reason = self.reason

        selected = self.selected

        log_likelihood: float | None
        log_likelihood = self.log_likelihood

        df: int | None
        df = self.df

        bic: float | None
        bic = self.bic

        aic: float | None
        aic = self.aic

        icl: float | None
        icl = self.icl

        sabic: float | None
        sabic = self.sabic

        caic: float | None
        caic = self.caic

        relative_entropy: float | None
        relative_entropy = self.relative_entropy

        min_class_proportion: float | None
        min_class_proportion = self.min_class_proportion

        blrt_p_value: float | None
        blrt_p_value = self.blrt_p_value

        cost: float | None
        cost = self.cost

        gap: float | None
        gap = self.gap

        gap_se: float | None
        gap_se = self.gap_se

        stability: float | None
        stability = self.stability

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "within_ss": within_ss,
                "dispersion": dispersion,
                "r_squared": r_squared,
                "silhouette": silhouette,
                "calinski_harabasz": calinski_harabasz,
                "davies_bouldin": davies_bouldin,
                "pearson_gamma": pearson_gamma,
                "k": k,
                "model": model,
                "status": status,
                "reason": reason,
                "selected": selected,
                "log_likelihood": log_likelihood,
                "df": df,
                "bic": bic,
                "aic": aic,
                "icl": icl,
                "sabic": sabic,
                "caic": caic,
                "relative_entropy": relative_entropy,
                "min_class_proportion": min_class_proportion,
                "blrt_p_value": blrt_p_value,
                "cost": cost,
                "gap": gap,
                "gap_se": gap_se,
                "stability": stability,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {
            "within_ss": None,
            "dispersion": None,
            "r_squared": None,
            "silhouette": None,
            "calinski_harabasz": None,
            "davies_bouldin": None,
            "pearson_gamma": None,
            "model": None,
            "reason": None,
            "log_likelihood": None,
            "df": None,
            "bic": None,
            "aic": None,
            "icl": None,
            "sabic": None,
            "caic": None,
            "relative_entropy": None,
            "min_class_proportion": None,
            "blrt_p_value": None,
            "cost": None,
            "gap": None,
            "gap_se": None,
            "stability": None,
        }
        d.update(src_dict)

        def _parse_within_ss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        within_ss = _parse_within_ss(d.pop("within_ss"))

        def _parse_dispersion(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        dispersion = _parse_dispersion(d.pop("dispersion"))

        def _parse_r_squared(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        r_squared = _parse_r_squared(d.pop("r_squared"))

        def _parse_silhouette(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        silhouette = _parse_silhouette(d.pop("silhouette"))

        def _parse_calinski_harabasz(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        calinski_harabasz = _parse_calinski_harabasz(d.pop("calinski_harabasz"))

        def _parse_davies_bouldin(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        davies_bouldin = _parse_davies_bouldin(d.pop("davies_bouldin"))

        def _parse_pearson_gamma(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        pearson_gamma = _parse_pearson_gamma(d.pop("pearson_gamma"))

        k = d.pop("k")

        def _parse_model(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        model = _parse_model(d.pop("model"))

        status = check_candidate_status(d.pop("status"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        selected = d.pop("selected")

        def _parse_log_likelihood(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        log_likelihood = _parse_log_likelihood(d.pop("log_likelihood"))

        def _parse_df(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        df = _parse_df(d.pop("df"))

        def _parse_bic(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        bic = _parse_bic(d.pop("bic"))

        def _parse_aic(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        aic = _parse_aic(d.pop("aic"))

        def _parse_icl(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        icl = _parse_icl(d.pop("icl"))

        def _parse_sabic(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        sabic = _parse_sabic(d.pop("sabic"))

        def _parse_caic(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        caic = _parse_caic(d.pop("caic"))

        def _parse_relative_entropy(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        relative_entropy = _parse_relative_entropy(d.pop("relative_entropy"))

        def _parse_min_class_proportion(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        min_class_proportion = _parse_min_class_proportion(d.pop("min_class_proportion"))

        def _parse_blrt_p_value(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        blrt_p_value = _parse_blrt_p_value(d.pop("blrt_p_value"))

        def _parse_cost(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        cost = _parse_cost(d.pop("cost"))

        def _parse_gap(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        gap = _parse_gap(d.pop("gap"))

        def _parse_gap_se(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        gap_se = _parse_gap_se(d.pop("gap_se"))

        def _parse_stability(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        stability = _parse_stability(d.pop("stability"))

        path_candidate = cls(
            within_ss=within_ss,
            dispersion=dispersion,
            r_squared=r_squared,
            silhouette=silhouette,
            calinski_harabasz=calinski_harabasz,
            davies_bouldin=davies_bouldin,
            pearson_gamma=pearson_gamma,
            k=k,
            model=model,
            status=status,
            reason=reason,
            selected=selected,
            log_likelihood=log_likelihood,
            df=df,
            bic=bic,
            aic=aic,
            icl=icl,
            sabic=sabic,
            caic=caic,
            relative_entropy=relative_entropy,
            min_class_proportion=min_class_proportion,
            blrt_p_value=blrt_p_value,
            cost=cost,
            gap=gap,
            gap_se=gap_se,
            stability=stability,
        )

        path_candidate.additional_properties = d
        return path_candidate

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
