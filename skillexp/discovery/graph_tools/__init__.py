"""Partitions, spectra and measures of a state graph, which several methods share."""
