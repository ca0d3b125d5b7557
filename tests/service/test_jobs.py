import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stack import KMEANS, LONG_RUNNING_SPEC, assert_problem, make_uniform_table, wait_until
from tests.support import DATA

ROWS = {"columns": ["x"], "rows": [[0.5], [1.0], [9.0], [10.5], [20.0]]}


def test_job_is_accepted_then_polled(client, customers):
    response = client.post("/jobs", json={"dataset": customers} | KMEANS)
    assert response.status_code == 202
    job = client.request_json("GET", response.headers["location"], params={"wait": 60})
    assert client.wait(job)["result"]["k"] == 3
    job = client.wait(job)
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert (job["attempts"], job["error"], job["expires_at"]) == (1, None, None)


def test_upload_job_waits_and_includes_labels(client):
    response = client.post(
        "/jobs/upload?wait=60&include=labels,tree",
        files={"file": (DATA / "iris.csv").read_bytes()},
        data={"spec": json.dumps({"method": {"name": "hierarchical", "linkage": "ward", "k": 3}})},
    )
    result = client.wait(response.json())["result"]
    assert response.status_code == 200
    assert (len(result["labels"]), len(result["tree"]["linkage"])) == (150, 149)


def test_json_body_ignores_content_type(client):
    body = json.dumps({"dataset": ROWS} | KMEANS)
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert client.post("/jobs", content=body, headers=form).status_code == 202


def test_validate_only_resolves_spec_and_stores_nothing(client):
    before = (
        client.request_json("GET", "/datasets?limit=1"),
        client.request_json("GET", "/jobs?limit=1"),
    )
    spec = client.request_json("POST", "/jobs?validate_only=true", json={"dataset": ROWS} | KMEANS)
    assert (spec["prepare"]["scale"], spec["columns"]["use"]) == ("none", ["x"])
    after = (
        client.request_json("GET", "/datasets?limit=1"),
        client.request_json("GET", "/jobs?limit=1"),
    )
    assert [page["next_cursor"] for page in after] == [page["next_cursor"] for page in before]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ({"name": "kmeans", "nstarts": 3}, ["method:", "'nstarts'", "'n_starts'"]),
        ({"name": "k-means"}, ["'k-means'", "'kmeans'"]),
        ({"k": 3}, ["name"]),
        ({"name": "kmeans", "k": True}, ["method.k:"]),
        ({"name": "kmeans", "k": {"min": 5, "max": 2}}, ["method.k:", "min"]),
        ({"name": "kmeans", "k": 6}, ["distinct"]),
    ],
)
def test_invalid_spec_error_names_field(client, method, expected):
    detail = assert_problem(client.post("/jobs", json={"dataset": ROWS, "method": method}), 422)
    assert all(fragment in detail for fragment in expected), detail


@pytest.mark.parametrize("body", ["", "{", '{"seed": NaN}', "[" * 5000, "null", '"\\ud800"'])
def test_malformed_body_is_rejected(client, body):
    assert_problem(client.post("/jobs", content=body), 422)


def test_validation_error_list_is_truncated(client):
    response = client.post("/jobs", json={"dataset": ROWS, "columns": {"use": [1] * 500}})
    assert "more" in assert_problem(response, 422)
    assert len(response.content) < 2000


def test_unknown_resource_returns_problem(client):
    assert_problem(client.get("/jobs/nothing"), 404, "job_not_found")
    assert_problem(
        client.post("/jobs", json={"dataset": {"id": "x:jobs"}}), 404, "dataset_not_found"
    )
    assert_problem(client.get("/nowhere"), 404)
    assert_problem(client.put("/jobs"), 405)


def test_failed_job_has_error_and_no_result(client):
    job = client.wait(client.submit({"rows": [[2], [2], [7], [7]]}, KMEANS))
    assert (job["status"], job["error"]["code"]) == ("failed", "no_candidate")
    assert_problem(client.get(f"/jobs/{job['id']}/labels"), 409, "no_result")


def test_concurrent_idempotent_requests_create_one_job(client):
    key = {"idempotency-key": str(uuid.uuid4())}

    def post_job(_):
        return client.request_json("POST", "/jobs", json={"dataset": ROWS} | KMEANS, headers=key)

    previous_dataset = client.upload("iris.csv")
    with ThreadPoolExecutor(8) as pool:
        jobs = list(pool.map(post_job, range(8)))
    assert len({job["id"] for job in jobs}) == 1
    assert (
        client.request_json("GET", "/datasets?limit=2")["items"][1]["id"] == previous_dataset["id"]
    )
    other = client.post("/jobs", json={"dataset": ROWS, "seed": 1} | KMEANS, headers=key)
    assert_problem(other, 409, "idempotency_conflict")


def test_upload_job_idempotency_compares_file_content(client):
    def post_job(name):
        files, data = {"file": (DATA / name).read_bytes()}, {"spec": json.dumps(KMEANS)}
        return client.post("/jobs/upload", files=files, data=data, headers={"idempotency-key": "u"})

    assert post_job("iris.csv").json()["id"] == post_job("iris.csv").json()["id"]
    assert_problem(post_job("ruspini.csv"), 409)


