"""Louvain and Leiden, the methods that maximise modularity."""
