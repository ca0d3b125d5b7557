from http import HTTPStatus
from io import BytesIO
from typing import Any
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.plot_kind import PlotKind
from ...models.problem_details import ProblemDetails
from ...models.tree_axis import TreeAxis
from ...types import UNSET, File, Response, Unset


def _get_kwargs(
    job_id: str,
    kind: PlotKind,
    *,
    x: None | str | Unset = UNSET,
    y: None | str | Unset = UNSET,
    marker_column: None | str | Unset = UNSET,
    annotation_columns: list[str] | Unset = UNSET,
    annotation_dataset: None | str | Unset = UNSET,
    axis: None | TreeAxis | Unset = UNSET,
    width: int | None | Unset = UNSET,
    height: int | None | Unset = UNSET,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_x: None | str | Unset
    if isinstance(x, Unset):
        json_x = UNSET
    else:
        json_x = x
    params["x"] = json_x

    json_y: None | str | Unset
    if isinstance(y, Unset):
        json_y = UNSET
    else:
        json_y = y
    params["y"] = json_y

    json_marker_column: None | str | Unset
    if isinstance(marker_column, Unset):
        json_marker_column = UNSET
    else:
        json_marker_column = marker_column
    params["marker_column"] = json_marker_column

    json_annotation_columns: list[str] | Unset = UNSET
    if not isinstance(annotation_columns, Unset):
        json_annotation_columns = annotation_columns

    params["annotation_columns"] = json_annotation_columns

    json_annotation_dataset: None | str | Unset
    if isinstance(annotation_dataset, Unset):
        json_annotation_dataset = UNSET
    else:
        json_annotation_dataset = annotation_dataset
    params["annotation_dataset"] = json_annotation_dataset

    json_axis: None | str | Unset
    if isinstance(axis, Unset):
        json_axis = UNSET
    elif isinstance(axis, str):
        json_axis = axis
    else:
        json_axis = axis
    params["axis"] = json_axis

    json_width: int | None | Unset
    if isinstance(width, Unset):
        json_width = UNSET
    else:
        json_width = width
    params["width"] = json_width

    json_height: int | None | Unset
    if isinstance(height, Unset):
        json_height = UNSET
    else:
        json_height = height
    params["height"] = json_height

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/jobs/{job_id}/plots/{kind}.svg".format(
            job_id=quote(str(job_id), safe=""),
            kind=quote(str(kind), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> File | ProblemDetails:
    if response.status_code == 200:
        response_200 = File(payload=BytesIO(response.content))

        return response_200

    response_default = ProblemDetails.from_dict(response.json())

    return response_default


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[File | ProblemDetails]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    job_id: str,
    kind: PlotKind,
    *,
    client: AuthenticatedClient | Client,
    x: None | str | Unset = UNSET,
    y: None | str | Unset = UNSET,
    marker_column: None | str | Unset = UNSET,
    annotation_columns: list[str] | Unset = UNSET,
    annotation_dataset: None | str | Unset = UNSET,
    axis: None | TreeAxis | Unset = UNSET,
    width: int | None | Unset = UNSET,
    height: int | None | Unset = UNSET,
) -> Response[File | ProblemDetails]:
    """Get Plot Svg

     Draw a plot as SVG.

    Args:
        job_id (str): The job's id.
        kind (PlotKind): A kind of plot.
        x (None | str | Unset): For `scatter`: the column of the horizontal axis. Any column of
            the table.
        y (None | str | Unset): For `scatter`: the column of the vertical axis. Without it, each
            cluster is a strip.
        marker_column (None | str | Unset): For `scatter` and `contours`: the column whose levels
            set the shapes of the markers.
        annotation_columns (list[str] | Unset): For `heatmap`: columns to draw as bars beside the
            rows. Repeat the parameter, or separate
            the names with commas.
        annotation_dataset (None | str | Unset): For `heatmap`: the id of a dataset with one row
            for each used column, such as a sample
            sheet. Its columns become bars above the columns: those in `annotation_columns`, or all.
        axis (None | TreeAxis | Unset): For `dendrogram`: `columns` selects the column tree of a
            job with `axis: both`.
        width (int | None | Unset): The width of the image in pixels. By default 1,200, or more if
            the names require it.
        height (int | None | Unset): The height of the image in pixels. By default it depends on
            the content.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[File | ProblemDetails]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        kind=kind,
        x=x,
        y=y,
        marker_column=marker_column,
        annotation_columns=annotation_columns,
        annotation_dataset=annotation_dataset,
        axis=axis,
        width=width,
        height=height,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    job_id: str,
    kind: PlotKind,
    *,
    client: AuthenticatedClient | Client,
    x: None | str | Unset = UNSET,
    y: None | str | Unset = UNSET,
    marker_column: None | str | Unset = UNSET,
    annotation_columns: list[str] | Unset = UNSET,
    annotation_dataset: None | str | Unset = UNSET,
    axis: None | TreeAxis | Unset = UNSET,
    width: int | None | Unset = UNSET,
    height: int | None | Unset = UNSET,
) -> File | ProblemDetails | None:
    """Get Plot Svg

     Draw a plot as SVG.

    Args:
        job_id (str): The job's id.
        kind (PlotKind): A kind of plot.
        x (None | str | Unset): For `scatter`: the column of the horizontal axis. Any column of
            the table.
        y (None | str | Unset): For `scatter`: the column of the vertical axis. Without it, each
            cluster is a strip.
        marker_column (None | str | Unset): For `scatter` and `contours`: the column whose levels
            set the shapes of the markers.
        annotation_columns (list[str] | Unset): For `heatmap`: columns to draw as bars beside the
            rows. Repeat the parameter, or separate
            the names with commas.
        annotation_dataset (None | str | Unset): For `heatmap`: the id of a dataset with one row
            for each used column, such as a sample
            sheet. Its columns become bars above the columns: those in `annotation_columns`, or all.
        axis (None | TreeAxis | Unset): For `dendrogram`: `columns` selects the column tree of a
            job with `axis: both`.
        width (int | None | Unset): The width of the image in pixels. By default 1,200, or more if
            the names require it.
        height (int | None | Unset): The height of the image in pixels. By default it depends on
            the content.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        File | ProblemDetails
    """

    return sync_detailed(
        job_id=job_id,
        kind=kind,
        client=client,
        x=x,
        y=y,
        marker_column=marker_column,
        annotation_columns=annotation_columns,
        annotation_dataset=annotation_dataset,
        axis=axis,
        width=width,
        height=height,
    ).parsed


async def asyncio_detailed(
    job_id: str,
    kind: PlotKind,
    *,
    client: AuthenticatedClient | Client,
    x: None | str | Unset = UNSET,
    y: None | str | Unset = UNSET,
    marker_column: None | str | Unset = UNSET,
    annotation_columns: list[str] | Unset = UNSET,
    annotation_dataset: None | str | Unset = UNSET,
    axis: None | TreeAxis | Unset = UNSET,
    width: int | None | Unset = UNSET,
    height: int | None | Unset = UNSET,
) -> Response[File | ProblemDetails]:
    """Get Plot Svg

     Draw a plot as SVG.

    Args:
        job_id (str): The job's id.
        kind (PlotKind): A kind of plot.
        x (None | str | Unset): For `scatter`: the column of the horizontal axis. Any column of
            the table.
        y (None | str | Unset): For `scatter`: the column of the vertical axis. Without it, each
            cluster is a strip.
        marker_column (None | str | Unset): For `scatter` and `contours`: the column whose levels
            set the shapes of the markers.
        annotation_columns (list[str] | Unset): For `heatmap`: columns to draw as bars beside the
            rows. Repeat the parameter, or separate
            the names with commas.
        annotation_dataset (None | str | Unset): For `heatmap`: the id of a dataset with one row
            for each used column, such as a sample
            sheet. Its columns become bars above the columns: those in `annotation_columns`, or all.
        axis (None | TreeAxis | Unset): For `dendrogram`: `columns` selects the column tree of a
            job with `axis: both`.
        width (int | None | Unset): The width of the image in pixels. By default 1,200, or more if
            the names require it.
        height (int | None | Unset): The height of the image in pixels. By default it depends on
            the content.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[File | ProblemDetails]
    """

    kwargs = _get_kwargs(
        job_id=job_id,
        kind=kind,
        x=x,
        y=y,
        marker_column=marker_column,
        annotation_columns=annotation_columns,
        annotation_dataset=annotation_dataset,
        axis=axis,
        width=width,
        height=height,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    job_id: str,
    kind: PlotKind,
    *,
    client: AuthenticatedClient | Client,
    x: None | str | Unset = UNSET,
    y: None | str | Unset = UNSET,
    marker_column: None | str | Unset = UNSET,
    annotation_columns: list[str] | Unset = UNSET,
    annotation_dataset: None | str | Unset = UNSET,
    axis: None | TreeAxis | Unset = UNSET,
    width: int | None | Unset = UNSET,
    height: int | None | Unset = UNSET,
) -> File | ProblemDetails | None:
    """Get Plot Svg

     Draw a plot as SVG.

    Args:
        job_id (str): The job's id.
        kind (PlotKind): A kind of plot.
        x (None | str | Unset): For `scatter`: the column of the horizontal axis. Any column of
            the table.
        y (None | str | Unset): For `scatter`: the column of the vertical axis. Without it, each
            cluster is a strip.
        marker_column (None | str | Unset): For `scatter` and `contours`: the column whose levels
            set the shapes of the markers.
        annotation_columns (list[str] | Unset): For `heatmap`: columns to draw as bars beside the
            rows. Repeat the parameter, or separate
            the names with commas.
        annotation_dataset (None | str | Unset): For `heatmap`: the id of a dataset with one row
            for each used column, such as a sample
            sheet. Its columns become bars above the columns: those in `annotation_columns`, or all.
        axis (None | TreeAxis | Unset): For `dendrogram`: `columns` selects the column tree of a
            job with `axis: both`.
        width (int | None | Unset): The width of the image in pixels. By default 1,200, or more if
            the names require it.
        height (int | None | Unset): The height of the image in pixels. By default it depends on
            the content.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        File | ProblemDetails
    """

    return (
        await asyncio_detailed(
            job_id=job_id,
            kind=kind,
            client=client,
            x=x,
            y=y,
            marker_column=marker_column,
            annotation_columns=annotation_columns,
            annotation_dataset=annotation_dataset,
            axis=axis,
            width=width,
            height=height,
        )
    ).parsed
