"""Inference for a fitted mixture: standard errors, the bootstrap test, residuals and outcomes.

Shapes are as in the parent package. K is k, plus 1 with a noise component; p is the number of one
component's parameters, before any constraint, and P is K·p.
"""
