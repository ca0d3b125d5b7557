"""Saves the answers of scikit-learn and kmodes. Run from this directory, with both installed."""

import json
from pathlib import Path

import numpy as np
from kmodes.kprototypes import KPrototypes
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_moons

X = np.loadtxt("overlapping.csv", delimiter=",", skiprows=1)
mixed = np.column_stack([X[:, :3], np.digitize(X[:, 3:], [-0.5, 0.5])])
prototypes = KPrototypes(4, gamma=1.5, n_init=30, random_state=0).fit(mixed, categorical=[3, 4])

moons = make_moons(300, noise=0.05, random_state=0)[0].round(3)
spectral = SpectralClustering(2, affinity="nearest_neighbors", n_neighbors=10, random_state=0)

answers = {
    "kprototypes_cost": prototypes.cost_,
    "moons": moons.tolist(),
    "spectral_labels": spectral.fit_predict(moons).tolist(),
}
Path("python.json").write_text(json.dumps(answers) + "\n")
