"""Helpers that the fault tests share."""

import io
from contextlib import contextmanager, suppress

import httpx
import numpy as np

from tests.stack import wait_until

API_KEYS = {"one": "1" * 16, "two": "2" * 16}
API_KEYS_SETTING = ",".join(f"{name}:{secret}" for name, secret in API_KEYS.items())
FAST_KMEANS = {"method": {"name": "kmeans", "k": 2, "n_starts": 1, "algorithm": "lloyd"}}
# Small enough to stay in Redis, with its job's result.
INLINE_DATASET = {"columns": ["x"], "rows": [[0.1], [0.2], [0.3], [5.1], [5.2], [5.3]]}


def get_auth_headers(key_name):
    return {"authorization": f"Bearer {API_KEYS[key_name]}"}


def make_two_group_table(row_count, column_count):
    """Return a table whose even and odd rows form two well-separated clusters."""
    noise = np.random.default_rng(0).random((row_count, column_count))
    return noise + 10 * (np.arange(row_count) % 2)[:, None]


def encode_as_npy(table):
    buffer = io.BytesIO()
    np.save(buffer, table)
    return buffer.getvalue()


def upload_array(client, table):
    return {"id": client.request_json("POST", "/datasets", content=encode_as_npy(table))["id"]}


def get_job(client, job):
    return client.request_json("GET", f"/jobs/{job['id']}")


def wait_until_running(client, job, attempt=1):
    def is_running():
        state = get_job(client, job)
        return (state["status"], state["attempts"]) == ("running", attempt)

    wait_until(is_running)


def wait_until_ready(client):
    def is_ready():
        with suppress(httpx.TransportError):
            return client.get("/readyz").is_success

    wait_until(is_ready)


def list_stored_files(directory):
    return {path for path in directory.rglob("*") if path.is_file()}


@contextmanager
def suspend_process(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


@contextmanager
def remove_object_store(stack):
    """Move the stack's `tables` directory away, as if its disk had been unmounted."""
    directory = stack.data_directory / "tables"
    moved_directory = directory.rename(directory.with_name("unmounted"))
    try:
        yield
    finally:
        moved_directory.rename(directory)
