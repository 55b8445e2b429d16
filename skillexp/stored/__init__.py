"""Stored runs from Python: logging results, loading them again, and replaying a trial."""
