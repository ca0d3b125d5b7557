"""Upload, list and delete datasets."""

from typing import Annotated, Any

from fastapi import Query, Request, Response

from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Lifetime
from partita.tables.formats import FORMAT_NAMES
from partita_service import submission
from partita_service.json_body import compute_digest
from partita_service.responses import build_json_response, build_page_response, serialize_dataset
from partita_service.routes.parameters import Context, Cursor, DatasetId, IdempotencyKey, Limit
from partita_service.routes.strict import create_router
from partita_service.uploads import receive_upload
from partita_workers.resources import DatasetList, StoredDataset
from partita_workers.settings import get_settings
from partita_workers.store import datasets
from partita_workers.store.datasets import DatasetRecord

router = create_router("datasets")

FILE_SCHEMA = {
    "type": "string",
    "format": "binary",
    "description": f"{FORMAT_NAMES}; optionally gzipped, or alone in a zip archive.",
}


def describe_upload_form(**field_schemas: Any) -> dict[str, Any]:
    """Return the OpenAPI content of a multipart form with `file` and the given fields."""
    properties = {"file": FILE_SCHEMA, **field_schemas}
    schema = {"type": "object", "required": ["file"], "properties": properties}
    return {"multipart/form-data": {"schema": schema}}


class UploadOptions(ReadOptions):
    ttl: Lifetime | None = None
    """Seconds to keep the dataset. By default it is kept until deleted."""


@router.post(
    "/datasets",
    status_code=201,
    response_model=StoredDataset,
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {
                "application/octet-stream": {"schema": FILE_SCHEMA},
                **describe_upload_form(),
            },
        }
    },
)
async def create_dataset(
    request: Request,
    context: Context,
    options: Annotated[UploadOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Upload a table, as the raw body or as multipart `file`. Returns the inferred schema."""
    ttl = options.ttl or get_settings().ttl
    read_options = ReadOptions(**options.model_dump(exclude={"ttl"}))
    async with receive_upload(request) as upload:

        def store_dataset() -> DatasetRecord:
            idempotency = submission.build_idempotency(
                idempotency_key,
                lambda: compute_digest([upload.compute_digest(), options.model_dump()]),
            )
            if idempotency and (
                existing := datasets.find_by_idempotency_key(context.owner, idempotency)
            ):
                return existing
            table = upload.read_table(read_options)
            return datasets.add_dataset(context.owner, table, ttl, idempotency=idempotency)

        record = await upload.run_with_limiter(store_dataset)
    location = f"{context.root_path}/datasets/{record.id}"
    return build_json_response(serialize_dataset(record), 201, location)


@router.get("/datasets", response_model=DatasetList)
def list_datasets(context: Context, cursor: Cursor = None, limit: Limit = 50) -> Response:
    """List your datasets, newest first."""
    start_cursor = int(cursor) if cursor else None
    records, next_cursor = datasets.list_datasets(context.owner, start_cursor, limit)
    return build_page_response([serialize_dataset(record) for record in records], next_cursor)


@router.get("/datasets/{dataset_id}", response_model=StoredDataset)
def get_dataset(context: Context, dataset_id: DatasetId) -> Response:
    """Get a dataset's columns and first rows."""
    return build_json_response(serialize_dataset(datasets.get_dataset(context.owner, dataset_id)))


@router.delete("/datasets/{dataset_id}", status_code=204)
def delete_dataset(
    context: Context,
    dataset_id: DatasetId,
    cascade: Annotated[
        bool, Query(description="Also cancel and delete its jobs. Published models remain.")
    ] = False,
) -> None:
    """Delete a dataset. Without `cascade`, its jobs keep their results and can still predict."""
    datasets.delete_dataset(context.owner, dataset_id, cascade=cascade)
