from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.job import Job
from ...models.problem_details import ProblemDetails
from ...types import UNSET, Response, Unset


def _get_kwargs(
    job_id: str,
    *,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["wait"] = wait

    json_include: None | str | Unset
    if isinstance(include, Unset):
        json_include = UNSET
    else:
        json_include = include
    params["include"] = json_include

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/jobs/{job_id}".format(
            job_id=quote(str(job_id), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Job | ProblemDetails:
    if response.status_code == 200:
        response_200 = Job.from_dict(response.json())

        return response_200

    response_default = ProblemDetails.from_dict(response.json())

    return response_default


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[Job | ProblemDetails]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
) -> Response[Job | ProblemDetails]:
    """Get Job

     Get a job, with its result once it has succeeded.

    Args:
        job_id (str): The job's id.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        wait=wait,
        include=include,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
) -> Job | ProblemDetails | None:
    """Get Job

     Get a job, with its result once it has succeeded.

    Args:
        job_id (str): The job's id.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Job | ProblemDetails
    """

    return sync_detailed(
        job_id=job_id,
        client=client,
        wait=wait,
        include=include,
    ).parsed


async def asyncio_detailed(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
) -> Response[Job | ProblemDetails]:
    """Get Job

     Get a job, with its result once it has succeeded.

    Args:
        job_id (str): The job's id.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        wait=wait,
        include=include,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
) -> Job | ProblemDetails | None:
    """Get Job

     Get a job, with its result once it has succeeded.

    Args:
        job_id (str): The job's id.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Job | ProblemDetails
    """

    return (
        await asyncio_detailed(
            job_id=job_id,
            client=client,
            wait=wait,
            include=include,
        )
    ).parsed
