from http import HTTPStatus
from typing import Any

import httpx

from ...client import AuthenticatedClient, Client
from ...models.job_list import JobList
from ...models.job_status import JobStatus
from ...models.problem_details import ProblemDetails
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    status: JobStatus | None | Unset = UNSET,
    dataset: None | str | Unset = UNSET,
    metadata: list[str] | Unset = UNSET,
    cursor: None | str | Unset = UNSET,
    limit: int | Unset = 50,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_status: None | str | Unset
    if isinstance(status, Unset):
        json_status = UNSET
    elif isinstance(status, str):
        json_status = status
    else:
        json_status = status
    params["status"] = json_status

    json_dataset: None | str | Unset
    if isinstance(dataset, Unset):
        json_dataset = UNSET
    else:
        json_dataset = dataset
    params["dataset"] = json_dataset

    json_metadata: list[str] | Unset = UNSET
    if not isinstance(metadata, Unset):
        json_metadata = metadata

    params["metadata"] = json_metadata

    json_cursor: None | str | Unset
    if isinstance(cursor, Unset):
        json_cursor = UNSET
    else:
        json_cursor = cursor
    params["cursor"] = json_cursor

    params["limit"] = limit

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/jobs",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> JobList | ProblemDetails:
    if response.status_code == 200:
        response_200 = JobList.from_dict(response.json())

        return response_200

    response_default = ProblemDetails.from_dict(response.json())

    return response_default


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[JobList | ProblemDetails]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient | Client,
    status: JobStatus | None | Unset = UNSET,
    dataset: None | str | Unset = UNSET,
    metadata: list[str] | Unset = UNSET,
    cursor: None | str | Unset = UNSET,
    limit: int | Unset = 50,
) -> Response[JobList | ProblemDetails]:
    """List Jobs

     List your jobs, newest first and without their results.

    Args:
        status (JobStatus | None | Unset): Only jobs with this status.
        dataset (None | str | Unset): Only jobs on this dataset.
        metadata (list[str] | Unset): `key:value`: only jobs whose metadata has this entry. Repeat
            it to require several.
        cursor (None | str | Unset): `next_cursor` of the previous page.
        limit (int | Unset): The maximum number of items to return. Default: 50.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[JobList | ProblemDetails]
    """

    kwargs = _get_kwargs(
        status=status,
        dataset=dataset,
        metadata=metadata,
        cursor=cursor,
        limit=limit,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient | Client,
    status: JobStatus | None | Unset = UNSET,
    dataset: None | str | Unset = UNSET,
    metadata: list[str] | Unset = UNSET,
    cursor: None | str | Unset = UNSET,
    limit: int | Unset = 50,
) -> JobList | ProblemDetails | None:
    """List Jobs

     List your jobs, newest first and without their results.

    Args:
        status (JobStatus | None | Unset): Only jobs with this status.
        dataset (None | str | Unset): Only jobs on this dataset.
        metadata (list[str] | Unset): `key:value`: only jobs whose metadata has this entry. Repeat
            it to require several.
        cursor (None | str | Unset): `next_cursor` of the previous page.
        limit (int | Unset): The maximum number of items to return. Default: 50.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        JobList | ProblemDetails
    """

    return sync_detailed(
        client=client,
        status=status,
        dataset=dataset,
        metadata=metadata,
        cursor=cursor,
        limit=limit,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient | Client,
    status: JobStatus | None | Unset = UNSET,
    dataset: None | str | Unset = UNSET,
    metadata: list[str] | Unset = UNSET,
    cursor: None | str | Unset = UNSET,
    limit: int | Unset = 50,
) -> Response[JobList | ProblemDetails]:
    """List Jobs

     List your jobs, newest first and without their results.

    Args:
        status (JobStatus | None | Unset): Only jobs with this status.
        dataset (None | str | Unset): Only jobs on this dataset.
        metadata (list[str] | Unset): `key:value`: only jobs whose metadata has this entry. Repeat
            it to require several.
        cursor (None | str | Unset): `next_cursor` of the previous page.
        limit (int | Unset): The maximum number of items to return. Default: 50.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[JobList | ProblemDetails]
    """

    kwargs = _get_kwargs(
        status=status,
        dataset=dataset,
        metadata=metadata,
        cursor=cursor,
        limit=limit,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient | Client,
    status: JobStatus | None | Unset = UNSET,
    dataset: None | str | Unset = UNSET,
    metadata: list[str] | Unset = UNSET,
    cursor: None | str | Unset = UNSET,
    limit: int | Unset = 50,
) -> JobList | ProblemDetails | None:
    """List Jobs

     List your jobs, newest first and without their results.

    Args:
        status (JobStatus | None | Unset): Only jobs with this status.
        dataset (None | str | Unset): Only jobs on this dataset.
        metadata (list[str] | Unset): `key:value`: only jobs whose metadata has this entry. Repeat
            it to require several.
        cursor (None | str | Unset): `next_cursor` of the previous page.
        limit (int | Unset): The maximum number of items to return. Default: 50.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        JobList | ProblemDetails
    """

    return (
        await asyncio_detailed(
            client=client,
            status=status,
            dataset=dataset,
            metadata=metadata,
            cursor=cursor,
            limit=limit,
        )
    ).parsed
