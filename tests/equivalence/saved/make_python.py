"""Evaluate the scikit-learn calls of docs/choosing.md as written, and save the answers.

Run it from this directory. See make.R for the inputs.
"""

import csv
import re
from pathlib import Path

import pandas as pd
import sklearn
from sklearn import cluster, mixture

page = Path("../../../docs/choosing.md").read_text()
inputs = pd.read_csv("inputs.csv")
rows = [("call", "version", "field", "values")]
for call in re.findall(r'\| `([^`|]+)` \| `\{"name"', page):
    source = next(each for each in inputs.itertuples() if re.search(each.pattern, call))
    x = pd.read_csv(Path("../../data", source.file))[source.columns.split()].astype(float)
    answers = []
    for seed in range(10):
        model = eval(call, vars(cluster) | vars(mixture))
        model.random_state = seed
        model.fit(x)
        if isinstance(model, mixture.GaussianMixture):
            loss, df = -model.score(x) * len(x), model._n_parameters()
            answers.append({"labels": model.predict(x), "loss": [loss], "df": [df]})
        else:
            answers.append({"labels": model.labels_, "loss": [getattr(model, "inertia_", 0)]})
    best = min(answers, key=lambda answer: answer["loss"])
    rows += [
        (call, sklearn.__version__, field, " ".join(map(str, values)))
        for field, values in best.items()
        if field != "loss" or values[0]
    ]
with Path("python.csv").open("w", newline="") as file:
    csv.writer(file, lineterminator="\n").writerows(rows)
