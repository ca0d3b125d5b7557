from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.score_direction import ScoreDirection, check_score_direction

if TYPE_CHECKING:
    from ..models.path_candidate import PathCandidate


T = TypeVar("T", bound="Path")


@_attrs_define
class Path:
    """Every candidate that was tried."""

    criterion: str
    """ The criterion that selected the best candidate. """
    better: ScoreDirection
    """ Which way the criterion's score improves. """
    rule: str
    """ How the candidate was selected, in words. """
    candidates: list[PathCandidate]
    """ By increasing k. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        criterion = self.criterion

        better: str = self.better

        rule = self.rule

        candidates = []
        for candidates_item_data in self.candidates:
            candidates_item = candidates_item_data.to_dict()
            candidates.append(candidates_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "criterion": criterion,
                "better": better,
                "rule": rule,
                "candidates": candidates,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.path_candidate import PathCandidate  # noqa: PLC0415

        d = dict(src_dict)
        criterion = d.pop("criterion")

        better = check_score_direction(d.pop("better"))

        rule = d.pop("rule")

        candidates = []
        _candidates = d.pop("candidates")
        for candidates_item_data in _candidates:
            candidates_item = PathCandidate.from_dict(candidates_item_data)

            candidates.append(candidates_item)

        path = cls(
            criterion=criterion,
            better=better,
            rule=rule,
            candidates=candidates,
        )

        path.additional_properties = d
        return path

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
