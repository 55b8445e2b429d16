# Exploration skills along the Laplacian's lowest eigenvectors.
defaults:
  - /catalog/eigenoptions@_here_  # its function and settings, from skillexp/catalog.py
