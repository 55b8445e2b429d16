"""The numbers of an analysis, as tables."""
