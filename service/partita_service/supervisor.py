"""Start child processes, restart those that exit, and stop them in reverse order."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any, Self

from billiard.util import set_pdeathsig

from partita_workers import logs

POLL_INTERVAL_SECONDS = 0.05
MIN_STABLE_SECONDS = 5.0  # A child that exits sooner is restarted with exponential backoff.


@dataclass
class ChildProcess:
    name: str
    command: list[str]
    stop_timeout_seconds: float = 15
    auto_restart: bool = True
    inherited_fds: Sequence[int] = ()
    before_start: Callable[[], None] | None = None
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    start_time: float = field(default=0.0, init=False)
    restart_delay: float = field(default=0.0, init=False)

    @classmethod
    def from_subcommand(cls, name: str, *arguments: str, **options: Any) -> Self:
        # -P keeps the working directory off sys.path, where a user's module could shadow a package.
        return cls(name, [sys.executable, "-P", "-m", "partita_service", *arguments], **options)

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def kill_process_group(self) -> None:
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


class Supervisor:
    """Starts children in groups. On exit, it stops the groups from the last to the first."""

    def __init__(self, output: IO[bytes] | None = None) -> None:
        self.stopping = threading.Event()
        self._force_stop = threading.Event()
        self._groups: list[Sequence[ChildProcess]] = []
        self._output = output

    def __enter__(self) -> Self:
        for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(signal_number) != signal.SIG_IGN or signal_number != signal.SIGHUP:
                signal.signal(signal_number, self._handle_signal)
        return self

    def __exit__(self, *_: object) -> None:
        for group in reversed(self._groups):
            stop_time = time.monotonic()
            for child in group:
                if child.process:
                    child.process.terminate()
            for child in group:
                deadline = stop_time + child.stop_timeout_seconds
                while child.is_running and time.monotonic() < deadline:
                    if self._force_stop.is_set():
                        break
                    time.sleep(POLL_INTERVAL_SECONDS)
                child.kill_process_group()

    def start_group(self, *group: ChildProcess) -> None:
        self._groups.append(group)
        for child in group:
            self._start_child(child)

    def restart_exited_children(self) -> bool:
        """Poll the children once, then sleep briefly. Return False after a stop signal."""
        for child in (child for group in self._groups for child in group):
            if child.process and not child.is_running:
                self._handle_exit(child, child.process.returncode)
            is_due = time.monotonic() >= child.start_time + child.restart_delay
            if not child.process and child.auto_restart and is_due:
                self._start_child(child)
        time.sleep(POLL_INTERVAL_SECONDS)
        return not self.stopping.is_set()

    def _handle_exit(self, child: ChildProcess, exit_code: int) -> None:
        child.kill_process_group()
        if child.auto_restart or exit_code:
            logs.log_event(
                "child process exited", logging.WARNING, process=child.name, exit_code=exit_code
            )
        was_stable = exit_code < 0 or time.monotonic() - child.start_time > MIN_STABLE_SECONDS
        child.restart_delay = 0.5 if was_stable else min(2 * child.restart_delay + 1, 30)

    def _start_child(self, child: ChildProcess) -> None:
        if child.before_start:
            child.before_start()
        child.process = subprocess.Popen(
            child.command,
            # Huge pages make the first write to a large buffer several times faster.
            env={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"} | dict(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            pass_fds=child.inherited_fds,
            start_new_session=True,  # The terminal's Ctrl-C must not bypass the stop order.
            preexec_fn=set_parent_death_signal,
        )
        child.start_time = time.monotonic()

    def _handle_signal(self, *_: object) -> None:
        (self._force_stop if self.stopping.is_set() else self.stopping).set()


def set_parent_death_signal() -> None:
    """Kill the child with the supervisor, so that no orphan holds the data directory's lock."""
    if sys.platform == "linux":
        set_pdeathsig(signal.SIGKILL)
