# As louvain, with Leiden's partition on top.
defaults:
  - /catalog/leiden@_here_  # its function and settings, from skillexp/catalog.py
