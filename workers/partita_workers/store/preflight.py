"""Start-up checks of the Redis server: its version, its durability and the user's ACL."""

import logging
from typing import Any

import orjson
from redis.exceptions import NoPermissionError, ResponseError

from partita_workers import logs
from partita_workers.store.connection import build_key
from partita_workers.store.jobs import QUEUES

MIN_REDIS_VERSION = 7
ACL_RULES = "~partita* &partita:* +@all -@dangerous +info +config|get +bgrewriteaof"

# The commands that take a key, by their minimum number of further arguments.
_KEY_COMMANDS = {
    0: "EXISTS GET HGETALL HKEYS HLEN PERSIST UNLINK ZCARD",
    1: "EXPIRE HDEL HEXISTS HGET HMGET SET ZREM ZSCORE",
    2: "HINCRBY HSET HSETNX ZADD ZRANGE ZREMRANGEBYSCORE ZREVRANGEBYSCORE",
}
# One valid invocation of each command that the scripts, the client or Celery's consumer sends.
REQUIRED_COMMANDS: list[list[str]] = [
    *([name] for name in ("PING", "INFO", "TIME", "MULTI", "EXEC")),
    *([name, "script", "0"] for name in ("EVAL", "EVALSHA")),
    ["SCRIPT", "LOAD", "script"],
    *(
        [name, build_key("*"), *["0"] * argument_count]
        for argument_count, names in _KEY_COMMANDS.items()
        for name in names.split()
    ),
    *(["LLEN", queue] for queue in QUEUES.values()),
    *([name, queue, "0"] for queue in QUEUES.values() for name in ("LPUSH", "BRPOP")),
    *(["SUBSCRIBE", build_key(channel)] for channel in ("ended", "progress")),
    *(["PUBLISH", build_key(channel), "0"] for channel in ("ended", "progress")),
]
# Unlike ACL DRYRUN, acl_check_cmd does not require an administrator's permissions.
_LIST_DENIED_SCRIPT = """
local denied = {}
for _, command in ipairs(cjson.decode(ARGV[1])) do
  if not redis.acl_check_cmd(unpack(command)) then table.insert(denied, command) end
end
return denied
"""


class UnsuitableRedis(Exception):
    """The message names what the operator must change."""


def check_redis(client: Any, allow_data_loss: bool) -> None:
    """Raise UnsuitableRedis, or RedisError if the server is unreachable or still loading."""
    try:
        client.ping()  # Fails during loading, when INFO would report the AOF as disabled.
        info = client.info()
        _check_server_type(info)
        denied = client.eval(_LIST_DENIED_SCRIPT, 0, orjson.dumps(REQUIRED_COMMANDS))
    except NoPermissionError as error:
        raise _build_acl_error(f"a command ({error})") from None
    if denied:
        raise _build_acl_error(", ".join(_format_command(command) for command in denied))
    if changes := ", ".join(_find_durability_changes(client, info)):
        message = f"This Redis can lose accepted jobs. Set in its configuration: {changes}."
        if not allow_data_loss:
            raise UnsuitableRedis(
                f"{message} To accept the risk, set PARTITA_ALLOW_DATA_LOSS=true."
            )
        logs.log_event(message, logging.WARNING)


def _check_server_type(info: dict[str, Any]) -> None:
    version = str(info["redis_version"])
    if int(version.split(".")[0]) < MIN_REDIS_VERSION:
        raise UnsuitableRedis(
            f"Partita requires Redis or Valkey {MIN_REDIS_VERSION} or later; "
            f"this server is version {version}."
        )
    if info.get("cluster_enabled"):
        raise UnsuitableRedis("Redis Cluster is not supported. Set `cluster-enabled no`.")


def _find_durability_changes(client: Any, info: dict[str, Any]) -> list[str]:
    """Return the configuration lines without which the server can lose an acknowledged write."""
    changes = [] if info.get("aof_enabled") else ["`appendonly yes`"]
    if info.get("maxmemory") and info.get("maxmemory_policy") != "noeviction":
        changes.append("`maxmemory-policy noeviction`")
    required = {"appendfsync": "always", "no-appendfsync-on-rewrite": "no"}
    try:
        config = client.config_get(*required)
    except ResponseError:  # Managed services often disable CONFIG.
        message = "Redis denies CONFIG GET, so `appendfsync always` could not be verified."
        logs.log_event(message, logging.WARNING)
        return changes
    return changes + [
        f"`{name} {value}`" for name, value in required.items() if config.get(name, value) != value
    ]


def _format_command(command: list[bytes]) -> str:
    """Return the command's name with its key, channel or subcommand."""
    return b" ".join(command[:2]).decode().removesuffix(" script")


def _build_acl_error(denied: str) -> UnsuitableRedis:
    return UnsuitableRedis(
        f"The Redis ACL denies {denied}. Grant Partita's user these rules: {ACL_RULES}"
    )
