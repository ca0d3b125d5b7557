"""The reaper, worker registration, readiness and statistics."""

import logging
from dataclasses import dataclass

from redis.exceptions import RedisError

from partita_workers import logs
from partita_workers.store import aof, objects
from partita_workers.store.attempts import get_lease_ms
from partita_workers.store.connection import build_key, decode_fields, get_redis, run_script
from partita_workers.store.jobs import QUEUES, Queue

REAP_INTERVAL_SECONDS = 1.0
MAX_ATTEMPTS = 3


def run_reaper(worker: str | None = None, queue: Queue | None = None) -> None:
    """Recover lost work and delete expired records; with `worker`, also record its heartbeat.

    The API and every worker call it every `REAP_INTERVAL_SECONDS`.
    """
    try:
        aof.rewrite_after_restart()
        run_script(
            "reap_jobs",
            queues=list(QUEUES),
            lease_ms=get_lease_ms(),
            max_attempts=MAX_ATTEMPTS,
            outage_ms=2000 * REAP_INTERVAL_SECONDS,
            heartbeat_ttl_ms=5000 * REAP_INTERVAL_SECONDS,
            worker=worker,
            queue=queue,
        )
    except RedisError as error:
        logs.log_event("Redis is unavailable", logging.WARNING, error=type(error).__name__)


def check_writable() -> None:
    """Raise an exception if Redis rejects writes, or the object store does not respond."""
    run_script("check_writable")
    objects.check_store()


def requeue_worker_jobs(worker: str, queue: Queue) -> None:
    run_script("requeue_worker_jobs", worker=worker, queue=queue)


def deregister_worker(worker: str, queue: Queue) -> None:
    get_redis().zrem(build_key("workers", queue), worker)


def list_workers(queue: Queue) -> list[str]:
    return [name.decode() for name in get_redis().zrange(build_key("workers", queue), 0, -1)]


@dataclass(frozen=True)
class StoreStats:
    waiting_counts: dict[Queue, int]
    worker_counts: dict[Queue, int]
    running_count: int
    counters: dict[tuple[str, ...], int]  # By (name, method, status or bucket).
    used_bytes: int
    max_bytes: int


def get_store_stats() -> StoreStats:
    client, memory = get_redis(), get_redis().info("memory")
    counters = decode_fields(client.hgetall(build_key("metrics")))
    return StoreStats(
        waiting_counts={queue: client.zcard(build_key("waiting", queue)) for queue in QUEUES},
        worker_counts={queue: len(list_workers(queue)) for queue in QUEUES},
        running_count=client.zcard(build_key("leases")),
        counters={tuple(name.split()): int(count) for name, count in counters.items()},
        used_bytes=memory["used_memory"],
        max_bytes=memory["maxmemory"],
    )
