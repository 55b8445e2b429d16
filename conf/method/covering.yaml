# Skills between the extremes of the Fiedler vector.
defaults:
  - /catalog/covering@_here_  # its function and settings, from skillexp/catalog.py
