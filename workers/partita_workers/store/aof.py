"""Recovery from a torn write at the end of Redis's append-only file (AOF).

Redis discards an incomplete last command when it loads the file, but keeps a MULTI that precedes
it. Later writes extend that transaction, so the next restart applies half of a script's effects.
"""

import logging
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from redis.exceptions import ResponseError

from partita_workers import logs
from partita_workers.store.connection import get_redis

EXEC_COMMAND = b"*1\r\n$4\r\nEXEC\r\n"


def truncate_incomplete_transaction(redis_program: str, redis_directory: Path) -> None:
    """Remove an incomplete write from the end of the AOF. Call it before Redis starts.

    Such a write was never acknowledged. Damage that is followed by a complete transaction is left
    in place, for Redis to report.
    """
    manifest_path = redis_directory / "appendonlydir" / "appendonly.aof.manifest"
    if not manifest_path.exists():
        return
    names = re.findall(r"^file (\S+) .*type i", manifest_path.read_text(), re.MULTILINE)
    if not names or not (path := manifest_path.with_name(names[-1])).exists():
        return
    with path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - len(EXEC_COMMAND), 0))
        if file.read() in (b"", EXEC_COMMAND):
            return
        # Redis and Valkey both run their AOF checker when they are started under this name.
        report = subprocess.run(
            ["redis-check-aof", path], executable=redis_program, capture_output=True, check=False
        )
        match = re.search(rb"ok_up_to=(\d+)", report.stdout)
        if not match or (valid_size := int(match[1])) == size:
            return
        file.seek(valid_size)
        if EXEC_COMMAND not in file.read():
            file.truncate(valid_size)
            os.fsync(file.fileno())
            logs.log_event("truncated the AOF", logging.WARNING, removed_bytes=size - valid_size)


def rewrite_after_restart() -> None:
    """Rewrite the AOF once after each start of Redis, which removes an open transaction.

    This covers a server whose files Partita cannot reach, unless it denies the command.
    """
    client = get_redis()
    info = client.info("persistence")
    if info.get("aof_enabled") and not (info.get("aof_rewrites") or info["aof_rewrite_scheduled"]):
        with suppress(ResponseError):
            client.bgrewriteaof()
