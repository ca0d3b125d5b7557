from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.column_type import ColumnType, check_column_type

if TYPE_CHECKING:
    from ..models.number_format import NumberFormat
    from ..models.relation import Relation
    from ..models.stray import Stray


T = TypeVar("T", bound="ColumnInfo")


@_attrs_define
class ColumnInfo:
    """The schema and summary of one column."""

    name: str
    """ Its name, made unique. """
    type_: ColumnType
    """ The type inferred from the whole column. A job may give it another. """
    length: int | None
    """ The number of elements of a vector. """
    missing: int
    """ The number of missing values. """
    distinct: int | None
    """ The number of unique values; null for over 1,000, which are not counted. """
    levels: dict[str, int] | None
    """ How often each value occurs, where there are at most 50. """
    identifier: bool
    """ Whether it appears to be an identifier. """
    min_: float | None
    """ The minimum. This and the next three are null unless the values are numbers. """
    max_: float | None
    """ The maximum. """
    mean: float | None
    """ The mean. """
    sd: float | None
    """ The standard deviation, with n - 1. """
    non_integer_example: float | None
    """ One of its values that is not an integer, if there is one. """
    extremes: dict[str, int] | None
    """ How often the lowest and highest values occur, where they may be codes such as -999. """
    stray: None | Stray
    """ Non-numeric values among its numbers. A job must declare them missing to use the column.
    For a vector, the rows with another length or a non-finite element. """
    label: None | str
    """ The variable label of an SPSS or Stata file, or the question text of a survey export. """
    value_labels: dict[str, str] | None
    """ The label of each coded value, from an SPSS or Stata file. """
    missing_ranges: list[list[float]] | None
    """ The closed intervals `[low, high]` that an SPSS file declares to be missing values. """
    level_order: list[str] | None
    """ The levels in order, if the file declares one or they form a rating scale. It is the
    default of `columns.levels`. """
    survey_metadata: bool
    """ Whether a survey tool added the column, such as a start time or an IP address. It is not
    clustered on unless `columns.use` names it. """
    number_format: None | NumberFormat
    """ How its numbers were written. A model reads new rows in the same way. """
    relation: None | Relation
    """ Set if the column may be left out of a job without `columns.use`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.number_format import NumberFormat  # noqa: PLC0415
        from ..models.relation import Relation  # noqa: PLC0415
        from ..models.stray import Stray  # noqa: PLC0415

        name = self.name

        type_: str = self.type_

        length: int | None
        length = self.length

        missing = self.missing

        distinct: int | None
        distinct = self.distinct

        levels: dict[str, int] | None
        levels = self.levels

        identifier = self.identifier

        min_: float | None
        min_ = self.min_

        max_: float | None
        max_ = self.max_

        mean: float | None
        mean = self.mean

        sd: float | None
        sd = self.sd

        non_integer_example: float | None
        non_integer_example = self.non_integer_example

        extremes: dict[str, int] | None
        extremes = self.extremes

        stray: dict[str, Any] | None
        if isinstance(self.stray, Stray):
            stray = self.stray.to_dict()
        else:
            stray = self.stray

        label: None | str
        label = self.label

        value_labels: dict[str, str] | None
        value_labels = self.value_labels

        missing_ranges: list[list[float]] | None
        missing_ranges = self.missing_ranges

        level_order: list[str] | None
        level_order = self.level_order

        survey_metadata = self.survey_metadata

        number_format: dict[str, Any] | None
        if isinstance(self.number_format, NumberFormat):
            number_format = self.number_format.to_dict()
        else:
            number_format = self.number_format

        relation: dict[str, Any] | None
        if isinstance(self.relation, Relation):
            relation = self.relation.to_dict()
        else:
            relation = self.relation

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "type": type_,
                "length": length,
                "missing": missing,
                "distinct": distinct,
                "levels": levels,
                "identifier": identifier,
                "min": min_,
                "max": max_,
                "mean": mean,
                "sd": sd,
                "non_integer_example": non_integer_example,
                "extremes": extremes,
                "stray": stray,
                "label": label,
                "value_labels": value_labels,
                "missing_ranges": missing_ranges,
                "level_order": level_order,
                "survey_metadata": survey_metadata,
                "number_format": number_format,
                "relation": relation,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.number_format import NumberFormat  # noqa: PLC0415
        from ..models.relation import Relation  # noqa: PLC0415
        from ..models.stray import Stray  # noqa: PLC0415

        d: dict[str, Any] = {
            "length": None,
            "distinct": None,
            "levels": None,
            "identifier": False,
            "min": None,
            "max": None,
            "mean": None,
            "sd": None,
            "non_integer_example": None,
            "extremes": None,
            "stray": None,
            "label": None,
            "value_labels": None,
            "missing_ranges": None,
            "level_order": None,
            "survey_metadata": False,
            "number_format": None,
            "relation": None,
        }
        d.update(src_dict)
        name = d.pop("name")

        type_ = check_column_type(d.pop("type"))

        def _parse_length(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        length = _parse_length(d.pop("length"))

        missing = d.pop("missing")

        def _parse_distinct(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        distinct = _parse_distinct(d.pop("distinct"))

        def _parse_levels(data: object) -> dict[str, int] | None:
            if data is None:
                return data
            return cast(dict[str, int] | None, data)

        levels = _parse_levels(d.pop("levels"))

        identifier = d.pop("identifier")

        def _parse_min_(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        min_ = _parse_min_(d.pop("min"))

        def _parse_max_(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        max_ = _parse_max_(d.pop("max"))

        def _parse_mean(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        mean = _parse_mean(d.pop("mean"))

        def _parse_sd(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        sd = _parse_sd(d.pop("sd"))

        def _parse_non_integer_example(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        non_integer_example = _parse_non_integer_example(d.pop("non_integer_example"))

        def _parse_extremes(data: object) -> dict[str, int] | None:
            if data is None:
                return data
            return cast(dict[str, int] | None, data)

        extremes = _parse_extremes(d.pop("extremes"))

        def _parse_stray(data: object) -> None | Stray:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                stray_type_0 = Stray.from_dict(data)

                return stray_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Stray, data)

        stray = _parse_stray(d.pop("stray"))

        def _parse_label(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        label = _parse_label(d.pop("label"))

        def _parse_value_labels(data: object) -> dict[str, str] | None:
            if data is None:
                return data
            return cast(dict[str, str] | None, data)

        value_labels = _parse_value_labels(d.pop("value_labels"))

        def _parse_missing_ranges(data: object) -> list[list[float]] | None:
            if data is None:
                return data
            return cast(list[list[float]] | None, data)

        missing_ranges = _parse_missing_ranges(d.pop("missing_ranges"))

        def _parse_level_order(data: object) -> list[str] | None:
            if data is None:
                return data
            return cast(list[str] | None, data)

        level_order = _parse_level_order(d.pop("level_order"))

        survey_metadata = d.pop("survey_metadata")

        def _parse_number_format(data: object) -> None | NumberFormat:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                number_format_type_0 = NumberFormat.from_dict(data)

                return number_format_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | NumberFormat, data)

        number_format = _parse_number_format(d.pop("number_format"))

        def _parse_relation(data: object) -> None | Relation:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                relation_type_0 = Relation.from_dict(data)

                return relation_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Relation, data)

        relation = _parse_relation(d.pop("relation"))

        column_info = cls(
            name=name,
            type_=type_,
            length=length,
            missing=missing,
            distinct=distinct,
            levels=levels,
            identifier=identifier,
            min_=min_,
            max_=max_,
            mean=mean,
            sd=sd,
            non_integer_example=non_integer_example,
            extremes=extremes,
            stray=stray,
            label=label,
            value_labels=value_labels,
            missing_ranges=missing_ranges,
            level_order=level_order,
            survey_metadata=survey_metadata,
            number_format=number_format,
            relation=relation,
        )

        column_info.additional_properties = d
        return column_info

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
