"""The HTTP API and the command that runs the stack."""
