from http import HTTPStatus
from typing import Any

import httpx

from ...client import AuthenticatedClient, Client
from ...models.job import Job
from ...models.job_spec import JobSpec
from ...models.problem_details import ProblemDetails
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    body: JobSpec,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    validate_only: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["idempotency-key"] = idempotency_key

    params: dict[str, Any] = {}

    params["wait"] = wait

    json_include: None | str | Unset
    if isinstance(include, Unset):
        json_include = UNSET
    else:
        json_include = include
    params["include"] = json_include

    params["validate_only"] = validate_only

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/jobs",
        "params": params,
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Job | Job | JobSpec | ProblemDetails:
    if response.status_code == 200:

        def _parse_response_200(data: object) -> Job | JobSpec:
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_job_or_spec_type_0 = Job.from_dict(data)

                return componentsschemas_job_or_spec_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_job_or_spec_type_1 = JobSpec.from_dict(data)

            return componentsschemas_job_or_spec_type_1

        response_200 = _parse_response_200(response.json())

        return response_200

    if response.status_code == 202:
        response_202 = Job.from_dict(response.json())

        return response_202

    response_default = ProblemDetails.from_dict(response.json())

    return response_default


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[Job | Job | JobSpec | ProblemDetails]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient | Client,
    body: JobSpec,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    validate_only: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Job | Job | JobSpec | ProblemDetails]:
    """Create Job

     Submit a job. Errors that the spec and the table's summary reveal are reported now.

    Args:
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        validate_only (bool | Unset): Return the resolved spec without submitting a job. Default:
            False.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (JobSpec): A table and what to do with it.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | Job | JobSpec | ProblemDetails]
    """

    kwargs = _get_kwargs(
        body=body,
        wait=wait,
        include=include,
        validate_only=validate_only,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient | Client,
    body: JobSpec,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    validate_only: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Job | Job | JobSpec | ProblemDetails | None:
    """Create Job

     Submit a job. Errors that the spec and the table's summary reveal are reported now.

    Args:
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        validate_only (bool | Unset): Return the resolved spec without submitting a job. Default:
            False.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (JobSpec): A table and what to do with it.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Job | Job | JobSpec | ProblemDetails
    """

    return sync_detailed(
        client=client,
        body=body,
        wait=wait,
        include=include,
        validate_only=validate_only,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient | Client,
    body: JobSpec,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    validate_only: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Job | Job | JobSpec | ProblemDetails]:
    """Create Job

     Submit a job. Errors that the spec and the table's summary reveal are reported now.

    Args:
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        validate_only (bool | Unset): Return the resolved spec without submitting a job. Default:
            False.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (JobSpec): A table and what to do with it.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | Job | JobSpec | ProblemDetails]
    """

    kwargs = _get_kwargs(
        body=body,
        wait=wait,
        include=include,
        validate_only=validate_only,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient | Client,
    body: JobSpec,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    validate_only: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Job | Job | JobSpec | ProblemDetails | None:
    """Create Job

     Submit a job. Errors that the spec and the table's summary reveal are reported now.

    Args:
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        validate_only (bool | Unset): Return the resolved spec without submitting a job. Default:
            False.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (JobSpec): A table and what to do with it.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Job | Job | JobSpec | ProblemDetails
    """

    return (
        await asyncio_detailed(
            client=client,
            body=body,
            wait=wait,
            include=include,
            validate_only=validate_only,
            idempotency_key=idempotency_key,
        )
    ).parsed
