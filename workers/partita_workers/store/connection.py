"""The Redis client, its key names and its Lua scripts."""

import secrets
import time
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import orjson
from pydantic import ByteSize
from redis import Redis
from redis.backoff import ConstantBackoff
from redis.commands.core import Script
from redis.exceptions import ReadOnlyError
from redis.retry import Retry

from partita.errors import PartitaError
from partita_workers.errors import StorageFull, TooBusy, Unavailable
from partita_workers.settings import get_settings

# The version of every record and blob. Readers accept all earlier versions.
FORMAT_VERSION = 2

CONNECTION_OPTIONS: dict[str, Any] = {
    "socket_timeout": 10,
    "socket_connect_timeout": 2,
    "protocol": 2,
}
RETRY_DELAY_SECONDS = 0.2
LUA_LIBRARIES = ("_records", "_storage", "_scheduler", "_lifecycle")

_max_retries = 0


@cache
def get_redis() -> Any:
    """Return the fork-safe client, typed Any because its hints also cover the async client."""
    return Redis.from_url(
        get_settings().url,
        retry=Retry(ConstantBackoff(RETRY_DELAY_SECONDS), _max_retries),
        max_connections=1024,
        socket_read_size=1 << 18,
        **CONNECTION_OPTIONS,
    )


def enable_retries() -> None:
    """Retry failed commands for a minute. Only a worker's commands are all idempotent."""
    global _max_retries
    _max_retries = round(60 / RETRY_DELAY_SECONDS)
    get_redis.cache_clear()


def write_to_primary[Reply](write: Callable[[Any], Reply]) -> Reply:
    """Return `write(client)`, with a new client if the server has become a read-only replica.

    After a failover the URL leads to the new primary, but open connections still reach the old
    one. A rejected write has had no effect, so any caller may repeat it.
    """
    for retry_index in range(_max_retries + 1):
        try:
            return write(get_redis())
        except ReadOnlyError:
            get_redis.cache_clear()
            time.sleep(RETRY_DELAY_SECONDS if retry_index else 0)
    return write(get_redis())


def build_key(*segments: str) -> str:
    return ":".join(("partita", *segments))


def generate_id() -> str:
    return secrets.token_hex(16)


def run_script(name: str, *values: Any, **arguments: Any) -> Any:
    """Run `lua/<name>.lua`. `arguments` other than None become `args`; `values` are ARGV[2:]."""
    argv = [orjson.dumps(drop_none_values(arguments)), *values]
    return write_to_primary(lambda client: _load_script(name)(args=argv, client=client))


def add_script_to_pipeline(pipeline: Any, name: str, **arguments: Any) -> Any:
    """Queue a script's source: after a restart, EVALSHA would fail and the rest run without it."""
    return pipeline.eval(_load_script(name).script, 0, orjson.dumps(drop_none_values(arguments)))


def drop_none_values(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def decode_fields(stored: dict[bytes, bytes]) -> dict[str, str]:
    return {name.decode(): value.decode() for name, value in stored.items()}


def check_format(fields: dict[str, str]) -> None:
    if int(fields["format"]) > FORMAT_VERSION:
        raise Unavailable(
            f"The record has stored format {fields['format']}, and this release of Partita reads "
            f"formats up to {FORMAT_VERSION}. Upgrade it.",
            code="newer_format",
        )


def read_index_page(index_key: str, cursor: int | None, limit: int) -> tuple[list[str], int | None]:
    """Return up to `limit` ids from a sorted set, newest first, and the next page's cursor."""
    max_score = "+inf" if cursor is None else f"({cursor}"
    entries = get_redis().zrevrangebyscore(
        index_key, max_score, "-inf", 0, limit + 1, withscores=True
    )
    next_cursor = int(entries[limit - 1][1]) if len(entries) > limit else None
    return [member.decode() for member, _ in entries[:limit]], next_cursor


def build_rejection_error(reason: str, max_bytes: int | None = None) -> PartitaError:
    """Return the exception for a script's error name. `max_bytes` overrides the quota setting."""
    settings = get_settings()
    quota = ByteSize(max_bytes or settings.max_bytes_per_key).human_readable()
    storage_hint = (
        "Unfinished jobs reserve the size of their results. Delete datasets or jobs, or set a ttl."
    )
    queue_hint = "Try again when some have ended."
    return {
        "full": StorageFull(f"This would exceed Redis's memory limit. {storage_hint}"),
        "key_bytes": StorageFull(
            f"This would exceed the key's quota of {quota} (PARTITA_MAX_BYTES_PER_KEY). "
            + storage_hint,
            code="quota_exceeded",
        ),
        "queue": TooBusy(
            f"The queue is at its limit of {settings.max_queue} jobs (PARTITA_MAX_QUEUE). "
            + queue_hint
        ),
        "key_queue": TooBusy(
            f"This key is at its limit of {settings.max_queue_per_key} unfinished jobs "
            f"(PARTITA_MAX_QUEUE_PER_KEY). {queue_hint}"
        ),
        "incomplete": Unavailable("The upload was not stored completely. Send it again."),
    }[reason]


def get_key_limit(limit: int) -> int | None:
    """Return a per-key limit, or None if no API keys are configured."""
    return limit if get_settings().api_keys else None


@cache
def _load_script(name: str) -> Script:
    directory = files(__package__) / "lua"
    # Scripts run at maxmemory so that jobs can end and be deleted. They reject new work themselves.
    source = "#!lua flags=allow-oom\n" + "".join(
        (directory / f"{file_name}.lua").read_text() for file_name in (*LUA_LIBRARIES, name)
    )
    script: Script = get_redis().register_script(source)
    return script
