"""Profiles, plots and the report of a finished job."""
