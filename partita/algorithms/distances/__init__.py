"""Distances between rows: `embeddings` map rows to points, and a `MetricSpace` compares them."""

from partita.algorithms.distances.space import MetricSpace

__all__ = ["MetricSpace"]
