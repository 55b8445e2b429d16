# One level: label propagation, then merges while modularity rises.
defaults:
  - /catalog/label_propagation@_here_  # its function and settings, from skillexp/catalog.py
