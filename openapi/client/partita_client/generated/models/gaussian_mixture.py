from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.covariance_model import CovarianceModel
from ..models.gaussian_mixture_init_strategy import (
    GaussianMixtureInitStrategy,
    check_gaussian_mixture_init_strategy,
)
from ..models.mixture_criterion import MixtureCriterion, check_mixture_criterion
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange
    from ..models.given_centres import GivenCentres
    from ..models.given_labels import GivenLabels


T = TypeVar("T", bound="GaussianMixture")


@_attrs_define
class GaussianMixture:
    """Elliptical groups of any size, shape and orientation in numeric columns, with a probability
    for each row and k chosen by BIC, as R's mclust. Incomplete rows are used.

    """

    name: Literal["gmm"] = "gmm"
    """ The method. """
    k: ClusterRange | int | list[int] | Unset = UNSET
    """ The number of components, or those to choose among. Default: `{"min": 1, "max": 9}`. """
    criterion: MixtureCriterion | Unset = "bic"
    """ How k and the model are selected. `icl` favours less overlap, and `aic` more clusters.
    `stability` selects k by resampling, and the model at each k by BIC. """
    n_starts: int | Unset = 12
    """ EM starts per k. On a large table they run on a sample; the best continue on all rows. """
    max_iter: int | Unset = 1000
    """ The maximum number of EM steps in one run. """
    tol: float | Unset = 1e-08
    """ EM stops when the relative change in log L of an extrapolated step is below this. Fits that
    are far below the best criterion at their k stop at a looser tolerance. """
    covariates: list[str] | Unset = UNSET
    """ Columns outside `use` that predict a row's cluster. Rows that lack one are excluded. """
    models: list[CovarianceModel] | None | Unset = UNSET
    """ Covariance models: whether volume, shape and orientation are Equal, Varying or the Identity.
    By default all 14; `E` and `V` for one column; the six diagonal ones for over 50 columns, or
    for no more rows than columns. """
    init: GaussianMixtureInitStrategy | GivenCentres | GivenLabels | Unset = UNSET
    """ The initialisation: cuts of Ward trees, k-means, random rows, or (`auto`) all three. Given
    centres or labels mean one run of each model. Default: `"auto"`. """
    prior: bool | Unset = False
    """ Use a weak conjugate prior, which keeps components from collapsing on tied values. """
    noise: bool | Unset = False
    """ Add a uniform component for outliers. Its rows are labelled -1. """
    combine: bool | Unset = False
    """ Merge overlapping components into clusters, for groups that are not Gaussian. """
    select_variables: bool | Unset = False
    """ Cluster only on the columns that per stepwise search selects by BIC. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415
        from ..models.given_centres import GivenCentres  # noqa: PLC0415

        name = self.name

        k: dict[str, Any] | int | list[int] | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        n_starts = self.n_starts

        max_iter = self.max_iter

        tol = self.tol

        covariates = self.covariates

        models: list[CovarianceModel] | None | Unset
        if isinstance(self.models, Unset):
            models = UNSET
        else:
            models = self.models

        init: dict[str, Any] | str | Unset
        if isinstance(self.init, Unset):
            init = UNSET
        elif isinstance(self.init, str):
            init = self.init
        elif isinstance(self.init, GivenCentres):
            init = self.init.to_dict()
        else:
            init = self.init.to_dict()

        prior = self.prior

        noise = self.noise

        combine = self.combine

        select_variables = self.select_variables

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if k is not UNSET:
            field_dict["k"] = k
        if criterion is not UNSET:
            field_dict["criterion"] = criterion
        if n_starts is not UNSET:
            field_dict["n_starts"] = n_starts
        if max_iter is not UNSET:
            field_dict["max_iter"] = max_iter
        if tol is not UNSET:
            field_dict["tol"] = tol
        if covariates is not UNSET:
            field_dict["covariates"] = covariates
        if models is not UNSET:
            field_dict["models"] = models
        if init is not UNSET:
            field_dict["init"] = init
        if prior is not UNSET:
            field_dict["prior"] = prior
        if noise is not UNSET:
            field_dict["noise"] = noise
        if combine is not UNSET:
            field_dict["combine"] = combine
        if select_variables is not UNSET:
            field_dict["select_variables"] = select_variables

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415
        from ..models.given_centres import GivenCentres  # noqa: PLC0415
        from ..models.given_labels import GivenLabels  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["gmm"], d.pop("name"))
        if name != "gmm":
            raise ValueError(f"name must match const 'gmm', got '{name}'")

        def _parse_k(data: object) -> ClusterRange | int | list[int] | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_cluster_counts_type_2 = ClusterRange.from_dict(data)

                return componentsschemas_cluster_counts_type_2
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ClusterRange | int | list[int] | Unset, data)

        k = _parse_k(d.pop("k", UNSET))

        _criterion = d.pop("criterion", UNSET)
        criterion: MixtureCriterion | Unset
        if isinstance(_criterion, Unset):
            criterion = UNSET
        else:
            criterion = check_mixture_criterion(_criterion)

        n_starts = d.pop("n_starts", UNSET)

        max_iter = d.pop("max_iter", UNSET)

        tol = d.pop("tol", UNSET)

        covariates = d.pop("covariates", UNSET)

        def _parse_models(data: object) -> list[CovarianceModel] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(list[CovarianceModel] | None | Unset, data)

        models = _parse_models(d.pop("models", UNSET))

        def _parse_init(
            data: object,
        ) -> GaussianMixtureInitStrategy | GivenCentres | GivenLabels | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                componentsschemas_gaussian_mixture_init_type_0 = (
                    check_gaussian_mixture_init_strategy(data)
                )

                return componentsschemas_gaussian_mixture_init_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_gaussian_mixture_init_type_1 = GivenCentres.from_dict(data)

                return componentsschemas_gaussian_mixture_init_type_1
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_gaussian_mixture_init_type_2 = GivenLabels.from_dict(data)

            return componentsschemas_gaussian_mixture_init_type_2

        init = _parse_init(d.pop("init", UNSET))

        prior = d.pop("prior", UNSET)

        noise = d.pop("noise", UNSET)

        combine = d.pop("combine", UNSET)

        select_variables = d.pop("select_variables", UNSET)

        gaussian_mixture = cls(
            name=name,
            k=k,
            criterion=criterion,
            n_starts=n_starts,
            max_iter=max_iter,
            tol=tol,
            covariates=covariates,
            models=models,
            init=init,
            prior=prior,
            noise=noise,
            combine=combine,
            select_variables=select_variables,
        )

        gaussian_mixture.additional_properties = d
        return gaussian_mixture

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
