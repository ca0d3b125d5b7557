from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Agreement")


@_attrs_define
class Agreement:
    """How two labellings of the same rows agree."""

    table: list[list[int]]
    """ Counts: a row for each of `classes`, a column for each of `clusters`. """
    classes: list[str]
    """ The labels of the first side (the truth, or `a`). """
    clusters: list[str]
    """ The labels of the second side. Noise, if there is any, is the last: -1. """
    matches: dict[str, str]
    """ The best one-to-one matching, from class to cluster. """
    n: int
    """ The number of rows that have a label on both sides. """
    ari: float
    """ The adjusted Rand index: 1 for the same partition, about 0 for chance. """
    nmi: float
    """ Mutual information over the mean of the two entropies. """
    misclassification_rate: float
    """ The fraction of rows outside `matches`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        table = self.table

        classes = self.classes

        clusters = self.clusters

        matches = self.matches

        n = self.n

        ari = self.ari

        nmi = self.nmi

        misclassification_rate = self.misclassification_rate

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "table": table,
                "classes": classes,
                "clusters": clusters,
                "matches": matches,
                "n": n,
                "ari": ari,
                "nmi": nmi,
                "misclassification_rate": misclassification_rate,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        table = d.pop("table")

        classes = d.pop("classes")

        clusters = d.pop("clusters")

        matches = d.pop("matches")

        n = d.pop("n")

        ari = d.pop("ari")

        nmi = d.pop("nmi")

        misclassification_rate = d.pop("misclassification_rate")

        agreement = cls(
            table=table,
            classes=classes,
            clusters=clusters,
            matches=matches,
            n=n,
            ari=ari,
            nmi=nmi,
            misclassification_rate=misclassification_rate,
        )

        agreement.additional_properties = d
        return agreement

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