def test_lists_paginate_and_filter(client):
    dataset = client.upload("ruspini.csv")
    ids = [client.run(dataset, KMEANS | {"seed": seed})["id"] for seed in range(3)]
    query = {"dataset": dataset["id"], "limit": 2}
    first = client.request_json("GET", "/jobs", params=query)
    second = client.request_json("GET", "/jobs", params=query | {"cursor": first["next_cursor"]})
    assert [job["id"] for job in first["items"] + second["items"]] == ids[::-1]
    assert second["next_cursor"] is None
    assert client.request_json("GET", "/jobs", params=query | {"status": "failed"})["items"] == []
    assert client.request_json("GET", "/jobs?status=succeeded&limit=1")["items"][0]["id"] == ids[-1]


def test_long_job_streams_progress_does_not_block_quick_job_and_is_cancellable(client, customers):
    dataset = client.upload(make_uniform_table())
    job = client.submit(dataset, LONG_RUNNING_SPEC)
    with client.stream("GET", job["links"]["events"]) as stream:
        lines = stream.iter_lines()
        progress = next(line for line in lines if '"total":21' in line)
        assert json.loads(progress.removeprefix("data: "))["progress"]["stage"] == "fitting"

        client.run(customers, KMEANS)
        assert client.request_json("GET", f"/jobs/{job['id']}?wait=0.1")["status"] == "running"
        assert_problem(client.delete(f"/datasets/{dataset['id']}"), 409, "dataset_in_use")

        assert client.request_json("POST", job["links"]["cancel"])["status"] == "cancelled"
        assert "event: end" in list(lines)
    assert client.delete(f"/datasets/{dataset['id']}").status_code == 204


def test_cancel_does_not_change_finished_job(client, customers):
    job = client.run(customers, KMEANS)
    assert client.request_json("POST", f"/jobs/{job['id']}/cancel") == job


def test_job_fails_at_timeout(client):
    job = client.wait(
        client.submit(client.upload(make_uniform_table()), LONG_RUNNING_SPEC | {"timeout": 1})
    )
    assert (job["status"], job["error"]["code"]) == ("failed", "deadline_exceeded")


def test_ttl_expires_jobs_and_datasets(client):
    dataset = client.upload("ruspini.csv", ttl=2)
    job = client.submit(dataset, KMEANS | {"ttl": 1})
    wait_until(lambda: client.get(f"/jobs/{job['id']}").status_code == 404)
    wait_until(lambda: client.get(f"/datasets/{dataset['id']}").status_code == 404)


def test_implicit_dataset_is_deleted_with_its_last_job(client):
    first = client.run(ROWS, KMEANS)
    second = client.wait(client.request_json("POST", "/jobs", json=first["spec"]))
    path = f"/datasets/{first['spec']['dataset']['id']}"
    client.delete(f"/jobs/{first['id']}")
    assert client.request_json("GET", path)["came_with_job"]
    client.delete(f"/jobs/{second['id']}")
    assert client.get(path).status_code == 404


def test_metrics_count_jobs_by_method(client, customers):
    def count_succeeded_jobs():
        name = 'partita_jobs_total{method="kmeans",status="succeeded"} '
        lines = client.get("/metrics").text.splitlines()
        assert 'partita_workers{queue="fit"} 1.0' in lines
        assert any(line.startswith("partita_run_seconds_bucket") for line in lines)
        return next(float(line.removeprefix(name)) for line in lines if line.startswith(name))

    wait_until(lambda: not client.request_json("GET", "/jobs?status=queued")["items"])
    client.run(customers, KMEANS)
    before = count_succeeded_jobs()
    client.run(customers, KMEANS)
    assert count_succeeded_jobs() == before + 1


def test_log_has_request_id_and_no_cell_values(stack, client):
    rows = {"records": [{"x": x, "secret": f"confidential {x}"} for x in (1.5, 2, 8, 9)]}
    headers = {"x-request-id": "traced"}
    job = client.wait(
        client.request_json("POST", "/jobs", json={"dataset": rows} | KMEANS, headers=headers)
    )

    def find_success_lines():
        lines = [json.loads(line) for line in stack.read_log().splitlines() if job["id"] in line]
        return [line for line in lines if line["message"] == "job succeeded"]

    assert wait_until(find_success_lines)[0]["request_id"] == "traced"
    assert "confidential" not in stack.read_log()


def test_docs_page_loads_no_external_assets(client):
    page = client.get("/docs").text
    assert "https://" not in page
    assert client.get("/docs/assets/swagger-ui-bundle.js").is_success


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/jobs?stats=failed", "Did you mean 'status'?"),
        ("/jobs?limit=1&limit=2", "repeated"),
        ("/methods?name=gmm", "takes none"),
        ("/jobs/x?include=probabilities", "labels,tree"),
    ],
)
def test_invalid_query_parameter_error_names_parameter(client, path, expected):
    assert expected in assert_problem(client.get(path), 422, "invalid_request")


def test_string_instead_of_object_error_shows_example(client):
    detail = assert_problem(client.post("/jobs", json={"dataset": "x", "method": "kmeans"}), 422)
    assert '{"id": "..."}' in detail
    assert '{"name": "kmeans"}' in detail
