from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.applied_label_matching import AppliedLabelMatching, check_applied_label_matching

if TYPE_CHECKING:
    from ..models.move import Move


T = TypeVar("T", bound="Comparison")


@_attrs_define
class Comparison:
    """How two labellings agree, and who moved between them."""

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
    matched_by: str
    """ `id` if both sides have an id column, else `position`. """
    label_matching: AppliedLabelMatching
    """ How the labels were matched. """
    only_in_a: int
    """ Rows with a label in `a` alone. """
    only_in_b: int
    """ Rows with a label in `b` alone. """
    moved_count: int
    """ The rows outside `matches`. """
    moved: list[Move]
    """ The first 100,000 of them. """
    cluster_names_a: dict[str, str]
    """ If `a` is a job, your names for its clusters, by label. """
    cluster_names_b: dict[str, str]
    """ The same for `b`. """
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

        matched_by = self.matched_by

        label_matching: str = self.label_matching

        only_in_a = self.only_in_a

        only_in_b = self.only_in_b

        moved_count = self.moved_count

        moved = []
        for moved_item_data in self.moved:
            moved_item = moved_item_data.to_dict()
            moved.append(moved_item)

        cluster_names_a = self.cluster_names_a

        cluster_names_b = self.cluster_names_b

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
                "matched_by": matched_by,
                "label_matching": label_matching,
                "only_in_a": only_in_a,
                "only_in_b": only_in_b,
                "moved_count": moved_count,
                "moved": moved,
                "cluster_names_a": cluster_names_a,
                "cluster_names_b": cluster_names_b,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.move import Move  # noqa: PLC0415

        d: dict[str, Any] = {"cluster_names_a": {}, "cluster_names_b": {}}
        d.update(src_dict)
        table = d.pop("table")

        classes = d.pop("classes")

        clusters = d.pop("clusters")

        matches = d.pop("matches")

        n = d.pop("n")

        ari = d.pop("ari")

        nmi = d.pop("nmi")

        misclassification_rate = d.pop("misclassification_rate")

        matched_by = d.pop("matched_by")

        label_matching = check_applied_label_matching(d.pop("label_matching"))

        only_in_a = d.pop("only_in_a")

        only_in_b = d.pop("only_in_b")

        moved_count = d.pop("moved_count")

        moved = []
        _moved = d.pop("moved")
        for moved_item_data in _moved:
            moved_item = Move.from_dict(moved_item_data)

            moved.append(moved_item)

        cluster_names_a = d.pop("cluster_names_a")

        cluster_names_b = d.pop("cluster_names_b")

        comparison = cls(
            table=table,
            classes=classes,
            clusters=clusters,
            matches=matches,
            n=n,
            ari=ari,
            nmi=nmi,
            misclassification_rate=misclassification_rate,
            matched_by=matched_by,
            label_matching=label_matching,
            only_in_a=only_in_a,
            only_in_b=only_in_b,
            moved_count=moved_count,
            moved=moved,
            cluster_names_a=cluster_names_a,
            cluster_names_b=cluster_names_b,
        )

        comparison.additional_properties = d
        return comparison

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
