"""The `partita` command. Each subcommand imports only what it needs."""

import argparse
import atexit
import gc
import os
import socket
import sys
from importlib.metadata import version
from pathlib import Path

from partita_service import local


def main() -> int:
    # Jobs use their own thread pool. With BLAS threads too, the cores would be oversubscribed.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    arguments = _build_parser().parse_args()
    for name in ("redis_url", "threads"):
        if (value := getattr(arguments, name, None)) is not None:
            os.environ[f"PARTITA_{name.upper()}"] = str(value)
    _validate_settings()
    try:
        return int(arguments.action(arguments) or 0)
    except KeyboardInterrupt:
        return 130


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="partita",
        description="Cluster analysis as a service. Settings are PARTITA_* environment variables.",
    )
    parser.add_argument("--version", action="version", version=version("partita"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, action: object, description: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=description, description=description)
        subparser.set_defaults(action=action)
        return subparser

    serve = add_command("serve", _run_serve, "start and supervise Redis, the API and the workers")
    api = add_command("api", _run_api, "run only the API")
    worker = add_command("worker", _run_worker, "run only the workers")
    local.add_arguments(
        add_command("run", _run_local_job, "cluster a file in this process, with no Redis")
    )
    add_command("warm", _run_warm, "compile the kernels now")
    add_command("openapi", _print_openapi, "print the OpenAPI document")

    for subparser in (serve, api):
        subparser.add_argument(
            "--host", default="127.0.0.1", help="a non-loopback address requires API keys"
        )
        subparser.add_argument(
            "--port", type=int, default=8000, help="default 8000; 0 selects a free port"
        )
    for subparser in (serve, api, worker):
        subparser.add_argument("--redis-url", help="the Redis to use (or PARTITA_REDIS_URL)")
    for subparser in (serve, worker):
        subparser.add_argument("--threads", type=int, help="threads per job; default: all cores")
    serve.add_argument("--data-dir", type=Path, default=Path("partita-data"), help="%(default)s")
    api.add_argument("--fd", type=int, help=argparse.SUPPRESS)
    worker.add_argument("--queue", choices=["fit", "quick"], help="serve only this queue")
    worker.add_argument("--check", action="store_true", help="fail unless this host has workers")
    return parser


def _validate_settings() -> None:
    from pydantic import ValidationError

    from partita_workers import logs
    from partita_workers.settings import get_settings

    logs.configure_logging()
    try:
        get_settings()
    except ValidationError as error:
        messages = (
            f"PARTITA_{str(item['loc'][0]).upper()}: {item['msg']}" for item in error.errors()
        )
        raise SystemExit("\n".join(messages)) from None


def _run_serve(arguments: argparse.Namespace) -> None:
    from partita_service import stack

    stack.run_stack(arguments.host, arguments.port, arguments.data_dir)


def _run_api(arguments: argparse.Namespace) -> None:
    from partita_service import api, redis_check, stack

    if arguments.fd is None:
        listener = stack.open_listener(arguments.host, arguments.port)
        redis_check.wait_for_suitable_redis()
        api.run_api(listener)
    else:  # Started by `serve`, which has checked Redis.
        api.run_api(socket.socket(fileno=arguments.fd))


def _run_worker(arguments: argparse.Namespace) -> None:
    if arguments.check:
        from partita_workers.store import jobs, maintenance

        for queue in [arguments.queue] if arguments.queue else jobs.QUEUES:
            if not any(
                name.endswith(f"@{socket.gethostname()}")
                for name in maintenance.list_workers(queue)
            ):
                raise SystemExit(f"No worker on this host is serving the {queue} queue.")
        return
    from partita_service import redis_check

    redis_check.wait_for_suitable_redis()
    if arguments.queue:
        from partita_workers import worker

        worker.run_worker(arguments.queue)
    else:
        from partita_service import stack

        stack.run_workers()


def _run_local_job(arguments: argparse.Namespace) -> int:
    # Most objects of this short process come from imports, and are never garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Skips the collections of the interpreter's shutdown.
    return local.run_command(arguments)


def _run_warm(_: argparse.Namespace) -> None:
    from partita_service import compiler

    compiler.run_compiler()


def _print_openapi(_: argparse.Namespace) -> None:
    import json

    from partita_service.app import create_app

    json.dump(create_app().openapi(), sys.stdout, indent=1)
    print()
