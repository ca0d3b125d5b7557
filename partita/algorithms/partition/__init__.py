"""Partitional methods: each divides the rows into one flat set of clusters."""
