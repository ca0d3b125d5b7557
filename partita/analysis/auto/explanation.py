"""The plain words in `result.model.auto`."""

from itertools import groupby

import numpy as np

from partita.analysis.auto.proposals import Proposal, Trial
from partita.analysis.auto.sample import Sample
from partita.analysis.auto.search import AutoSearch
from partita.arrays import Floats
from partita.schemas.auto import ClusterStructure, Tried
from partita.tables.values import format_names

METHOD_TITLES = {
    "gmm": "a Gaussian mixture",
    "mixed": "a mixture of numbers and categories",
    "lca": "a latent class model",
    "kmeans": "k-means",
    "hierarchical": "Ward's linkage",
    "spectral": "spectral clustering",
    "genie": "Genie",
    "lumbermark": "Lumbermark",
    "density_linkage": "density linkage",
}
STRUCTURE_SENTENCES: dict[ClusterStructure, str] = {
    "distinct": "The clusters are distinct: rows thin out between every two of them.",
    "overlapping": (
        "The rows are more than one population, but some clusters overlap with no clear gap, so "
        "rows near a boundary could belong to either side."
    ),
    "none": "There is no more structure here than one population would show.",
}
SIMILAR_ARI = 0.8


def explain_choice(
    search: AutoSearch, index: int | None, structure: ClusterStructure, k: int, noise_count: int
) -> str:
    """`index` is that of the chosen proposal, or None if the result is not a proposal."""
    sample, sentences = search.sample, []
    if index is not None and search.comparison:
        proposal = search.proposals[index]
        noise = f", and left {noise_count:,} of the rows out as noise" if noise_count else ""
        title = _describe_trial(proposal.trial, sample)
        sentences.append(
            f"{title[0].upper()}{title[1:]} found {k} clusters{noise}. This ranked best among "
            f"{len(search.proposals)} candidates, by how well their clusters are separated and "
            "how far the methods agree."
        )
        is_similar = search.comparison.agreements[index] >= SIMILAR_ARI
        similar = [search.proposals[other] for other in np.flatnonzero(is_similar)]
        names = {each.trial.method_name for each in similar if each.k == proposal.k}
        if count := len(names - {proposal.trial.method_name}):
            methods = "method" if count == 1 else "methods"
            sentences.append(f"{count} other {methods} found nearly the same clusters.")
    sentences += describe_structure(structure, k)
    excluded = sorted(sample.columns.excluded.items(), key=lambda item: item[1])
    for reason, items in groupby(excluded, key=lambda item: item[1]):
        sentences.append(f"Not used ({reason}): {format_names([name for name, _ in items])}.")
    if sample.is_partial:
        sentences.append(f"Candidates were compared on a sample of {sample.n:,} rows.")
    return " ".join(sentences)


def describe_structure(structure: ClusterStructure, k: int) -> list[str]:
    """Return the sentences that say what `structure` means for a result of `k` clusters."""
    sentences = [STRUCTURE_SENTENCES[structure]] if k > 1 or structure == "none" else []
    if k == 1:
        sentences.append("All rows are in one cluster. For segments, give method.k.")
    elif structure == "none":
        sentences.append("The clusters are only segments of it.")
    return sentences


def list_tried_methods(search: AutoSearch, scores: Floats, index: int | None) -> list[Tried]:
    """Return one entry a method, for its best proposal. The chosen proposal's comes first."""
    order = sorted(range(len(scores)), key=lambda other: (other != index, -scores[other]))
    tried: dict[str, Tried] = {}

    def add_entry(trial: Trial, proposal: Proposal | None, verdict: str) -> None:
        title = _describe_trial(trial, search.sample)
        tried[trial.method_name] = Tried(
            method=trial.method_name,
            columns=trial.plan.spec.columns.use or [],
            k=proposal.k if proposal else None,
            verdict=f"{title[0].upper()}{title[1:]}. {verdict}",
        )

    for other in order:
        proposal = search.proposals[other]
        if proposal.trial.method_name in tried:
            continue
        verdict = f"Its best candidate has {proposal.k} clusters."
        if other == index:
            verdict = f"Its {proposal.k} clusters were chosen."
        elif index is not None and search.comparison:
            agreement = search.comparison.agreements[index, other]
            verdict += f" Its agreement with the result (adjusted Rand index) is {agreement:.2f}."
        add_entry(proposal.trial, proposal, verdict)
    for trial in search.trials:
        if trial.method_name not in tried:
            detail = trial.error.detail if trial.error else ""
            add_entry(trial, None, f"It found no candidate. {detail}".strip())
    return list(tried.values())


def _describe_trial(trial: Trial, sample: Sample) -> str:
    title, use = METHOD_TITLES[trial.method_name], trial.plan.spec.columns.use or []
    numbers, categories = sample.columns.numbers, sample.columns.categories
    if numbers and categories and len(use) < len(numbers) + len(categories):
        title += f" on the {'numbers' if use[0] in numbers else 'categories'} alone"
    is_transformed = trial.plan.spec.prepare.transform != "none" and not set(use) <= set(categories)
    return title + " (after a power transform)" * is_transformed
