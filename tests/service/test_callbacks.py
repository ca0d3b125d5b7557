"""`callback_url`. Every URL here leads to a receiver that the test starts on loopback."""

import json
import signal
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import ValidationError

from partita_service.callbacks import MAX_ATTEMPTS, compute_retry_delay, sign_message
from partita_workers.settings import Settings
from tests.faults.support import FAST_KMEANS, INLINE_DATASET
from tests.stack import (
    LONG_RUNNING_SPEC,
    Client,
    Stack,
    assert_problem,
    make_uniform_table,
    wait_until,
)

API_KEYS = f"one:{'1' * 16},two:{'2' * 16},one/read:{'3' * 16}"


class Receiver(ThreadingHTTPServer):
    """Records each request, and answers with the next of `statuses`, then with `default_status`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RecordingHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook?token=hidden"
        self.requests, self.statuses, self.default_status = [], [], 204

    def wait_for_event(self, job):
        def find_events():
            events = [json.loads(body) for *_, body in self.requests]
            return [event for event in events if event["data"]["id"] == job["id"]]

        return wait_until(find_events)[0]


class RecordingHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        server.requests.append((self.path, self.headers, body))
        self.send_response(server.statuses.pop(0) if server.statuses else server.default_status)
        self.send_header("location", "/redirected")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def run_receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def receiver():
    with run_receiver() as server:
        yield server


@pytest.fixture(scope="module")
def callback_stack(tmp_path_factory):
    settings = {"callback_hosts": "127.0.0.1", "api_keys": API_KEYS, "lease_seconds": 2}
    with Stack(tmp_path_factory.mktemp("callbacks"), **settings) as stack:
        yield stack


def connect_client(stack, digit):
    return Client(stack.url, headers={"authorization": f"Bearer {digit * 16}"})


@pytest.fixture
def caller(callback_stack):
    with connect_client(callback_stack, "1") as client:
        yield client


def submit_job(client, receiver, spec=FAST_KMEANS, dataset=INLINE_DATASET):
    return client.submit(dataset, spec | {"callback_url": receiver.url})


def submit_long_job(client, receiver, **fields):
    dataset = client.upload(make_uniform_table())
    return submit_job(client, receiver, LONG_RUNNING_SPEC | fields, dataset)


def wait_for_delivery(client, job):
    def get_final_delivery():
        delivery = client.request_json("GET", job["links"]["self"])["callback"]
        return delivery["status"] != "pending" and delivery

    return wait_until(get_final_delivery)


def is_signed_with(secret, request):
    _, headers, body = request
    signature = sign_message(secret, headers["webhook-id"], headers["webhook-timestamp"], body)
    return signature in headers["webhook-signature"].split(" ")


def test_signature_equals_the_example_of_standard_webhooks():
    secret, message_id = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    actual = sign_message(secret, message_id, 1614265330, b'{"test": 2432232314}')
    assert actual == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_delays_double_and_span_more_than_a_day():
    delays = [compute_retry_delay(count) for count in range(1, MAX_ATTEMPTS)]
    assert all(2**index <= delay <= 1.2 * 2**index for index, delay in enumerate(delays[:12]))
    assert sum(delays) > 86_400
    assert compute_retry_delay(MAX_ATTEMPTS) is None
    assert compute_retry_delay(1, "120") >= 120


def test_host_setting_takes_names_and_ports_but_no_url():
    hosts = Settings(callback_hosts="LocalHost, 127.0.0.1:81,[::1]:82").callback_hosts
    assert hosts == [("localhost", None), ("127.0.0.1", 81), ("::1", 82)]
    with pytest.raises(ValidationError, match="no scheme"):
        Settings(callback_hosts="http://localhost")


def test_callbacks_are_off_by_default(client, receiver):
    body = FAST_KMEANS | {"dataset": INLINE_DATASET, "callback_url": receiver.url}
    for path in ("/jobs", "/jobs?validate_only=true"):
        detail = assert_problem(client.post(path, json=body), 422, "callback_not_allowed")
        assert "PARTITA_CALLBACK_HOSTS" in detail


@pytest.mark.parametrize(
    ("template", "code"),
    [
        ("http://localhost:{port}/", "callback_not_allowed"),
        ("http://user:password@127.0.0.1:{port}/", "invalid_request"),
        ("ftp://127.0.0.1:{port}/", "invalid_request"),
        ("127.0.0.1:{port}", "invalid_request"),
        ("http://127.0.0.1:{port}/\n", "invalid_request"),
    ],
)
def test_url_must_be_http_on_a_listed_host(caller, receiver, template, code):
    url = template.format(port=receiver.server_port)
    body = FAST_KMEANS | {"dataset": INLINE_DATASET, "callback_url": url}
    assert_problem(caller.post("/jobs", json=body), 422, code)


def test_succeeded_job_sends_one_post_signed_for_its_key(callback_stack, caller, receiver):
    job = submit_job(caller, receiver, FAST_KMEANS | {"metadata": {"order": "7"}})
    assert wait_for_delivery(caller, job) == {
        "status": "delivered",
        "attempts": 1,
        "last_error": None,
    }
    job = caller.request_json("GET", job["links"]["self"])
    assert job["spec"]["callback_url"] == receiver.url
    assert receiver.wait_for_event(job) == {
        "type": "job.succeeded",
        "timestamp": job["finished_at"],
        "data": {"id": job["id"], "status": "succeeded", "error": None, "metadata": {"order": "7"}},
    }
    [request] = receiver.requests
    assert request[0] == "/hook?token=hidden"
    assert is_signed_with(caller.request_json("GET", "/callbacks/secret")["secret"], request)
    with connect_client(callback_stack, "2") as other:
        assert not is_signed_with(other.request_json("GET", "/callbacks/secret")["secret"], request)
    with connect_client(callback_stack, "3") as reader:
        assert_problem(reader.get("/callbacks/secret"), 403, "forbidden_scope")
    assert "token=hidden" not in caller.get(job["links"]["report"]).text
    assert "token=hidden" not in callback_stack.read_log()


def test_rotated_secret_signs_beside_the_previous_one(caller, receiver):
    previous = caller.request_json("GET", "/callbacks/secret")["secret"]
    current = caller.request_json("POST", "/callbacks/secret/rotate")["secret"]
    assert previous != current == caller.request_json("GET", "/callbacks/secret")["secret"]
    receiver.wait_for_event(submit_job(caller, receiver))
    assert all(is_signed_with(secret, receiver.requests[0]) for secret in (previous, current))


def test_redirect_is_not_followed_and_is_retried_with_the_same_id(caller, receiver):
    receiver.statuses = [307, 500]
    assert wait_for_delivery(caller, submit_job(caller, receiver))["attempts"] == 3
    assert [path for path, *_ in receiver.requests] == ["/hook?token=hidden"] * 3
    assert len({(headers["webhook-id"], body) for _, headers, body in receiver.requests}) == 1


def test_status_410_ends_the_attempts(caller, receiver):
    receiver.default_status = 410
    delivery = wait_for_delivery(caller, submit_job(caller, receiver))
    assert (delivery["status"], delivery["attempts"]) == ("failed", 1)
    assert "410" in delivery["last_error"]


@pytest.mark.parametrize(
    "path", ["/jobs/{id}/cancel", "/jobs/{id}", "/datasets/{dataset}?cascade=true"]
)
def test_cancelled_or_deleted_job_sends_a_callback(caller, receiver, path):
    job = submit_long_job(caller, receiver)
    path = path.format(id=job["id"], dataset=job["spec"]["dataset"]["id"])
    assert caller.request("POST" if path.endswith("cancel") else "DELETE", path).is_success
    assert receiver.wait_for_event(job)["type"] == "job.cancelled"


def test_failed_job_sends_its_error(caller, receiver):
    dataset = {"columns": ["x", "y"], "rows": [[1, None], [None, 2], [3, None], [None, 4]] * 3}
    spec = FAST_KMEANS | {"prepare": {"missing": "drop"}, "columns": {"use": ["x", "y"]}}
    event = receiver.wait_for_event(submit_job(caller, receiver, spec, dataset))
    assert (event["type"], event["data"]["error"]["code"]) == ("job.failed", "unsuitable_data")


def test_timeout_sends_a_callback(caller, receiver):
    event = receiver.wait_for_event(submit_long_job(caller, receiver, timeout=1))
    assert event["data"]["error"]["code"] == "deadline_exceeded"


def test_lost_worker_sends_a_callback(callback_stack, caller, receiver):
    job = submit_long_job(caller, receiver)
    wait_until(lambda: caller.get_status(job) == "running")
    callback_stack.connect_redis().hset(f"partita:job:{job['id']}", "attempts", 3)
    for child in callback_stack.find_process("fit").children():
        callback_stack.send_signal(child, signal.SIGKILL)
    assert receiver.wait_for_event(job)["data"]["error"]["code"] == "worker_lost"


def test_callback_outlives_its_job_and_a_restart(tmp_path, receiver):
    receiver.default_status = 503
    settings = {"callback_hosts": f"127.0.0.1:{receiver.server_port}"}
    with Stack(tmp_path, **settings) as stack:
        with run_receiver() as unlisted:
            body = FAST_KMEANS | {"dataset": INLINE_DATASET, "callback_url": unlisted.url}
            assert_problem(stack.client.post("/jobs", json=body), 422, "callback_not_allowed")
        secret = stack.client.request_json("GET", "/callbacks/secret")["secret"]
        job = submit_job(stack.client, receiver)
        receiver.wait_for_event(job)
        assert stack.client.delete(job["links"]["self"]).status_code == 204
    receiver.requests, receiver.default_status = [], 200
    with Stack(tmp_path, **settings) as stack:
        assert receiver.wait_for_event(job)["type"] == "job.succeeded"
        assert is_signed_with(secret, receiver.requests[0])
        wait_until(lambda: not stack.connect_redis().exists("partita:callbacks"))
        assert not stack.connect_redis().exists("partita:usage:local")
