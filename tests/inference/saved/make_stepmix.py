"""Save StepMix's answers. From tests/, with StepMix: python inference/saved/make_stepmix.py"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from stepmix import StepMix

OPTIONS = {"n_init": 5, "abs_tol": 1e-13, "max_iter": 20_000, "random_state": 0, "progress_bar": 0}


def order_by_size(labels):
    return np.argsort(-np.bincount(labels))


election = pd.read_csv("data/election.csv").dropna()
items, party = election.drop(columns="PARTY") - 1, election[["PARTY"]]
model = StepMix(
    n_components=3, measurement="categorical", structural="gaussian_unit", n_steps=3,
    correction="BCH", assignment="modal", **OPTIONS,
).fit(items, party)  # fmt: skip
order = order_by_size(model.predict_class(items))
answers = {
    "bch": {
        "means": model.get_parameters()["structural"]["means"][order, 0].tolist(),
        "log_likelihood": model.score(items) * len(items),
        "relative_entropy": model.relative_entropy(items),
    }
}
model = StepMix(n_components=3, measurement="categorical", **OPTIONS).fit(items)
answers["bch"]["caic"] = model.caic(items)

air = pd.read_csv("data/airquality.csv").dropna()
model = StepMix(
    n_components=2, measurement="gaussian_diag", structural="covariate",
    structural_params={"method": "newton-raphson", "lr": 1.0, "max_iter": 1}, **OPTIONS,
).fit(air[["Ozone", "Wind"]], air[["Temp"]])  # fmt: skip
order = order_by_size(model.predict_class(air[["Ozone", "Wind"]], air[["Temp"]]))
parameters = model.get_parameters()
logits = parameters["structural"]["beta"][order]
answers["covariate"] = {
    "means": parameters["measurement"]["means"][order].tolist(),
    "coefficients": (logits[1] - logits[0]).tolist(),
}
Path("inference/saved/stepmix.json").write_text(json.dumps(answers, indent=2) + "\n")
