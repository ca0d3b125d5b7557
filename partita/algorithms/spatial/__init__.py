"""Neighbour search and minimum spanning trees, on one k-d tree implementation."""
