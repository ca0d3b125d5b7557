from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ...client import AuthenticatedClient, Client
from ...models.decimal_separator import DecimalSeparator
from ...models.file_format import FileFormat
from ...models.job import Job
from ...models.problem_details import ProblemDetails
from ...models.upload_batch_body import UploadBatchBody
from ...types import UNSET, Response, Unset


def _get_kwargs(
    name: str,
    *,
    body: UploadBatchBody,
    format_: FileFormat | None | Unset = UNSET,
    encoding: None | str | Unset = UNSET,
    delimiter: None | str | Unset = UNSET,
    decimal: DecimalSeparator | None | Unset = UNSET,
    header: bool | None | Unset = UNSET,
    skip_rows: int | None | Unset = UNSET,
    skip_footer: int | None | Unset = UNSET,
    sheet: None | str | Unset = UNSET,
    missing: None | str | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    version: int | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["idempotency-key"] = idempotency_key

    params: dict[str, Any] = {}

    json_format_: None | str | Unset
    if isinstance(format_, Unset):
        json_format_ = UNSET
    elif isinstance(format_, str):
        json_format_ = format_
    else:
        json_format_ = format_
    params["format"] = json_format_

    json_encoding: None | str | Unset
    if isinstance(encoding, Unset):
        json_encoding = UNSET
    else:
        json_encoding = encoding
    params["encoding"] = json_encoding

    json_delimiter: None | str | Unset
    if isinstance(delimiter, Unset):
        json_delimiter = UNSET
    else:
        json_delimiter = delimiter
    params["delimiter"] = json_delimiter

    json_decimal: None | str | Unset
    if isinstance(decimal, Unset):
        json_decimal = UNSET
    elif isinstance(decimal, str):
        json_decimal = decimal
    else:
        json_decimal = decimal
    params["decimal"] = json_decimal

    json_header: bool | None | Unset
    if isinstance(header, Unset):
        json_header = UNSET
    else:
        json_header = header
    params["header"] = json_header

    json_skip_rows: int | None | Unset
    if isinstance(skip_rows, Unset):
        json_skip_rows = UNSET
    else:
        json_skip_rows = skip_rows
    params["skip_rows"] = json_skip_rows

    json_skip_footer: int | None | Unset
    if isinstance(skip_footer, Unset):
        json_skip_footer = UNSET
    else:
        json_skip_footer = skip_footer
    params["skip_footer"] = json_skip_footer

    json_sheet: None | str | Unset
    if isinstance(sheet, Unset):
        json_sheet = UNSET
    else:
        json_sheet = sheet
    params["sheet"] = json_sheet

    json_missing: None | str | Unset
    if isinstance(missing, Unset):
        json_missing = UNSET
    else:
        json_missing = missing
    params["missing"] = json_missing

    params["wait"] = wait

    json_include: None | str | Unset
    if isinstance(include, Unset):
        json_include = UNSET
    else:
        json_include = include
    params["include"] = json_include

    json_version: int | None | Unset
    if isinstance(version, Unset):
        json_version = UNSET
    else:
        json_version = version
    params["version"] = json_version

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/models/{name}/batch-predict/upload".format(
            name=quote(str(name), safe=""),
        ),
        "params": params,
    }

    _kwargs["files"] = body.to_multipart()

    headers["Content-Type"] = "multipart/form-data; boundary=+++"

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
    body: UploadBatchBody,
    format_: FileFormat | None | Unset = UNSET,
    encoding: None | str | Unset = UNSET,
    delimiter: None | str | Unset = UNSET,
    decimal: DecimalSeparator | None | Unset = UNSET,
    header: bool | None | Unset = UNSET,
    skip_rows: int | None | Unset = UNSET,
    skip_footer: int | None | Unset = UNSET,
    sheet: None | str | Unset = UNSET,
    missing: None | str | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    version: int | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Job | ProblemDetails]:
    """Upload Batch

     Upload a table and submit a batch prediction. The table is deleted with the job.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        format_ (FileFormat | None | Unset): The file format. `csv` covers any delimiter, `sav` is
            SPSS and `dta` is Stata. Any file may
            be gzipped, or be the only table in a zip archive.
        encoding (None | str | Unset): The text encoding, such as `utf-8`, `utf-16` or `cp1252`.
        delimiter (None | str | Unset): The field separator, or `tab`.
        decimal (DecimalSeparator | None | Unset): The decimal separator. The other character, a
            space or an apostrophe may group thousands.
        header (bool | None | Unset): Whether the first row names the columns.
        skip_rows (int | None | Unset): Lines to skip above the table, such as a title.
        skip_footer (int | None | Unset): Rows to drop from the end, such as totals. 0 keeps them
            all.
        sheet (None | str | Unset): The name of a workbook's sheet. By default, the first that
            holds a table.
        missing (None | str | Unset): Additional missing-value tokens, separated by `|`, such as
            `unknown|-999`. A model applies
            them to new rows too.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        version (int | None | Unset): A version. By default, the current one.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (UploadBatchBody):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        name=name,
        body=body,
        format_=format_,
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        sheet=sheet,
        missing=missing,
        wait=wait,
        include=include,
        version=version,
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
    body: UploadBatchBody,
    format_: FileFormat | None | Unset = UNSET,
    encoding: None | str | Unset = UNSET,
    delimiter: None | str | Unset = UNSET,
    decimal: DecimalSeparator | None | Unset = UNSET,
    header: bool | None | Unset = UNSET,
    skip_rows: int | None | Unset = UNSET,
    skip_footer: int | None | Unset = UNSET,
    sheet: None | str | Unset = UNSET,
    missing: None | str | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    version: int | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Job | ProblemDetails | None:
    """Upload Batch

     Upload a table and submit a batch prediction. The table is deleted with the job.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        format_ (FileFormat | None | Unset): The file format. `csv` covers any delimiter, `sav` is
            SPSS and `dta` is Stata. Any file may
            be gzipped, or be the only table in a zip archive.
        encoding (None | str | Unset): The text encoding, such as `utf-8`, `utf-16` or `cp1252`.
        delimiter (None | str | Unset): The field separator, or `tab`.
        decimal (DecimalSeparator | None | Unset): The decimal separator. The other character, a
            space or an apostrophe may group thousands.
        header (bool | None | Unset): Whether the first row names the columns.
        skip_rows (int | None | Unset): Lines to skip above the table, such as a title.
        skip_footer (int | None | Unset): Rows to drop from the end, such as totals. 0 keeps them
            all.
        sheet (None | str | Unset): The name of a workbook's sheet. By default, the first that
            holds a table.
        missing (None | str | Unset): Additional missing-value tokens, separated by `|`, such as
            `unknown|-999`. A model applies
            them to new rows too.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        version (int | None | Unset): A version. By default, the current one.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (UploadBatchBody):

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
        format_=format_,
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        sheet=sheet,
        missing=missing,
        wait=wait,
        include=include,
        version=version,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: UploadBatchBody,
    format_: FileFormat | None | Unset = UNSET,
    encoding: None | str | Unset = UNSET,
    delimiter: None | str | Unset = UNSET,
    decimal: DecimalSeparator | None | Unset = UNSET,
    header: bool | None | Unset = UNSET,
    skip_rows: int | None | Unset = UNSET,
    skip_footer: int | None | Unset = UNSET,
    sheet: None | str | Unset = UNSET,
    missing: None | str | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    version: int | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Job | ProblemDetails]:
    """Upload Batch

     Upload a table and submit a batch prediction. The table is deleted with the job.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        format_ (FileFormat | None | Unset): The file format. `csv` covers any delimiter, `sav` is
            SPSS and `dta` is Stata. Any file may
            be gzipped, or be the only table in a zip archive.
        encoding (None | str | Unset): The text encoding, such as `utf-8`, `utf-16` or `cp1252`.
        delimiter (None | str | Unset): The field separator, or `tab`.
        decimal (DecimalSeparator | None | Unset): The decimal separator. The other character, a
            space or an apostrophe may group thousands.
        header (bool | None | Unset): Whether the first row names the columns.
        skip_rows (int | None | Unset): Lines to skip above the table, such as a title.
        skip_footer (int | None | Unset): Rows to drop from the end, such as totals. 0 keeps them
            all.
        sheet (None | str | Unset): The name of a workbook's sheet. By default, the first that
            holds a table.
        missing (None | str | Unset): Additional missing-value tokens, separated by `|`, such as
            `unknown|-999`. A model applies
            them to new rows too.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        version (int | None | Unset): A version. By default, the current one.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (UploadBatchBody):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Job | ProblemDetails]
    """

    kwargs = _get_kwargs(
        name=name,
        body=body,
        format_=format_,
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        sheet=sheet,
        missing=missing,
        wait=wait,
        include=include,
        version=version,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    name: str,
    *,
    client: AuthenticatedClient | Client,
    body: UploadBatchBody,
    format_: FileFormat | None | Unset = UNSET,
    encoding: None | str | Unset = UNSET,
    delimiter: None | str | Unset = UNSET,
    decimal: DecimalSeparator | None | Unset = UNSET,
    header: bool | None | Unset = UNSET,
    skip_rows: int | None | Unset = UNSET,
    skip_footer: int | None | Unset = UNSET,
    sheet: None | str | Unset = UNSET,
    missing: None | str | Unset = UNSET,
    wait: float | Unset = 0.0,
    include: None | str | Unset = UNSET,
    version: int | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Job | ProblemDetails | None:
    """Upload Batch

     Upload a table and submit a batch prediction. The table is deleted with the job.

    Args:
        name (str): The model's name: up to 100 letters, digits, `_`, `.` and `-`.
        format_ (FileFormat | None | Unset): The file format. `csv` covers any delimiter, `sav` is
            SPSS and `dta` is Stata. Any file may
            be gzipped, or be the only table in a zip archive.
        encoding (None | str | Unset): The text encoding, such as `utf-8`, `utf-16` or `cp1252`.
        delimiter (None | str | Unset): The field separator, or `tab`.
        decimal (DecimalSeparator | None | Unset): The decimal separator. The other character, a
            space or an apostrophe may group thousands.
        header (bool | None | Unset): Whether the first row names the columns.
        skip_rows (int | None | Unset): Lines to skip above the table, such as a title.
        skip_footer (int | None | Unset): Rows to drop from the end, such as totals. 0 keeps them
            all.
        sheet (None | str | Unset): The name of a workbook's sheet. By default, the first that
            holds a table.
        missing (None | str | Unset): Additional missing-value tokens, separated by `|`, such as
            `unknown|-999`. A model applies
            them to new rows too.
        wait (float | Unset): Seconds to wait for the job to finish, capped at 55. Default: 0.0.
        include (None | str | Unset): `labels`, `tree` or `labels,tree`: add these to the result,
            if it has them.
        version (int | None | Unset): A version. By default, the current one.
        idempotency_key (None | str | Unset): Makes a retry safe: the same key and request return
            the resource that the first request created, for as long as it exists.
        body (UploadBatchBody):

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
            format_=format_,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            header=header,
            skip_rows=skip_rows,
            skip_footer=skip_footer,
            sheet=sheet,
            missing=missing,
            wait=wait,
            include=include,
            version=version,
            idempotency_key=idempotency_key,
        )
    ).parsed
