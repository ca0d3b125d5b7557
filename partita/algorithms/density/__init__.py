"""Density-based clustering: DBSCAN, HDBSCAN, density linkage and modal clustering."""
