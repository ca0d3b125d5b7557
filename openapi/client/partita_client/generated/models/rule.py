from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.condition import Condition


T = TypeVar("T", bound="Rule")


@_attrs_define
class Rule:
    """The rows that meet all the conditions get one label."""

    label: int
    """ The cluster; -1 for the noise. """
    name: None | str
    """ The cluster's name, if it has one. """
    conditions: list[Condition]
    """ At most one lower and one upper bound, or one list of levels, for each column. """
    clauses: list[str]
    """ Each column's conditions in words, with the file's column and value labels. """
    description: str
    """ The clauses in one line. """
    row_count: int
    """ The number of clustered rows that meet the conditions. """
    precision: float
    """ The fraction of those rows that are in the cluster. """
    recall: float
    """ The fraction of the cluster's rows that meet the conditions. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        label = self.label

        name: None | str
        name = self.name

        conditions = []
        for conditions_item_data in self.conditions:
            conditions_item = conditions_item_data.to_dict()
            conditions.append(conditions_item)

        clauses = self.clauses

        description = self.description

        row_count = self.row_count

        precision = self.precision

        recall = self.recall

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "label": label,
                "name": name,
                "conditions": conditions,
                "clauses": clauses,
                "description": description,
                "row_count": row_count,
                "precision": precision,
                "recall": recall,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.condition import Condition  # noqa: PLC0415

        d: dict[str, Any] = {"name": None}
        d.update(src_dict)
        label = d.pop("label")

        def _parse_name(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        name = _parse_name(d.pop("name"))

        conditions = []
        _conditions = d.pop("conditions")
        for conditions_item_data in _conditions:
            conditions_item = Condition.from_dict(conditions_item_data)

            conditions.append(conditions_item)

        clauses = d.pop("clauses")

        description = d.pop("description")

        row_count = d.pop("row_count")

        precision = d.pop("precision")

        recall = d.pop("recall")

        rule = cls(
            label=label,
            name=name,
            conditions=conditions,
            clauses=clauses,
            description=description,
            row_count=row_count,
            precision=precision,
            recall=recall,
        )

        rule.additional_properties = d
        return rule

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
