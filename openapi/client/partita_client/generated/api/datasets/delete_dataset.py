from http import HTTPStatus
from typing import Any, cast
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.problem_details import ProblemDetails
from ...types import UNSET, Response, Unset


def _get_kwargs(
    dataset_id: str,
    *,
    cascade: bool | Unset = False,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["cascade"] = cascade

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "delete",
        "url": "/datasets/{dataset_id}".format(
            dataset_id=quote(str(dataset_id), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Any | ProblemDetails:
    if response.status_code == 204:
        response_204 = cast(Any, None)
        return response_204

    response_default = ProblemDetails.from_dict(response.json())

    return response_default


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[Any | ProblemDetails]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    dataset_id: str,
    *,
    client: AuthenticatedClient | Client,
    cascade: bool | Unset = False,
) -> Response[Any | ProblemDetails]:
    """Delete Dataset

     Delete a dataset. Without `cascade`, its jobs keep their results and can still predict.

    Args:
        dataset_id (str): The dataset's id.
        cascade (bool | Unset): Also cancel and delete its jobs. Published models remain. Default:
            False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Any | ProblemDetails]
    """

    kwargs = _get_kwargs(
        dataset_id=dataset_id,
        cascade=cascade,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    dataset_id: str,
    *,
    client: AuthenticatedClient | Client,
    cascade: bool | Unset = False,
) -> Any | ProblemDetails | None:
    """Delete Dataset

     Delete a dataset. Without `cascade`, its jobs keep their results and can still predict.

    Args:
        dataset_id (str): The dataset's id.
        cascade (bool | Unset): Also cancel and delete its jobs. Published models remain. Default:
            False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Any | ProblemDetails
    """

    return sync_detailed(
        dataset_id=dataset_id,
        client=client,
        cascade=cascade,
    ).parsed


async def asyncio_detailed(
    dataset_id: str,
    *,
    client: AuthenticatedClient | Client,
    cascade: bool | Unset = False,
) -> Response[Any | ProblemDetails]:
    """Delete Dataset

     Delete a dataset. Without `cascade`, its jobs keep their results and can still predict.

    Args:
        dataset_id (str): The dataset's id.
        cascade (bool | Unset): Also cancel and delete its jobs. Published models remain. Default:
            False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Any | ProblemDetails]
    """

    kwargs = _get_kwargs(
        dataset_id=dataset_id,
        cascade=cascade,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    dataset_id: str,
    *,
    client: AuthenticatedClient | Client,
    cascade: bool | Unset = False,
) -> Any | ProblemDetails | None:
    """Delete Dataset

     Delete a dataset. Without `cascade`, its jobs keep their results and can still predict.

    Args:
        dataset_id (str): The dataset's id.
        cascade (bool | Unset): Also cancel and delete its jobs. Published models remain. Default:
            False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Any | ProblemDetails
    """

    return (
        await asyncio_detailed(
            dataset_id=dataset_id,
            client=client,
            cascade=cascade,
        )
    ).parsed
