"""Run the API in this process."""

import os
import socket

import uvicorn

from partita_service.app import create_app


def run_api(listener: socket.socket) -> None:
    os.environ["PYTHONSAFEPATH"] = "1"  # Subprocesses must not import from the working directory.
    app = create_app()

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.watcher.cancel_waiters()  # Long polls respond before their connections close.
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
    )
    Server(config).run([listener])
