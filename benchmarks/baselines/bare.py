"""A FastAPI route that reads one Redis key: `python -m ...bare SOCKET_FD REDIS_URL`."""

import socket
import sys

import uvicorn
from fastapi import FastAPI, Response
from redis.asyncio import Redis

KEY = "benchmark"


def serve_route(listener: socket.socket, redis_url: str) -> None:
    app, store = FastAPI(), Redis.from_url(redis_url, protocol=2)

    @app.get("/jobs/{job_id}")
    async def read(job_id: str) -> Response:
        return Response(await store.get(KEY), media_type="application/json")

    config = uvicorn.Config(app, log_config=None, access_log=False, server_header=False, ws="none")
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    serve_route(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
