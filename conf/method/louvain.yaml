# Nested clusters of high modularity (Evans and Şimşek 2023).
defaults:
  - /catalog/louvain@_here_  # its function and settings, from skillexp/catalog.py
