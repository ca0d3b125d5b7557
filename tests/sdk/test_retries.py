"""Retries, tested with a transport that injects faults between the client and a running stack."""

import asyncio

import httpx
import pytest
from partita_client import AsyncPartita, Partita, Problem

from tests.support import DATA

IRIS = DATA / "iris.csv"


class FaultInjectingTransport(httpx.HTTPTransport):
    """Applies the next fault to each request. A ReadError is raised after the service responds."""

    def __init__(self, *faults):
        super().__init__()
        self.faults, self.request_count, self.lost_responses = list(faults), 0, []

    def handle_request(self, request):
        self.request_count += 1
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, httpx.Response):
            request.read()
            return fault
        if fault is httpx.ConnectError:
            raise fault("refused")
        response = super().handle_request(request)
        if fault is None:
            return response
        response.read()
        self.lost_responses.append(response)
        raise fault("the response was lost")


def make_busy_response(status, seconds):
    problem = {"code": "too_busy", "detail": "Later."}
    return httpx.Response(status, json=problem, headers={"retry-after": str(seconds)})


@pytest.fixture
def delays(monkeypatch):
    recorded = []
    monkeypatch.setattr(
        "partita_client.transport.time", type("Clock", (), {"sleep": recorded.append})
    )
    return recorded


@pytest.fixture
def make_faulty_client(stack, delays):
    clients = []

    def create_client(*faults, **options):
        transport = FaultInjectingTransport(*faults)
        clients.append(Partita(stack.url, transport=transport, trust_env=False, **options))
        return clients[-1], transport

    yield create_client
    for client in clients:
        client.close()


@pytest.mark.parametrize("table", [IRIS, [[0.5], [1.5], [9.5]]], ids=["file", "inline"])
def test_lost_response_does_not_duplicate_job(make_faulty_client, table):
    partita, transport = make_faulty_client(
        httpx.ReadError, httpx.ConnectError, httpx.Response(502)
    )
    job = partita.cluster(table, "kmeans", k=2)
    assert job.id == transport.lost_responses[0].json()["id"]


def test_explicit_idempotency_key_deduplicates_across_calls(partita):
    first, second = (partita.submit(IRIS, "kmeans", k=2, idempotency_key="sdk") for _ in "ab")
    assert first.id == second.id != partita.submit(IRIS, "kmeans", k=2).id


def test_retry_after_is_honoured(make_faulty_client, delays):
    partita, _ = make_faulty_client(make_busy_response(429, 5), make_busy_response(503, 1))
    assert partita.upload(IRIS).rows == 150
    assert [int(seconds) for seconds in delays] == [5, 1]


def test_backoff_grows_until_retries_are_exhausted(make_faulty_client, delays):
    partita, transport = make_faulty_client(*[httpx.ConnectError] * 9, retries=3)
    with pytest.raises(ConnectionError, match="No response from Partita at http"):
        partita.upload(IRIS)
    assert transport.request_count == 4
    assert delays[0] < delays[1] < delays[2]


def test_lost_response_does_not_duplicate_dataset(make_faulty_client):
    partita, transport = make_faulty_client(httpx.ReadError)
    assert partita.upload(IRIS).id == transport.lost_responses[0].json()["id"]
    assert transport.request_count == 2


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (None, "job_not_found"),
        (make_busy_response(429, 86_400), "too_busy"),
        (httpx.Response(403, html="<h1>No</h1>"), "unexpected_response"),
    ],
)
def test_non_retryable_error_is_raised_immediately(make_faulty_client, fault, code):
    partita, transport = make_faulty_client(fault)
    with pytest.raises(Problem) as raised:
        partita.job("gone")
    assert (raised.value.code, transport.request_count) == (code, 1)


def test_delete_succeeds_after_lost_response(partita, make_faulty_client):
    faulty_client, transport = make_faulty_client(httpx.ReadError)
    faulty_client.delete(partita.upload(IRIS))
    assert (transport.lost_responses[0].status_code, transport.request_count) == (204, 2)


def test_async_client_retries(stack):
    responses = [make_busy_response(503, 0), httpx.Response(200, json={"labels": [0, None]})]

    async def get_labels():
        transport = httpx.MockTransport(lambda _: responses.pop(0))
        async with AsyncPartita(stack.url, transport=transport, trust_env=False) as partita:
            return await partita.labels("any")

    assert asyncio.run(get_labels()) == [0, None]
