"""What is sent over HTTP is what is clustered and returned."""

import gzip
import io
import json

import polars as pl
import pytest

from tests.stack import assert_problem

KMEANS = {"method": {"name": "kmeans", "k": 2}, "columns": {"id": "key", "use": ["x"]}}


def submit_file(client, content, spec=KMEANS, **options):
    response = client.post(
        "/jobs/upload",
        params={"wait": 120, **options},
        files={"file": ("table", content)},
        data={"spec": json.dumps(spec)},
    )
    assert response.json().get("status") == "succeeded", response.text
    return response.json()


def read_export(client, job, path="labels.csv"):
    return pl.read_csv(
        io.BytesIO(client.get(f"/jobs/{job['id']}/{path}").content), infer_schema=False
    )


@pytest.mark.parametrize("path", ["labels.csv", "labels.csv?rows=true"])
def test_exported_ids_are_as_sent(client, path):
    ids = ["1.1", "1.10", "2E2", "+447900000000", "1.20", "3"]
    content = pl.DataFrame({"key": ids, "x": [1.5, 2, 3, 7, 8, 9]}).write_csv().encode()
    assert read_export(client, submit_file(client, content), path)["key"].to_list() == ids


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_inline_ids_beyond_64_bits_keep_every_digit(client, compress):
    ids = [10**22 + row for row in range(4)]
    records = [{"key": each, "x": row + 0.5} for row, each in enumerate(ids)]
    body = compress(json.dumps(KMEANS | {"dataset": {"records": records}}).encode())
    job = client.post(
        "/jobs?wait=120", content=body, headers={"idempotency-key": compress.__name__}
    )
    assert read_export(client, job.json())["key"].to_list() == list(map(str, ids))


def test_gzipped_json_has_the_same_size_limit(client):
    body = gzip.compress(b" " * 2**20, 1) * 300
    assert "PARTITA_MAX_JSON" in assert_problem(client.post("/jobs", content=body), 413)
    assert "gzip" in assert_problem(client.post("/jobs", content=body[:50]), 422)


def test_skipped_rows_are_reported_and_exports_join_to_the_file(client):
    content = b"key,x\na,1.5\n,\nb,2.5\nc,8.5\nd,9.5\n"
    job = submit_file(client, content)
    assert [warning["code"] for warning in job["result"]["warnings"]] == ["empty_rows_skipped"]
    export = read_export(client, job)
    source_rows = export["source_row"].cast(int)
    assert pl.read_csv(content)["key"].gather(source_rows).to_list() == list("abcd")

    body = {"dataset": {"id": job["spec"]["dataset"]["id"]}}
    warnings = client.post(f"/jobs/{job['id']}/predict", json=body).json()["warnings"]
    assert [(each["row"], each["code"]) for each in warnings] == [(None, "empty_rows_skipped")]


def test_prediction_uses_the_stored_schema(client):
    content = b"level,x\n" + b"1.10,1.5\n1.1,8.5\nb,-999\n" * 4
    spec = {"method": {"name": "kmedoids", "k": 3}, "columns": {"types": {"level": "nominal"}}}
    job = submit_file(client, content, spec, missing="-999")
    body = {"dataset": {"records": [{"level": "1.10", "x": -999}]}}
    predicted = client.post(f"/jobs/{job['id']}/predict", json=body).json()
    assert predicted["labels"] == [int(read_export(client, job)["label"][0])]
    assert [(each["column"], each["code"]) for each in predicted["warnings"]] == [
        ("x", "missing_value")
    ]


@pytest.mark.parametrize("removed_bytes", [7, 12, 30])
def test_multipart_body_that_ends_inside_the_spec_is_rejected(client, removed_bytes):
    body = (
        '--b\r\nContent-Disposition: form-data; name="file"; filename="t"\r\n\r\nx\n1\n2\n9\r\n'
        f'--b\r\nContent-Disposition: form-data; name="spec"\r\n\r\n{json.dumps(KMEANS)}'
        "\r\n--b--\r\n"
    )[:-removed_bytes]
    headers = {"content-type": "multipart/form-data; boundary=b"}
    response = client.post("/jobs/upload", content=body, headers=headers)
    assert "truncated" in assert_problem(response, 422)
