"""GraphWave: embed states by heat wavelets, merge adjacent clusters, and cut the tree. Start at `method`."""
