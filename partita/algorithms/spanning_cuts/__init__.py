"""Clustering by the edges of a minimum spanning tree, with a guard against tiny clusters."""
