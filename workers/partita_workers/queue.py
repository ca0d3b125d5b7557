"""The workers' Celery app. Only the store's scripts publish to it: see `lua/_scheduler.lua`.

Celery delivers messages and manages the worker processes. The store keeps jobs durable.
"""

import os
import ssl
from typing import Any
from urllib.parse import quote

from celery import Celery
from kombu import Queue as BrokerQueue
from redis.connection import parse_url

from partita_workers.settings import get_settings
from partita_workers.store.jobs import QUEUES


def build_broker_options(redis_url: str) -> dict[str, Any]:
    """Translate a redis-py URL, whose query may hold any connection option, to Celery settings."""
    options = parse_url(redis_url)
    username, password = (
        quote(options.get(name, ""), safe="") for name in ("username", "password")
    )
    credentials = f"{username}:{password}@" if username or password else ""
    database = options.get("db", 0)
    if "path" in options:
        socket_path = quote(options["path"])
        return {"broker_url": f"redis+socket://{credentials}{socket_path}?virtual_host={database}"}
    host = options.get("host", "localhost")
    host = f"[{host}]" if ":" in host else host
    address = f"{credentials}{host}:{options.get('port', 6379)}/{database}"
    if not redis_url.startswith("rediss://"):
        return {"broker_url": f"redis://{address}"}
    tls_options = {name: value for name, value in options.items() if name.startswith("ssl_")}
    return {
        "broker_url": f"rediss://{address}",
        # By default Celery does not verify the server's certificate.
        "broker_use_ssl": {"ssl_cert_reqs": ssl.CERT_REQUIRED} | tls_options,
    }


# Celery prefers these variables to any configuration. Here they can only be another application's.
for _variable_name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[_variable_name]

app = Celery("partita")
app.conf.update(
    **build_broker_options(get_settings().url),
    broker_transport_options={
        "ack_emulation": False,
        "socket_timeout": 10,
        "socket_connect_timeout": 2,
    },
    # Each queue is a plain list. Declaring it is a write, which would fail at maxmemory.
    task_queues=[BrokerQueue(name, no_declare=True) for name in QUEUES.values()],
    task_default_queue=QUEUES["fit"],
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,  # Includes READONLY from a demoted primary.
    task_ignore_result=True,
    accept_content=["json"],
    worker_prefetch_multiplier=1,
    worker_disable_prefetch=True,  # A busy worker must not take a message from an idle one.
    worker_enable_remote_control=False,
    worker_proc_alive_timeout=60,
    worker_redirect_stdouts=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # No effect, as acks are early.
)
