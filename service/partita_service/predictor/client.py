"""Start the predictor process, send it requests, and replace it when it exits or hangs."""

import asyncio
import logging
import socket
import subprocess
import sys
from typing import cast, override

import orjson

from partita_service.predictor.protocol import REPLY_PREFIX, REQUEST_PREFIX, Target
from partita_workers import logs
from partita_workers.errors import Unavailable

CONNECTION_COUNT = 16  # Each has a thread in the process, so a slow request delays no other.
TIMEOUT_SECONDS = 120  # Allows for compiling a method's kernels.
MAX_ATTEMPTS = 2

type Reply = tuple[int, bytes]


class _Connection(asyncio.Protocol):
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._reply: asyncio.Future[Reply] | None = None
        self.transport: asyncio.Transport

    def send_request(self, target: Target, body: bytes) -> asyncio.Future[Reply]:
        if self.transport.is_closing():
            raise ConnectionError
        header = orjson.dumps(tuple(target))
        self._reply = asyncio.get_running_loop().create_future()
        self.transport.write(REQUEST_PREFIX.pack(len(header), len(body)) + header + body)
        return self._reply

    @override
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    @override
    def data_received(self, data: bytes) -> None:
        self._buffer += data
        if len(self._buffer) < REPLY_PREFIX.size:
            return
        status, size = REPLY_PREFIX.unpack_from(self._buffer)
        if len(self._buffer) == REPLY_PREFIX.size + size:
            body, self._buffer = bytes(self._buffer[REPLY_PREFIX.size :]), bytearray()
            if self._reply and not self._reply.done():
                self._reply.set_result((status, body))

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_exception(ConnectionError())


class _Process:
    """One predictor process. It exits when its sockets close, so it cannot outlive the API."""

    def __init__(self) -> None:
        pairs = [socket.socketpair() for _ in range(CONNECTION_COUNT)]
        descriptors = [child_end.fileno() for _, child_end in pairs]
        command = [sys.executable, "-P", "-m", f"{__package__}.process", *map(str, descriptors)]
        self._child = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=descriptors)
        for _, child_end in pairs:
            child_end.close()
        self._unused_sockets = [parent_end for parent_end, _ in pairs]
        self._idle_connections: list[_Connection] = []

    async def send_request(self, target: Target, body: bytes) -> Reply:
        """At most `CONNECTION_COUNT` calls may be in progress."""
        loop = asyncio.get_running_loop()
        if self._idle_connections:
            connection = self._idle_connections.pop()
        elif self._unused_sockets:
            unused_socket = self._unused_sockets.pop()
            _, connection = await loop.create_unix_connection(_Connection, sock=unused_socket)
        else:  # The process was stopped, or cancelled requests have closed its connections.
            raise ConnectionError
        timer = loop.call_later(TIMEOUT_SECONDS, self._child.kill)
        try:
            reply = await connection.send_request(target, body)
        except BaseException:  # A late reply must not reach the connection's next request.
            connection.transport.close()
            raise
        finally:
            timer.cancel()
        self._idle_connections.append(connection)
        return reply

    def kill(self) -> None:
        self._child.kill()
        while self._unused_sockets:
            self._unused_sockets.pop().close()
        while self._idle_connections:
            self._idle_connections.pop().transport.close()

    def wait(self) -> int:
        return self._child.wait()


class PredictorClient:
    """For one event loop. The process starts with `start`, or else with the first request."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._semaphore = asyncio.Semaphore(CONNECTION_COUNT)

    def start(self) -> _Process:
        self._process = self._process or _Process()
        return self._process

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    async def predict(self, target: Target, body: bytes) -> Reply:
        """A prediction changes nothing, so it is repeated if the process exits meanwhile."""
        async with self._semaphore:
            for _ in range(MAX_ATTEMPTS):
                process = self.start()
                try:
                    return await process.send_request(target, body)
                except ConnectionError:
                    if process is self._process:
                        self._process = None
                        process.kill()
                        exit_code = await asyncio.to_thread(process.wait)
                        logs.log_event(
                            "child process exited",
                            logging.WARNING,
                            process="predictor",
                            exit_code=exit_code,
                        )
        raise Unavailable(
            "The process that predicts exited or timed out twice during this request. Retry; if "
            "it recurs, give the API more memory, or lower PARTITA_MODEL_CACHE."
        )
