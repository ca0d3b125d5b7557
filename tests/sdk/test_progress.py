"""The progress bar of a wait, against a mock service."""

import asyncio
import sys

import httpx
import pytest
from partita_client import AsyncPartita, JobFailed, Partita, progress

STATES = [("queued", "", 0, 0), ("running", "fitting", 2, 7), ("running", "measuring", 1, 3)]


def build_transport(wait_seconds):
    """Reply with `STATES` and then a cancelled job. Append each request's `wait` to the list."""
    states = iter([*STATES, ("cancelled", "", 0, 0)])

    def respond(request):
        wait_seconds.append(float(request.url.params["wait"]))
        status, stage, done, total = next(states)
        counts = {"stage": stage, "done": done, "total": total}
        job = {"id": "a", "status": status, "progress": counts, "error": None}
        return httpx.Response(200, json=job)

    return httpx.MockTransport(respond)


def run_wait(capsys, **options):
    """Return what was written to stderr, and each request's `wait`."""
    wait_seconds = []
    client = Partita("http://127.0.0.1", transport=build_transport(wait_seconds), trust_env=False)
    with client, pytest.raises(JobFailed):
        client.cluster([[1], [2]], **options)
    return capsys.readouterr().err, wait_seconds


@pytest.fixture(autouse=True)
def unset_notebook_variable(monkeypatch):
    monkeypatch.delenv("JPY_PARENT_PID", raising=False)


@pytest.mark.parametrize("host", ["terminal", "notebook"])
def test_long_interactive_wait_draws_each_stage_and_clears_the_bar(host, capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    if host == "terminal":
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    else:
        monkeypatch.setitem(sys.modules, "ipykernel", None)
    output, wait_seconds = run_wait(capsys)
    *frames, blank, _ = output.split("\r")[1:]
    assert [(frame.split()[0], frame.split()[-2]) for frame in frames] == [
        ("queued", "0/1"),
        ("fitting", "2/7"),
        ("measuring", "1/3"),
    ]
    assert blank.isspace()
    assert wait_seconds[1:] == [progress.REFRESH_SECONDS] * 3
    assert run_wait(capsys, progress=False)[0] == ""


def test_short_interactive_wait_draws_nothing(capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 3600)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run_wait(capsys)[0] == ""


def test_redirected_stderr_gets_no_bar_and_keeps_long_polls(capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    assert run_wait(capsys) == ("", [progress.LONG_POLL_SECONDS] * 4)


def test_async_client_draws_the_bar_on_request(capsys):
    async def wait_for_job():
        options = {"transport": build_transport([]), "trust_env": False}
        async with AsyncPartita("http://127.0.0.1", **options) as client:
            await client.wait("a", progress=True)

    with pytest.raises(JobFailed):
        asyncio.run(wait_for_job())
    assert "2/7" in capsys.readouterr().err
