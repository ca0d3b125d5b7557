"""Fit the mixtures of one k: all starts on a sample, then the best runs on ever more rows."""

from functools import partial

from partita.algorithms.mixture.candidates import (
    build_candidate,
    filter_valid_runs,
    get_variant,
    select_best_runs,
)
from partita.algorithms.mixture.em import EMRun, MixtureFamily
from partita.algorithms.mixture.initialisation import Initialiser
from partita.algorithms.mixture.search import (
    FIRST_SAMPLE_SIZE,
    EMSearch,
    SearchOptions,
    draw_rescaled_sample,
)
from partita.algorithms.multistart import Round, run_successive_halving
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import PrioritySampler
from partita.algorithms.sweep import Candidate

MIN_ROWS_PER_VARIABLE = 20  # In the first sample, for each component.
SAMPLE_GROWTH_FACTOR = 8
MIN_LAST_GROWTH_FACTOR = 4  # From an intermediate sample to the whole table.
SAMPLE_SURVIVOR_COUNT = 3  # Per variant, the runs that continue on the next sample.
# The sampling error of a difference in log L grows as √size. A run that is this many times √size
# below its variant's best does not continue.
MAX_DEFICIT_FACTOR = 2.0


def fit_mixtures(
    family: MixtureFamily, initialiser: Initialiser, sampler: PrioritySampler,
    options: SearchOptions, run: RunContext,
) -> list[Candidate]:  # fmt: skip
    """Return one candidate per variant. `sampler` draws from the rows of `family`."""
    full_search, n = EMSearch(family, options, run), len(family.row_weights)
    is_searching = family.k > 1 and not options.has_given_start
    sizes = [*_compute_sample_sizes(family), n] if is_searching else [n]

    def optimise_round(round_index: int, em_runs: list[EMRun]) -> list[EMRun]:
        size, search = sizes[round_index], full_search
        if size < n:
            sample = family.take_rows(*draw_rescaled_sample(sampler, size))
            search = EMSearch(sample, options, run, has_all_rows=False)
        if survivors := [
            EMRun(
                em_run.variant,
                family.smooth_probabilities(em_run.state, 1 / size),
                start_count=em_run.start_count,
            )
            for em_run in _select_contenders(em_runs, sizes[round_index - 1])
        ]:
            if size == n:
                survivors = search.add_outlying_groups(survivors, sampler)
                survivors = search.propagate_rare_components(survivors)
            return search.continue_survivors(survivors, size / sizes[round_index - 1])
        if round_index > 1:  # Every start failed on two samples.
            return em_runs
        starts = initialiser(family.k, sampler.draw_sample(size).indices, search.family.row_weights)
        states = [search.family.build_state(start) for start in starts]
        return search.optimise_starts(states, is_searching)

    rounds = [
        Round(partial(optimise_round, index), SAMPLE_SURVIVOR_COUNT if size < n else None)
        for index, size in enumerate(sizes)
    ]
    em_runs = run_successive_halving(rounds, get_variant)
    if is_searching:
        em_runs = full_search.polish_variants(em_runs)
    em_runs = full_search.refine_best(em_runs, sampler if is_searching else None)
    return [build_candidate(family, index, em_runs) for index in range(len(family.variant_names))]


def _select_contenders(em_runs: list[EMRun], size: int) -> list[EMRun]:
    """Return the valid runs on a sample of `size` rows that could be the best on more rows."""
    em_runs = filter_valid_runs(em_runs)
    max_deficit = MAX_DEFICIT_FACTOR * size**0.5
    bounds = {best.variant: best.objective - max_deficit for best in select_best_runs(em_runs, 1)}
    return [em_run for em_run in em_runs if em_run.objective >= bounds[em_run.variant]]


def _compute_sample_sizes(family: MixtureFamily) -> list[int]:
    """Return the sizes of the growing samples that are small enough to save time."""
    size, sizes = FIRST_SAMPLE_SIZE, list[int]()
    while size < MIN_ROWS_PER_VARIABLE * family.k * family.effective_dimension:
        size *= 2
    while (MIN_LAST_GROWTH_FACTOR if sizes else 2) * size < len(family.row_weights):
        sizes.append(size)
        size *= SAMPLE_GROWTH_FACTOR
    return sizes
