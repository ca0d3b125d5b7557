"""Send a small predict request to the predictor process, ahead of FastAPI's router.

Routing and dependency injection would take as long as the prediction itself. A request that is
not answered here continues to `routes/predictions.py`, which validates it and uses the job queue.
"""

import re
from collections import deque
from typing import Any

import orjson
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from partita_service.predictor.client import PredictorClient
from partita_service.predictor.protocol import MAX_BODY_BYTES, USE_QUEUE, Target
from partita_service.routes.models import MODEL_NAME_PATTERN
from partita_service.routes.predictions import router
from partita_workers import logs
from partita_workers.errors import HttpError

# Both are matched against "path?query".
JOB_PATTERN = re.compile(r"/(?P<collection>jobs)/(?P<name>\w{1,64})/predict\?", re.ASCII)
MODEL_PATTERN = re.compile(
    rf"/(?P<collection>models)/(?P<name>{MODEL_NAME_PATTERN.strip('^$')})/predict\?"
    r"(version=(?P<version>[1-9][0-9]{0,8}))?"
)


class PredictionMiddleware:
    def __init__(self, app: ASGIApp, client: PredictorClient) -> None:
        self._app, self._client = app, client
        routes: list[Any] = router.routes
        self._routes = {route.path.split("/")[1]: route for route in routes}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (target := _find_target(scope)):
            await self._app(scope, receive, send)
            return
        scope["route"] = self._routes[target.collection]  # The label of the request's metrics.
        messages = await _receive_up_to_limit(receive)
        status, content = USE_QUEUE, b""
        if not messages[-1].get("more_body"):
            body = b"".join([message.get("body", b"") for message in messages])
            status, content = await self._client.predict(target, body)
        if status == USE_QUEUE:

            async def receive_again() -> Message:
                return messages.popleft() if messages else await receive()

            await self._app(scope, receive_again, send)
        elif status != 200:
            raise HttpError.from_problem_details(orjson.loads(content))
        else:
            size = b"%d" % len(content)
            headers = [(b"content-type", b"application/json"), (b"content-length", size)]
            await send({"type": "http.response.start", "status": status, "headers": headers})
            await send({"type": "http.response.body", "body": content})


def _find_target(scope: Scope) -> Target | None:
    if scope.get("method") != "POST" or not scope["path"].endswith("/predict"):
        return None
    path = scope["path"].removeprefix(scope.get("root_path", ""))
    url = f"{path}?{scope['query_string'].decode('latin-1')}"
    if not (match := MODEL_PATTERN.fullmatch(url) or JOB_PATTERN.fullmatch(url)):
        return None
    fields: dict[str, Any] = match.groupdict()
    version = int(fields["version"]) if fields.get("version") else None
    owner, request_id = scope["state"]["owner"], logs.request_id.get()
    return Target(owner, fields["collection"], fields["name"], version, request_id)


async def _receive_up_to_limit(receive: Receive) -> deque[Message]:
    """Return the messages of the body, up to the first that exceeds `MAX_BODY_BYTES`."""
    messages, size = deque[Message](), 0
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        messages.append(message)
        size += len(message.get("body", b""))
        if size > MAX_BODY_BYTES or not message.get("more_body"):
            return messages
