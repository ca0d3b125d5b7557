"""The two kinds of case: a job against its peers, and anything else."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchmarks.bench import Bench, Json
from benchmarks.data import TableGenerator
from benchmarks.fits import FitCheck
from benchmarks.peer import Peer
from benchmarks.table import ResultRow
from benchmarks.timing import time_fastest_run

DEFAULT_TARGET = 4.0
SMALL_LIBRARY_TARGET = 1.0


@dataclass(frozen=True, kw_only=True)
class BaseCase:
    name: str = field(kw_only=False)
    small: Any = None
    large: Any = None
    headline: bool = False
    """Whether the large size is one of the project's stated targets."""

    def measure(self, bench: Bench, size: str) -> Iterator[ResultRow]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Case(BaseCase):
    """A whole job over HTTP, against the fastest of its peers."""

    method: Json
    peers: Sequence[Peer] = ()
    fit: FitCheck | None = None
    target: float = DEFAULT_TARGET
    """For the large size over HTTP. A small one is mostly the round trip, and is only reported."""
    library_target: float | None = None
    """If set, the large size is also timed through `partita.cluster`, as a small one always is."""
    spec: Json = field(default_factory=dict)
    """Other fields of the spec, such as `columns`."""

    def measure(self, bench: Bench, size: str) -> Iterator[ResultRow]:
        rows: TableGenerator = getattr(self, size)
        table, title = bench.generate(rows), f"{self.name}, {rows.title}"
        spec = bench.upload(table) | {"method": self.method} | self.spec
        is_large = size == "large"
        interfaces = [(title, partial(bench.run, spec), self.target if is_large else None)]
        if library_target := self.library_target if is_large else SMALL_LIBRARY_TARGET:
            run_in_library = partial(bench.run_in_library, table, spec)
            interfaces.append((f"{title}, library", run_in_library, library_target))
        runs = []
        for _, run_job, _ in interfaces:
            run_job()
            runs.append(time_fastest_run(run_job))
        timings = (peer.time_on_table(table, bench.seed, bench.directory) for peer in self.peers)
        fastest = min(timings, key=lambda peer: peer.seconds, default=None)
        for (work, _, target), (seconds, job) in zip(interfaces, runs, strict=True):
            if fastest is None:
                yield ResultRow(work, seconds)
                continue
            is_fit_acceptable, text = (
                self.fit(table, job, fastest.answer) if self.fit else (True, "not compared")
            )
            yield ResultRow(
                work, seconds, fastest.name, fastest.seconds, target, text, is_fit_acceptable
            )


@dataclass(frozen=True, kw_only=True)
class CustomCase(BaseCase):
    """A function that is given the bench and `small` or `large`, and yields its own rows."""

    rows: Callable[[Bench, Any], Iterator[ResultRow]] = field(kw_only=False)

    def measure(self, bench: Bench, size: str) -> Iterator[ResultRow]:
        return self.rows(bench, getattr(self, size))
