"""Agglomerative and divisive hierarchical clustering."""
