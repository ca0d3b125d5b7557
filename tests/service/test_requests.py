"""Large, stalled and abandoned requests, request metrics and trace context."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from partita_service.json_body import MIN_SUBPROCESS_BYTES
from tests.stack import KMEANS, Stack, assert_problem, suspend_processes, wait_until
from tests.support import CUSTOMERS

ROWS = {"columns": ["x"], "rows": [[0.5], [1.0], [9.0], [10.5], [20.0]]}
LARGE_PADDING = " " * MIN_SUBPROCESS_BYTES


@pytest.fixture(scope="module")
def short_timeout_stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("timeout"), body_timeout_seconds=1) as stack:
        yield stack


@contextmanager
def open_request(stack, request_line, *headers):
    """Send a request's head to the stack, and yield the socket."""
    url = httpx.URL(stack.url)
    with socket.create_connection((url.host, url.port), timeout=60) as connection:
        lines = [f"{request_line} HTTP/1.1", "Host: localhost", *headers, "", ""]
        connection.sendall("\r\n".join(lines).encode())
        yield connection


def find_log_lines(stack, text):
    return [json.loads(line) for line in stack.read_log().splitlines() if text in line]


def test_large_json_body_gives_same_job_as_small_one(client):
    body, headers = json.dumps({"dataset": ROWS} | KMEANS), {"idempotency-key": "padded"}
    large = client.request_json("POST", "/jobs", content=body + LARGE_PADDING, headers=headers)
    assert client.get_labels(client.wait(large)) == [0, 0, 1, 1, 2]
    assert client.request_json("POST", "/jobs", content=body, headers=headers)["id"] == large["id"]
    spec = client.request_json("POST", "/jobs?validate_only=true", content=body + LARGE_PADDING)
    assert spec["dataset"] == ROWS
    assert_problem(client.post("/jobs", content="{" + LARGE_PADDING), 422, "invalid_json")


@pytest.mark.parametrize(
    ("path", "body"),
    [("/jobs", {"dataset": ROWS} | KMEANS), ("/datasets", [{"x": 1.5}, {"x": 2.5}])],
    ids=["body", "file"],
)
def test_health_check_responds_while_large_json_is_parsed(stack, client, path, body):
    content = json.dumps(body) + LARGE_PADDING
    client.request_json("POST", path, content=content)
    parsers = stack.find_process("api").children()
    with ThreadPoolExecutor() as pool:
        with suspend_processes(parsers):
            request = pool.submit(client.request_json, "POST", path, content=content)
            with pytest.raises(TimeoutError):  # So the API process does not parse it itself.
                request.result(timeout=1)
            assert client.get("/healthz").is_success
        assert request.result()["id"]


@pytest.mark.parametrize("depth", [250, 300, 1000])
def test_deeply_nested_body_with_idempotency_key_is_rejected(client, depth):
    body = '{"dataset": {"rows": [[1, %s], [2, 2]]}}' % ("[" * depth + "1" + "]" * depth)
    response = client.post("/jobs", content=body, headers={"idempotency-key": "deep"})
    assert "nested" in assert_problem(response, 422)


@pytest.mark.parametrize(
    ("path", "content_type"),
    [
        ("/datasets", "text/csv"),
        ("/jobs/upload", "multipart/form-data; boundary=b"),
        ("/jobs", "application/json"),
    ],
)
def test_stalled_body_gets_408_and_connection_is_closed(short_timeout_stack, path, content_type):
    headers = (f"Content-Type: {content_type}", "Content-Length: 1000")
    with open_request(short_timeout_stack, f"POST {path}", *headers) as connection:
        connection.sendall(b"--b\r\n")
        with connection.makefile("rb") as stream:
            response = stream.read()
    assert response.startswith(b"HTTP/1.1 408")
    assert b"PARTITA_BODY_TIMEOUT_SECONDS" in response


