from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.problem_details import ProblemDetails
from ...models.publish_request import PublishRequest
from ...models.published_model import PublishedModel
from ...types import UNSET, Response, Unset


def _get_kwargs(
    name: str,
    *,
    body: PublishRequest,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["idempotency-key"] = idempotency_key

    _kwargs: dict[str, Any] = {
        "method": "put",
        "url": "/models/{name}".format(
            name=quote(str(name), safe=""),
        ),
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> ProblemDetails | PublishedModel:
    if response.status_code == 200:
        response_200 = PublishedModel.from_dict(response.json())

        return response_200

    response_default = ProblemDetails.from_dict(response.json())

    return response_default


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[ProblemDetails | PublishedModel]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: PublishRequest,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[ProblemDetails | PublishedModel]:
    """Put Model

     Publish a job as a model's next version, or make an earlier version the current one.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (PublishRequest): A job to publish, or an earlier version to make current. Give
            exactly one.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ProblemDetails | PublishedModel]
    """

    kwargs = _get_kwargs(
        name=name,
        body=body,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: PublishRequest,
    idempotency_key: None | str | Unset = UNSET,
) -> ProblemDetails | PublishedModel | None:
    """Put Model

     Publish a job as a model's next version, or make an earlier version the current one.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (PublishRequest): A job to publish, or an earlier version to make current. Give
            exactly one.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ProblemDetails | PublishedModel
    """

    return sync_detailed(
        name=name,
        client=client,
        body=body,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: PublishRequest,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[ProblemDetails | PublishedModel]:
    """Put Model

     Publish a job as a model's next version, or make an earlier version the current one.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (PublishRequest): A job to publish, or an earlier version to make current. Give
            exactly one.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ProblemDetails | PublishedModel]
    """

    kwargs = _get_kwargs(
        name=name,
        body=body,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: PublishRequest,
    idempotency_key: None | str | Unset = UNSET,
) -> ProblemDetails | PublishedModel | None:
    """Put Model

     Publish a job as a model's next version, or make an earlier version the current one.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (PublishRequest): A job to publish, or an earlier version to make current. Give
            exactly one.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ProblemDetails | PublishedModel
    """

    return (
        await asyncio_detailed(
            name=name,
            client=client,
            body=body,
            idempotency_key=idempotency_key,
        )
    ).parsed
