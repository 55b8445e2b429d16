# No skills: the agent has only the actions.
defaults:
  - /catalog/primitive@_here_  # its function and settings, from skillexp/catalog.py
