"""Fit `partita/analysis/auto/weights.json` to generated tables, and report held-out accuracy.

    python -m scripts.ranker --cache-directory DIRECTORY

Each table takes about 0.3 s of one core. Empty the cache after a change to the generator or to
`auto`'s proposals or features.
"""

import argparse
import json
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from partita.analysis.auto.ranking import WEIGHTS_PATH, Ranker, compute_utilities
from partita.analysis.auto.structure import (
    Evidence,
    collect_null_evidence,
    collect_valley_evidence,
    has_structure,
)
from scripts.ranker.examples import Example, get_kind, load_example
from scripts.ranker.fit import fit_ranker, fit_structure_test

# A false positive rate needs many tables of one population, so the later seeds add to those.
LATER_KINDS = ("population", "gaussians")
SEEDS = [seed for seed in range(2865) if seed < 1050 or get_kind(seed) in LATER_KINDS]
HOLDOUT_PERIOD = 7  # Every seventh table is held out.
MIN_RECOVERABLE_ARI = 0.4  # Classes that no proposal recovers so well are not taught as structure.


def collect_example_evidence(example: Example, ranker: Ranker) -> Evidence:
    features = example.comparison.features
    scores = ranker.compute_scores(features)
    valleys = collect_valley_evidence(features, scores, example.methods)
    return collect_null_evidence(example.null_scores, features) | valleys


def fit_weights(examples: list[Example]) -> dict[str, Any]:
    ranker = fit_ranker([each for each in examples if each.kind != "population"])
    tested = [e for e in examples if e.kind == "population" or e.aris.max() >= MIN_RECOVERABLE_ARI]
    test = fit_structure_test(
        [collect_example_evidence(each, ranker) for each in tested],
        np.array([each.kind != "population" for each in tested]),
    )
    rows = np.column_stack([ranker.means, ranker.sds, ranker.linear_weights, ranker.hidden_weights])
    stored_ranker = {
        "features": dict(zip(ranker.names, rows.round(3).tolist(), strict=True)),
        "biases": ranker.biases.round(3).tolist(),
        "output_weights": ranker.output_weights.round(3).tolist(),
    }
    return {"ranker": stored_ranker, "structure": test}


def report_accuracy(weights: dict[str, Any], examples: list[Example]) -> None:
    ranker, results = Ranker.from_dict(weights["ranker"]), dict[str, list[float]]()
    for example in examples:
        is_structured = has_structure(
            collect_example_evidence(example, ranker), weights["structure"]
        )
        if example.kind == "population":
            results.setdefault("population, called none", []).append(not is_structured)
            continue
        scores = ranker.compute_scores(example.comparison.features)
        for title, aris, is_allowed in (
            ("", example.aris.max(axis=0) * is_structured, example.ks > 1),
            (", k given", example.aris[0], example.ks == example.true_k),
        ):
            if is_allowed.any():
                best = compute_utilities(scores, example.comparison.agreements, is_allowed).argmax()
                results.setdefault(f"{example.kind}{title}, mean ARI", []).append(aris[best])
    for title, values in sorted(results.items()):
        print(f"{title}: {np.mean(values):.3f} over {len(values)} held-out tables")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache-directory", type=Path, required=True)
    options = parser.parse_args()
    options.cache_directory.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        loaded = pool.map(partial(load_example, cache_directory=options.cache_directory), SEEDS)
        examples = {seed: each for seed, each in zip(SEEDS, loaded, strict=True) if each}
    weights = fit_weights([each for seed, each in examples.items() if seed % HOLDOUT_PERIOD])
    report_accuracy(weights, [each for seed, each in examples.items() if not seed % HOLDOUT_PERIOD])
    text = json.dumps(weights, indent=2)
    one_line_lists = re.sub(r"\[[^]]*]", lambda match: json.dumps(json.loads(match[0])), text)
    WEIGHTS_PATH.write_text(one_line_lists + "\n")


if __name__ == "__main__":
    main()
