from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.criterion import Criterion, check_criterion
from ..models.k_means_algorithm import KMeansAlgorithm, check_k_means_algorithm
from ..models.k_means_init_strategy import KMeansInitStrategy, check_k_means_init_strategy
from ..models.vector_metric import VectorMetric, check_vector_metric
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange
    from ..models.given_centres import GivenCentres
    from ..models.given_labels import GivenLabels


T = TypeVar("T", bound="KMeans")


@_attrs_define
class KMeans:
    """Compact groups of similar spread in numeric columns. The fastest choice for large tables."""

    name: Literal["kmeans"] = "kmeans"
    """ The method. """
    k: ClusterRange | int | list[int] | Unset = UNSET
    """ The number of clusters, or several to choose among. Default: `{"min": 2, "max": 8}`. """
    criterion: Criterion | Unset = "silhouette"
    """ The criterion that selects among several k. """
    n_starts: int | None | Unset = UNSET
    """ Random starts for each k; the best is kept. By default 10, or 2 for `auto` without size
    limits if every k is at least 32, where merging and splitting clusters gains more. """
    max_iter: int | Unset = 1000
    """ The maximum number of iterations from one start. """
    min_cluster_size: int | None | Unset = UNSET
    """ The minimum number of rows in a cluster, whatever their weights. By default, 1. """
    max_cluster_size: int | None | Unset = UNSET
    """ The maximum number of rows in a cluster, whatever their weights. By default, no limit.
    Predict keeps the boundaries that the limits gave, but does not count the new rows. """
    metric: VectorMetric | Unset = "euclidean"
    """ `cosine` compares the directions of rows, as suits embeddings, and gives centres of length 1.
    It requires the algorithm `auto` or `lloyd`. """
    algorithm: KMeansAlgorithm | Unset = "auto"
    """ `auto` compares the starts on samples and relocates poorly placed centres. The next three
    are R's, and run every start to convergence. `minibatch` approximates from random batches. """
    init: GivenCentres | GivenLabels | KMeansInitStrategy | Unset = UNSET
    """ The initial centres: by `kmeans++`, `random` rows, the means of a `random_partition`, the
    `first` k distinct rows, a cut of the `ward` tree, or given centres or labels. The last four
    set `n_starts` to 1. Default: `"kmeans++"`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415
        from ..models.given_centres import GivenCentres  # noqa: PLC0415
        from ..models.given_labels import GivenLabels  # noqa: PLC0415

        name = self.name

        k: dict[str, Any] | int | list[int] | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        n_starts: int | None | Unset
        if isinstance(self.n_starts, Unset):
            n_starts = UNSET
        else:
            n_starts = self.n_starts

        max_iter = self.max_iter

        min_cluster_size: int | None | Unset
        if isinstance(self.min_cluster_size, Unset):
            min_cluster_size = UNSET
        else:
            min_cluster_size = self.min_cluster_size

        max_cluster_size: int | None | Unset
        if isinstance(self.max_cluster_size, Unset):
            max_cluster_size = UNSET
        else:
            max_cluster_size = self.max_cluster_size

        metric: str | Unset = UNSET
        if not isinstance(self.metric, Unset):
            metric = self.metric

        algorithm: str | Unset = UNSET
        if not isinstance(self.algorithm, Unset):
            algorithm = self.algorithm

        init: dict[str, Any] | str | Unset
        if isinstance(self.init, Unset):
            init = UNSET
        elif isinstance(self.init, GivenCentres):
            init = self.init.to_dict()
        elif isinstance(self.init, GivenLabels):
            init = self.init.to_dict()
        else:
            init = self.init

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if k is not UNSET:
            field_dict["k"] = k
        if criterion is not UNSET:
            field_dict["criterion"] = criterion
        if n_starts is not UNSET:
            field_dict["n_starts"] = n_starts
        if max_iter is not UNSET:
            field_dict["max_iter"] = max_iter
        if min_cluster_size is not UNSET:
            field_dict["min_cluster_size"] = min_cluster_size
        if max_cluster_size is not UNSET:
            field_dict["max_cluster_size"] = max_cluster_size
        if metric is not UNSET:
            field_dict["metric"] = metric
        if algorithm is not UNSET:
            field_dict["algorithm"] = algorithm
        if init is not UNSET:
            field_dict["init"] = init

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415
        from ..models.given_centres import GivenCentres  # noqa: PLC0415
        from ..models.given_labels import GivenLabels  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["kmeans"], d.pop("name"))
        if name != "kmeans":
            raise ValueError(f"name must match const 'kmeans', got '{name}'")

        def _parse_k(data: object) -> ClusterRange | int | list[int] | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_cluster_counts_type_2 = ClusterRange.from_dict(data)

                return componentsschemas_cluster_counts_type_2
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ClusterRange | int | list[int] | Unset, data)

        k = _parse_k(d.pop("k", UNSET))

        _criterion = d.pop("criterion", UNSET)
        criterion: Criterion | Unset
        if isinstance(_criterion, Unset):
            criterion = UNSET
        else:
            criterion = check_criterion(_criterion)

        def _parse_n_starts(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        n_starts = _parse_n_starts(d.pop("n_starts", UNSET))

        max_iter = d.pop("max_iter", UNSET)

        def _parse_min_cluster_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        min_cluster_size = _parse_min_cluster_size(d.pop("min_cluster_size", UNSET))

        def _parse_max_cluster_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        max_cluster_size = _parse_max_cluster_size(d.pop("max_cluster_size", UNSET))

        _metric = d.pop("metric", UNSET)
        metric: VectorMetric | Unset
        if isinstance(_metric, Unset):
            metric = UNSET
        else:
            metric = check_vector_metric(_metric)

        _algorithm = d.pop("algorithm", UNSET)
        algorithm: KMeansAlgorithm | Unset
        if isinstance(_algorithm, Unset):
            algorithm = UNSET
        else:
            algorithm = check_k_means_algorithm(_algorithm)

        def _parse_init(data: object) -> GivenCentres | GivenLabels | KMeansInitStrategy | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_k_means_init_type_0 = GivenCentres.from_dict(data)

                return componentsschemas_k_means_init_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_k_means_init_type_1 = GivenLabels.from_dict(data)

                return componentsschemas_k_means_init_type_1
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, str):
                raise TypeError()
            componentsschemas_k_means_init_type_2 = check_k_means_init_strategy(data)

            return componentsschemas_k_means_init_type_2

        init = _parse_init(d.pop("init", UNSET))

        k_means = cls(
            name=name,
            k=k,
            criterion=criterion,
            n_starts=n_starts,
            max_iter=max_iter,
            min_cluster_size=min_cluster_size,
            max_cluster_size=max_cluster_size,
            metric=metric,
            algorithm=algorithm,
            init=init,
        )

        k_means.additional_properties = d
        return k_means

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
