from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.mixture_criterion import MixtureCriterion, check_mixture_criterion
from ..models.regression_family import RegressionFamily, check_regression_family
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="Regression")


@_attrs_define
class Regression:
    """Groups in which a response depends differently on the used columns, as R's flexmix."""

    name: Literal["regression"] = "regression"
    """ The method. """
    k: ClusterRange | int | list[int] | Unset = UNSET
    """ The number of regressions, or those to choose among. Default: `{"min": 1, "max": 5}`. """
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
    response: None | str | Unset = UNSET
    """ The dependent variable: a column outside `use`. Required. """
    family: RegressionFamily | Unset = "gaussian"
    """ For a measurement, a count (log link), or a response of two values (logit link). """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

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

        response: None | str | Unset
        if isinstance(self.response, Unset):
            response = UNSET
        else:
            response = self.response

        family: str | Unset = UNSET
        if not isinstance(self.family, Unset):
            family = self.family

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
        if response is not UNSET:
            field_dict["response"] = response
        if family is not UNSET:
            field_dict["family"] = family

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["regression"], d.pop("name"))
        if name != "regression":
            raise ValueError(f"name must match const 'regression', got '{name}'")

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

        def _parse_response(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        response = _parse_response(d.pop("response", UNSET))

        _family = d.pop("family", UNSET)
        family: RegressionFamily | Unset
        if isinstance(_family, Unset):
            family = UNSET
        else:
            family = check_regression_family(_family)

        regression = cls(
            name=name,
            k=k,
            criterion=criterion,
            n_starts=n_starts,
            max_iter=max_iter,
            tol=tol,
            response=response,
            family=family,
        )

        regression.additional_properties = d
        return regression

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
