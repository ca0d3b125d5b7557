from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.column_type import ColumnType
from ..models.weight_type import WeightType, check_weight_type
from ..types import UNSET, Unset

T = TypeVar("T", bound="Columns")


@_attrs_define
class Columns:
    """The role and type of each column. Those with no role are profiled, not clustered on."""

    use: list[str] | None | Unset = UNSET
    """ The columns to cluster on. By default, all that the method can model, except constants,
    identifiers, codes and other columns that would hide the groups. `left_out` names each. """
    ignore: list[str] | Unset = UNSET
    """ Columns to leave out of both the clustering and the profile. """
    id: None | str | Unset = UNSET
    """ The column that names each row. By default, the first identifier. """
    weight: None | str | Unset = UNSET
    """ A column of row weights. """
    weight_type: WeightType | Unset = "auto"
    """ `frequency`: a row of weight 3 counts as three rows, also in the n of the BIC. `sampling`: a
    row represents a fraction of a population, and n stays the row count. `auto` is `frequency` for
    integers that are plausible as counts, and otherwise `sampling`. """
    truth: None | str | Unset = UNSET
    """ A column of known classes, to compare the clusters with. """
    distal_outcomes: list[str] | Unset = UNSET
    """ Columns to compare between a mixture's clusters, corrected for classification error. They do
    not affect the fit. """
    types: dict[str, ColumnType] | Unset = UNSET
    """ Types by column, overriding those inferred. `numeric` for a vector gives a column for each of
    its elements. """
    levels: dict[str, list[bool | float | str]] | Unset = UNSET
    """ A category's levels in order, by column. Without a type, three or more make it ordinal. """
    missing_codes: dict[str, list[bool | float | str]] | Unset = UNSET
    """ Values to read as missing, by column, such as `{"q1": [99]}`. `*` is every column but the id
    and the weight. In a column with no entry, codes such as -1, 99 and -999 are detected if they
    lie apart from its other values. An empty list disables that. """
    asymmetric: list[str] | Unset = UNSET
    """ Binary columns whose first level means absence. Gower's distance skips a shared absence. """
    gower_weights: dict[str, float] | Unset = UNSET
    """ The weight of each column in Gower's distance; 1 by default. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        use: list[str] | None | Unset
        if isinstance(self.use, Unset):
            use = UNSET
        else:
            use = self.use

        ignore = self.ignore

        id: None | str | Unset
        if isinstance(self.id, Unset):
            id = UNSET
        else:
            id = self.id

        weight: None | str | Unset
        if isinstance(self.weight, Unset):
            weight = UNSET
        else:
            weight = self.weight

        weight_type: str | Unset = UNSET
        if not isinstance(self.weight_type, Unset):
            weight_type = self.weight_type

        truth: None | str | Unset
        if isinstance(self.truth, Unset):
            truth = UNSET
        else:
            truth = self.truth

        distal_outcomes = self.distal_outcomes

        types = self.types

        levels = self.levels

        missing_codes = self.missing_codes

        asymmetric = self.asymmetric

        gower_weights = self.gower_weights

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if use is not UNSET:
            field_dict["use"] = use
        if ignore is not UNSET:
            field_dict["ignore"] = ignore
        if id is not UNSET:
            field_dict["id"] = id
        if weight is not UNSET:
            field_dict["weight"] = weight
        if weight_type is not UNSET:
            field_dict["weight_type"] = weight_type
        if truth is not UNSET:
            field_dict["truth"] = truth
        if distal_outcomes is not UNSET:
            field_dict["distal_outcomes"] = distal_outcomes
        if types is not UNSET:
            field_dict["types"] = types
        if levels is not UNSET:
            field_dict["levels"] = levels
        if missing_codes is not UNSET:
            field_dict["missing_codes"] = missing_codes
        if asymmetric is not UNSET:
            field_dict["asymmetric"] = asymmetric
        if gower_weights is not UNSET:
            field_dict["gower_weights"] = gower_weights

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_use(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(list[str] | None | Unset, data)

        use = _parse_use(d.pop("use", UNSET))

        ignore = d.pop("ignore", UNSET)

        def _parse_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        id = _parse_id(d.pop("id", UNSET))

        def _parse_weight(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        weight = _parse_weight(d.pop("weight", UNSET))

        _weight_type = d.pop("weight_type", UNSET)
        weight_type: WeightType | Unset
        if isinstance(_weight_type, Unset):
            weight_type = UNSET
        else:
            weight_type = check_weight_type(_weight_type)

        def _parse_truth(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        truth = _parse_truth(d.pop("truth", UNSET))

        distal_outcomes = d.pop("distal_outcomes", UNSET)

        types = d.pop("types", UNSET)

        levels = d.pop("levels", UNSET)

        missing_codes = d.pop("missing_codes", UNSET)

        asymmetric = d.pop("asymmetric", UNSET)

        gower_weights = d.pop("gower_weights", UNSET)

        columns = cls(
            use=use,
            ignore=ignore,
            id=id,
            weight=weight,
            weight_type=weight_type,
            truth=truth,
            distal_outcomes=distal_outcomes,
            types=types,
            levels=levels,
            missing_codes=missing_codes,
            asymmetric=asymmetric,
            gower_weights=gower_weights,
        )

        columns.additional_properties = d
        return columns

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
