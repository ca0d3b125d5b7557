"""The two clients: the same methods, sync and async."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Self

import httpx

from . import generated
from .calls import Calls
from .transport import AsyncRetryingTransport, RetryingTransport

DEFAULT_RETRIES = 6
DEFAULT_TIMEOUT = httpx.Timeout(330, connect=10)  # The service times out a query after 300 s.


def _build_httpx_options(url: str, api_key: str | None, options: dict[str, Any]) -> dict[str, Any]:
    if not url.startswith(("http://", "https://")):
        raise ValueError(f"url must start with http:// or https://; got {url!r}.")
    headers = httpx.Headers(options.get("headers"))
    if api_key:
        headers["authorization"] = f"Bearer {api_key}"
    return {"timeout": DEFAULT_TIMEOUT} | options | {"base_url": url, "headers": headers}


def _make_blocking[**P, T](
    call: Callable[Concatenate[Calls, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Partita, P], T]:
    """Wrap a coroutine method. On the blocking transport, one `send` runs it to completion."""

    @wraps(call)
    def method(self: Partita, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            call(self._calls, *args, **kwargs).send(None)
        except StopIteration as stop:
            value: T = stop.value
            return value
        raise AssertionError("a blocking call was suspended")

    return method


class Partita:
    """The synchronous, thread-safe client. `options` are passed to `httpx.Client`."""

    def __init__(
        self,
        url: str,
        api_key: str | None = None,
        *,
        retries: int = DEFAULT_RETRIES,
        **options: Any,
    ) -> None:
        self._http_client = httpx.Client(**_build_httpx_options(url, api_key, options))
        self._calls = Calls(RetryingTransport(self._http_client, retries))
        self.api = generated.Client(url).set_httpx_client(self._http_client)
        """The `client` for the operations in `generated.api`."""

    cluster = _make_blocking(Calls.cluster)
    submit = _make_blocking(Calls.submit)
    wait = _make_blocking(Calls.wait)
    job = _make_blocking(Calls.job)
    list_jobs = _make_blocking(Calls.list_jobs)
    update_job = _make_blocking(Calls.update_job)
    get_callback_secret = _make_blocking(Calls.get_callback_secret)
    cancel = _make_blocking(Calls.cancel)
    delete = _make_blocking(Calls.delete)
    upload = _make_blocking(Calls.upload)
    labels = _make_blocking(Calls.labels)
    predict = _make_blocking(Calls.predict)
    select = _make_blocking(Calls.select)
    profile = _make_blocking(Calls.profile)
    get_rules = _make_blocking(Calls.get_rules)
    compare = _make_blocking(Calls.compare)
    plot = _make_blocking(Calls.plot)
    download = _make_blocking(Calls.download)
    publish_model = _make_blocking(Calls.publish_model)
    roll_back_model = _make_blocking(Calls.roll_back_model)
    get_model = _make_blocking(Calls.get_model)
    list_models = _make_blocking(Calls.list_models)
    predict_with_model = _make_blocking(Calls.predict_with_model)
    batch_predict = _make_blocking(Calls.batch_predict)
    export_model = _make_blocking(Calls.export_model)
    delete_model = _make_blocking(Calls.delete_model)

    def close(self) -> None:
        self._http_client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncPartita(Calls):
    """The asynchronous client. `options` are passed to `httpx.AsyncClient`."""

    def __init__(
        self,
        url: str,
        api_key: str | None = None,
        *,
        retries: int = DEFAULT_RETRIES,
        **options: Any,
    ) -> None:
        self._http_client = httpx.AsyncClient(**_build_httpx_options(url, api_key, options))
        super().__init__(AsyncRetryingTransport(self._http_client, retries))
        self.api = generated.Client(url).set_async_httpx_client(self._http_client)
        """The `client` for the operations in `generated.api`."""

    async def aclose(self) -> None:
        await self._http_client.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
