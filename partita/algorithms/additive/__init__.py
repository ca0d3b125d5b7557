"""Additive models of distances: additive trees and overlapping additive clusters."""
