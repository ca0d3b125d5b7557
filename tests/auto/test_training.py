"""The script that fits `weights.json` still matches the code that reads it."""

from partita.analysis.auto.ranking import Ranker, load_weights
from scripts.ranker.examples import build_example, generate_table, read_columns
from scripts.ranker.fit import TEMPERATURE, compute_qualities, fit_ranker


def test_fitted_ranker_has_the_stored_features_and_prefers_good_proposals():
    tables = map(generate_table, (1, 12, 20))
    examples = [build_example(kind, read_columns(data), labels) for kind, data, labels in tables]
    ranker = fit_ranker(examples)
    assert ranker.names == Ranker.from_dict(load_weights()["ranker"]).names
    for example in examples:
        qualities = compute_qualities(example, is_k_given=False)
        best = ranker.compute_scores(example.comparison.features).argmax()
        assert qualities[best] >= qualities.max() - TEMPERATURE
