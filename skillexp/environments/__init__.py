"""Domains without a table, which are known by `reset` and `step` alone, and their abstractions."""
