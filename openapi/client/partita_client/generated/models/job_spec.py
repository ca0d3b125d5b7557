from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.additive_clusters import AdditiveClusters
    from ..models.additive_tree import AdditiveTree
    from ..models.auto import Auto
    from ..models.block import Block
    from ..models.columns import Columns
    from ..models.condorcet import Condorcet
    from ..models.dataset_ref import DatasetRef
    from ..models.dbscan import Dbscan
    from ..models.density_linkage import DensityLinkage
    from ..models.diana import Diana
    from ..models.fuzzy import Fuzzy
    from ..models.gaussian_mixture import GaussianMixture
    from ..models.genie import Genie
    from ..models.hdbscan import Hdbscan
    from ..models.hierarchical import Hierarchical
    from ..models.inference import Inference
    from ..models.inline_records import InlineRecords
    from ..models.inline_rows import InlineRows
    from ..models.k_means import KMeans
    from ..models.k_medians import KMedians
    from ..models.k_medoids import KMedoids
    from ..models.k_prototypes import KPrototypes
    from ..models.latent_class import LatentClass
    from ..models.leiden import Leiden
    from ..models.lumbermark import Lumbermark
    from ..models.mixed import Mixed
    from ..models.modal import Modal
    from ..models.prepare import Prepare
    from ..models.regression import Regression
    from ..models.spectral import Spectral
    from ..models.stability import Stability
    from ..models.unknown_method import UnknownMethod


T = TypeVar("T", bound="JobSpec")