def test_body_sent_one_byte_at_a_time_times_out(short_timeout_stack):
    headers = ("Content-Length: 1000", "X-Request-Id: one-byte")
    with open_request(short_timeout_stack, "POST /datasets", *headers) as connection:

        def send_byte_and_find_log():
            with suppress(ConnectionError):
                connection.sendall(b"1")
            return find_log_lines(short_timeout_stack, "one-byte")

        assert wait_until(send_byte_and_find_log)[0]["status"] == 408


def test_steady_upload_may_take_longer_than_body_timeout(short_timeout_stack):
    def iter_chunks():
        for _ in range(15):
            yield b"1.5,2.5\n" * 200
            time.sleep(0.1)

    dataset = short_timeout_stack.client.request_json("POST", "/datasets", content=iter_chunks())
    assert dataset["rows"] == 3000


@pytest.mark.parametrize("resource", ["report", "plots/scatter.png"])
def test_query_is_deleted_when_caller_disconnects(stack, client, customers, resource):
    job, request_id = client.run(customers, KMEANS), f"disconnect-{resource[:4]}"
    worker = stack.find_process("quick")
    with stack.connect_redis() as redis, suspend_processes(worker.children()):
        with open_request(
            stack, f"GET /jobs/{job['id']}/{resource}", f"X-Request-Id: {request_id}"
        ):
            query_id = wait_until(lambda: find_log_lines(stack, request_id))[0]["job_id"]
            assert redis.exists(f"partita:job:{query_id}")
        wait_until(lambda: not redis.exists(f"partita:job:{query_id}"))
    wait_until(lambda: find_log_lines(stack, request_id)[-1].get("status") == 499)


def test_dataset_upload_is_idempotent(client):
    def post_dataset(content, **options):
        headers = {"idempotency-key": "dataset"}
        return client.post("/datasets", content=content, params=options, headers=headers)

    content = CUSTOMERS.read_bytes()
    with ThreadPoolExecutor(4) as pool:
        (location,) = {r.headers["location"] for r in pool.map(post_dataset, [content] * 4)}
    assert_problem(post_dataset(content[:-1]), 409, "idempotency_conflict")
    assert_problem(post_dataset(content, skip_footer=1), 409, "idempotency_conflict")
    assert client.delete(location).status_code == 204
    assert post_dataset(content).headers["location"] != location


def test_metrics_count_requests_by_route_template_and_status(client):
    def read_sample(name, **labels):
        families = text_string_to_metric_families(client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        labels |= {"method": "GET", "route": "/jobs/{job_id}/path"}
        return sum(each.value for each in samples if (each.name, each.labels) == (name, labels))

    def read_counts():
        errors = read_sample("partita_http_requests_total", status="404")
        return errors, read_sample("partita_http_request_seconds_count")

    before = read_counts()
    for path in ("/jobs/unlisted-1/path", "/jobs/unlisted-2/path", "/unlisted-3"):
        assert_problem(client.get(path), 404)
    assert read_counts() == (before[0] + 2, before[1] + 2)
    assert "unlisted" not in client.get("/metrics").text


def test_traceparent_reaches_api_and_worker_logs(stack, client):
    trace_id = "4bf92f3577b34da6a3ce929d0e0e4736"
    headers = {"traceparent": f"00-{trace_id}-00f067aa0ba902b7-01"}
    client.request_json("POST", "/jobs", json={"dataset": ROWS} | KMEANS, headers=headers)
    wait_until(lambda: len(find_log_lines(stack, trace_id)) == 3)
    lines = find_log_lines(stack, trace_id)
    assert {line["message"] for line in lines} == {"job queued", "request", "job succeeded"}
    assert {line["trace_id"] for line in lines} == {trace_id}

    client.get("/jobs", headers={"traceparent": "00-invalid", "x-request-id": "invalid-trace"})
    assert "trace_id" not in wait_until(lambda: find_log_lines(stack, "invalid-trace"))[0]
