from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.rule import Rule


T = TypeVar("T", bound="RuleSet")


@_attrs_define
class RuleSet:
    """Every clustered row meets exactly one rule. Row weights count in every fraction."""

    accuracy: float | None
    """ The fraction of held-out rows that the rules label as the job did. The rules were derived
    without these rows. Null if no cluster is large enough to hold out a row. """
    baseline_accuracy: float
    """ The accuracy of giving every row the label of the largest cluster. """
    held_out_count: int
    """ The number of held-out rows. """
    rules: list[Rule]
    """ By label, and then by decreasing recall. """
    notes: list[str]
    """ Which clusters have no rule, and which columns were considered if not the used ones. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        accuracy: float | None
        accuracy = self.accuracy

        baseline_accuracy = self.baseline_accuracy

        held_out_count = self.held_out_count

        rules = []
        for rules_item_data in self.rules:
            rules_item = rules_item_data.to_dict()
            rules.append(rules_item)

        notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "accuracy": accuracy,
                "baseline_accuracy": baseline_accuracy,
                "held_out_count": held_out_count,
                "rules": rules,
                "notes": notes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.rule import Rule  # noqa: PLC0415

        d: dict[str, Any] = {"notes": []}
        d.update(src_dict)

        def _parse_accuracy(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        accuracy = _parse_accuracy(d.pop("accuracy"))

        baseline_accuracy = d.pop("baseline_accuracy")

        held_out_count = d.pop("held_out_count")

        rules = []
        _rules = d.pop("rules")
        for rules_item_data in _rules:
            rules_item = Rule.from_dict(rules_item_data)

            rules.append(rules_item)

        notes = d.pop("notes")

        rule_set = cls(
            accuracy=accuracy,
            baseline_accuracy=baseline_accuracy,
            held_out_count=held_out_count,
            rules=rules,
            notes=notes,
        )

        rule_set.additional_properties = d
        return rule_set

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
