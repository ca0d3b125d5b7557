"""Finite mixture models: one EM driver, one search over starts, and the families that they fit.

Array shapes use n rows, d continuous columns, k components, m EM runs in a batch, p entries of a
packed symmetric matrix, f features per row, and s entries of a state vector.
"""
