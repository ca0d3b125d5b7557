"""Mini-batch k-means (Sculley, 2010): each centre is a running mean over random batches of rows."""

import math

import numpy as np

from partita.algorithms.partition.cluster_sums import compute_cluster_sums
from partita.algorithms.partition.objective import CentreSolution, Objective
from partita.algorithms.run import RunContext
from partita.arrays import Floats

MIN_BATCH_SIZE = 1024
MIN_ROWS_PER_CENTRE = 20
DECAY = 0.98  # Per batch, of the weight of earlier batches, which were assigned to worse centres.
CONVERGENCE_CHECK_INTERVAL = 10  # In batches.
TOLERANCE = 1e-4  # The centres' mean squared movement per interval, over the mean cost per row.


def run_minibatch(objective: Objective, centres: Floats, run: RunContext) -> CentreSolution:
    """Optimise `centres` (k, d). One iteration is as many batches as make up n rows."""
    n, k = len(objective.X), len(centres)
    rng = run.make_rng("batches", centres.tobytes().hex())
    batch_size = max(MIN_BATCH_SIZE, MIN_ROWS_PER_CENTRE * k)
    batches_per_iteration = math.ceil(n / batch_size)
    cumulative_weights = objective.weights.cumsum()
    centres, masses = centres.copy(), np.zeros(k)
    previous_centres, batch_count, converged = centres.copy(), 0, False
    while not converged and batch_count < objective.max_iter * batches_per_iteration:
        quantiles = np.sort(rng.random(batch_size)) * cumulative_weights[-1]
        batch = objective.take_rows(cumulative_weights.searchsorted(quantiles), np.ones(batch_size))
        labels = batch.find_nearest_centres(centres, run).labels
        sums = compute_cluster_sums(batch.X, batch.weights, labels, centres, run)
        masses = DECAY * masses + sums.masses
        centres += sums.offsets / np.where(masses > 0, masses, 1)[:, None]
        batch_count += 1
        if batch_count % CONVERGENCE_CHECK_INTERVAL == 0:
            squared_steps = np.square(centres - previous_centres).sum(axis=1)
            converged = bool(squared_steps @ sums.masses <= TOLERANCE * sums.squares.sum())
            previous_centres = centres.copy()
    centres, assignment = objective.relocate_empty_clusters(centres, run)
    sums = compute_cluster_sums(objective.X, objective.weights, assignment.labels, centres, run)
    iterations = math.ceil(batch_count / batches_per_iteration)
    return CentreSolution(centres, float(sums.squares.sum()), iterations, converged)
