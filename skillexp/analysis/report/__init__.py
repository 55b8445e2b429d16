"""Turning tables into figures, LaTeX and a page."""
