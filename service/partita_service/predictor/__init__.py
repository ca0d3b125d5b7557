"""Predict for a few rows without the job queue, in a child process of the API.

`middleware` and `client` run in the API; `process` and `cache` run in the child.
"""
