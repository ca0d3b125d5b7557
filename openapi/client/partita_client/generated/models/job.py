from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.job_status import JobStatus, check_job_status

if TYPE_CHECKING:
    from ..models.callback_delivery import CallbackDelivery
    from ..models.estimate import Estimate
    from ..models.job_spec import JobSpec
    from ..models.model_reference import ModelReference
    from ..models.problem_details import ProblemDetails
    from ..models.progress import Progress
    from ..models.result import Result


T = TypeVar("T", bound="Job")


@_attrs_define
class Job:
    """A job. Once accepted, it reaches exactly one final state."""

    id: str
    """ Its unguessable id. """
    status: JobStatus
    """ `succeeded`, `failed` and `cancelled` are final. """
    progress: Progress
    """ Its progress. """
    spec: JobSpec
    """ The request with its defaults resolved. Posting it again gives the same result. """
    parent: None | str
    """ The job that this one was selected from. """
    attempts: int
    """ The number of times that a worker has started it. """
    estimate: Estimate
    """ Its estimated memory and run time. """
    created_at: datetime.datetime
    """ When it was accepted. """
    started_at: datetime.datetime | None
    """ When its latest attempt started. """
    finished_at: datetime.datetime | None
    """ When it finished. """
    expires_at: datetime.datetime | None
    """ When it will be deleted, if it has finished and has a `ttl`. """
    error: None | ProblemDetails
    """ The error, if it failed. """
    links: dict[str, str]
    """ The paths of the resources that are currently available. """
    result: None | Result
    """ The clustering, once it has succeeded. Null in lists. """
    title: None | str
    """ Your title for it. """
    cluster_names: dict[str, str]
    """ Your names for its clusters, by label. """
    metadata: dict[str, str]
    """ Your own strings, as in `spec.metadata`. """
    callback: CallbackDelivery | None
    """ The delivery to `spec.callback_url`, if that is set. """
    model: ModelReference | None
    """ For a batch prediction, the model that labels its rows. `spec` is then that model's. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.callback_delivery import CallbackDelivery  # noqa: PLC0415
        from ..models.model_reference import ModelReference  # noqa: PLC0415
        from ..models.problem_details import ProblemDetails  # noqa: PLC0415
        from ..models.result import Result  # noqa: PLC0415

        id = self.id

        status: str = self.status

        progress = self.progress.to_dict()

        spec = self.spec.to_dict()

        parent: None | str
        parent = self.parent

        attempts = self.attempts

        estimate = self.estimate.to_dict()

        created_at = self.created_at.isoformat()

        started_at: None | str
        if isinstance(self.started_at, datetime.datetime):
            started_at = self.started_at.isoformat()
        else:
            started_at = self.started_at

        finished_at: None | str
        if isinstance(self.finished_at, datetime.datetime):
            finished_at = self.finished_at.isoformat()
        else:
            finished_at = self.finished_at

        expires_at: None | str
        if isinstance(self.expires_at, datetime.datetime):
            expires_at = self.expires_at.isoformat()
        else:
            expires_at = self.expires_at

        error: dict[str, Any] | None
        if isinstance(self.error, ProblemDetails):
            error = self.error.to_dict()
        else:
            error = self.error

        links = self.links

        result: dict[str, Any] | None
        if isinstance(self.result, Result):
            result = self.result.to_dict()
        else:
            result = self.result

        title: None | str
        title = self.title

        cluster_names = self.cluster_names

        metadata = self.metadata

        callback: dict[str, Any] | None
        if isinstance(self.callback, CallbackDelivery):
            callback = self.callback.to_dict()
        else:
            callback = self.callback

        model: dict[str, Any] | None
        if isinstance(self.model, ModelReference):
            model = self.model.to_dict()
        else:
            model = self.model

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "status": status,
                "progress": progress,
                "spec": spec,
                "parent": parent,
                "attempts": attempts,
                "estimate": estimate,
                "created_at": created_at,
                "started_at": started_at,
                "finished_at": finished_at,
                "expires_at": expires_at,
                "error": error,
                "links": links,
                "result": result,
                "title": title,
                "cluster_names": cluster_names,
                "metadata": metadata,
                "callback": callback,
                "model": model,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.callback_delivery import CallbackDelivery  # noqa: PLC0415
        from ..models.estimate import Estimate  # noqa: PLC0415
        from ..models.job_spec import JobSpec  # noqa: PLC0415
        from ..models.model_reference import ModelReference  # noqa: PLC0415
        from ..models.problem_details import ProblemDetails  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415
        from ..models.result import Result  # noqa: PLC0415

        d: dict[str, Any] = {
            "title": None,
            "cluster_names": {},
            "metadata": {},
            "callback": None,
            "model": None,
        }
        d.update(src_dict)
        id = d.pop("id")

        status = check_job_status(d.pop("status"))

        progress = Progress.from_dict(d.pop("progress"))

        spec = JobSpec.from_dict(d.pop("spec"))

        def _parse_parent(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        parent = _parse_parent(d.pop("parent"))

        attempts = d.pop("attempts")

        estimate = Estimate.from_dict(d.pop("estimate"))

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        def _parse_started_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                started_at_type_0 = datetime.datetime.fromisoformat(data)

                return started_at_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(datetime.datetime | None, data)

        started_at = _parse_started_at(d.pop("started_at"))

        def _parse_finished_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                finished_at_type_0 = datetime.datetime.fromisoformat(data)

                return finished_at_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(datetime.datetime | None, data)

        finished_at = _parse_finished_at(d.pop("finished_at"))

        def _parse_expires_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                expires_at_type_0 = datetime.datetime.fromisoformat(data)

                return expires_at_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(datetime.datetime | None, data)

        expires_at = _parse_expires_at(d.pop("expires_at"))

        def _parse_error(data: object) -> None | ProblemDetails:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                error_type_0 = ProblemDetails.from_dict(data)

                return error_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | ProblemDetails, data)

        error = _parse_error(d.pop("error"))

        links = d.pop("links")

        def _parse_result(data: object) -> None | Result:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                result_type_0 = Result.from_dict(data)

                return result_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Result, data)

        result = _parse_result(d.pop("result"))

        def _parse_title(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        title = _parse_title(d.pop("title"))

        cluster_names = d.pop("cluster_names")

        metadata = d.pop("metadata")

        def _parse_callback(data: object) -> CallbackDelivery | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                callback_type_0 = CallbackDelivery.from_dict(data)

                return callback_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(CallbackDelivery | None, data)

        callback = _parse_callback(d.pop("callback"))

        def _parse_model(data: object) -> ModelReference | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                model_type_0 = ModelReference.from_dict(data)

                return model_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ModelReference | None, data)

        model = _parse_model(d.pop("model"))

        job = cls(
            id=id,
            status=status,
            progress=progress,
            spec=spec,
            parent=parent,
            attempts=attempts,
            estimate=estimate,
            created_at=created_at,
            started_at=started_at,
            finished_at=finished_at,
            expires_at=expires_at,
            error=error,
            links=links,
            result=result,
            title=title,
            cluster_names=cluster_names,
            metadata=metadata,
            callback=callback,
            model=model,
        )

        job.additional_properties = d
        return job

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
