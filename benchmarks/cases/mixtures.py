"""Gaussian, latent class, mixed and regression mixtures."""

import numpy as np

from benchmarks import data, fits
from benchmarks.case import Case
from benchmarks.data import BenchmarkTable, TableGenerator
from benchmarks.peer import Peer

LIKELIHOOD = fits.compare_score("log_likelihood", "higher")


def make_regression_groups(n, d, k):
    """The last of the columns follows one of k linear functions of the d others."""

    def generate(rng):
        X, groups = rng.normal(size=(n, d)), rng.integers(k, size=n)
        y = (X * rng.normal(0, 2, (k, d))[groups]).sum(axis=1) + groups + rng.normal(size=n)
        return BenchmarkTable(data.build_numeric_frame(np.column_stack([X, y])), groups)

    return TableGenerator(f"{data.format_shape(n, d)} lines", generate)


def compare_test_decisions(_, partita_result, peer_result):
    """Both sides must reject the same numbers of components at the 5% level."""
    candidates = partita_result.result["path"]["candidates"][1:]
    p_values = np.array([candidate["blrt_p_value"] for candidate in candidates], float)
    peer_p_values = np.atleast_1d(peer_result["p_values"])
    return fits.Verdict(
        np.array_equal(p_values <= 0.05, peer_p_values <= 0.05),
        f"p {p_values.round(2).tolist()} against {peer_p_values.round(2).tolist()}",
    )


CASES = [
    Case(
        "mixture sweep, 14 models, k=1-9",
        method={"name": "gmm"},
        small=data.load_saved("faithful.csv"),
        large=data.make_overlapping(6000, 5, k=5),
        peers=[Peer("R Mclust", "mixtures.R:fit_mclust_sweep")],
        fit=fits.compare_score("bic", "higher"),
        target=40,
        headline=True,
    ),
    Case(
        "auto against a mixture sweep",
        method={"name": "auto"},
        spec={"prepare": {}},
        small=data.make_overlapping(300, 6, k=4),
        large=data.make_overlapping(3000, 6, k=4),
        peers=[Peer("R Mclust", "mixtures.R:fit_mclust_labels")],
        fit=fits.compare_ari(),
        target=20,
        headline=True,
    ),
    Case(
        "one VVV fit, k=8",
        method={"name": "gmm", "k": 8, "models": ["VVV"]},
        small=data.make_overlapping(5000, 10, k=8),
        large=data.make_overlapping(300_000, 10, k=8),
        peers=[Peer("scikit-learn", "mixtures.py:fit_sklearn_mixture", k=8)],
        fit=LIKELIHOOD,
        target=8,
        headline=True,
    ),
    Case(
        "bootstrap likelihood-ratio test, VVV, k=1-5, 99 draws",
        method={"name": "gmm", "k": {"min": 1, "max": 5}, "models": ["VVV"]},
        spec={"inference": {"blrt_draws": 99}},
        small=data.make_overlapping(400, 2, k=4),
        large=data.make_overlapping(3000, 5, k=4),
        peers=[Peer("R mclustBootstrapLRT", "mixtures.R:fit_mclust_bootstrap", max_k=5, draws=99)],
        fit=compare_test_decisions,
        target=10,
        headline=True,
    ),
    Case(
        "latent classes, k=4, 5 starts",
        method={"name": "lca", "k": 4, "n_starts": 5},
        small=data.make_categorical(1000, 11, k=4),
        large=data.make_categorical(25_000, 11, k=4),
        peers=[
            Peer("StepMix", "mixtures.py:fit_stepmix_classes", k=4, starts=5),
            Peer("R poLCA", "mixtures.R:fit_polca_classes", k=4, starts=5),
        ],
        fit=LIKELIHOOD,
        target=50,
        headline=True,
    ),
    Case(
        "mixed columns, VVI, k=4, 5 starts",
        method={"name": "mixed", "k": 4, "models": ["VVI"], "n_starts": 5},
        small=data.make_mixed(1000, 4, 4, k=4),
        large=data.make_mixed(30_000, 4, 4, k=4),
        peers=[Peer("StepMix", "mixtures.py:fit_stepmix_mixed", k=4, numeric=4, starts=5)],
        fit=LIKELIHOOD,
    ),
    *(
        Case(
            f"mixture sweep with {option}",
            method={"name": "gmm", option: True},
            small=data.make_overlapping(300, 5, k=4),
            large=data.make_overlapping(3000, 5, k=4),
            peers=[Peer("R mclust", f"mixtures.R:{peer}")] if peer else [],
            fit=fits.compare_score("bic", "higher") if option == "combine" else fits.compare_ari(),
        )
        for option, peer in (
            ("combine", "fit_mclust_combined"),
            ("noise", "fit_mclust_noise"),
            ("select_variables", None),
        )
    ),
    Case(
        "regressions, k=3, 5 starts",
        method={"name": "regression", "k": 3, "response": "x3", "n_starts": 5},
        spec={"columns": {"use": ["x0", "x1", "x2"]}},
        small=make_regression_groups(500, 3, k=3),
        large=make_regression_groups(20_000, 3, k=3),
        peers=[Peer("R flexmix", "mixtures.R:fit_flexmix_lines", k=3, starts=5)],
        fit=LIKELIHOOD,
    ),
]
