"""Start-up against an operator's own Redis: durability, version, ACL and credentials."""

import re
import subprocess

import pytest
import redis

from partita_workers.store.preflight import (
    ACL_RULES,
    REQUIRED_COMMANDS,
    UnsuitableRedis,
    check_redis,
)
from tests.faults.servers import find_free_ports, run_process, run_redis
from tests.stack import KMEANS, PARTITA, Client, Stack, assert_problem, build_environment
from tests.support import ROOT


@pytest.fixture
def socket_path(tmp_path_factory):
    return tmp_path_factory.mktemp("redis") / "redis.sock"


@pytest.fixture
def admin(socket_path):
    """A client of a new Redis that has Partita's configuration."""
    with run_redis(socket_path.parent) as client:
        yield client


def create_user(admin, socket_path, rules):
    admin.execute_command("ACL", "SETUSER", "app", "on", ">p@ss/word", *rules.split())
    return f"unix://{socket_path}?username=app&password=p%40ss%2Fword"


def run_partita(arguments, tmp_path, **settings):
    environment = build_environment(**settings)
    return subprocess.run(
        [*PARTITA, *arguments.split()],
        env=environment,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("appendonly no", "`appendonly yes`"),
        ("appendfsync everysec", "`appendfsync always`"),
        ("no-appendfsync-on-rewrite yes", "`no-appendfsync-on-rewrite no`"),
        ("maxmemory 1gb maxmemory-policy volatile-lru", "`maxmemory-policy noeviction`"),
    ],
)
def test_non_durable_redis_is_rejected_unless_allowed(admin, caplog, config, expected):
    check_redis(admin, allow_data_loss=False)
    admin.config_set(*config.split())
    with pytest.raises(UnsuitableRedis, match=f"configuration: {expected}. .*ALLOW_DATA_LOSS"):
        check_redis(admin, allow_data_loss=False)
    check_redis(admin, allow_data_loss=True)
    assert expected in caplog.text


def test_old_redis_is_rejected_even_if_data_loss_is_allowed(admin, monkeypatch):
    info = admin.info() | {"redis_version": "6.2.14"}
    monkeypatch.setattr(admin, "info", lambda: info)
    with pytest.raises(UnsuitableRedis, match=r"7 or later; this server is version 6\.2\.14"):
        check_redis(admin, allow_data_loss=True)


@pytest.mark.parametrize(
    ("revoked", "expected"),
    [
        ("-hincrby", r"denies HINCRBY partita:\*\. "),
        ("-script", r"denies SCRIPT LOAD\. "),
        ("-info", "'info'"),
        ("-@scripting", "'eval'"),
        ("resetchannels", "denies SUBSCRIBE partita:ended"),
        ("resetkeys ~partita:*", "denies LLEN partita.fit"),
    ],
)
def test_acl_error_names_denied_command(admin, socket_path, revoked, expected):
    url = create_user(admin, socket_path, f"{ACL_RULES} {revoked}")
    with (
        redis.Redis.from_url(url, protocol=2) as client,
        pytest.raises(UnsuitableRedis, match=expected),
    ):
        check_redis(client, allow_data_loss=True)


def test_documented_acl_rules_are_sufficient(admin, socket_path, caplog):
    assert ACL_RULES in (ROOT / "docs/operations.md").read_text()
    with redis.Redis.from_url(create_user(admin, socket_path, ACL_RULES), protocol=2) as client:
        check_redis(client, allow_data_loss=False)
    assert not caplog.text


def test_every_command_of_the_scripts_is_checked():
    source = "".join(path.read_text() for path in ROOT.glob("workers/**/*.lua"))
    commands = set(re.findall(r"redis\.p?call\(\s*'(\w+)'", source))
    assert "HSET" in commands
    assert commands <= {command[0] for command in REQUIRED_COMMANDS}


@pytest.mark.parametrize("arguments", ["serve --port 0", "api --port 0", "worker"])
def test_command_exits_on_non_durable_redis(admin, socket_path, tmp_path, arguments):
    admin.config_set("appendonly", "no")
    process = run_partita(arguments, tmp_path, redis_url=f"unix://{socket_path}")
    assert process.returncode == 1
    assert "`appendonly yes`" in process.stderr
    assert admin.dbsize() == 0


def test_wrong_password_exits_without_printing_it(admin, socket_path, tmp_path):
    url = create_user(admin, socket_path, ACL_RULES).replace("p%40ss", "hunter2")
    process = run_partita("worker --queue fit", tmp_path, redis_url=url)
    assert process.returncode == 1
    assert "PARTITA_REDIS_URL" in process.stderr
    assert "hunter2" not in process.stderr


def test_api_waits_for_redis_and_reports_metrics_during_outage(socket_path):
    (port,) = find_free_ports(1)
    environment = build_environment(redis_url=f"unix://{socket_path}")
    command = [*PARTITA, "api", "--port", str(port)]
    with (
        run_process(command, env=environment, stderr=subprocess.PIPE, text=True) as process,
        process.stderr,
        Client(f"http://127.0.0.1:{port}") as client,
    ):
        assert "waiting for Redis" in process.stderr.readline()
        with run_redis(socket_path.parent):
            assert "partita_redis_up 1" in client.get("/metrics").text
        assert_problem(client.get("/jobs"), 503)
        metrics = client.get("/metrics").text
        assert "partita_redis_up 0" in metrics
        assert 'route="/jobs",status="503"} 1' in metrics


def test_stack_runs_with_only_checked_commands_query_password_and_foreign_celery_variables(
    admin, socket_path, tmp_path, monkeypatch
):
    for name in ("BROKER_URL", "BROKER_READ_URL", "RESULT_BACKEND", "CONFIG_MODULE", "LOADER"):
        monkeypatch.setenv(f"CELERY_{name}", "invalid")
    commands = " ".join({f"+{command[0]}" for command in REQUIRED_COMMANDS})
    url = create_user(admin, socket_path, f"~partita* &partita:* {commands}")
    admin.execute_command("ACL", "SETUSER", "default", "resetpass", ">administrator")
    with Stack(tmp_path, redis_url=url) as stack:
        client = stack.client
        job = client.run(client.upload("ruspini.csv"), KMEANS)
        client.request_json(
            "POST", job["links"]["predict"], json={"dataset": job["spec"]["dataset"]}
        )
        for path in ("/jobs", "/datasets", "/metrics", job["links"]["labels"]):
            assert client.get(path).is_success
        assert client.delete(job["links"]["self"]).is_success
        assert "could not be verified" in stack.read_log()
    denied = {entry["object"] for entry in admin.acl_log(128)}
    assert denied <= {"config|get", "client|setinfo", "bgrewriteaof"}  # These are optional.
