"""Run one Celery worker on one queue."""

import logging
import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from celery import bootsteps, signals
from kombu.transport.redis import QoS
from redis.exceptions import RedisError

from partita import warmup
from partita_workers import logs, tasks  # noqa: F401  Importing `tasks` registers them.
from partita_workers.queue import app
from partita_workers.settings import get_settings
from partita_workers.store import connection, maintenance
from partita_workers.store.jobs import QUEUES, Queue


@dataclass
class WorkerMonitor:
    """The periodic and shutdown tasks of a worker's parent process."""

    worker_name: str
    queue: Queue
    is_draining: bool = False
    stopped_since: dict[int, float] = field(default_factory=dict)  # By process id.

    def run_periodic_tasks(self, child_pids: list[int]) -> None:
        if not self.is_draining:
            maintenance.run_reaper(self.worker_name, self.queue)
        self._kill_stopped_children(child_pids)

    def start_draining(self, **_: object) -> None:
        self.is_draining = True
        threading.Thread(target=self._requeue_after_drain, daemon=True).start()

    def _requeue_after_drain(self) -> None:
        with suppress(RedisError):
            maintenance.deregister_worker(self.worker_name, self.queue)
            time.sleep(get_settings().drain_seconds)
            maintenance.requeue_worker_jobs(self.worker_name, self.queue)

    def _kill_stopped_children(self, child_pids: list[int]) -> None:
        """A suspended child has lost its lease, but would occupy its pool slot indefinitely."""
        now, previously_stopped, self.stopped_since = time.monotonic(), self.stopped_since, {}
        for pid in child_pids:
            with suppress(psutil.Error):
                if (child := psutil.Process(pid)).status() == psutil.STATUS_STOPPED:
                    self.stopped_since[pid] = previously_stopped.get(pid, now)
                    if now - self.stopped_since[pid] > 2 * get_settings().lease_seconds:
                        logs.log_event("ending a frozen process", logging.WARNING, pid=pid)
                        child.kill()


def _initialize_child(**_: object) -> None:
    # An inherited copy of a socket keeps it in the parent's poller after the parent closes it,
    # and the poller would then busy-loop.
    with Path(os.devnull).open() as null_device:
        for entry in list(Path("/dev/fd").iterdir()):
            if int(entry.name) > 2 and entry.is_socket():
                os.dup2(null_device.fileno(), int(entry.name))
    connection.enable_retries()
    if get_settings().warm_up:
        threading.Thread(target=warmup.load_common_kernels, daemon=True).start()


def run_worker(queue: Queue) -> None:
    """Run until stopped. All modules are imported before the fork, so a new child starts quickly.

    The parent computes nothing and opens no object store: thread pools do not survive a fork.
    """
    monitor = WorkerMonitor(f"{queue}-{connection.generate_id()[:8]}@{socket.gethostname()}", queue)

    class PeriodicTasks(bootsteps.StartStopStep):  # type: ignore[misc]
        """Runs on the consumer's event loop, so a worker is registered only while it consumes."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer_entry: Any = None

        def start(self, consumer: Any) -> None:
            def run_tasks() -> None:
                monitor.run_periodic_tasks(consumer.pool.info["processes"])

            interval_seconds = maintenance.REAP_INTERVAL_SECONDS
            self.timer_entry = consumer.timer.call_repeatedly(interval_seconds, run_tasks)
            run_tasks()

        def stop(self, consumer: Any) -> None:
            if self.timer_entry:
                self.timer_entry.cancel()

    QoS.restore_at_shutdown = False
    app.steps["consumer"].add(PeriodicTasks)
    signals.setup_logging.connect(lambda **_: logs.configure_logging(), weak=False)
    signals.worker_shutting_down.connect(monitor.start_draining, weak=False)
    signals.worker_process_init.connect(_initialize_child, weak=False)
    worker = app.Worker(
        hostname=monitor.worker_name,
        queues=[QUEUES[queue]],
        pool="prefork",
        concurrency=1 if queue == "fit" else get_settings().quick_processes,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    worker.start()
    raise SystemExit(worker.exitcode)
