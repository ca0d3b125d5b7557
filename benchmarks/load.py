"""HTTP load from bare sockets: a full client would take more of the cores than the server does."""

import re
import select
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

CONNECTION_COUNT = 16


def _encode_request(path: str, body: bytes | None = None) -> bytes:
    if body is None:
        return f"GET {path} HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n".encode()
    headers = f"host: 127.0.0.1\r\ncontent-type: application/json\r\ncontent-length: {len(body)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


def measure_latencies(port: int, path: str, bodies: Iterable[bytes | None]) -> list[float]:
    """Send each body in turn on one connection, with GET for None. Return each one's seconds."""
    latencies = []
    with socket.create_connection(("127.0.0.1", port), 60) as connection:
        for request in [_encode_request(path, body) for body in bodies]:
            start_time = time.perf_counter()
            connection.sendall(request)
            _read_response(connection)
            latencies.append(time.perf_counter() - start_time)
    return latencies


@contextmanager
def open_requests(port: int, path: str, count: int) -> Iterator[list[socket.socket]]:
    """Yield `count` connections that have each sent one request."""
    with ExitStack() as stack:
        address = ("127.0.0.1", port)
        connections = [
            stack.enter_context(socket.create_connection(address, 60)) for _ in range(count)
        ]
        for connection in connections:
            connection.sendall(_encode_request(path))
        yield connections


def count_responses(connections: list[socket.socket]) -> int:
    """Count the connections that have a response or were closed."""
    poll = select.poll()
    for connection in connections:
        poll.register(connection, select.POLLIN)
    return len(poll.poll(0))


def measure_request_rate(port: int, path: str, seconds: float) -> float:
    """Return requests per second. Each connection repeats its request on each response."""
    with open_requests(port, path, CONNECTION_COUNT) as connections:
        start_time, count = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start_time) < seconds:
            for connection in connections:
                _read_response(connection)
                connection.sendall(_encode_request(path))
            count += len(connections)
        for connection in connections:
            _read_response(connection)
    return count / elapsed


def _read_response(connection: socket.socket) -> None:
    response, length = b"", None
    while length is None or len(response) < length:
        if not (chunk := connection.recv(1 << 16)):
            raise ConnectionError("The server closed the connection.")
        response += chunk
        if length is None and (end := response.find(b"\r\n\r\n")) >= 0:
            length = end + 4 + int(re.search(rb"content-length: (\d+)", response)[1])
    if not response.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(response.decode())
