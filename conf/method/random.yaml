# A control: random connected merges, cut as graphwave is.
defaults:
  - /catalog/random@_here_  # its function and settings, from skillexp/catalog.py
