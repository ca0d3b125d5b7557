from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.job import Job
from ...models.job_patch import JobPatch
from ...models.problem_details import ProblemDetails
from ...types import Response


def _get_kwargs(
    job_id: str,
    *,
    body: JobPatch,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}

    _kwargs: dict[str, Any] = {
        "method": "patch",
        "url": "/jobs/{job_id}".format(
            job_id=quote(str(job_id), safe=""),
        ),
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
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
    body: JobPatch,
) -> Response[Job | ProblemDetails]:
    """Update Job

     Set a job's title, cluster names, metadata or ttl. Every later response reflects it.

    Args:
        job_id (str): The job's id.
        body (JobPatch): Changes to a job, as in RFC 7396: an absent field or key is kept, and
            null removes it.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        body=body,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    body: JobPatch,
) -> Job | ProblemDetails | None:
    """Update Job

     Set a job's title, cluster names, metadata or ttl. Every later response reflects it.

    Args:
        job_id (str): The job's id.
        body (JobPatch): Changes to a job, as in RFC 7396: an absent field or key is kept, and
            null removes it.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Job | ProblemDetails
    """

    return sync_detailed(
        job_id=job_id,
        client=client,
        body=body,
    ).parsed


async def asyncio_detailed(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    body: JobPatch,
) -> Response[Job | ProblemDetails]:
    """Update Job

     Set a job's title, cluster names, metadata or ttl. Every later response reflects it.

    Args:
        job_id (str): The job's id.
        body (JobPatch): Changes to a job, as in RFC 7396: an absent field or key is kept, and
            null removes it.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        body=body,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    body: JobPatch,
) -> Job | ProblemDetails | None:
    """Update Job

     Set a job's title, cluster names, metadata or ttl. Every later response reflects it.

    Args:
        job_id (str): The job's id.
        body (JobPatch): Changes to a job, as in RFC 7396: an absent field or key is kept, and
            null removes it.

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
            body=body,
        )
    ).parsed
