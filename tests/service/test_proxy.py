"""service/nginx.conf, run by a real nginx in front of the stack."""

import re
from contextlib import suppress

import httpx
import pytest

from tests.faults.servers import find_free_ports, run_process
from tests.stack import (
    KMEANS,
    Client,
    assert_problem,
    make_uniform_table,
    require_program,
    suspend_processes,
    wait_until,
)
from tests.support import ROOT, encode_as_csv

MAIN_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    %(temp_paths)s
    server {
        listen 127.0.0.1:%(port)d;
        %(locations)s
        location /default/ { proxy_pass %(upstream)s/; }
    }
}
"""


@pytest.fixture(scope="module")
def proxy(stack, tmp_path_factory):
    """A client of nginx, which serves /partita with our configuration and /default without it."""
    nginx, directory = require_program("nginx", "/usr/sbin/nginx"), tmp_path_factory.mktemp("nginx")
    (port,) = find_free_ports(1)
    modules = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    values = {
        "temp_paths": " ".join(f"{module}_temp_path {module};" for module in modules),
        "port": port,
        "locations": (ROOT / "service/nginx.conf").read_text(),
        "upstream": stack.url,
    }
    config = (MAIN_CONFIG % values).replace("http://127.0.0.1:8000", stack.url)
    (directory / "nginx.conf").write_text(config)
    with (
        run_process([nginx, "-p", directory, "-c", "nginx.conf", "-e", "stderr"]),
        Client(f"http://127.0.0.1:{port}") as client,
    ):

        def is_listening():
            with suppress(httpx.ConnectError):
                return client.get("/partita/healthz").is_success

        wait_until(is_listening)
        yield client


def test_locations_and_links_include_sub_path(proxy):
    content = encode_as_csv(make_uniform_table(30_000))
    assert len(content) > 1 << 20  # nginx's default client_max_body_size.
    upload = proxy.post("/partita/datasets", content=content)
    dataset = proxy.request_json("GET", upload.headers["location"])
    submitted = proxy.post("/partita/jobs", json={"dataset": {"id": dataset["id"]}} | KMEANS)
    assert submitted.headers["location"] == f"/partita/jobs/{submitted.json()['id']}"
    assert "event: end" in proxy.get(submitted.json()["links"]["events"]).text
    job = proxy.request_json("GET", submitted.headers["location"])
    assert len(proxy.request_json("GET", job["links"]["labels"])["labels"]) == 30_000


def test_docs_page_loads_and_calls_api_under_sub_path(proxy):
    page = proxy.get("/partita", follow_redirects=True)
    assert page.url.path == "/partita/docs"
    urls = re.findall(r"""(?:href=|src=|url: )["']([^"']+)""", page.text)
    assert len(urls) == 4
    assert all(proxy.get(url).is_success for url in urls), urls
    assert proxy.request_json("GET", "/partita/openapi.json")["servers"] == [{"url": "/partita"}]
    assert proxy.get("/partita/jobs", headers={"origin": str(proxy.base_url)}).is_success
    foreign = proxy.get("/partita/jobs", headers={"origin": "https://elsewhere.example"})
    assert_problem(foreign, 403, "forbidden_origin")


def test_same_origin_request_is_accepted_when_proxy_rewrites_host(proxy):
    headers = {"origin": str(proxy.base_url), "sec-fetch-site": "same-origin"}
    assert proxy.get("/default/jobs", headers=headers).is_success
    cross_site = proxy.get("/default/jobs", headers=headers | {"sec-fetch-site": "cross-site"})
    assert_problem(cross_site, 403, "forbidden_origin")


def test_longest_wait_returns_before_default_proxy_timeout(stack, proxy, customers):
    with suspend_processes([stack.find_process("quick")]):
        response = proxy.post("/default/jobs?wait=60", json={"dataset": customers} | KMEANS)
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    assert stack.client.wait(response.json())["status"] == "succeeded"
    wait_until(lambda: stack.client.get("/readyz").is_success)


@pytest.mark.parametrize("prefix", ["//elsewhere.example", "https://elsewhere.example", "/a'<b>"])
def test_invalid_forwarded_prefix_is_ignored(client, prefix):
    page = client.get("/docs", headers={"x-forwarded-prefix": prefix})
    assert page.text == client.get("/docs").text
