"""Saves exact size-limited assignments from SciPy's HiGHS. Run from this directory."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.spatial.distance import cdist

X = np.loadtxt("../../../examples/stops.csv", delimiter=",", skiprows=1, usecols=(1, 2))
centres = X[:8]
costs = cdist(X, centres, "sqeuclidean")
n, k = costs.shape


def solve_assignment(min_size, max_size):
    constraints = [
        LinearConstraint(np.kron(np.eye(n), np.ones(k)), 1, 1),
        LinearConstraint(np.kron(np.ones(n), np.eye(k)), min_size, max_size),
    ]
    # Scaling keeps the differences between costs above the solver's tolerances.
    solution = milp(1e6 * costs.ravel(), constraints=constraints, integrality=1)
    labels = solution.x.reshape(n, k).argmax(axis=1)
    cost = costs[np.arange(n), labels].sum()
    return {"limits": [min_size, max_size], "cost": cost, "labels": labels.tolist()}


cases = [solve_assignment(*limits) for limits in [(24, 28), (26, 27), (1, 30), (20, n)]]
answers = {"centres": centres.tolist(), "cases": cases}
Path("size_limits.json").write_text(json.dumps(answers) + "\n")
