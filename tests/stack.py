"""Integration test fixtures: `partita serve` with its own Redis and worker processes."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import numpy as np
import psutil
import pytest
import redis

from tests.support import encode_as_csv

PARTITA = [sys.executable, "-m", "partita_service"]


def build_environment(**settings):
    """Return os.environ with its PARTITA_* variables replaced by `settings`.

    Warm-up is off by default, so kernels compile on first use.
    """
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PARTITA_") or name == "PARTITA_CACHE_DIR"
    }
    settings = {"warm_up": False, "drain_seconds": 0} | settings
    return inherited | {f"PARTITA_{name.upper()}": str(value) for name, value in settings.items()}


def wait_until(condition, timeout_seconds=60):
    """Poll `condition` and return its first truthy value. The timeout only prevents a hang."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"condition still false after {timeout_seconds} s"
        time.sleep(0.05)
    return value


@contextmanager
def suspend_processes(processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


class Client(httpx.Client):
    def __init__(self, url, **options):
        super().__init__(base_url=url, timeout=300, trust_env=False, **options)

    def request_json(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, response.text
        return response.json()

    def upload(self, data, **options):
        """Upload `data` as CSV and return the value for the `dataset` field of a spec."""
        return {
            "id": self.request_json(
                "POST", "/datasets", content=encode_as_csv(data), params=options
            )["id"]
        }

    def submit(self, dataset, spec):
        return self.request_json("POST", "/jobs", json={"dataset": dataset} | spec)

    def wait(self, job):
        deadline = time.monotonic() + 600
        while job["status"] in ("queued", "running"):
            assert time.monotonic() < deadline, f"job {job['id']} did not finish in 600 s"
            job = self.request_json("GET", f"/jobs/{job['id']}", params={"wait": 30})
        return job

    def run(self, dataset, spec):
        job = self.wait(self.submit(dataset, spec))
        assert job["status"] == "succeeded", job["error"]
        return job

    def get_labels(self, job):
        return self.request_json("GET", f"/jobs/{job['id']}/labels")["labels"]

    def get_status(self, job):
        return self.request_json("GET", f"/jobs/{job['id']}")["status"]


class Stack:
    def __init__(self, data_directory, *arguments, serve=(*PARTITA, "serve"), cwd=None, **settings):
        self.data_directory = data_directory
        self.process = subprocess.Popen(
            [*serve, "--port", "0", "--data-dir", str(data_directory), *arguments],
            env=build_environment(**settings),
            cwd=cwd,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.startup_message = self.process.stdout.readline()
        ready = re.search(r"ready at (\S+)", self.startup_message)
        assert ready, "the stack did not start"
        self.url = ready[1]
        self.client = Client(self.url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=120)

    def find_process(self, role):
        """Return the supervised process with `role` (redis, api, fit or quick), or None."""
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if role in child.cmdline() or child.name() == f"{role}-server":
                    return child
                if role == "redis" and child.name() == "valkey-server":
                    return child
        return None

    def get_redis_url(self):
        return self.find_process("fit").environ()["PARTITA_REDIS_URL"]

    def connect_redis(self):
        return redis.Redis.from_url(self.get_redis_url(), protocol=2)

    @staticmethod
    def send_signal(process, signal_number):
        """Signal one of this stack's processes, ignoring one that has already exited."""
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal_number)

    def read_log(self):
        return (self.data_directory / "partita.log").read_text()


def assert_problem(response, status, code=None):
    """Assert that `response` is a problem document with `status` and `code`; return its detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert code in (None, problem["code"]), problem
    return problem["detail"]


def require_program(program, *alternatives):
    """Return the path of `program`. If it is missing, skip the test, or fail it in CI."""
    path = next(filter(None, map(shutil.which, (program, *alternatives))), None)
    if path is None and not os.environ.get("CI"):
        pytest.skip(f"{program} is not installed")
    assert path, f"{program} is not installed"
    return path


def make_uniform_table(row_count=20_000, column_count=8):
    return np.random.default_rng(0).random((row_count, column_count)).round(4)


KMEANS = {"method": {"name": "kmeans", "k": 3}}
# On `make_uniform_table()`, this keeps a worker busy for many minutes.
LONG_RUNNING_SPEC = {
    "method": {
        "name": "kmeans",
        "k": {"min": 40, "max": 60},
        "n_starts": 300,
        "algorithm": "lloyd",
    }
}
