"""Servers that the fault tests start, on loopback addresses and Unix sockets."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import httpx
import obstore.store
import psutil
import redis

from tests.stack import require_program, wait_until
from tests.support import ROOT

REDIS_CONFIG = ROOT / "service" / "partita_service" / "redis.conf"


def find_free_ports(count):
    with ExitStack() as listeners:
        return [
            listeners.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for _ in range(count)
        ]


def kill_process_tree(process):
    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                member.kill()
    process.wait()


@contextmanager
def run_process(command, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        kill_process_tree(process)


@contextmanager
def run_redis(directory, port=0):
    """Yield a client of a Redis with Partita's configuration, on `directory`/redis.sock."""
    directory.mkdir(exist_ok=True)
    socket_path = directory / "redis.sock"
    command = [require_program("redis-server", "valkey-server"), REDIS_CONFIG]
    command += ["--dir", directory, "--unixsocket", socket_path, "--bind", "127.0.0.1"]
    command += ["--port", str(port), "--repl-diskless-sync-delay", "0"]
    with run_process(command), redis.Redis.from_url(f"unix://{socket_path}", protocol=2) as client:

        def is_responding():
            with suppress(redis.RedisError):
                return client.ping()

        wait_until(is_responding)
        yield client


class S3Server:
    """SeaweedFS, with one bucket. `environment` gives a client its endpoint and credentials."""

    PORT_OPTIONS = tuple(
        f"-{server}.port{suffix}"
        for server in ("s3", "filer", "master", "volume")
        for suffix in ("", ".grpc")
    )

    def __init__(self, directory):
        self._directory = directory
        self._ports = dict(zip(self.PORT_OPTIONS, find_free_ports(8), strict=True))
        self._process = None
        self._client_options = {
            "endpoint": f"http://127.0.0.1:{self._ports['-s3.port']}",
            "access_key_id": "test-key",
            "secret_access_key": "test-secret",
            "region": "us-east-1",
        }
        self.url = "s3://tables/partita"
        self.environment = {
            f"AWS_{name.upper()}": value for name, value in self._client_options.items()
        }
        self.environment["AWS_ENDPOINT_URL"] = self.environment.pop("AWS_ENDPOINT")

    def __enter__(self):
        credentials = [{"accessKey": "test-key", "secretKey": "test-secret"}]
        actions = ["Admin", "Read", "Write", "List"]
        config_path = self._directory / "s3.json"
        config_path.write_text(
            json.dumps(
                {"identities": [{"name": "test", "credentials": credentials, "actions": actions}]}
            )
        )
        self._process = subprocess.Popen(
            [
                require_program("weed"),
                "server",
                "-s3",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-s3.ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.electionTimeout=1s",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=16",
                "-s3.port.iceberg=0",
                f"-dir={self._directory}",
                f"-s3.config={config_path}",
                f"-s3.localSocket={self._directory / 's3.sock'}",
                f"-filer.localSocket={self._directory / 'filer.sock'}",
                *(f"{option}={port}" for option, port in self._ports.items()),
            ],
            cwd=self._directory,
            env={name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            wait_until(self._create_bucket, 120)
        except BaseException:
            kill_process_tree(self._process)
            raise
        return self

    def __exit__(self, *_):
        kill_process_tree(self._process)

    @property
    def process(self):
        return psutil.Process(self._process.pid)

    def list_object_sizes(self):
        return {entry["path"]: entry["size"] for entry in self._open_store().list().collect()}

    def _open_store(self):
        return obstore.store.from_url(
            self.url,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
            **self._client_options,
        )

    def _create_bucket(self):
        with suppress(httpx.TransportError, obstore.exceptions.BaseError, OSError):
            filer_url = f"http://127.0.0.1:{self._ports['-filer.port']}"
            httpx.post(f"{filer_url}/buckets/tables/", trust_env=False)
            # More than one volume holds: a new server can delay adding volumes for 15 s.
            self._open_store().put("probe", os.urandom(80 << 20))
            self._open_store().delete("probe")
            return True
        return False
