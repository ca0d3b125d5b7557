"""The Markdown table of results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

HEADER = (
    "| Work | Peer | Ours | Peer's | Ratio | Target | Fit |\n"
    "| --- | --- | ---: | ---: | ---: | --- | --- |"
)


@dataclass(frozen=True)
class ResultRow:
    title: str
    partita_seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    """The minimum acceptable `peer_seconds / partita_seconds`."""
    fit: str = ""
    is_fit_acceptable: bool = True
    """False if our answer was worse than the peer's, so that the ratio does not count."""

    def __str__(self) -> str:
        peer_seconds = ratio = target = ""
        if self.peer_seconds is not None:
            peer_seconds, ratio = (
                format_duration(self.peer_seconds),
                f"{_format_significant(self.peer_seconds / self.partita_seconds)}×",
            )
            if self.target is not None:
                met = (
                    self.is_fit_acceptable
                    and self.peer_seconds / self.partita_seconds >= self.target
                )
                target = f"{_format_significant(self.target)}× {'met' if met else '**missed**'}"
        fit = self.fit if self.is_fit_acceptable else f"**worse**: {self.fit}"
        return format_row(
            self.title,
            self.peer,
            format_duration(self.partita_seconds),
            peer_seconds,
            ratio,
            target,
            fit,
        )


def select_median_row(rows: Sequence[ResultRow]) -> ResultRow:
    """Of one row per seed, return that of the median ratio. One worse fit disqualifies it."""
    if len(rows) == 1:
        return rows[0]
    rows = sorted(rows, key=lambda row: (row.peer_seconds or 1) / row.partita_seconds)
    median = rows[(len(rows) - 1) // 2]
    if worse := [row for row in rows if not row.is_fit_acceptable]:
        fit = f"in {len(worse)} of {len(rows)}, {worse[0].fit}"
        return replace(median, fit=fit, is_fit_acceptable=False)
    return median


def format_row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.replace("|", "/").split()) for cell in cells) + " |"


def format_duration(seconds: float) -> str:
    return (
        f"{_format_significant(seconds * 1000, 3)} ms"
        if seconds < 1
        else f"{_format_significant(seconds, 3)} s"
    )


def format_bytes(count: int) -> str:
    return (
        f"{_format_significant(count / 1e3, 3)} kB"
        if count < 1e6
        else f"{_format_significant(count / 1e6, 3)} MB"
    )


def _format_significant(value: float, digits: int = 2) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"
