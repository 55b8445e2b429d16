# Nested clusters of states with the same structural role (Bele and Žabkar).
defaults:
  - /catalog/graphwave@_here_  # its function and settings, from skillexp/catalog.py
