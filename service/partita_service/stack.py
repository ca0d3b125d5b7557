"""The processes of `partita serve` and `partita worker`."""

import fcntl
import os
import shlex
import shutil
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import IO

import httpx
from redis.exceptions import RedisError

from partita_service.auth import is_loopback
from partita_service.redis_check import require_suitable_redis
from partita_service.supervisor import ChildProcess, Supervisor
from partita_workers.settings import get_settings
from partita_workers.store import aof, objects
from partita_workers.store.jobs import QUEUES

MAX_SOCKET_PATH_BYTES = 100


def open_listener(host: str, port: int) -> socket.socket:
    if not is_loopback(host) and not get_settings().api_keys:
        raise SystemExit(
            f"Listening on {host} exposes the data to the network, so it requires API keys:\n"
            '  export PARTITA_API_KEYS="me:$(openssl rand -hex 24)"'
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=4096)
    except (OSError, OverflowError) as error:
        raise SystemExit(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from None


def _build_worker_processes() -> list[ChildProcess]:
    stop_timeout = get_settings().drain_seconds + 10
    children = [
        ChildProcess.from_subcommand(
            f"{queue} worker", "worker", "--queue", queue, stop_timeout_seconds=stop_timeout
        )
        for queue in QUEUES
    ]
    if get_settings().warm_up:
        children.append(
            ChildProcess.from_subcommand(
                "compiler", "warm", auto_restart=False, stop_timeout_seconds=0
            )
        )
    return children


def run_workers() -> None:
    with Supervisor() as supervisor:
        supervisor.start_group(*_build_worker_processes())
        while supervisor.restart_exited_children():
            pass


def run_stack(host: str, port: int, data_directory: Path) -> None:
    with ExitStack() as exit_stack:
        data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = exit_stack.enter_context(_acquire_lock(data_directory))
        listener = exit_stack.enter_context(open_listener(host, port))
        redis = (
            None
            if get_settings().redis_url
            else _build_redis_process(data_directory, lock, exit_stack)
        )
        log_file = data_directory / "partita.log"
        supervisor = exit_stack.enter_context(
            Supervisor(exit_stack.enter_context(log_file.open("ab")))
        )
        if redis:
            supervisor.start_group(redis)
        _wait_for_redis(supervisor, redis, log_file)
        # Other machines may share an external Redis, and they cannot read this directory.
        if redis and not get_settings().store_url and not supervisor.stopping.is_set():
            objects.register_directory(data_directory / "tables")
        fd = listener.fileno()
        supervisor.start_group(
            ChildProcess.from_subcommand("api", "api", "--fd", str(fd), inherited_fds=[fd])
        )
        supervisor.start_group(*_build_worker_processes())
        url = _build_local_url(listener)
        while supervisor.restart_exited_children() and not _is_ready(url):
            pass
        if not supervisor.stopping.is_set():
            print(_format_startup_message(url, data_directory, log_file), flush=True)
        while supervisor.restart_exited_children():
            pass
        print("Stopping. Unfinished jobs resume at the next start.", flush=True)


def _acquire_lock(data_directory: Path) -> IO[str]:
    """Lock the data directory, waiting up to 2 s for a killed stack to release it."""
    lock = (data_directory / "lock").open("w")
    for _ in range(20):
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        time.sleep(0.1)
    raise SystemExit(
        f"{data_directory} is in use by another `partita serve`. Stop it, or use --data-dir."
    )


def _build_redis_process(
    data_directory: Path, lock: IO[str], exit_stack: ExitStack
) -> ChildProcess:
    """Describe a Redis on a private Unix socket, and set PARTITA_REDIS_URL to that socket."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise SystemExit(
            "Partita requires redis-server or valkey-server, version 7 or later. Install it with\n"
            "  sudo apt-get install redis-server\n"
            "or `conda install -c conda-forge redis-server`, or pass --redis-url."
        )
    redis_directory = data_directory.resolve() / "redis"
    redis_directory.mkdir(mode=0o700, exist_ok=True)
    socket_path = redis_directory / "redis.sock"
    if len(bytes(socket_path)) > MAX_SOCKET_PATH_BYTES or set(str(socket_path)) & set("?#%@"):
        socket_path = Path(exit_stack.enter_context(tempfile.TemporaryDirectory())) / "redis.sock"
    options = {
        "port": 0,
        "unixsocket": socket_path,
        "unixsocketperm": 700,
        "dir": redis_directory,
        "maxmemory": int(get_settings().redis_memory),
    }
    os.environ["PARTITA_REDIS_URL"] = f"unix://{socket_path}"
    get_settings.cache_clear()
    arguments = [text for name, value in options.items() for text in (f"--{name}", str(value))]
    # Redis inherits the lock, so that two servers can never write one append-only file.
    command = [program, str(files("partita_service") / "redis.conf"), *arguments]
    repair_aof = partial(aof.truncate_incomplete_transaction, program, redis_directory)
    return ChildProcess("redis", command, inherited_fds=[lock.fileno()], before_start=repair_aof)


def _wait_for_redis(
    supervisor: Supervisor, managed_redis: ChildProcess | None, log_file: Path
) -> None:
    deadline = time.monotonic() + 10
    while not supervisor.stopping.is_set():
        try:
            return require_suitable_redis()
        except RedisError as error:
            if managed_redis and not managed_redis.is_running:
                raise SystemExit(f"Redis did not start. See {log_file}.") from None
            if not managed_redis and time.monotonic() > deadline:
                raise SystemExit(f"Cannot use the configured Redis: {error}") from None
        time.sleep(0.02)
    return None


def _build_local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _is_ready(url: str) -> bool:
    try:
        return httpx.get(f"{url}/readyz", trust_env=False, timeout=1, verify=False).is_success
    except httpx.TransportError:
        return False


def _format_startup_message(url: str, data_directory: Path, log_file: Path) -> str:
    example = Path(str(files("partita") / "customers.csv")).resolve()
    if example.is_relative_to(Path.cwd()):
        example = example.relative_to(Path.cwd())
    auth_option = ' -H "Authorization: Bearer $KEY"' if get_settings().api_keys else ""
    return (
        f"Partita is ready at {url} (API documentation at {url}/docs). Try:\n\n"
        f"  curl{auth_option} -F {shlex.quote(f'file=@{example}')} '{url}/jobs/upload?wait=60'\n\n"
        f"Data is in {data_directory}, and the log is {log_file}. Ctrl-C stops it."
    )
