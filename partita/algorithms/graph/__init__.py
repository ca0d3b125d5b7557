"""Neighbour graphs of rows with many columns, their communities and their layout."""
