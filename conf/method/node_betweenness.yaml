# A skill to each local maximum of betweenness.
defaults:
  - /catalog/node_betweenness@_here_  # its function and settings, from skillexp/catalog.py
