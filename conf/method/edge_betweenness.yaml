# One level: Girvan–Newman, cut at the highest modularity.
defaults:
  - /catalog/edge_betweenness@_here_  # its function and settings, from skillexp/catalog.py
