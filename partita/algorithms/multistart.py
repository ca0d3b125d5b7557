"""The multi-start driver: successive halving (Jamieson and Talwalkar, 2016).

Each round optimises the survivors of the previous round with a larger budget (more rows or more
iterations), and only the best continue. Plain multi-start is the case of a single round.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import SerializableDict


class HasCost(Protocol):
    """The result of a local optimisation."""

    @property
    def cost(self) -> float:
        """Lower is better."""


@dataclass(frozen=True)
class Round[Result: HasCost]:
    """One round of successive halving.

    `optimise` maps the previous round's survivors to new results. Given an empty list, as in the
    first round, it creates the starts. `filter_results` receives the results in order of cost and
    removes those that should not use up `survivor_count`, such as duplicates.
    """

    optimise: Callable[[list[Result]], Iterable[Result]]
    survivor_count: int | None = 1  # Per group. None keeps all.
    filter_results: Callable[[list[Result]], Iterable[Result]] | None = None


def run_successive_halving[Result: HasCost](
    rounds: Iterable[Round[Result]], get_group: Callable[[Result], Hashable] | None = None
) -> list[Result]:
    """Return the survivors of the last round, in order of cost. `rounds` is consumed lazily.

    Results compete only within their group, such as a covariance model or a value of k. A round
    that raises `DegenerateFit` is skipped, because a later one has more rows; the error of the
    last round propagates.
    """
    survivors: list[Result] = []
    error = None
    for current in rounds:
        try:
            results = select_best(current.optimise(survivors), None)
        except DegenerateFit as round_error:
            error = round_error
            continue
        error = None
        filtered = current.filter_results(results) if current.filter_results else results
        survivors = select_best(filtered, current.survivor_count, get_group)
    if error:
        raise error
    return survivors


def run_multistart[Result: HasCost](
    run: RunContext, start_count: int, optimise: Callable[[int], Result], result_type: type[Result]
) -> Result:
    """Return the best of `optimise(0)` to `optimise(start_count - 1)`. See `optimise_starts`."""
    only_round = Round[Result](
        lambda _: optimise_starts(run, range(start_count), optimise, result_type)
    )
    return run_successive_halving([only_round])[0]


def optimise_starts[Start, Result](
    run: RunContext,
    starts: Sequence[Start],
    optimise: Callable[[Start], Result | list[Result]],
    result_type: type[Result],
) -> list[Result]:
    """Optimise each start in parallel, and return the results in the order of `starts`.

    `result_type` is a dataclass with serializable fields, since other workers may take part. A
    start may return several results. Degenerate starts are omitted; if all are, this raises.
    """

    def optimise_start(start: Start) -> list[SerializableDict] | str:
        try:
            results = optimise(start)
        except DegenerateFit as error:
            return str(error)
        return [vars(result) for result in (results if isinstance(results, list) else [results])]

    outcomes = run.map_distributed("fitting", optimise_start, starts)
    successes = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    if outcomes and not successes:
        raise DegenerateFit(outcomes[0])
    return [result_type(**fields) for outcome in successes for fields in outcome]


def select_best[Result: HasCost](
    results: Iterable[Result],
    max_count: int | None,
    get_group: Callable[[Result], Hashable] | None = None,
) -> list[Result]:
    """Return the best `max_count` of each group, in order of cost. Ties keep their input order."""
    ranked = sorted(results, key=lambda result: result.cost)
    if get_group is None or max_count is None:
        return ranked[:max_count]
    counts = Counter[Hashable]()
    selected = []
    for result in ranked:
        counts[group := get_group(result)] += 1
        if counts[group] <= max_count:
            selected.append(result)
    return selected
