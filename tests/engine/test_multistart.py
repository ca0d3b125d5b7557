"""The multi-start driver."""

from dataclasses import dataclass

import pytest

from partita.algorithms.multistart import (
    Round,
    optimise_starts,
    run_multistart,
    run_successive_halving,
)
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit


@dataclass(frozen=True)
class StartResult:
    cost: float
    start: int = 0


def raise_degenerate(argument):
    raise DegenerateFit(f"failed on {argument}")


@pytest.mark.parametrize("threads", [1, 2])
def test_lowest_cost_wins_and_ties_go_to_the_earliest_start(threads):
    costs = [3, 1, 2, 1]
    with RunContext(threads=threads) as run:
        assert run_multistart(
            run, 4, lambda i: StartResult(costs[i], i), StartResult
        ) == StartResult(1, 1)


def test_degenerate_starts_are_omitted_unless_all_are_degenerate():
    def optimise(start):
        return [StartResult(start), StartResult(-start)] if start else raise_degenerate(start)

    assert optimise_starts(RunContext(), [0, 1], optimise, StartResult) == [
        StartResult(1),
        StartResult(-1),
    ]
    with pytest.raises(DegenerateFit, match="failed on 0"):
        run_multistart(RunContext(), 3, raise_degenerate, StartResult)


def test_each_round_receives_the_filtered_best_of_the_previous_round():
    first = Round(
        lambda _: [StartResult(cost) for cost in (4, 1, 1, 3, 2)], 2, filter_results=dict.fromkeys
    )
    second = Round(lambda survivors: [StartResult(-each.cost) for each in survivors], None)
    assert run_successive_halving([first, second]) == [StartResult(-2), StartResult(-1)]


def test_results_compete_only_within_their_group():
    results = [StartResult(9, 0), StartResult(2, 1), StartResult(1, 1), StartResult(8, 0)]
    survivors = run_successive_halving([Round(lambda _: results)], lambda each: each.start)
    assert survivors == [StartResult(1, 1), StartResult(8, 0)]


def test_degenerate_round_is_skipped_unless_it_is_the_last():
    first, degenerate = Round(lambda _: [StartResult(1)]), Round(raise_degenerate)
    assert run_successive_halving([first, degenerate, Round(list)]) == [StartResult(1)]
    with pytest.raises(DegenerateFit):
        run_successive_halving([first, degenerate])
