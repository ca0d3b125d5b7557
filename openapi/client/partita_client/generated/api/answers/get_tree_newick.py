from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.problem_details import ProblemDetails
from ...models.tree_axis import TreeAxis
from ...types import UNSET, Response, Unset


def _get_kwargs(
    job_id: str,
    *,
    axis: None | TreeAxis | Unset = UNSET,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_axis: None | str | Unset
    if isinstance(axis, Unset):
        json_axis = UNSET
    elif isinstance(axis, str):
        json_axis = axis
    else:
        json_axis = axis
    params["axis"] = json_axis

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/jobs/{job_id}/tree.newick".format(
            job_id=quote(str(job_id), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> ProblemDetails | str:
    if response.status_code == 200:
        response_200 = response.text
        return response_200

    response_default = ProblemDetails.from_dict(response.json())

    return response_default


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[ProblemDetails | str]:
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
    axis: None | TreeAxis | Unset = UNSET,
) -> Response[ProblemDetails | str]:
    """Get Tree Newick

     Get the merge tree in Newick format, with leaves named by the id column.

    Args:
        job_id (str): The job's id.
        axis (None | TreeAxis | Unset): `columns` selects the column tree of `axis: both`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ProblemDetails | str]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        axis=axis,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    axis: None | TreeAxis | Unset = UNSET,
) -> ProblemDetails | str | None:
    """Get Tree Newick

     Get the merge tree in Newick format, with leaves named by the id column.

    Args:
        job_id (str): The job's id.
        axis (None | TreeAxis | Unset): `columns` selects the column tree of `axis: both`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ProblemDetails | str
    """

    return sync_detailed(
        job_id=job_id,
        client=client,
        axis=axis,
    ).parsed


async def asyncio_detailed(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    axis: None | TreeAxis | Unset = UNSET,
) -> Response[ProblemDetails | str]:
    """Get Tree Newick

     Get the merge tree in Newick format, with leaves named by the id column.

    Args:
        job_id (str): The job's id.
        axis (None | TreeAxis | Unset): `columns` selects the column tree of `axis: both`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ProblemDetails | str]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        axis=axis,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    job_id: str,
    *,
    client: AuthenticatedClient | Client,
    axis: None | TreeAxis | Unset = UNSET,
) -> ProblemDetails | str | None:
    """Get Tree Newick

     Get the merge tree in Newick format, with leaves named by the id column.

    Args:
        job_id (str): The job's id.
        axis (None | TreeAxis | Unset): `columns` selects the column tree of `axis: both`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ProblemDetails | str
    """

    return (
        await asyncio_detailed(
            job_id=job_id,
            client=client,
            axis=axis,
        )
    ).parsed
