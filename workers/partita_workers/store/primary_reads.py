"""Read hash fields while doing other work, and never from a replica, which may be behind."""

from contextlib import suppress
from typing import Any

from redis.exceptions import ConnectionError, ReadOnlyError

from partita_workers.store.connection import get_redis, run_script

# A replica rejects a script that is not declared `no-writes`.
_SCRIPT = b"#!lua flags=allow-oom\nreturn redis.call('HMGET', KEYS[1], unpack(ARGV))"

type Lookup = tuple[str, ...]  # A hash's key, and the names of some of its fields.
type FieldValues = list[bytes | None]


def require_primary() -> None:
    """Replace the process's client if its server has become a replica, which reads cannot tell."""
    run_script("check_writable")


class PrimaryReader:
    """One thread's connection. Each `send_lookup` must be followed by one `receive_values`."""

    def __init__(self) -> None:
        self._connection: Any = None
        self._lookup: Lookup = ()
        self._command: list[bytes] = []

    def send_lookup(self, lookup: Lookup) -> None:
        if self._connection is None:
            pool = get_redis().connection_pool
            self._connection = pool.connection_class(**pool.connection_kwargs)
        if lookup != self._lookup:
            self._lookup = lookup
            self._command = self._connection.pack_command("EVAL", _SCRIPT, 1, *lookup)
        with suppress(ConnectionError):  # The connection is then closed, and the lookup repeated.
            self._connection.send_packed_command(self._command, check_health=False)

    def receive_values(self) -> FieldValues:
        """Repeat the lookup once on a new connection, after a restart of Redis or a failover."""
        if self._connection.is_connected:
            with suppress(ConnectionError, ReadOnlyError):
                return list(self._connection.read_response())
        self._connection.disconnect()
        self._connection.send_packed_command(self._command, check_health=False)
        return list(self._connection.read_response())
