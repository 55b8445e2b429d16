# A hierarchy.csv, of ours or another tool's.
defaults:
  - /catalog/file@_here_  # its function and settings, from skillexp/catalog.py
