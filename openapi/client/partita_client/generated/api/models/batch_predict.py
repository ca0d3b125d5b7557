from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.batch_predict_request import BatchPredictRequest
from ...models.job import Job
from ...models.problem_details import ProblemDetails
from ...types import UNSET, Response, Unset


def _get_kwargs(
    name: str,
    *,
    body: BatchPredictRequest,
    version: int | None | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["idempotency-key"] = idempotency_key

    params: dict[str, Any] = {}

    json_version: int | None | Unset
    if isinstance(version, Unset):
        json_version = UNSET
    else:
        json_version = version
    params["version"] = json_version

    params["wait"] = wait

    json_include: None | str | Unset
    if isinstance(include, Unset):
        json_include = UNSET
    else:
        json_include = include
    params["include"] = json_include

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/models/{name}/batch-predict".format(
            name=quote(str(name), safe=""),
        ),
        "params": params,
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

    if response.status_code == 202:
        response_202 = Job.from_dict(response.json())

        return response_202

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
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: BatchPredictRequest,
    version: int | None | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Job | ProblemDetails]:
    """Batch Predict

     Submit a job that labels the rows, describes them, and compares them with the fitted ones.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        version (int | None | Unset): A version. By default, the current one.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (BatchPredictRequest): New rows for a published model to label, as a job.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        name=name,
        body=body,
        version=version,
        wait=wait,
        include=include,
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
    body: BatchPredictRequest,
    version: int | None | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Job | ProblemDetails | None:
    """Batch Predict

     Submit a job that labels the rows, describes them, and compares them with the fitted ones.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        version (int | None | Unset): A version. By default, the current one.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (BatchPredictRequest): New rows for a published model to label, as a job.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Job | ProblemDetails
    """

    return sync_detailed(
        name=name,
        client=client,
        body=body,
        version=version,
        wait=wait,
        include=include,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: BatchPredictRequest,
    version: int | None | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Job | ProblemDetails]:
    """Batch Predict

     Submit a job that labels the rows, describes them, and compares them with the fitted ones.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        version (int | None | Unset): A version. By default, the current one.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (BatchPredictRequest): New rows for a published model to label, as a job.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        name=name,
        body=body,
        version=version,
        wait=wait,
        include=include,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: BatchPredictRequest,
    version: int | None | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Job | ProblemDetails | None:
    """Batch Predict

     Submit a job that labels the rows, describes them, and compares them with the fitted ones.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        version (int | None | Unset): A version. By default, the current one.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (BatchPredictRequest): New rows for a published model to label, as a job.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Job | ProblemDetails
    """

    return (
        await asyncio_detailed(
            name=name,
            client=client,
            body=body,
            version=version,
            wait=wait,
            include=include,
            idempotency_key=idempotency_key,
        )
    ).parsed
