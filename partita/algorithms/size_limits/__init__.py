"""Clusters whose row counts lie within limits."""
