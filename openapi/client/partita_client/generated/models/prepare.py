from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.column_scaling import ColumnScaling, check_column_scaling
from ..models.column_transform import ColumnTransform
from ..models.extreme_value_strategy import ExtremeValueStrategy, check_extreme_value_strategy
from ..models.imputation_method import ImputationMethod, check_imputation_method
from ..models.missing_value_strategy import MissingValueStrategy, check_missing_value_strategy
from ..models.row_scaling import RowScaling, check_row_scaling
from ..models.standard_deviation_kind import StandardDeviationKind, check_standard_deviation_kind
from ..models.table_transform import TableTransform, check_table_transform
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.reduction import Reduction


T = TypeVar("T", bound="Prepare")


@_attrs_define
class Prepare:
    """How the used columns are prepared.

    The order is: transform, clipping, row scaling, column scaling, imputation, reduction.

    """

    scale: ColumnScaling | Unset = "auto"
    """ `standard` uses the mean and sd, `range` maps to [0, 1], `robust` uses the median and IQR.
    `auto` is `standard` with the pooled sd for a method that depends on the columns' units, unless
    the spec gives a distance such as `eps` or a `row_scale`, and otherwise `none`. """
    row_scale: RowScaling | Unset = "none"
    """ Scale each row over its used numeric columns, to compare shapes rather than amplitudes.
    `standard` gives z-scores, `range` maps to [0, 1], `l2` gives unit length, and `sum` gives
    fractions of the total of the absolute values. A row whose divisor is 0 becomes zeros. """
    sd: None | StandardDeviationKind | Unset = UNSET
    """ The divisor of `standard`. `pooled` is smaller for a column whose values form separate
    groups. By default it is `pooled` under `scale: auto`, and otherwise `total`. """
    transform: dict[str, ColumnTransform] | TableTransform | Unset = UNSET
    """ `log` and `box_cox` need positive values; `yeo_johnson` takes any. `auto` is `none` for a
    named method, and lets the method `auto` try `yeo_johnson` on skewed columns. An object such
    as `{"income": "log"}` sets it by column; the others get its entry `*`, by default `none`. Default: `"auto"`.
    """
    lambda_: float | None | Unset = UNSET
    """ The power of `box_cox` or `yeo_johnson` for all such columns. By default each has its own,
    fitted by maximum likelihood between -3 and 3. """
    extreme_values: ExtremeValueStrategy | Unset = "auto"
    """ `clip` replaces a few isolated values, far outside the range of a column's other values, with
    the end of that range. `auto` is `clip` if `scale` is `auto` and the method cannot label a row
    as noise, and otherwise `keep`. """
    missing: MissingValueStrategy | Unset = "auto"
    """ How to handle an incomplete row: `keep` uses its observed values, `impute` fills in the
    others, `drop` leaves the row unlabelled, `error` rejects the job. `auto` is `keep` if the
    method supports it, and otherwise `impute` from neighbours. """
    imputation: ImputationMethod | None | Unset = UNSET
    """ The source of `impute`: the column's mean or mode, or the rows nearest in the observed
    columns. By default it is `neighbours` under `missing: auto`, and otherwise `mean`. """
    reduction: None | Reduction | Unset = UNSET
    """ Cluster a projection of the prepared numeric columns, or of the vector. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.reduction import Reduction  # noqa: PLC0415

        scale: str | Unset = UNSET
        if not isinstance(self.scale, Unset):
            scale = self.scale

        row_scale: str | Unset = UNSET
        if not isinstance(self.row_scale, Unset):
            row_scale = self.row_scale

        sd: None | str | Unset
        if isinstance(self.sd, Unset):
            sd = UNSET
        elif isinstance(self.sd, str):
            sd = self.sd
        else:
            sd = self.sd

        transform: dict[str, ColumnTransform] | str | Unset
        if isinstance(self.transform, Unset):
            transform = UNSET
        elif isinstance(self.transform, str):
            transform = self.transform
        else:
            transform = self.transform

        lambda_: float | None | Unset
        if isinstance(self.lambda_, Unset):
            lambda_ = UNSET
        else:
            lambda_ = self.lambda_

        extreme_values: str | Unset = UNSET
        if not isinstance(self.extreme_values, Unset):
            extreme_values = self.extreme_values

        missing: str | Unset = UNSET
        if not isinstance(self.missing, Unset):
            missing = self.missing

        imputation: None | str | Unset
        if isinstance(self.imputation, Unset):
            imputation = UNSET
        elif isinstance(self.imputation, str):
            imputation = self.imputation
        else:
            imputation = self.imputation

        reduction: dict[str, Any] | None | Unset
        if isinstance(self.reduction, Unset):
            reduction = UNSET
        elif isinstance(self.reduction, Reduction):
            reduction = self.reduction.to_dict()
        else:
            reduction = self.reduction

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if scale is not UNSET:
            field_dict["scale"] = scale
        if row_scale is not UNSET:
            field_dict["row_scale"] = row_scale
        if sd is not UNSET:
            field_dict["sd"] = sd
        if transform is not UNSET:
            field_dict["transform"] = transform
        if lambda_ is not UNSET:
            field_dict["lambda"] = lambda_
        if extreme_values is not UNSET:
            field_dict["extreme_values"] = extreme_values
        if missing is not UNSET:
            field_dict["missing"] = missing
        if imputation is not UNSET:
            field_dict["imputation"] = imputation
        if reduction is not UNSET:
            field_dict["reduction"] = reduction

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.reduction import Reduction  # noqa: PLC0415

        d = dict(src_dict)
        _scale = d.pop("scale", UNSET)
        scale: ColumnScaling | Unset
        if isinstance(_scale, Unset):
            scale = UNSET
        else:
            scale = check_column_scaling(_scale)

        _row_scale = d.pop("row_scale", UNSET)
        row_scale: RowScaling | Unset
        if isinstance(_row_scale, Unset):
            row_scale = UNSET
        else:
            row_scale = check_row_scaling(_row_scale)

        def _parse_sd(data: object) -> None | StandardDeviationKind | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                sd_type_0 = check_standard_deviation_kind(data)

                return sd_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | StandardDeviationKind | Unset, data)

        sd = _parse_sd(d.pop("sd", UNSET))

        def _parse_transform(data: object) -> dict[str, ColumnTransform] | TableTransform | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                componentsschemas_transform_choice_type_0 = check_table_transform(data)

                return componentsschemas_transform_choice_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(dict[str, ColumnTransform] | TableTransform | Unset, data)

        transform = _parse_transform(d.pop("transform", UNSET))

        def _parse_lambda_(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        lambda_ = _parse_lambda_(d.pop("lambda", UNSET))

        _extreme_values = d.pop("extreme_values", UNSET)
        extreme_values: ExtremeValueStrategy | Unset
        if isinstance(_extreme_values, Unset):
            extreme_values = UNSET
        else:
            extreme_values = check_extreme_value_strategy(_extreme_values)

        _missing = d.pop("missing", UNSET)
        missing: MissingValueStrategy | Unset
        if isinstance(_missing, Unset):
            missing = UNSET
        else:
            missing = check_missing_value_strategy(_missing)

        def _parse_imputation(data: object) -> ImputationMethod | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                imputation_type_0 = check_imputation_method(data)

                return imputation_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ImputationMethod | None | Unset, data)

        imputation = _parse_imputation(d.pop("imputation", UNSET))

        def _parse_reduction(data: object) -> None | Reduction | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                reduction_type_0 = Reduction.from_dict(data)

                return reduction_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Reduction | Unset, data)

        reduction = _parse_reduction(d.pop("reduction", UNSET))

        prepare = cls(
            scale=scale,
            row_scale=row_scale,
            sd=sd,
            transform=transform,
            lambda_=lambda_,
            extreme_values=extreme_values,
            missing=missing,
            imputation=imputation,
            reduction=reduction,
        )

        prepare.additional_properties = d
        return prepare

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