@_attrs_define
class JobSpec:
    """A table and what to do with it."""

    dataset: DatasetRef | InlineRecords | InlineRows
    """ An uploaded dataset, or the rows themselves. """
    columns: Columns | Unset = UNSET
    """ Which columns to use, and what they are. """
    prepare: Prepare | Unset = UNSET
    """ What to do to the columns first. """
    method: (
        AdditiveClusters
        | AdditiveTree
        | Auto
        | Block
        | Condorcet
        | Dbscan
        | DensityLinkage
        | Diana
        | Fuzzy
        | GaussianMixture
        | Genie
        | Hdbscan
        | Hierarchical
        | KMeans
        | KMedians
        | KMedoids
        | KPrototypes
        | LatentClass
        | Leiden
        | Lumbermark
        | Mixed
        | Modal
        | Regression
        | Spectral
        | UnknownMethod
        | Unset
    ) = UNSET
    """ The method and its options. By default `auto` selects one. """
    stability: None | Stability | Unset = UNSET
    """ Give `{}` to measure how stable each cluster is. """
    inference: Inference | None | Unset = UNSET
    """ Give `{}` for a mixture's standard errors and diagnostics. `columns.distal_outcomes` implies
    it. """
    seed: int | Unset = 0
    """ The same data, spec and seed give the same labels on any number of threads or workers. """
    timeout: int | None | Unset = UNSET
    """ Seconds that the job may run. The server's own limit applies too. """
    ttl: int | None | Unset = UNSET
    """ Seconds to keep the job once it ends. By default it is kept until deleted. """
    metadata: dict[str, str] | Unset = UNSET
    """ Your own short strings, by which `GET /jobs` filters. They do not affect the result. """
    callback_url: None | str | Unset = UNSET
    """ Gets one signed POST when the job ends. Its host must be in `PARTITA_CALLBACK_HOSTS`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.additive_clusters import AdditiveClusters  # noqa: PLC0415
        from ..models.additive_tree import AdditiveTree  # noqa: PLC0415
        from ..models.auto import Auto  # noqa: PLC0415
        from ..models.block import Block  # noqa: PLC0415
        from ..models.condorcet import Condorcet  # noqa: PLC0415
        from ..models.dataset_ref import DatasetRef  # noqa: PLC0415
        from ..models.dbscan import Dbscan  # noqa: PLC0415
        from ..models.density_linkage import DensityLinkage  # noqa: PLC0415
        from ..models.diana import Diana  # noqa: PLC0415
        from ..models.fuzzy import Fuzzy  # noqa: PLC0415
        from ..models.gaussian_mixture import GaussianMixture  # noqa: PLC0415
        from ..models.genie import Genie  # noqa: PLC0415
        from ..models.hdbscan import Hdbscan  # noqa: PLC0415
        from ..models.hierarchical import Hierarchical  # noqa: PLC0415
        from ..models.inference import Inference  # noqa: PLC0415
        from ..models.inline_records import InlineRecords  # noqa: PLC0415
        from ..models.k_means import KMeans  # noqa: PLC0415
        from ..models.k_medians import KMedians  # noqa: PLC0415
        from ..models.k_medoids import KMedoids  # noqa: PLC0415
        from ..models.k_prototypes import KPrototypes  # noqa: PLC0415
        from ..models.latent_class import LatentClass  # noqa: PLC0415
        from ..models.leiden import Leiden  # noqa: PLC0415
        from ..models.lumbermark import Lumbermark  # noqa: PLC0415
        from ..models.mixed import Mixed  # noqa: PLC0415
        from ..models.modal import Modal  # noqa: PLC0415
        from ..models.regression import Regression  # noqa: PLC0415
        from ..models.spectral import Spectral  # noqa: PLC0415
        from ..models.stability import Stability  # noqa: PLC0415

        dataset: dict[str, Any]
        if isinstance(self.dataset, DatasetRef):
            dataset = self.dataset.to_dict()
        elif isinstance(self.dataset, InlineRecords):
            dataset = self.dataset.to_dict()
        else:
            dataset = self.dataset.to_dict()

        columns: dict[str, Any] | Unset = UNSET
        if not isinstance(self.columns, Unset):
            columns = self.columns.to_dict()

        prepare: dict[str, Any] | Unset = UNSET
        if not isinstance(self.prepare, Unset):
            prepare = self.prepare.to_dict()

        method: dict[str, Any] | Unset
        if isinstance(self.method, Unset):
            method = UNSET
        elif isinstance(self.method, AdditiveClusters):
            method = self.method.to_dict()
        elif isinstance(self.method, AdditiveTree):
            method = self.method.to_dict()
        elif isinstance(self.method, Auto):
            method = self.method.to_dict()
        elif isinstance(self.method, Block):
            method = self.method.to_dict()
        elif isinstance(self.method, Condorcet):
            method = self.method.to_dict()
        elif isinstance(self.method, Dbscan):
            method = self.method.to_dict()
        elif isinstance(self.method, DensityLinkage):
            method = self.method.to_dict()
        elif isinstance(self.method, Diana):
            method = self.method.to_dict()
        elif isinstance(self.method, Fuzzy):
            method = self.method.to_dict()
        elif isinstance(self.method, Genie):
            method = self.method.to_dict()
        elif isinstance(self.method, GaussianMixture):
            method = self.method.to_dict()
        elif isinstance(self.method, Hdbscan):
            method = self.method.to_dict()
        elif isinstance(self.method, Hierarchical):
            method = self.method.to_dict()
        elif isinstance(self.method, KMeans):
            method = self.method.to_dict()
        elif isinstance(self.method, KMedians):
            method = self.method.to_dict()
        elif isinstance(self.method, KMedoids):
            method = self.method.to_dict()
        elif isinstance(self.method, KPrototypes):
            method = self.method.to_dict()
        elif isinstance(self.method, LatentClass):
            method = self.method.to_dict()
        elif isinstance(self.method, Leiden):
            method = self.method.to_dict()
        elif isinstance(self.method, Lumbermark):
            method = self.method.to_dict()
        elif isinstance(self.method, Mixed):
            method = self.method.to_dict()
        elif isinstance(self.method, Modal):
            method = self.method.to_dict()
        elif isinstance(self.method, Regression):
            method = self.method.to_dict()
        elif isinstance(self.method, Spectral):
            method = self.method.to_dict()
        else:
            method = self.method.to_dict()

        stability: dict[str, Any] | None | Unset
        if isinstance(self.stability, Unset):
            stability = UNSET
        elif isinstance(self.stability, Stability):
            stability = self.stability.to_dict()
        else:
            stability = self.stability

        inference: dict[str, Any] | None | Unset
        if isinstance(self.inference, Unset):
            inference = UNSET
        elif isinstance(self.inference, Inference):
            inference = self.inference.to_dict()
        else:
            inference = self.inference

        seed = self.seed

        timeout: int | None | Unset
        if isinstance(self.timeout, Unset):
            timeout = UNSET
        else:
            timeout = self.timeout

        ttl: int | None | Unset
        if isinstance(self.ttl, Unset):
            ttl = UNSET
        else:
            ttl = self.ttl

        metadata = self.metadata

        callback_url: None | str | Unset
        if isinstance(self.callback_url, Unset):
            callback_url = UNSET
        else:
            callback_url = self.callback_url

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "dataset": dataset,
            }
        )
        if columns is not UNSET:
            field_dict["columns"] = columns
        if prepare is not UNSET:
            field_dict["prepare"] = prepare
        if method is not UNSET:
            field_dict["method"] = method
        if stability is not UNSET:
            field_dict["stability"] = stability
        if inference is not UNSET:
            field_dict["inference"] = inference
        if seed is not UNSET:
            field_dict["seed"] = seed
        if timeout is not UNSET:
            field_dict["timeout"] = timeout
        if ttl is not UNSET:
            field_dict["ttl"] = ttl
        if metadata is not UNSET:
            field_dict["metadata"] = metadata
        if callback_url is not UNSET:
            field_dict["callback_url"] = callback_url

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.additive_clusters import AdditiveClusters  # noqa: PLC0415
        from ..models.additive_tree import AdditiveTree  # noqa: PLC0415
        from ..models.auto import Auto  # noqa: PLC0415
        from ..models.block import Block  # noqa: PLC0415
        from ..models.columns import Columns  # noqa: PLC0415
        from ..models.condorcet import Condorcet  # noqa: PLC0415
        from ..models.dataset_ref import DatasetRef  # noqa: PLC0415
        from ..models.dbscan import Dbscan  # noqa: PLC0415
        from ..models.density_linkage import DensityLinkage  # noqa: PLC0415
        from ..models.diana import Diana  # noqa: PLC0415
        from ..models.fuzzy import Fuzzy  # noqa: PLC0415
        from ..models.gaussian_mixture import GaussianMixture  # noqa: PLC0415
        from ..models.genie import Genie  # noqa: PLC0415
        from ..models.hdbscan import Hdbscan  # noqa: PLC0415
        from ..models.hierarchical import Hierarchical  # noqa: PLC0415
        from ..models.inference import Inference  # noqa: PLC0415
        from ..models.inline_records import InlineRecords  # noqa: PLC0415
        from ..models.inline_rows import InlineRows  # noqa: PLC0415
        from ..models.k_means import KMeans  # noqa: PLC0415
        from ..models.k_medians import KMedians  # noqa: PLC0415
        from ..models.k_medoids import KMedoids  # noqa: PLC0415
        from ..models.k_prototypes import KPrototypes  # noqa: PLC0415
        from ..models.latent_class import LatentClass  # noqa: PLC0415
        from ..models.leiden import Leiden  # noqa: PLC0415
        from ..models.lumbermark import Lumbermark  # noqa: PLC0415
        from ..models.mixed import Mixed  # noqa: PLC0415
        from ..models.modal import Modal  # noqa: PLC0415
        from ..models.prepare import Prepare  # noqa: PLC0415
        from ..models.regression import Regression  # noqa: PLC0415
        from ..models.spectral import Spectral  # noqa: PLC0415
        from ..models.stability import Stability  # noqa: PLC0415
        from ..models.unknown_method import UnknownMethod  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_dataset(data: object) -> DatasetRef | InlineRecords | InlineRows:
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_dataset_source_type_0 = DatasetRef.from_dict(data)

                return componentsschemas_dataset_source_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_dataset_source_type_1 = InlineRecords.from_dict(data)

                return componentsschemas_dataset_source_type_1
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_dataset_source_type_2 = InlineRows.from_dict(data)

            return componentsschemas_dataset_source_type_2

        dataset = _parse_dataset(d.pop("dataset"))

        _columns = d.pop("columns", UNSET)
        columns: Columns | Unset
        if isinstance(_columns, Unset):
            columns = UNSET
        else:
            columns = Columns.from_dict(_columns)

        _prepare = d.pop("prepare", UNSET)
        prepare: Prepare | Unset
        if isinstance(_prepare, Unset):
            prepare = UNSET
        else:
            prepare = Prepare.from_dict(_prepare)

        def _parse_method(
            data: object,
        ) -> (
            AdditiveClusters
            | AdditiveTree
            | Auto
            | Block
            | Condorcet
            | Dbscan
            | DensityLinkage
            | Diana
            | Fuzzy
            | GaussianMixture
            | Genie
            | Hdbscan
            | Hierarchical
            | KMeans
            | KMedians
            | KMedoids
            | KPrototypes
            | LatentClass
            | Leiden
            | Lumbermark
            | Mixed
            | Modal
            | Regression
            | Spectral
            | UnknownMethod
            | Unset
        ):
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_0 = AdditiveClusters.from_dict(data)

                return componentsschemas_any_method_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_1 = AdditiveTree.from_dict(data)

                return componentsschemas_any_method_type_1
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_2 = Auto.from_dict(data)

                return componentsschemas_any_method_type_2
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_3 = Block.from_dict(data)

                return componentsschemas_any_method_type_3
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_4 = Condorcet.from_dict(data)

                return componentsschemas_any_method_type_4
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_5 = Dbscan.from_dict(data)

                return componentsschemas_any_method_type_5
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_6 = DensityLinkage.from_dict(data)

                return componentsschemas_any_method_type_6
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_7 = Diana.from_dict(data)

                return componentsschemas_any_method_type_7
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_8 = Fuzzy.from_dict(data)

                return componentsschemas_any_method_type_8
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_9 = Genie.from_dict(data)

                return componentsschemas_any_method_type_9
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_10 = GaussianMixture.from_dict(data)

                return componentsschemas_any_method_type_10
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_11 = Hdbscan.from_dict(data)

                return componentsschemas_any_method_type_11
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_12 = Hierarchical.from_dict(data)

                return componentsschemas_any_method_type_12
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_13 = KMeans.from_dict(data)

                return componentsschemas_any_method_type_13
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_14 = KMedians.from_dict(data)

                return componentsschemas_any_method_type_14
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_15 = KMedoids.from_dict(data)

                return componentsschemas_any_method_type_15
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_16 = KPrototypes.from_dict(data)

                return componentsschemas_any_method_type_16
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_17 = LatentClass.from_dict(data)

                return componentsschemas_any_method_type_17
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_18 = Leiden.from_dict(data)

                return componentsschemas_any_method_type_18
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_19 = Lumbermark.from_dict(data)

                return componentsschemas_any_method_type_19
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_20 = Mixed.from_dict(data)

                return componentsschemas_any_method_type_20
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_21 = Modal.from_dict(data)

                return componentsschemas_any_method_type_21
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_22 = Regression.from_dict(data)

                return componentsschemas_any_method_type_22
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_method_type_23 = Spectral.from_dict(data)

                return componentsschemas_any_method_type_23
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_any_method_type_24 = UnknownMethod.from_dict(data)

            return componentsschemas_any_method_type_24

        method = _parse_method(d.pop("method", UNSET))

        def _parse_stability(data: object) -> None | Stability | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                stability_type_0 = Stability.from_dict(data)

                return stability_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Stability | Unset, data)

        stability = _parse_stability(d.pop("stability", UNSET))

        def _parse_inference(data: object) -> Inference | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                inference_type_0 = Inference.from_dict(data)

                return inference_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(Inference | None | Unset, data)

        inference = _parse_inference(d.pop("inference", UNSET))

        seed = d.pop("seed", UNSET)

        def _parse_timeout(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        timeout = _parse_timeout(d.pop("timeout", UNSET))

        def _parse_ttl(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        ttl = _parse_ttl(d.pop("ttl", UNSET))

        metadata = d.pop("metadata", UNSET)

        def _parse_callback_url(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        callback_url = _parse_callback_url(d.pop("callback_url", UNSET))

        job_spec = cls(
            dataset=dataset,
            columns=columns,
            prepare=prepare,
            method=method,
            stability=stability,
            inference=inference,
            seed=seed,
            timeout=timeout,
            ttl=ttl,
            metadata=metadata,
            callback_url=callback_url,
        )

        job_spec.additional_properties = d
        return job_spec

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
