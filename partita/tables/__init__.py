"""Reading a table, choosing its columns and preparing them."""
