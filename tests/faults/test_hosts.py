"""Workers on other hosts, which have only the URL of a Redis with a password and TLS."""

import os
import secrets
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.faults.servers import find_free_ports, kill_process_tree
from tests.stack import (
    PARTITA,
    Client,
    build_environment,
    make_uniform_table,
    require_program,
    wait_until,
)

PASSWORD = secrets.token_hex(8)
SWEEP_SPEC = {
    "method": {"name": "kmeans", "k": {"min": 15, "max": 26}, "n_starts": 12, "algorithm": "lloyd"}
}


class Hosts:
    """Network namespaces: one for Redis, and one per worker, linked to Redis's by a veth pair."""

    def __init__(self, directory, cleanup):
        self.directory, self.cleanup, self.prefix = directory, cleanup, f"partita-{os.getpid()}"
        self.add_namespace("redis")
        for number in (1, 2):
            self.add_namespace(f"worker{number}")
            self.run_ip_command(
                "redis",
                f"link add to{number} type veth peer name out netns {self.prefix}-worker{number}",
            )
            for host, device, end in (("redis", f"to{number}", 1), (f"worker{number}", "out", 2)):
                self.run_ip_command(host, f"addr add 10.77.{number}.{end}/24 dev {device}")
                self.run_ip_command(host, f"link set {device} up")

    def add_namespace(self, host):
        name = f"{self.prefix}-{host}"
        if subprocess.run(
            [require_program("ip"), "netns", "add", name], capture_output=True
        ).returncode:
            pytest.skip("creating network namespaces requires root")
        self.cleanup.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)

    def run_ip_command(self, host, arguments):
        subprocess.run(["ip", "-n", f"{self.prefix}-{host}", *arguments.split()], check=True)

    def start_process(self, host, command, **settings):
        prefix = ["ip", "netns", "exec", f"{self.prefix}-{host}"] if host else []
        with (self.directory / f"{host}.log").open("ab") as log:
            process = subprocess.Popen(
                [*prefix, *command],
                env=build_environment(lease_seconds=2, threads=1, **settings),
                stdout=log,
                stderr=log,
            )
        self.cleanup.callback(kill_process_tree, process)
        return process

    def start_worker(self, number, trusts_certificate=True):
        url = f"rediss://:{PASSWORD}@10.77.{number}.1:6379"
        url += f"?ssl_ca_certs={self.directory / 'cert.pem'}" * trusts_certificate
        return self.start_process(
            f"worker{number}", [*PARTITA, "worker", "--queue", "fit"], redis_url=url
        )

    def read_log(self, host):
        return (self.directory / f"{host}.log").read_text()


@pytest.fixture
def hosts(tmp_path_factory):
    directory = tmp_path_factory.mktemp("hosts")
    with ExitStack() as cleanup:
        hosts = Hosts(directory, cleanup)
        openssl_arguments = (
            "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=redis -keyout key.pem "
            "-out cert.pem -addext subjectAltName=IP:10.77.1.1,IP:10.77.2.1"
        )
        subprocess.run(
            [require_program("openssl"), *openssl_arguments.split()],
            cwd=directory,
            check=True,
            capture_output=True,
        )
        options = (
            f"--dir {directory} --port 0 --tls-port 6379 --tls-auth-clients no "
            f"--tls-cert-file {directory}/cert.pem --tls-key-file {directory}/key.pem "
            f"--unixsocket {directory}/redis.sock --requirepass {PASSWORD} "
            "--appendonly yes --appendfsync always"
        )
        hosts.start_process(
            "redis", [require_program("redis-server", "valkey-server"), *options.split()]
        )
        (port,) = find_free_ports(1)
        url = f"unix://:{PASSWORD}@{directory}/redis.sock"
        hosts.start_process(None, [*PARTITA, "api", "--port", str(port)], redis_url=url)
        hosts.client = cleanup.enter_context(Client(f"http://127.0.0.1:{port}"))
        yield hosts


def wait_for_workers(client, count):
    def has_worker_count():
        with suppress(httpx.TransportError):
            return f'partita_workers{{queue="fit"}} {count}.0' in client.get("/metrics").text

    wait_until(has_worker_count, 120)


def test_two_hosts_give_the_single_worker_result_even_if_either_is_killed(hosts):
    client, workers = hosts.client, {1: hosts.start_worker(1)}
    wait_for_workers(client, 1)
    dataset = client.upload(make_uniform_table())
    single_worker_job = client.run(dataset, SWEEP_SPEC)

    workers[2] = hosts.start_worker(2)
    for killed_role in (None, "secondary", "coordinator"):
        wait_for_workers(client, 2)
        job = client.submit(dataset, SWEEP_SPEC)

        def find_secondary_workers(job=job):
            marker = f'"job_id":"{job["id"]}","stage"'
            return [number for number in workers if marker in hosts.read_log(f"worker{number}")]

        (secondary_number,) = wait_until(find_secondary_workers)
        if killed_role:
            wait_until(
                lambda job=job: client.request_json("GET", job["links"]["self"])["progress"]["done"]
            )
            killed_number = secondary_number if killed_role == "secondary" else 3 - secondary_number
            kill_process_tree(workers[killed_number])
        job = client.wait(job)
        assert job["result"] == single_worker_job["result"]
        assert client.get_labels(job) == client.get_labels(single_worker_job)
        assert job["attempts"] == 1 + (killed_role == "coordinator")
        if killed_role == "secondary":
            wait_for_workers(client, 1)
            workers[killed_number] = hosts.start_worker(killed_number)
    assert PASSWORD not in hosts.read_log("worker1") + hosts.read_log("worker2") + hosts.read_log(
        None
    )


def test_worker_rejects_an_untrusted_certificate(hosts):
    hosts.start_worker(1, trusts_certificate=False)
    wait_until(lambda: "CERTIFICATE_VERIFY_FAILED" in hosts.read_log("worker1"), 120)
    assert PASSWORD not in hosts.read_log("worker1")
