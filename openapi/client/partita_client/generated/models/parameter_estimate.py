from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.parameter_kind import ParameterKind, check_parameter_kind
from ..models.parameter_status import ParameterStatus, check_parameter_status

if TYPE_CHECKING:
    from ..models.ratio import Ratio


T = TypeVar("T", bound="ParameterEstimate")


@_attrs_define
class ParameterEstimate:
    """One parameter of one cluster. Unless `status` is `ok`, it has only its estimate."""

    kind: ParameterKind
    """ Which field of `model` holds it. """
    cluster: int
    """ The cluster, or with `combine` the component. """
    column: None | str
    """ The column, or for a coefficient the term. Null for a weight or a sigma. """
    level: None | str
    """ The level, for a probability. """
    estimate: float
    """ Its value in `model`. """
    status: ParameterStatus
    """ `boundary`: a probability of 0 or 1, or a coefficient that diverges. `not_identified`: other
    values fit equally well. """
    standard_error: float | None
    """ As in `standard_errors`. """
    lower: float | None
    """ The lower confidence limit. Intervals are symmetric in the logit of a weight or probability,
    and in the logarithm of a variance or sigma. """
    upper: float | None
    """ The upper confidence limit. """
    p_value: float | None
    """ For a coefficient, of the two-sided Wald test that it is 0. """
    odds_ratio: None | Ratio
    """ For a coefficient of a covariate or of a binomial regression, unless it overflows. """
    rate_ratio: None | Ratio
    """ For a coefficient of a Poisson regression, unless it overflows. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.ratio import Ratio  # noqa: PLC0415

        kind: str = self.kind

        cluster = self.cluster

        column: None | str
        column = self.column

        level: None | str
        level = self.level

        estimate = self.estimate

        status: str = self.status

        standard_error: float | None
        standard_error = self.standard_error

        lower: float | None
        lower = self.lower

        upper: float | None
        upper = self.upper

        p_value: float | None
        p_value = self.p_value

        odds_ratio: dict[str, Any] | None
        if isinstance(self.odds_ratio, Ratio):
            odds_ratio = self.odds_ratio.to_dict()
        else:
            odds_ratio = self.odds_ratio

        rate_ratio: dict[str, Any] | None
        if isinstance(self.rate_ratio, Ratio):
            rate_ratio = self.rate_ratio.to_dict()
        else:
            rate_ratio = self.rate_ratio

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "kind": kind,
                "cluster": cluster,
                "column": column,
                "level": level,
                "estimate": estimate,
                "status": status,
                "standard_error": standard_error,
                "lower": lower,
                "upper": upper,
                "p_value": p_value,
                "odds_ratio": odds_ratio,
                "rate_ratio": rate_ratio,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.ratio import Ratio  # noqa: PLC0415

        d: dict[str, Any] = {
            "column": None,
            "level": None,
            "standard_error": None,
            "lower": None,
            "upper": None,
            "p_value": None,
            "odds_ratio": None,
            "rate_ratio": None,
        }
        d.update(src_dict)
        kind = check_parameter_kind(d.pop("kind"))

        cluster = d.pop("cluster")

        def _parse_column(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        column = _parse_column(d.pop("column"))

        def _parse_level(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        level = _parse_level(d.pop("level"))

        estimate = d.pop("estimate")

        status = check_parameter_status(d.pop("status"))

        def _parse_standard_error(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        standard_error = _parse_standard_error(d.pop("standard_error"))

        def _parse_lower(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        lower = _parse_lower(d.pop("lower"))

        def _parse_upper(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        upper = _parse_upper(d.pop("upper"))

        def _parse_p_value(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        p_value = _parse_p_value(d.pop("p_value"))

        def _parse_odds_ratio(data: object) -> None | Ratio:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                odds_ratio_type_0 = Ratio.from_dict(data)

                return odds_ratio_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Ratio, data)

        odds_ratio = _parse_odds_ratio(d.pop("odds_ratio"))

        def _parse_rate_ratio(data: object) -> None | Ratio:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                rate_ratio_type_0 = Ratio.from_dict(data)

                return rate_ratio_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Ratio, data)

        rate_ratio = _parse_rate_ratio(d.pop("rate_ratio"))

        parameter_estimate = cls(
            kind=kind,
            cluster=cluster,
            column=column,
            level=level,
            estimate=estimate,
            status=status,
            standard_error=standard_error,
            lower=lower,
            upper=upper,
            p_value=p_value,
            odds_ratio=odds_ratio,
            rate_ratio=rate_ratio,
        )

        parameter_estimate.additional_properties = d
        return parameter_estimate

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
