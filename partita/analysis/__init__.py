"""What every job shares, from a prepared table to a result."""
