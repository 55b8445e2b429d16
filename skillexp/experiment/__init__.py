"""Trials, seeds, threads and results: the front door of the library."""
